// Small templates, one for each way in which real ones spell calls, and a tokenizer that has their tags as tokens.
import type { PretrainedTokenizer } from "@x/tokenizer-adapter";
import { eachMessage, TOKENIZER } from "./chats.js";

const NAME = "{{ c.function.name }}";
const JSON_ARGUMENTS = "{{ c.function.arguments|tojson }}";
const BARE_VALUE = "{{ v if v is string else v|tojson }}";
const THOUGHT = "{% if m.reasoning_content %}<think>\n{{ m.reasoning_content }}\n</think>\n\n{% endif %}";

function joined(loop: string, body: string, separator: string): string {
  return `{% for ${loop} %}${body}{% if not loop.last %}${separator}{% endif %}{% endfor %}`;
}

function calls(body: string, separator = "", opener = "", closer = ""): string {
  return `{% if m.tool_calls %}${opener}${joined("c in m.tool_calls", body, separator)}${closer}{% endif %}`;
}

function parameters(body: string, separator = ""): string {
  return joined("k, v in c.function.arguments|items", body, separator);
}

/** Jinja drops a line break after a block, so each is printed as a string. */
function template(reply: string, prompt = ""): string {
  const turn = `{% if m.role == 'assistant' %}<assistant>${reply}{% else %}<{{ m.role }}>{{ m.content }}<end>{% endif %}`;
  return eachMessage(turn, `<assistant>${prompt}`).replaceAll("\n", "{{ '\\n' }}");
}

function afterText(spelled: string, prompt = ""): string {
  return template(`${THOUGHT}{{ m.content }}${spelled}<end>`, prompt);
}

const ENVELOPE = `{"name": "${NAME}", "arguments": ${JSON_ARGUMENTS}}`;
const TAGGED = calls(
  `<call>\n<function=${NAME}>\n${parameters(`<parameter={{ k }}>\n${BARE_VALUE}\n</parameter>\n`)}</function>\n</call>`,
  "\n",
);
const QUOTED = `{% macro show(v) %}{% if v is string %}<q>{{ v }}<q>{% elif v is mapping %}{{ '{' }}${joined("k, x in v|items", "{{ k }}:{{ show(x) }}", ",")}}{% elif v is sequence %}[${joined("x in v", "{{ show(x) }}", ",")}]{% else %}{{ v|tojson }}{% endif %}{% endmacro %}`;

export const SPELLINGS = {
  json: afterText(calls(`<call>\n${ENVELOPE}\n</call>`, "\n")),
  jsonList: afterText(
    calls(`{"tool": "${NAME}", "input": ${JSON_ARGUMENTS}, "id": "{{ c.id }}"}`, ", ", "<calls>[", "]"),
  ),
  nestedJson: afterText(
    calls(`{"id": "{{ c.id }}", "type": "function", "function": ${ENVELOPE}}`, ", ", "<calls>[", "]</calls>"),
  ),
  bareJson: template(`{% if m.tool_calls %}${calls(ENVELOPE, "\n")}{% else %}{{ m.content }}{% endif %}<end>`),
  fencedJson: afterText(calls(ENVELOPE, ",\n", "\nAction:\n```json\n[\n", "\n]\n```")),
  nameAsKey: afterText(calls(`{"${NAME}": ${JSON_ARGUMENTS}}`, ", ", "<calls>[", "]</calls>")),
  nameAndId: afterText(calls(`<call>${NAME}<id>{{ c.id }}<args>${JSON_ARGUMENTS}`)),
  numbered: afterText(
    calls(`<call>functions.${NAME}:{{ loop.index0 }}<args>${JSON_ARGUMENTS}</call>`, "", "<calls>", "</calls>"),
  ),
  plainTag: afterText(calls(`<function=${NAME}>${JSON_ARGUMENTS}</function>`)),
  tagged: afterText(TAGGED),
  taggedAfterThought: template(
    `<think>\n{{ m.reasoning_content }}\n</think>\n\n{{ m.content }}${TAGGED}<end>`,
    "<think>\n",
  ),
  keysAndValues: afterText(
    calls(`<call>${NAME}${parameters(`<key>{{ k }}</key><value>${BARE_VALUE}</value>`)}</call>`),
  ),
  keysAsTags: afterText(
    calls(
      `<invoke name="${NAME}">${parameters(`<{{ k }}>${BARE_VALUE}</{{ k }}>`)}</invoke>`,
      "\n",
      "<calls>",
      "</calls>",
    ),
  ),
  typedTags: afterText(
    calls(
      `<invoke name="${NAME}">\n${parameters(`<arg name="{{ k }}" string="{{ (v is string)|tojson }}">${BARE_VALUE}</arg>\n`)}</invoke>`,
      "\n",
      "<tools>\n",
      "\n</tools>",
    ),
  ),
  cdata: afterText(
    calls(
      `<function name="${NAME}">${parameters(`<param name="{{ k }}">{% if v is string and '<' in v %}<![CDATA[{{ v }}]]>{% else %}{{ v }}{% endif %}</param>`)}</function>`,
      "\n",
    ),
  ),
  python: afterText(calls(`${NAME}(${parameters("{{ k }}={{ v|tojson }}", ", ")})`, ", ", "<calls>[", "]</calls>")),
  unescapedPython: afterText(
    calls(
      `${NAME}(${parameters("{{ k }}={% if v is string %}'{{ v }}'{% else %}{{ v }}{% endif %}", ", ")})`,
      ", ",
      "<calls>[",
      "]</calls>",
    ),
  ),
  barePython: afterText(calls(`${NAME}(${parameters(`{{ k }}="${BARE_VALUE}"`, ", ")})`, ", ", "[", "]")),
  wrappedAnswer: template(
    `{% if m.reasoning_content %}<think>{{ m.reasoning_content }}</think><answer>{{ m.content }}</answer>{% else %}{{ m.content }}{% endif %}${calls(`<call>${ENVELOPE}</call>`)}<end>`,
  ),
  unopenedThought: template(
    `{% if m.reasoning_content %}{{ m.reasoning_content }}\n[FINAL ANSWER]\n{% endif %}{{ m.content }}${calls(`<call>${ENVELOPE}</call>`)}<end>`,
  ),
  quoteToken: QUOTED + afterText(calls(`<call>call:${NAME}{{ show(c.function.arguments) }}</call>`)),
  channels: template(
    `{% if m.reasoning_content %}<channel>analysis<message>{{ m.reasoning_content }}<pause><assistant>{% endif %}{% for c in (m.tool_calls or [])[:1] %} to=functions.${NAME}<channel>commentary json<message>${JSON_ARGUMENTS}<|call|>{% else %}<channel>final<message>{{ m.content }}<end>{% endfor %}`,
  ),
} satisfies Record<string, string>;

const SPECIAL = ["<calls>", "</calls>", "<id>", "<args>", "<q>", "<channel>", "<message>", "<pause>", "<constrain>"];

export const SPELLING_TOKENIZER: PretrainedTokenizer = TOKENIZER.withTokens([
  ...SPECIAL.map((text) => ({ text, special: true })),
  "<think>",
  "</think>",
]);
