// Each rule for finding a turn in one render, under the name that its comment gives it. `turns.test.ts` has the rule of the
// turns, and `labels.test.ts` the options.
import { describe, expect, test } from "vitest";
import { createChatEncoder, createChatTemplate, readConversation } from "../index.js";
import { assistant, calls, eachMessage, markedText, result, system, TOKENIZER, user } from "../testing/chats.js";

const [Q, A] = [user("Q"), assistant("A")];
const CALLS = "{% for c in m.tool_calls %}<call>{{ c.function.name }}</call>{% endfor %}";
const PLAIN = eachMessage(`<{{ m.role }}>{{ m.content }}${CALLS}<end>`, "<assistant>");

function encode(template, messages, { tokenizer = TOKENIZER, tools, variables, ...options } = {}) {
  const encoded = createChatEncoder(tokenizer, { template, ...options }).encode({ messages, tools, variables });
  return { ...encoded, text: encoded.samples.map((sample) => markedText(tokenizer, sample)).join(" | ") };
}

function declaring(...stops) {
  const stopTokenIds = stops.map((stop) => TOKENIZER.tokenToId(stop));
  return { ...TOKENIZER, config: { ...TOKENIZER.config, stopTokenIds } };
}

const refusal = (code, option) => expect.objectContaining({ code, option });

test.each([
  [
    "after the prompt",
    eachMessage("<{{ m.role }}>{{ '<think></think>' if m.role != 'user' }}{{ m.content }}<end>", "<assistant><think>"),
    [Q, A],
    "<user>Q<end><assistant><think></think>⟦A<end>⟧",
  ],
  [
    "after the header",
    eachMessage("<{{ m.role }}>{{ m.content }}{{ ' Think.' if loop.last and m.role == 'user' }}<end>", "<assistant>"),
    [Q, A],
    "<user>Q<end><assistant>⟦A<end>⟧",
  ],
  [
    "without a header",
    eachMessage(
      `{% if loop.first or loop.previtem.role != 'tool' %}<{{ m.role }}>{% endif %}{{ m.content }}${CALLS}<end>`,
      "<assistant>",
    ),
    [Q, calls(["f"]), result("R"), A],
    "<user>Q<end><assistant>⟦<call>f</call><end>⟧<tool>R<end>⟦A<end>⟧",
  ],
  [
    "the first stop token",
    `${eachMessage("<{{ m.role }}>{{ m.content }}{{ '.' if m.role != 'user' }}<end>", "<assistant>")}</s>`,
    [Q, A],
    "<user>Q<end><assistant>⟦A.<end>⟧</s>",
  ],
  [
    "the appended stop token",
    eachMessage("<{{ m.role }}>{{ m.content }}", "<assistant>"),
    [Q, A],
    "<user>Q<assistant>⟦A<user>⟧",
  ],
  [
    "the closing text",
    eachMessage("{{ m.role }}:\n{{ m.content }}{{ ' Over.' if m.role != 'user' }}\n", "assistant:\n"),
    [Q, A, Q, A],
    "user:\nQ\nassistant:\n⟦A Over.⟧\nuser:\nQ\nassistant:\n⟦A Over.⟧\n",
  ],
  [
    "the stop after a call",
    eachMessage(`<{{ m.role }}>{{ m.content }}${CALLS}{{ '<|call|>' if m.tool_calls else '<end>' }}`, "<assistant>"),
    [Q, calls(["f"]), result("R"), A],
    "<user>Q<end><assistant>⟦<call>f</call><|call|>⟧<tool>R<end><assistant>⟦A<end>⟧",
  ],
  [
    "the late text, and running on",
    eachMessage(
      "{% if m.tool_calls %}<assistant>" +
        `${CALLS}<|call|>{% if not loop.last %}{{ loop.nextitem.content }}<tool>{% endif %}{{ m.content }}` +
        "{% elif m.role != 'tool' %}{% if loop.first or loop.previtem.role != 'tool' %}<{{ m.role }}>{% endif %}" +
        "{{ m.content }}<end>{% endif %}",
      "{{ '<assistant>' if messages[-1].role != 'tool' }}",
    ),
    [Q, calls(["f"], { content: "Well. " }), result("R"), A],
    "<user>Q<end><assistant>⟦<call>f</call><|call|>⟧R<tool>⟦Well. A<end>⟧",
  ],
])("%s", (_, template, messages, expected) => {
  expect(encode(template, messages, { splitTurns: false }).text).toBe(expected);
});

test("the reasoning's end leaves a call's opening trained, where only calls have reasoning", () => {
  const template = eachMessage(
    `<{{ m.role }}>{% if m.tool_calls %}[{{ m.tool_plan }}] name={% endif %}{{ m.content }}${CALLS}<end>`,
    "<assistant>",
  );
  expect(encode(template, [Q, calls(["f"], { reasoning: "Hm" })], { reasoning: "mask" }).text).toBe(
    "<user>Q<end><assistant>[Hm] ⟦name=<call>f</call><end>⟧",
  );
});

describe("stop tokens", () => {
  const noneAfterCalls = eachMessage(
    `<{{ m.role }}>{{ m.content }}${CALLS}{{ '<end>' if not m.tool_calls }}`,
    "<assistant>",
  );
  const trace = [Q, calls(["f"]), result("R"), A];

  test("a control token that only stands next to a call is none, unless the model declares it", () => {
    expect(() => encode(noneAfterCalls, trace)).toThrow(refusal("inexact-labels", "template"));
    expect(encode(noneAfterCalls, trace, { tokenizer: declaring("<end>", "</call>") }).text).toContain(
      "⟦<call>f</call>⟧<tool>",
    );
  });

  test("the closing token is the first that is declared, or else the last", () => {
    const template = eachMessage("<{{ m.role }}>{{ m.content }}<end><|call|>", "<assistant>");
    expect(encode(template, [Q, A]).text).toContain("⟦A<end><|call|>⟧");
    expect(encode(template, [Q, A], { tokenizer: declaring("<end>") }).text).toContain("⟦A<end>⟧<|call|>");
  });

  test("one that the model does not declare, or none at all, is a notice", () => {
    const codes = (tokenizer, template) =>
      createChatEncoder(tokenizer, { template })
        .describeTemplate()
        .notices.map(({ code }) => code);
    expect(codes(declaring("<end>"), PLAIN)).toEqual([]);
    expect(codes(declaring("</s>"), PLAIN)).toEqual(["undeclared-stop-token"]);
    expect(codes(TOKENIZER, eachMessage("{{ m.role }}: {{ m.content }}\n"))).toEqual(["no-stop-token"]);
  });

  test("where only the last turn has one, the remedy works", () => {
    const template = eachMessage(
      "<{{ m.role }}>{{ m.content }}{{ '</s>' if loop.last and m.role != 'user' else '\n' }}",
      "<assistant>",
    );
    expect(() => encode(template, [Q, A, Q, A], { splitTurns: false })).toThrow(
      refusal("inexact-labels", "splitTurns"),
    );
    expect(encode(template, [Q, A, Q, A]).text.match(/⟦.*?⟧/g)).toEqual(["⟦A</s>⟧", "⟦A</s>⟧"]);
  });
});

describe("what a template loses", () => {
  const noSystem = eachMessage(
    "{% if m.role != 'system' %}<{{ m.role }}>{{ m.content }}<end>{% endif %}",
    "<assistant>",
  );
  const lateSystem =
    "{% for m in messages[1:] %}<{{ m.role }}>{{ messages[0].content if loop.revindex == 2 }}{{ m.content }}<end>{% endfor %}";
  const lastReasoning = eachMessage("<{{ m.role }}>{{ m.thinking if loop.last }}{{ m.content }}<end>", "<assistant>");
  const thinking = [Q, assistant("A", { reasoning: "Hm" }), Q, A];

  test.each([
    ["system-dropped", "template", noSystem, [system("S"), Q, A], {}],
    ["tools-dropped", "template", PLAIN, [Q, A], { tools: [{ name: "f" }] }],
    ["name-dropped", "template", PLAIN, [{ ...Q, name: "Ada" }, A], {}],
    ["variable-unused", undefined, PLAIN, [Q, A], { variables: { effort: "high" } }],
    ["reasoning-dropped", "splitTurns", lastReasoning, thinking, { splitTurns: false }],
    [
      "system-moved",
      "splitTurns",
      lateSystem.replace("[1:]", " if m.role != 'system'"),
      [system("S"), Q, A, Q, A],
      { splitTurns: false },
    ],
  ])("%s is named, and refused when strict", (code, option, template, messages, options) => {
    expect(encode(template, messages, options).notices).toContainEqual(expect.objectContaining({ code, option }));
    expect(() => encode(template, messages, { ...options, strict: true })).toThrow(
      refusal("content-dropped", "strict"),
    );
  });

  test("a speaker's name that is printed is no loss", () => {
    const named = eachMessage("<{{ m.role }}>{{ m.name }}{{ m.content }}<end>", "<assistant>");
    expect(encode(named, [{ ...Q, name: "Ada" }, A], { strict: true }).notices ?? []).toEqual([]);
  });

  test.each([{}, { reasoning: "drop" }])("%j is a remedy for lost reasoning", (remedy) => {
    expect(encode(lastReasoning, thinking, { ...remedy, strict: true }).notices.filter(({ isLoss }) => isLoss)).toEqual(
      [],
    );
  });

  test("an answer is trained whole or not at all", () => {
    const template = eachMessage("<{{ m.role }}>{{ m.content.split('</think>')[-1] }}<end>", "<assistant>");
    const partial = "Write </think> to end it.";
    expect(() => encode(template, [Q, assistant(partial)])).toThrow(refusal("content-dropped", "template"));
    expect(encode(template, [Q, assistant(partial, { weight: 0 }), Q, A]).text).toMatch(/^[^⟦]*⟦A<end>⟧$/);
  });

  test("a think block that would hide a call is written before it", () => {
    const withArguments = CALLS.replace("</call>", "{{ c.function.arguments|tojson }}</call>");
    const template = eachMessage(
      `<{{ m.role }}>{% if m.content %}{{ m.content }}{% else %}${withArguments}{% endif %}<end>`,
      "<assistant>",
    );
    const { text, notices } = encode(template, [Q, calls(["f"], { reasoning: "Hm" })]);
    expect(text).toContain("⟦<think>\nHm\n</think>\n\n<call>f{}</call><end>⟧");
    expect(notices).toContainEqual(expect.objectContaining({ code: "think-block" }));
  });

  test("of two think blocks, the first is the reasoning and the second stays in the answer", () => {
    const row = { messages: [Q, assistant("<think>a</think>b<think>c</think>d")] };
    const template = eachMessage("<{{ m.role }}>{{ m.reasoning_content }}|{{ m.content }}<end>", "<assistant>");
    expect(encode(template, readConversation(row).messages).text).toContain("a|b<think>c</think>d<end>⟧");
  });

  test.each([
    [[Q, calls(["f"]), result("R"), A], /no tool support/],
    [[system("S"), Q, A], /takes no system message/],
    [[Q, Q, A], /mergeTurns/],
  ])("a template that only raises gets the true cause", (messages, cause) => {
    const check = "{{ raise_exception('roles must alternate') if m.role != loop.cycle('user', 'assistant') }}";
    expect(() => encode(eachMessage(`${check}<{{ m.role }}>{{ m.content }}<end>`), messages)).toThrow(cause);
  });
});

test("a row's variables overrule the option's, and the config's named tokens are variables", () => {
  const tokenizer = { ...TOKENIZER, config: { ...TOKENIZER.config, namedTokens: { eot_token: "<end>" } } };
  const template = createChatTemplate({ tokenizer, template: "{{ effort }}{{ eot_token }}", variables: { effort: 1 } });
  const texts = [undefined, { effort: 2 }].map((variables) => template.render({ messages: [], variables }).text);
  expect(texts).toEqual(["1<end>", "2<end>"]);
});

test("a typed token that is added but not special is named", () => {
  const tokenizer = TOKENIZER.withTokens(["<|fim_middle|>"]);
  const { notices } = encode(PLAIN, [user("a <|fim_middle|> b"), A], { tokenizer });
  expect(notices).toMatchObject([{ code: "typed-token", subject: "<|fim_middle|>" }]);
});

test("a first answer over the limit names the remedy, which works", () => {
  expect(() => encode(PLAIN, [Q, A], { maxLength: 4 })).toThrow(/overflow: "drop"/);
  expect(encode(PLAIN, [Q, A], { maxLength: 4, overflow: "drop" }).samples).toEqual([]);
});
