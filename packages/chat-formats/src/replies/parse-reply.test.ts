import { realTokenizerFolder } from "@x/testing";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import { describe, expect, test } from "vitest";
import { createChatEncoder, stringifyJson } from "../index.js";
import { assistant, eachMessage, user } from "../testing/chats.js";
import { SPELLING_TOKENIZER, SPELLINGS } from "../testing/spellings.js";

const properties = {
  port: { type: "string" },
  days: { type: "integer" },
  tags: { type: "array" },
  limit: { anyOf: [{ type: "integer" }, { type: "null" }] },
  level: { $ref: "#/$defs/level" },
};
const parameters = { type: "object", properties, $defs: { level: { enum: ["1", "2"] } } };
const ASKED = { messages: [user("Tide?")], tools: [{ name: "tide", description: "High tide", parameters }] };
const encoders = Object.fromEntries(
  Object.entries(SPELLINGS).map(([name, template]) => [name, createChatEncoder(SPELLING_TOKENIZER, { template })]),
);

/** `¦` cuts the text, so that a tag is spelled in pieces. */
const idsOf = (text, tokenizer = SPELLING_TOKENIZER) =>
  text.split("¦").flatMap((piece) => [...tokenizer.encode(piece, { addSpecialTokens: false }).ids]);

function summary({ message: { reasoning, content, toolCalls = [] }, finishReason }) {
  const calls = toolCalls.map((call) => call.name + stringifyJson(call.arguments));
  return [finishReason, reasoning && `(${reasoning})`, content, ...calls].filter(Boolean).join(" ");
}

function read(name, text, asked = ASKED) {
  const ids = idsOf(text);
  const parsed = encoders[name].parseReply(asked, ids);
  const parser = encoders[name].createReplyParser(asked);
  for (const id of ids) parser.push(id);
  expect(parser.end()).toEqual(parsed);
  return summary(parsed);
}

const JSON_CALL = '{"name": "tide", "arguments": {"port": "Brest"}}';
const CALL = `<call>${JSON_CALL}</call>`;
const BREST = 'tide{"port":"Brest"}';
const tagged = (inside) => `<call>\n<function=tide>\n${inside}\n</function>\n</call><end>`;

describe("a reply that strays, and has one meaning", () => {
  test.each([
    ["json", `\n\n<call>  ${JSON_CALL}\n\n</call>\n<end>`],
    ["json", `<call>${JSON_CALL}<end>`],
    ["json", `<call>${JSON_CALL}</call><end>ignored${CALL}`],
    ["json", '<call>{"arguments":{"port":"Brest",},"name":"tide"}</call><end>'],
    ["json", "<call>{'name': 'tide', 'parameters': {'port': 'Brest'}}</call><end>"],
    ["json", '<call>{"name": "tide", "arguments": "{\\"port\\": \\"Brest\\"}"}</call><end>'],
    ["json", `</think>${CALL}<end>`],
    ["jsonList", '<calls> [{"tool": "tide", "input": {"port": "Brest"}}<end>'],
    ["bareJson", '<picture>{"type": "function", "name": "tide", "parameters": {"port": "Brest"}}<end>'],
    ["tagged", "<call><function=tide><parameter=port>Brest</parameter></function></call><end>"],
    ["tagged", "<function=tide>\n<parameter=port>\nBrest\n</parameter>\n</function>\n</call><end>"],
    ["tagged", "<call>\n<function=tide>\n<parameter=port>\nBrest\n</parameter>\n</call><end>"],
    ["tagged", "<call>\n<function=tide>\n<parameter=port>\nBrest\n</parameter><end>"],
    ["tagged", tagged("<parameter=port>\nBrest")],
    ["python", "<calls>[ tide( port = 'Brest', ) ]</calls><end>"],
    ["unescapedPython", '<calls>[tide(port="Bre\\x73t")]</calls><end>'],
    ["quoteToken", '<call>call:tide{ port: "Brest" }</call><end>'],
    ["channels", '<channel>commentary to=functions.tide <constrain>json<message>{"port":"Brest"}<|call|>'],
    ["channels", '<channel>analysis to=functions.tide code<message>\n{"port":"Brest"}<|call|>'],
    ["channels", ' to=functions.tide<channel>commentary<channel>commentary<message>{"port":"Brest"}<|call|>'],
  ])("under %s, %j", (name, text) => {
    expect(read(name, text)).toBe(`tool_calls ${BREST}`);
  });

  test.each([
    ["json", `<think>Ask.\n${CALL}<end>`, `tool_calls (Ask.) ${BREST}`],
    ["json", `<think>Ask.\n${CALL}\n</think><end>`, `tool_calls (Ask.) ${BREST}`],
    ["json", `<call>${JSON_CALL}${CALL}<end>`, `tool_calls ${BREST} ${BREST}`],
    ["bareJson", `${JSON_CALL}; ${JSON_CALL}<end>`, `tool_calls ${BREST} ${BREST}`],
    ["json", `First.\n${CALL}\nThen.<end>`, `tool_calls First.\nThen. ${BREST}`],
    ["json", '<call>{"name": "moon"}</call><end>', "tool_calls moon{}"],
    [
      "json",
      '<call>{"name": "tide", "arguments": {"port": "a\nb</call>"}}</call><end>',
      'tool_calls tide{"port":"a\\nb</call>"}',
    ],
    [
      "tagged",
      tagged("<parameter=port>\nBrest\n<parameter=days>\n2\n</parameter>"),
      'tool_calls tide{"port":"Brest","days":2}',
    ],
    [
      "tagged",
      tagged("<parameter=port>\n a </parameter> b\n\n</parameter>"),
      'tool_calls tide{"port":" a </parameter> b\\n"}',
    ],
    ["taggedAfterThought", "<think>\nHm.</think>Six.<end>", "stop (Hm.) Six."],
    ["unescapedPython", "<calls>[tide(port='[f('a')]')]</calls><end>", `tool_calls tide{"port":"[f('a')]"}`],
    [
      "channels",
      '<channel>commentary<message>Wait.<pause><assistant><channel>commentary to=functions.tide<message>{"port":"Brest"}<|call|>',
      `tool_calls Wait. ${BREST}`,
    ],
  ])("under %s, %j", (name, text, expected) => {
    expect(read(name, text)).toBe(expected);
  });
});

describe("no call is invented", () => {
  test.each([
    ["json", `Write <¦call>${JSON_CALL}</¦call>`],
    ["json", JSON_CALL],
    ["tagged", "<¦call>\n<function=tide>\n</function>\n</call>"],
    ["tagged", "Write <function=tide></function> for it."],
    ["bareJson", '{"name": "Ada", "arguments": {}}'],
    ["bareJson", '{"name": "tide", "description": "High tide", "parameters": {}}'],
    ["bareJson", `Like this: ${JSON_CALL}`],
    ["fencedJson", 'Action:\n```json\n[{"port": "Brest"}]\n```'],
  ])("under %s, %j is text", (name, text) => {
    expect(read(name, `${text}<end>`)).toBe(`stop ${text.replaceAll("¦", "")}`);
  });

  test("a call that is drafted in the reasoning stays there", () => {
    expect(read("json", `<think>Maybe ${CALL} or not.</think>Six.<end>`)).toBe(`stop (Maybe ${CALL} or not.) Six.`);
    expect(read("json", `<think>Maybe ${CALL}`)).toBe(`length (Maybe ${CALL})`);
  });

  test.each([
    ["json", '<call>{"name": "tide", "arguments": {port}}</call>'],
    ["json", '<call>{"name": "tide", "arguments": {"port": "Brest"}</call>'],
    ["json", '<call>{"name": "tide", "port": "Brest"}</call>'],
    ["json", '<call>{"name": "tide", "arguments": {"port": "C:\\new\\dir"}}</call>'],
    ["json", '<call>{"name": "tide", "arguments": {}}, "days": 2}</call>'],
    ["json", '<call>{"name": "tide", "arguments": {"port": "Bre'],
    ["json", `<call>{"name": "tide", "arguments": {"tags": ${"[".repeat(999)}${"]".repeat(999)}}}</call>`],
    ["json", "<call>the tide, please</call>"],
    ["json", '<call>{"name": "tide", "arguments": {"port": "Brest", "port": "Cork"}}</call>'],
    ["json", '<call>{"name": "tide", "name": "moon", "arguments": {}}</call>'],
    ["nameAndId", '<call>tide<id>a1<args>{"port": "Brest"}, "days": 2}'],
    ["jsonList", '<calls>[{"tool": "tide", "input": {}}, "days": 2}]'],
    [
      "tagged",
      tagged("<parameter=port>\nBrest\n<call>\n<function=tide>\n<parameter=port>\nCork\n</parameter>").slice(0, -5),
    ],
    ["keysAndValues", "<call>tide<key>port</key><value>Brest<call>tide<key>port</key><value>Cork</value></call>"],
    ["unescapedPython", "<calls>[tide(port='f('a'), g('b')')]</calls>"],
    ["bareJson", '{"name": "tide", "arguments": {port}}'],
    ["tagged", "<call>\n<function=tide>\n<parameter=port>\nBre"],
    ["tagged", "<call>\n<parameter=tide>\n</function>\n</call>"],
    ["tagged", tagged("<parameter=port>\nBrest\n</port>\n<parameter=days>\n2\n</parameter>").slice(0, -5)],
    ["tagged", tagged("<parameter=days>\n1\n</parameter>\n<parameter=days>\n2\n</parameter>").slice(0, -5)],
    ["tagged", tagged("<parameter=tags>\n[a, b\n</parameter>").slice(0, -5)],
    ["python", '<calls>[tide("Brest")]</calls>'],
    ["python", "<calls>[tide(days=1 + 1)]</calls>"],
    ["channels", "<channel>analysis to=python<message>print(1)"],
  ])("under %s, bad call %# is given back", (name, text) => {
    expect(read(name, `${text}<end>`)).toBe(`invalid ${text}`);
  });

  test.each([
    ["unescapedPython", "<calls>[tide(port='print('a')"],
    ["barePython", '[tide(port="print("a")'],
  ])("under %s, a call that is cut after a quotation mark in its value is not given", (name, text) => {
    expect(read(name, text)).toBe(`length ${text}`);
  });

  test("a good call beside a bad one is given", () => {
    expect(read("json", `<call>{oops}</call>\n${CALL}<end>`)).toBe(`invalid <call>{oops}</call> ${BREST}`);
  });
});

test("arguments get their types from the schema", () => {
  const values = { port: "007", days: "2", limit: "None", level: "1", other: "[1.0]" };
  const inside = Object.entries(values).map(([key, value]) => `<parameter=${key}>\n${value}\n</parameter>`);
  expect(read("tagged", tagged(inside.join("\n")))).toBe(
    'tool_calls tide{"port":"007","days":2,"limit":null,"level":"1","other":[1.0]}',
  );
  expect(read("json", '<call>{"name": "tide", "arguments": {"port": "7", "days": "2"}}</call><end>')).toBe(
    'tool_calls tide{"port":"7","days":2}',
  );
});

test("a call keeps the id that the model wrote, and is named by it where the template prints no name", () => {
  const parse = (encoder, text) => encoder.parseReply(ASKED, idsOf(text)).message.toolCalls;
  expect(parse(encoders.nameAndId, "<call>tide<id>a1<args>{}<end>")).toEqual([
    { id: "a1", name: "tide", arguments: {} },
  ]);
  const template = SPELLINGS.nameAndId.replace("{{ c.function.name }}<id>", "");
  const [call] = parse(createChatEncoder(SPELLING_TOKENIZER, { template }), "<call>functions.tide:0<args>{}<end>");
  expect(call).toEqual({ id: "functions.tide:0", name: "tide", arguments: {} });
});

test("text keeps its own white space", () => {
  expect(read("json", "<think>Hm.</think>\n\n    indented\n<end>")).toBe("stop (Hm.)     indented\n");
});

test("a reply goes on from a prefill", () => {
  const parse = (asked, prefill) =>
    summary(encoders.taggedAfterThought.parseReply(asked, idsOf(" six.<end>"), { prefill }));
  expect(parse(ASKED, "At")).toBe("stop At six.");
  expect(parse({ messages: [user("Tide?"), assistant("At")] }, true)).toBe("stop At six.");
});

describe("the prompt's ids tell whether a thought is open, however long ago it began", () => {
  const long = "and so on ".repeat(50);
  const template = eachMessage(
    "{% if m.role == 'tool' %}<tool>{{ m.content }}</call>{% else %}<{{ m.role }}>{{ '<think>' + m.reasoning_content + '</think>' if m.reasoning_content }}{{ m.content }}<end>{% endif %}",
    "{{ '<assistant>' if messages[-1].role != 'tool' }}",
  );
  const encoder = createChatEncoder(SPELLING_TOKENIZER, { template });

  test.each([
    [`<user>Q<end><assistant><think>${long}`, true],
    [`<user>Q<end><assistant><think>${long}<call>{}</call>${long}`, true],
    [`<user>Q<end><assistant><think>R</think>${long}`, false],
    [`<user><think>Q<end><assistant>${long}`, false],
    [`<user>Q<end><assistant><think>R<end><tool>${long}</call>`, false],
    [`<user>Q<end><assistant>A<end><tool><think>${long}</call>`, false],
    [`<user>Q<end><assistant>A<end><tool>B</call><think>${long}`, true],
    [`<user>Q<end><assistant>A<tool><think>${long}</call>`, false],
    ["<user>Q<end><assistant><think>R</think>A<tool><think></call>", false],
    [`<user>Q<end><assistant>A<tool>B</call><think>${long}`, true],
  ])("%#", (prompt, isOpen) => {
    const options = { promptIds: BigInt64Array.from(idsOf(prompt), BigInt) };
    expect(summary(encoder.parseReply([], idsOf("More."), options))).toBe(isOpen ? "length (More.)" : "length More.");
  });
});

test("each piece is given as soon as it is certain", () => {
  const parser = encoders.json.createReplyParser(ASKED);
  const push = (text) =>
    parser
      .push(BigInt64Array.from(idsOf(text), BigInt))
      .map((event) => event.text ?? event.call.name)
      .join("");
  const steps = ["<think>\nHm", "\n", "</think>\n\nSo", " <b", `\n<call>${JSON_CALL}`, "</call>"];
  expect(steps.map(push)).toEqual(["Hm", "", "So", " <b", "", "tide"]);
  const answer = encoders.bareJson.createReplyParser(ASKED).push(idsOf('{"port": "Br'));
  expect(answer.map((event) => event.text).join("")).toBe('{"port": "Br');
});

test("a space after a token is kept under a SentencePiece vocabulary", async () => {
  const llama = await loadTokenizer(realTokenizerFolder("llama2"));
  const tokenizer = llama.withTokens(["<end>", "<call>", "</call>", "<q>"].map((text) => ({ text, special: true })));
  const encoder = createChatEncoder(tokenizer, { template: SPELLINGS.quoteToken });
  const tokens = [
    "<call>",
    "call",
    ":",
    "t",
    "ide",
    "{",
    "port",
    ":",
    "<q>",
    "▁a",
    "<0xC3>",
    "<0xA9>",
    "<q>",
    "}",
    "</call>",
    "<end>",
  ];
  const ids = tokens.map((token) => tokenizer.tokenToId(token));
  const parser = encoder.createReplyParser(ASKED);
  parser.push(ids);
  expect([encoder.parseReply(ASKED, ids), parser.end()].map(summary)).toEqual(
    Array(2).fill('tool_calls tide{"port":" aé"}'),
  );
});

test("what is no list of ids is refused, and an id without a token is passed over", () => {
  expect(() => encoders.json.parseReply(ASKED, "Six.")).toThrow(/list of token ids/);
  expect(() => encoders.json.parseReply(ASKED, [[1, 2]])).toThrow(/list of token ids/);
  expect(summary(encoders.json.parseReply(ASKED, [999_999, ...idsOf("Six.<end>")]))).toBe("stop Six.");
});

test("a template whose calls cannot be read back is refused", () => {
  const values =
    "{% for c in m.tool_calls %}<call>{{ c.function.name }} {{ c.function.arguments.values()|join(' ') }}{% endfor %}";
  const encoder = createChatEncoder(SPELLING_TOKENIZER, {
    template: eachMessage(`<{{ m.role }}>{{ m.content }}${values}<end>`, "<assistant>"),
  });
  expect(() => encoder.parseReply(ASKED, [])).toThrow(/spells calls in a way that cannot be read back/);
  expect(summary(encoder.parseReply({ messages: ASKED.messages }, idsOf("Six.<end>")))).toBe("stop Six.");
});

test("the spelling is described as data", () => {
  expect(encoders.keysAndValues.describeTemplate().spelling.calls).toEqual({
    opener: "<call>",
    afterText: "<call>",
    afterName: "",
    parameters: {
      opener: "<key>",
      separator: "",
      values: [{ opener: "</key><value>", closer: "</value>", holds: "either" }],
    },
    separator: "</call><call>",
    closer: "</call>",
  });
});

test.each([
  ["plain text", SPELLINGS.json.replaceAll("<end>", "[e~["), `Six.${CALL}[e~[ ignored`],
  [
    "a token that also opens a call",
    SPELLINGS.json.replace("<call>", "<end>call:<call>"),
    `Six.<end>call:${CALL}<end>ignored`,
  ],
])("a reply stops at %s", (_, template, text) => {
  expect(summary(createChatEncoder(SPELLING_TOKENIZER, { template }).parseReply(ASKED, idsOf(text)))).toBe(
    `tool_calls Six. ${BREST}`,
  );
});

test("a reply to a picture is read without the picture's model", () => {
  const parts = "{% for part in m.content %}{{ part.text or '<picture>' }}{% endfor %}";
  const template = eachMessage(
    `<{{ m.role }}>{% if m.content is string %}{{ m.content }}{% else %}${parts}{% endif %}<end>`,
    "<assistant>",
  );
  const messages = [user("Tide?", { images: [{ source: "port.png", at: 0 }] })];
  expect(
    summary(createChatEncoder(SPELLING_TOKENIZER, { template }).parseReply({ messages }, idsOf("Six.<end>"))),
  ).toBe("stop Six.");
});
