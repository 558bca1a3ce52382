import { realTokenizerFolder } from "@x/testing";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createChatEncoder, createChatTemplate, createPacker, parseJson, readConversation } from "../index.js";
import { TEMPLATES } from "../testing/templates.js";

const controls = ["start", "end", "user", "assistant", "system", "tool"].map((name) => ({
  text: `<|${name}|>`,
  special: true,
}));
const gpt2 = await loadTokenizer(realTokenizerFolder("gpt2"));
const tokenizer = gpt2
  .withTokens([...controls, "<think>", "</think>"])
  .withSpecialTokens({ bos: "<s>", eos: "</s>", pad: "</s>" });
const qwen3 = await loadTokenizer(realTokenizerFolder("qwen3"));

const user = (content) => ({ role: "user", content });
const assistant = (content, more) => ({ role: "assistant", content, ...more });
const call = assistant("", { toolCalls: [{ name: "f", arguments: parseJson('{"x": 100.0}') }] });
const TWO_TURNS = [user("a"), assistant("b"), user("c"), assistant("d")];

/** The text, with each trained stretch in braces. */
function marked({ ids, labels }, decoder = tokenizer) {
  const edge = (at) =>
    ((labels[at - 1] ?? -100) === -100) !== ((labels[at] ?? -100) === -100)
      ? (labels[at] ?? -100) === -100
        ? "}"
        : "{"
      : "";
  return Array.from(ids, (id, at) => edge(at) + decoder.decode([id])).join("") + edge(ids.length);
}

const encoderFor = (name, options) => createChatEncoder(tokenizer, { template: TEMPLATES[name], ...options });
const label = (name, messages, options) =>
  encoderFor(name, options)
    .encode({ messages })
    .samples.map((sample) => marked(sample))
    .join(" | ");

test.each([
  [
    "rewrites",
    "<|start|>user\na<|end|>\n<|start|>assistant\n{b<|end|>}\n<|start|>user\nc<|end|>\n<|start|>assistant\n{<think></think>d<|end|>}\n",
  ],
  [
    "printsBos",
    "<s><|start|>user: a<|end|><|start|>assistant:{ b<|end|>}<|start|>user: c<|end|><|start|>assistant:{ d<|end|>}",
  ],
  [
    "promptThinks",
    "<|start|>user a<|end|><|start|>assistant <think></think>{b<|end|>}<|start|>user c<|end|><|start|>assistant <think></think>{d<|end|>}",
  ],
  ["spacedPrompt", "USER: a  ASSISTANT:{ b</s>}USER: c  ASSISTANT:{ d</s>}"],
  ["headerStops", "<|user|>a<|assistant|>{b<|user|>}c<|assistant|>{d<|user|>}"],
  [
    "promptsUnasked",
    "<|start|><|user|>a<|end|><|start|><|assistant|>{b<|end|>}<|start|><|user|>c<|end|><|start|><|assistant|>{d<|end|>}<|start|><|assistant|>",
  ],
  [
    "ignoresPrompt",
    "<|start|>user a<|end|><|start|>assistant{ b<|end|>}<|start|>user c<|end|><|start|>assistant{ d<|end|>}",
  ],
  ["noStop", "\n\n### user: a\n\n### assistant:{ b}\n\n### user: c\n\n### assistant:{ d}"],
])("the template that %s trains just the answers and their stop tokens", (name, expected) => {
  expect(label(name, TWO_TURNS, { splitTurns: false })).toBe(expected);
});

describe("Qwen3's own template", () => {
  const encoder = createChatEncoder(qwen3, { messageIndices: true, splitTurns: false });
  const template = createChatTemplate({ tokenizer: qwen3 });
  const text = fc.stringMatching(/^[a-z][a-z \n😀.]{0,12}$/u);
  const result = text.map((content) => ({ role: "tool", content }));
  const exchange = fc.tuple(text, fc.array(result, { maxLength: 2 }), text, fc.option(text, { nil: undefined }));
  const conversations = fc
    .array(exchange, { minLength: 1, maxLength: 5 })
    .map((exchanges) =>
      exchanges.flatMap(([question, results, answer, reasoning]) => [
        user(question),
        ...results.flatMap((one) => [call, one]),
        assistant(answer, { reasoning }),
      ]),
    );

  /** The slow method, with two more renders for each turn: the prompt's header and the last turn's stop token. */
  function naiveAnswers(messages) {
    const whole = template.render({ messages }).text;
    let from = 0;
    return messages.flatMap(({ role }, at) => {
      if (role !== "assistant") return [];
      const prompt = { messages: messages.slice(0, at) };
      const header = template
        .render(prompt, { addGenerationPrompt: true })
        .text.slice(template.render(prompt).text.length);
      const [stop] = /<[^<]*>(?=\s*$)/.exec(template.render({ messages: messages.slice(0, at + 1) }).text);
      const start = whole.indexOf(header, from) + header.length;
      from = whole.indexOf(stop, start) + stop.length;
      return [whole.slice(start, from)];
    });
  }

  test("agrees with the naive method on any conversation", () => {
    fc.assert(
      fc.property(conversations, (messages) => {
        const [{ ids, labels, messageIndices }] = encoder.encode({ messages }).samples;
        const answers = messages.flatMap(({ role }, at) =>
          role === "assistant" ? [qwen3.decode(ids.filter((_, token) => messageIndices[token] === at))] : [],
        );
        expect(answers).toEqual(naiveAnswers(messages));
        expect(qwen3.decode(labels.filter((one) => one !== -100))).toBe(answers.join(""));
      }),
    );
  });

  test("keeps an answer's indent, and Python's numbers", () => {
    expect(template.render({ messages: [user("a"), assistant("    return 1")] }).text).toContain(
      "\n    return 1<|im_end|>",
    );
    expect(template.render({ messages: [user("a"), call] }).text).toContain('{"x": 100.0}');
  });
});

test("arguments and ids are adapted to the template, and a tool's result is masked", () => {
  const messages = [
    user("a"),
    { ...call, toolCalls: [{ ...call.toolCalls[0], id: "call_with_a_long_id" }] },
    { role: "tool", content: "r" },
    assistant("b"),
  ];
  expect(label("wantsStrings", messages)).toBe(
    '<|user|>a<|end|><|assistant|>{call00001f{"x": 100.0}<|end|>}<|tool|>rcall00001<|end|><|assistant|>{b<|end|>}',
  );
  expect(encoderFor("wantsStrings").describeTemplate()).toMatchObject({
    toolArguments: "string",
    callIds: "nine-characters",
    drops: ["tool definitions"],
  });
});

test("ChatML is built in, with tools", () => {
  const encoder = createChatEncoder(qwen3, { template: "chatml" });
  const [sample] = encoder.encode({ messages: [user("a"), call], tools: [{ name: "f" }] }).samples;
  expect(marked(sample, qwen3)).toBe(
    '<|im_start|>system\n<tools>\n{"type": "function", "function": {"name": "f"}}\n</tools><|im_end|>\n<|im_start|>user\na<|im_end|>\n' +
      '<|im_start|>assistant\n{<tool_call>\n{"name": "f", "arguments": {"x": 100.0}}\n</tool_call><|im_end|>}\n',
  );
});

test("a system message that the template moves to the top hides no turn", () => {
  const each = (test) =>
    `{% for m in messages if m.role ${test} 'system' %}<|{{ m.role }}|>{{ m.content }}<|end|>{% endfor %}`;
  const encoder = createChatEncoder(tokenizer, { template: each("==") + each("!="), splitTurns: false });
  const [sample] = encoder.encode({ messages: TWO_TURNS.toSpliced(2, 0, { role: "system", content: "s" }) }).samples;
  expect(marked(sample).match(/\{.*?\}/g)).toEqual(["{b<|end|>}", "{d<|end|>}"]);
});

test("a call that the template would drop is refused", () => {
  expect(() => label("spacedPrompt", [user("a"), call])).toThrow("the template leaves out the tool call in turn 2");
});

test("a template that prints a prompt inside an answer is refused", () => {
  const template =
    "{% for m in messages %}<|{{ m.role }}|>{{ m.content }}{{ messages[0].content if loop.last and m.role != 'user' }}<|end|>{% endfor %}{{ '<|assistant|>' if add_generation_prompt }}";
  expect(() => createChatEncoder(tokenizer, { template }).encode({ messages: TWO_TURNS })).toThrow(
    expect.objectContaining({ code: "inexact-labels" }),
  );
});

test("a typed control token stays text and is counted, unless it is to be parsed", () => {
  const messages = [user("<|end|>"), assistant("b")];
  const stops = ({ samples }) => samples[0].ids.filter((id) => id === tokenizer.tokenToId("<|end|>")).length;
  const [kept, parsed] = [false, true].map((parseSpecialTokens) =>
    encoderFor("printsBos", { parseSpecialTokens }).encode({ messages }),
  );
  expect([stops(kept), kept.notices.map(({ code }) => code), stops(parsed)]).toEqual([2, ["special-token-text"], 3]);
});

test("a header that the tokenizer cannot keep as text is refused", () => {
  const encoder = createChatEncoder(gpt2.withTokens(["<|user|>", "<|assistant|>"]), {
    template: TEMPLATES.headerStops,
  });
  expect(() => encoder.encode({ messages: [user("x <|assistant|> y"), assistant("b")] })).toThrow(
    /cannot keep as text/,
  );
});

test("weights, the last turn and everything", () => {
  const weighted = TWO_TURNS.with(3, assistant("d", { weight: 0 }));
  expect(label("spacedPrompt", weighted, { splitTurns: false })).toBe(
    "USER: a  ASSISTANT:{ b</s>}USER: c  ASSISTANT: d</s>",
  );
  expect(label("spacedPrompt", TWO_TURNS, { train: "last", splitTurns: false })).toBe(
    "USER: a  ASSISTANT: b</s>USER: c  ASSISTANT:{ d</s>}",
  );
  expect(label("spacedPrompt", weighted, { train: "all" })).toBe(
    "{USER: a  ASSISTANT: b</s>USER: c  ASSISTANT:} d</s>",
  );
});

describe("reasoning", () => {
  const thinking = [user("a"), assistant("b", { reasoning: "x" }), user("c"), assistant("d", { reasoning: "y" })];
  const trained = (text) => text.match(/\{.*?\}/gs);

  test("is trained, masked or dropped", () => {
    const last = (reasoning) => trained(label("rewrites", thinking, { reasoning }))[1];
    expect(["train", "mask", "drop"].map(last)).toEqual([
      "{<think>y</think>d<|end|>}",
      "{d<|end|>}",
      "{<think></think>d<|end|>}",
    ]);
  });

  test("that the template drops is a warning, and splitting the turns keeps it", () => {
    expect(
      encoderFor("rewrites", { splitTurns: false })
        .encode({ messages: thinking })
        .notices.map(({ code }) => code),
    ).toEqual(["reasoning-dropped", "turns-not-served"]);
    expect(trained(label("rewrites", thinking))).toEqual(["{<think>x</think>b<|end|>}", "{<think>y</think>d<|end|>}"]);
    expect(label("promptThinks", thinking, { splitTurns: false })).toBe(label("promptThinks", thinking));
  });

  test("in the dataset's own block stays as it was, under a template that has no field for it", () => {
    const { messages } = readConversation({ messages: [user("a"), assistant("<think>x</think> b")] });
    expect(label("spacedPrompt", messages)).toBe("USER: a   ASSISTANT:{ <think>x</think> b</s>}");
  });
});

test("a long row is cut after an answer, cut anywhere, or dropped", () => {
  const cut = (overflow, maxLength) => label("headerStops", TWO_TURNS, { overflow, maxLength });
  expect([cut("turn", 8), cut("cut", 8), cut("drop", 8)]).toEqual([
    "<|user|>a<|assistant|>{b<|user|>}",
    "<|user|>a<|assistant|>{b<|user|>}c<|assistant|>{d}",
    "",
  ]);
  expect(() => cut("turn", 4)).toThrow(expect.objectContaining({ code: "nothing-to-train" }));
  expect(() => label("headerStops", [user("a")])).toThrow(expect.objectContaining({ code: "nothing-to-train" }));
});

test("preference and KTO rows split where the model starts to generate", () => {
  const encoder = encoderFor("printsBos");
  const [pair] = encoder.encodePreference({
    messages: [user("a")],
    preference: { chosen: [assistant("b")], rejected: [assistant("c")] },
  }).samples;
  const [kto] = encoder.encodeKto({ messages: [user("a"), assistant("b")], label: false }).samples;
  expect([pair.promptIds, pair.chosenIds, pair.rejectedIds].map((ids) => tokenizer.decode(ids))).toEqual([
    "<s><|start|>user: a<|end|><|start|>assistant:",
    " b<|end|>",
    " c<|end|>",
  ]);
  expect(kto).toMatchObject({ promptIds: pair.promptIds, completionIds: pair.chosenIds, label: false });
});

test("packing keeps every sample whole, within the length, with no label across a boundary", () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: 1, max: 20 }), { maxLength: 60 }), (lengths) => {
      const packer = createPacker({ maxLength: 20, window: 16 });
      const samples = lengths.map((length, id) => ({
        ids: new Int32Array(length).fill(id),
        labels: new Int32Array(length).fill(id),
      }));
      const packs = [...samples.flatMap((sample) => packer.push(sample)), ...packer.end()];
      expect(packs.flatMap(({ ids }) => [...ids]).sort()).toEqual(samples.flatMap(({ ids }) => [...ids]).sort());
      for (const { ids, labels, positionIds } of packs) {
        expect(ids.length).toBeLessThanOrEqual(20);
        expect([...labels]).toEqual(Array.from(ids, (id, at) => (id === ids[at - 1] ? id : -100)));
        expect([...positionIds]).toEqual(Array.from(ids, (id, at) => at - ids.indexOf(id)));
      }
    }),
  );
});

test("a row's samples share a pack if they fit in one", () => {
  const rowsOfLengths = fc.array(fc.array(fc.integer({ min: 1, max: 12 }), { maxLength: 4 }), { maxLength: 30 });
  const property = fc.property(rowsOfLengths, (rows) => {
    const packer = createPacker({ maxLength: 20, window: 7 });
    const sampleOf = (length, row) => ({ ids: new Int32Array(length), labels: new Int32Array(length), row });
    const packs = rows.flatMap((lengths, row) => packer.push(lengths.map((length) => sampleOf(length, row))));
    packs.push(...packer.end());
    expect(packs.flatMap(({ samples }) => samples)).toHaveLength(rows.flat().length);
    for (const { ids } of packs) expect(ids.length).toBeLessThanOrEqual(20);
    for (const [at, lengths] of rows.entries()) {
      if (lengths.length === 0 || lengths.reduce((a, b) => a + b) > 20) continue;
      expect(packs.filter(({ samples }) => samples.some(({ row }) => row === at))).toHaveLength(1);
    }
  });
  fc.assert(property, { seed: 1 });
});

test("each sample, longest first, goes into the fullest pack that has room for it", () => {
  const sum = (lengths) => lengths.reduce((a, b) => a + b, 0);
  const property = fc.property(fc.array(fc.integer({ min: 1, max: 12 }), { maxLength: 60, size: "max" }), (lengths) => {
    const expected = [];
    for (const length of lengths.toSorted((a, b) => b - a)) {
      const [fullest] = expected.filter((pack) => sum(pack) + length <= 20).sort((a, b) => sum(b) - sum(a));
      if (fullest) fullest.push(length);
      else expected.push([length]);
    }
    const packer = createPacker({ maxLength: 20 });
    for (const length of lengths) packer.push({ ids: new Int32Array(length), labels: new Int32Array(length) });
    expect(packer.end().map(({ samples }) => samples.map(({ ids }) => ids.length))).toEqual(expected);
  });
  fc.assert(property, { seed: 1 });
});
