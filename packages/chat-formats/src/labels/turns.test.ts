// The rule of the turns: each is trained once, whole, after the ids of its own prompt.
import { EXAMPLE_TOKENIZER, REAL_TEMPLATES, realTemplate, realTokenizerFolder } from "@x/testing";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createChatEncoder, readConversation } from "../index.js";
import { assistant, calls, eachMessage, markedText, result, system, TOKENIZER, user } from "../testing/chats.js";

const [Q, A, R] = [user("Q"), assistant("A"), assistant("A", { reasoning: "R" })];
const CALLS = "{% for c in m.tool_calls %}<call>{{ c.function.name }}</call>{% endfor %}";
const PLAIN = eachMessage(`<{{ m.role }}>{{ m.content }}${CALLS}<end>`, "<assistant>");
/** It prints the last turn's reasoning alone, unless it is told to keep all. */
const FORGETS = eachMessage(
  "<{{ m.role }}>{% if m.role == 'assistant' and (loop.last or keep_thinking) %}<think>{{ m.thinking }}</think>{% endif %}{{ m.content }}<end>",
  "<assistant><think>{{ '</think>' if enable_thinking is false }}",
);
const OPENS = eachMessage("<{{ m.role }}>{{ m.content.split('</think>')[-1] }}<end>", "<assistant><think>\n");

function encode(template, messages, { tokenizer = TOKENIZER, tools, ...options } = {}) {
  const encoded = createChatEncoder(tokenizer, { template, ...options }).encode({ messages, tools });
  const texts = encoded.samples.map((sample) => markedText(tokenizer, sample));
  return { ...encoded, texts, codes: encoded.notices.map(({ code }) => code) };
}

/** The slow method: a prompt is made for each turn, and must be all that stands before its trained tokens. */
function expectServed(encoder, tokenizer, conversation) {
  const { samples, thinking } = encoder.encode(conversation);
  const variables = thinking && { [thinking.name]: thinking.value };
  for (const [at, { role, content, reasoning }] of conversation.messages.entries()) {
    if (role !== "assistant") continue;
    const isOwn = ({ labels, messageIndices }, token) => labels[token] !== -100 && messageIndices[token] === at;
    const own = samples.filter((sample) => sample.ids.some((_, token) => isOwn(sample, token)));
    expect(own).toHaveLength(1);
    const { ids } = own[0];
    const prompt = encoder.encodePrompt({ ...conversation, messages: conversation.messages.slice(0, at), variables });
    expect(ids.slice(0, prompt.ids.length)).toEqual(prompt.ids);
    expect(ids.findIndex((_, token) => isOwn(own[0], token))).toBe(prompt.ids.length);
    const trained = ids.filter((_, token) => isOwn(own[0], token));
    for (const text of [content, reasoning ?? ""]) expect(tokenizer.decode(trained)).toContain(text.trim());
    expect(prompt.stopIds).toContain(trained.at(-1));
  }
}

const talks = (reasons) => {
  const text = fc
    .tuple(fc.constantFrom("", "", "", "\n", " "), fc.lorem({ maxCount: 2 }))
    .map((parts) => parts.join(""));
  const exchange = fc
    .tuple(text, text)
    .map(([asked, said]) => [user(asked), assistant(said, reasons && { reasoning: "Hm" })]);
  return fc.tuple(fc.boolean(), fc.array(exchange, { minLength: 1, maxLength: 7 })).map(([hasSystem, exchanges]) => ({
    messages: [...(hasSystem ? [system("Be brief.")] : []), ...exchanges.flat()],
  }));
};

const base = await loadTokenizer(EXAMPLE_TOKENIZER);

test.each(Object.keys(REAL_TEMPLATES))("under the template of %s, any turn follows its own prompt", async (family) => {
  const { template, controlTokens, roles } = await realTemplate(family);
  const tokenizer = base.withTokens(controlTokens).withSpecialTokens(roles);
  const encoder = createChatEncoder(tokenizer, { template, messageIndices: true });
  const property = fc.property(fc.oneof(talks(false), talks(true)), (talk) => expectServed(encoder, tokenizer, talk));
  fc.assert(property, { numRuns: 12, seed: 1 });
});

test("a misspelt option is refused", () => {
  expect(() => encode(PLAIN, [Q, A], { split_turns: false })).toThrow(/Write splitTurns/);
});

describe("splitting", () => {
  test("a template that rewrites nothing gives its whole render", () => {
    expect(encode(PLAIN, [Q, A, Q, A, Q])).toMatchObject({
      texts: ["<user>Q<end><assistant>⟦A<end>⟧<user>Q<end><assistant>⟦A<end>⟧<user>Q<end>"],
      split: undefined,
      codes: [],
    });
  });

  test("one that forgets reasoning gives a sample a turn, and names the cost and the switch that saves it", () => {
    const { texts, samples, split, notices } = encode(FORGETS, [Q, R, Q, R], { strict: true });
    expect(texts).toEqual([
      "<user>Q<end><assistant><think>⟦R</think>A<end>⟧",
      "<user>Q<end><assistant>A<end><user>Q<end><assistant><think>⟦R</think>A<end>⟧",
    ]);
    expect(split).toEqual({ extraTokens: samples[0].ids.length });
    expect(notices).toMatchObject([{ code: "turns-split", subject: "keep_thinking" }]);
    expect(encode(FORGETS, [Q, R, Q, R], { variables: { keep_thinking: true } }).samples).toHaveLength(1);
  });

  test.each([{ splitTurns: false }, { train: "all" }])(
    "%j gives one sample, and counts the broken turns",
    (options) => {
      const { samples, unservedTurns, codes } = encode(FORGETS, [Q, R, Q, R, Q, R], options);
      expect([samples.length, unservedTurns]).toEqual([1, 2]);
      expect(codes).toContain("turns-not-served");
    },
  );

  test.each([
    ["one far turn", "{{ '!' if loop.index == 3 and messages|length == 61 }}"],
    ["a turn at a distance", "{{ '!' if loop.revindex == 21 }}"],
    ["a turn by a variable's distance", "{{ '!' if loop.revindex == distance }}"],
    ["the first turn for a word in the last", "{{ '!' if loop.first and 'Q30' in messages[-1].content }}"],
    ["the first turn for a repeated question", "{{ '!' if loop.first and not loop.last and m == messages[-1] }}"],
    ["the first turn for a long question", "{{ '!' if loop.first and messages[-1].content|length > 9 }}"],
  ])("the rule holds in a long talk under a template that rewrites %s", (_, change) => {
    const template = eachMessage(`<{{ m.role }}>${change}{{ m.content }}<end>`, "<assistant>");
    const variables = change.includes("distance") ? { distance: 21 } : {};
    const encoder = createChatEncoder(TOKENIZER, { template, variables, messageIndices: true });
    const question = (at) => user(at === 25 ? "Q10 " : at === 35 ? "A longer one" : `Q${at + 10} `);
    const messages = Array.from({ length: 40 }, (_, at) => [question(at), A]).flat();
    expect(encoder.encode({ messages }).samples.length).toBeGreaterThan(1);
    expectServed(encoder, TOKENIZER, { messages });
  });

  test("a long talk is not rendered once for each turn", () => {
    // That would be 400 million messages, and far past any time limit.
    const messages = Array.from({ length: 20_000 }, () => [Q, A]).flat();
    expect(encode(PLAIN, messages).samples).toHaveLength(1);
  });

  test("samples that cannot fit are left out and named", () => {
    const messages = Array.from({ length: 5000 }, () => [Q, R]).flat();
    const { samples, codes } = encode(FORGETS, messages, { maxLength: 100 });
    expect(samples).toEqual(encode(FORGETS, messages.slice(0, 60)).samples.filter(({ ids }) => ids.length <= 100));
    expect(codes).toContain("samples-dropped");
  });
});

describe("thinking", () => {
  const OFF_BY_DEFAULT = FORGETS.replace("enable_thinking is false", "not thinking");

  test("a row sets the switch, unless the user has", () => {
    expect(encode(FORGETS, [Q, A])).toMatchObject({
      texts: ["<user>Q<end><assistant><think></think>⟦A<end>⟧"],
      thinking: { name: "enable_thinking", value: false },
      codes: ["thinking-off"],
    });
    expect(encode(OFF_BY_DEFAULT, [Q, R])).toMatchObject({ thinking: { name: "thinking", value: true } });
    expect(encode(FORGETS, [Q, R]).thinking).toBeUndefined();
    expect(encode(FORGETS, [Q, A], { variables: { enable_thinking: true } }).thinking).toBeUndefined();
  });

  test("a switch of another name is found by what it does to the prompt", () => {
    const template = FORGETS.replace("enable_thinking is false", "skip_reasoning");
    expect(encode(template, [Q, A]).thinking).toEqual({ name: "skip_reasoning", value: true });
  });

  test("reasoning under a switch that the user turned off is refused, and the remedy works", () => {
    const variables = { enable_thinking: false };
    expect(() => encode(FORGETS, [Q, R], { variables })).toThrow(/switches thinking off.*reasoning: "drop"/);
    expect(encode(FORGETS, [Q, R], { variables, reasoning: "drop" }).texts[0]).toContain("</think>⟦A<end>⟧");
  });

  test("a reply closes the thought that its prompt opens, and an empty one is masked", () => {
    expect(encode(OPENS, [Q, R, Q, A]).texts).toEqual([
      "<user>Q<end><assistant><think>\n⟦R\n</think>\n\nA<end>⟧",
      "<user>Q<end><assistant>A<end><user>Q<end><assistant><think>\n\n</think>\n\n⟦A<end>⟧",
    ]);
    expect(encode(OPENS, [Q, R], { reasoning: "mask" }).texts[0]).toContain("R\n</think>\n\n⟦A<end>⟧");
  });

  test("a pair follows one prompt, which takes the closing only if neither side reasons", () => {
    const encoder = createChatEncoder(TOKENIZER, { template: OPENS });
    const sidesOf = (chosen) => {
      const [pair] = encoder.encodePreference({
        messages: [Q],
        preference: { chosen: [chosen], rejected: [A] },
      }).samples;
      return [pair.promptIds, pair.chosenIds, pair.rejectedIds].map((ids) => TOKENIZER.decode(ids));
    };
    expect(sidesOf(R)).toEqual(["<user>Q<end><assistant><think>\n", "R\n</think>\n\nA<end>", "\n</think>\n\nA<end>"]);
    expect(sidesOf(A)).toEqual(["<user>Q<end><assistant><think>\n\n</think>\n\n", "A<end>", "A<end>"]);
  });

  test("a block of another name, and a part, are the template's own spelling", () => {
    expect(encode(OPENS.replaceAll("think>", "thought>"), [Q, R]).texts[0]).toContain("⟦R\n</thought>\n\nA<end>⟧");
    const parts = eachMessage(
      "<{{ m.role }}>{% if m.content is string %}{{ m.content }}{% else %}{% for p in m.content %}{{ '[' ~ p.thinking ~ ']' if p.thinking else p.text }}{% endfor %}{% endif %}<end>",
      "<assistant>",
    );
    expect(encode(parts, [Q, R]).texts).toEqual(["<user>Q<end><assistant>⟦[R]A<end>⟧"]);
  });

  test("reasoning in the text is reasoning if it is closed, and refused if it is not", () => {
    for (const text of ["<think>\nR\n</think>\n\nA", "R\n</think>\n\nA"])
      expect(encode(FORGETS, [Q, assistant(text)]).texts).toEqual(encode(FORGETS, [Q, R]).texts);
    expect(() => encode(FORGETS, [Q, assistant("<think>\nFirst")])).toThrow(/never closes it/);
  });
});

describe("a reply's first token", () => {
  test("never merges into its prompt's last", async () => {
    const qwen3 = await loadTokenizer(realTokenizerFolder("qwen3"));
    const encoder = createChatEncoder(qwen3, { template: "chatml", messageIndices: true });
    const messages = [Q, A, Q, assistant("\n\nA"), Q, A];
    expectServed(encoder, qwen3, { messages });
    expect(encoder.encode({ messages }).samples).toHaveLength(2);
  });

  test("gains no space from a tokenizer that puts one before a text", async () => {
    const llama2 = await loadTokenizer(realTokenizerFolder("llama2"));
    const template = eachMessage("{{ m.role }}: {{ m.content }}{{ eos_token }}", "assistant: ");
    const [{ labels }] = encode(template, [Q, assistant("Yes")], { tokenizer: llama2 }).samples;
    expect(
      Array.from(
        labels.filter((id) => id !== -100),
        (id) => llama2.idToToken(id),
      ),
    ).toEqual(["Yes", "</s>"]);
  });
});

describe("a template with channels", () => {
  const template = eachMessage(
    "{{ raise_exception('both') if m.tool_calls and m.content and m.thinking }}<{{ m.role }}>" +
      "{% if m.thinking and (loop.last or (m.tool_calls and add_generation_prompt)) %}analysis:{{ m.thinking }}<end><assistant>{% endif %}" +
      `{% if m.tool_calls %}${CALLS}<|call|>{% elif m.role == 'assistant' %}final:{{ m.content }}{{ '</s>' if loop.last else '<end>' }}` +
      "{% else %}{{ m.content }}<end>{% endif %}",
    "<assistant>",
  );
  const tools = [{ name: "f" }];

  test("ends each answer in the token that it has as a last turn", () => {
    expect(encode(template, [Q, A, Q, A]).texts.join().match(/⟦.*?⟧/g)).toEqual(["⟦final:A</s>⟧", "⟦final:A</s>⟧"]);
    const { stopIds } = createChatEncoder(TOKENIZER, { template }).encodePrompt({ messages: [Q] });
    expect(stopIds.map((id) => TOKENIZER.idToToken(id))).toEqual(["</s>", "<|call|>"]);
  });

  test("keeps in an answer's context the reasoning that its prompt has", () => {
    const step = [calls(["f"], { reasoning: "R" }), result("T")];
    const call = "⟦analysis:R<end><assistant><call>f</call><|call|>⟧<tool>T<end><assistant>";
    expect(encode(template, [Q, ...step, ...step, A], { tools }).texts).toEqual([
      `<user>Q<end><assistant>${call}${call}⟦final:A</s>⟧`,
    ]);
  });

  test("takes a call's reasoning and text together", () => {
    const { texts } = encode(template, [Q, calls(["f"], { reasoning: "R", content: "Wait" })], { tools });
    expect(texts[0]).toContain("⟦analysis:R\n\nWait<end><assistant><call>f</call><|call|>⟧");
  });

  test("has its spelling described", () => {
    expect(createChatEncoder(TOKENIZER, { template }).describeTemplate()).toMatchObject({
      rewritesHistory: true,
      spelling: {
        reasoning: { opener: "analysis:", closer: "<end><assistant>" },
        text: { opener: "final:", closer: "" },
        stops: { answer: "</s>", call: "<|call|>" },
      },
    });
  });
});

describe("no token that opens a turn is trained", () => {
  const TURN = `<system>{{ m.role }} {{ m.content }}${CALLS}`;

  test("where the template always prints a further turn", () => {
    const template = `${eachMessage(`${TURN}<end>`)}<system>note Be kind.<end>{{ '<system>assistant' if add_generation_prompt }}`;
    expect(encode(template, [Q, A, Q, A]).texts.join().match(/⟦.*?⟧/g)).toEqual(["⟦ A<end>⟧", "⟦ A<end>⟧"]);
  });

  test("where it prints no stop token after a call", () => {
    const template = eachMessage(`${TURN}{{ '<end>' if not m.tool_calls }}`, "<system>assistant");
    expect(encode(template, [Q, A, Q, A]).texts.join().match(/⟦.*?⟧/g)).toEqual(["⟦ A<end>⟧", "⟦ A<end>⟧"]);
    expect(() => encode(template, [Q, calls(["f"]), result("T"), A])).toThrow(/without a stop token/);
  });

  test("where the prompt has a header only after a user's turn", () => {
    const template = eachMessage(`${TURN}<end>`, "{{ '<system>assistant' if messages[-1].role == 'user' }}");
    expect(() => encode(template, [system("S"), A])).toThrow(/prompt for turn 2 lacks the assistant's header/);
    expect(encode(template, [system("S"), Q, A]).samples).toHaveLength(1);
  });

  test("where its prompt lacks the header", () => {
    expect(() => encode(eachMessage(`${TURN}<end>`), [Q, A])).toThrow(/lacks the assistant's header/);
  });
});

test.each([
  ["a speaker", "{{ 'Run:' if messages[0].name == 'python' }}"],
  ["a tool", "{% for t in tools or [] %}{{ 'Run:' if t.function.name in ['python'] }}{% endfor %}"],
  [
    "a call",
    "{% for m in messages if m.tool_calls %}{{ 'Run:' if m.tool_calls[0].function.name.startswith('py') }}{% endfor %}",
  ],
])("a prompt that depends on the name of %s is not taken from an earlier row", (_, ending) => {
  const template = eachMessage(`<{{ m.role }}>{{ m.content }}${CALLS}<end>`, `<assistant>${ending}`);
  const encoder = createChatEncoder(TOKENIZER, { template, messageIndices: true });
  for (const name of ["tide", "tide", "python", "tide"]) {
    const messages = [user("Q", { name }), calls([name]), result("T"), A];
    expectServed(encoder, TOKENIZER, { messages, tools: [new Map([["name", name]])] });
  }
});

test.each([
  ["the lengths of two messages", "{{ 'Run:' if messages[0].content|length > messages[-1].content|length }}"],
  [
    "an argument",
    "{% for m in messages if m.tool_calls %}{{ 'Run:' if m.tool_calls[0].function.arguments.n|default(0) > 1 }}{% endfor %}",
  ],
  ["a tool's schema", "{% for t in tools or [] %}{{ 'Run:' if t.function.strict }}{% endfor %}"],
])("a prompt that depends on %s is not taken from an earlier row", (_, ending) => {
  const called = "{% for c in m.tool_calls or [] %}<call>{{ c.function|tojson }}</call>{% endfor %}";
  const turns = eachMessage(`<{{ m.role }}>{{ m.content }}${called}<end>`, "<assistant>");
  const template = `${turns}{% if add_generation_prompt %}${ending}{% endif %}`;
  const encoder = createChatEncoder(TOKENIZER, { template, messageIndices: true });
  for (const n of [1, 1, 2, 1]) {
    const call = assistant("", { toolCalls: [{ name: "tide", arguments: { n } }] });
    const messages = [user("Tide?".repeat(n)), call, result("At six."), A];
    expectServed(encoder, TOKENIZER, { messages, tools: [{ name: "tide", strict: n > 1 }] });
  }
});

test("a template that fails on a last answer without reasoning still has its stop token", () => {
  const thought = "{{ '<think>' + m.reasoning_content + '</think>' if m.role == 'assistant' and loop.last }}";
  const template = eachMessage(`<{{ m.role }}>${thought}{{ m.content }}<end> `, "<assistant><think>");
  const { texts } = encode(template, [Q, assistant("A", { reasoning: "R" })]);
  expect(texts.join().match(/⟦.*⟧/g)).toEqual(["⟦R</think>A<end>⟧"]);
});

describe("tools", () => {
  const trace = [Q, calls(["tide"]), result("T"), A];

  test("a template that fails on tools gives its own reason", () => {
    const template = `{{ raise_exception('Every tool needs a version') if tools }}${PLAIN}`;
    expect(() => encode(template, trace, { tools: [{ name: "tide" }] })).toThrow(/needs a version/);
  });

  test("a call to a tool that the row does not define is named, and so are tools as a variable", () => {
    const template = `{{ tools|tojson if tools }}${PLAIN}`;
    expect(encode(template, trace, { tools: [{ name: "tide" }] }).codes).toEqual([]);
    expect(encode(template, trace, { tools: [{ name: "wind" }] }).codes).toEqual(["undefined-tool"]);
    expect(encode(template, [Q, A], { variables: { tools: [] } }).codes).toEqual(["variable-unused"]);
    expect(() => encode(template, trace, { strict: true })).toThrow(/does not define/);
  });

  test("a call may be named by its id alone", () => {
    const template = PLAIN.replace("c.function.name", "c.id");
    const call = (id) => assistant("", { toolCalls: [{ id, name: "tide", arguments: {} }] });
    expect(encode(template, [Q, call("tide:0")]).texts[0]).toContain("⟦<call>tide:0</call><end>⟧");
    expect(() => encode(template, [Q, call("c1")])).toThrow(/an id that holds its tool's name/);
  });

  test("only a masked call may have arguments that are no JSON", () => {
    const row = (weight) => ({
      messages: [Q, { role: "assistant", weight, tool_calls: [{ name: "tide", arguments: '{"port": B' }] }],
    });
    expect(readConversation(row(0)).messages[1].toolCalls[0].arguments).toBe('{"port": B');
    expect(() => readConversation(row(1))).toThrow(/arguments/);
  });
});
