import { isProblem } from "@x/contracts";
import { EXAMPLE_TOKENIZER, REAL_TEMPLATES, realTemplate } from "@x/testing";
import { createTokenizer } from "@x/tokenizer-adapter";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createChatEncoder } from "../index.js";
import { assistant, eachMessage, markedText, result, system, TOKENIZER, user } from "../testing/chats.js";
import { TEMPLATES } from "../testing/templates.js";
import { standInFor } from "./shapes.js";

/** An encoder that has seen `usual` often enough to lay it out, and the texts that it has tokenized since. */
function warmed(tokenizer, options, usual) {
  const calls = [];
  const spied = Object.create(tokenizer, {
    encode: {
      value(text, asked) {
        calls.push({ text, isLongWay: asked?.offsets });
        return tokenizer.encode(text, asked);
      },
    },
  });
  const encoder = createChatEncoder(spied, options);
  for (let round = 0; round < 3; round++) outcome(encoder, usual);
  calls.length = 0;
  return { encoder, calls };
}

function outcome(encoder, conversation) {
  try {
    const { samples, notices, ...rest } = encoder.encodeAny(conversation);
    const bare = samples.map(({ messageIndices, ...sample }) => sample);
    return { ...rest, samples: bare, notices: notices.map(({ message }) => message) };
  } catch (error) {
    if (!isProblem(error)) throw error;
    return error.message;
  }
}

/** To know each token's message, an encoder always goes the long way. */
const longWay = (tokenizer, options) => createChatEncoder(tokenizer, { ...options, messageIndices: true });

const AWKWARD = [
  "x",
  "\u0301a",
  "é😀",
  "a\n\nb",
  '"q" \\',
  "1",
  ":",
  "<",
  "end>",
  "<end>",
  "</think>",
  "<think>",
  "/no_think",
];
const word = fc.oneof({ arbitrary: fc.lorem({ maxCount: 3 }), weight: 12 }, fc.constantFrom(...AWKWARD));
const space = fc.constantFrom("", "", "", "", "", "", "\n", " ", "\n\n", "\ufeff");
const step = fc.record({
  kind: fc.constantFrom("answer", "answer", "call", "calls", "text and call"),
  reasons: fc.boolean(),
  hasIds: fc.boolean(),
  spaces: fc.array(space, { minLength: 4, maxLength: 4 }),
});
const shape = fc.record({
  hasSystem: fc.boolean(),
  isPair: fc.constantFrom(false, false, false, true),
  steps: fc.array(step, { minLength: 1, maxLength: 3 }),
});
const OPTIONS = [
  {},
  {},
  { splitTurns: false },
  { reasoning: "mask" },
  { train: "last" },
  { train: "all" },
  { maxLength: 60 },
];

function fill({ hasSystem, isPair, steps }, words) {
  let next = 0;
  const say = () => words[next++ % words.length];
  const messages = hasSystem ? [system(say())] : [];
  const tools = [];
  for (const [at, { kind, reasons, hasIds, spaces }] of steps.entries()) {
    messages.push(user(say() + spaces[0]));
    const thought = () => (reasons ? { reasoning: say() + spaces[1] } : {});
    if (kind !== "answer") {
      const toolCalls = (kind === "calls" ? [0, 1] : [0]).map((call) => ({
        ...(hasIds && { id: `id${at}${call}${words.length}abcd`.slice(0, 9) }),
        name: `tool_${at}${call}${words.length}`,
        arguments: call === 0 ? { [say()]: say() } : {},
      }));
      for (const { name } of toolCalls)
        tools.push({ name, description: say(), parameters: { type: "object", properties: {} } });
      messages.push(assistant(kind === "text and call" ? say() : "", { toolCalls, ...thought() }));
      for (const { id } of toolCalls) messages.push({ ...result(say()), toolCallId: id });
    }
    messages.push(assistant(spaces[2] + say() + spaces[3], thought()));
  }
  if (!isPair) return { messages, tools };
  return {
    messages: messages.slice(0, -1),
    tools,
    preference: { chosen: messages.slice(-1), rejected: [assistant(say())] },
  };
}

function expectSameBothWays(tokenizer, template) {
  const fillings = fc.array(fc.array(word, { minLength: 1, maxLength: 9 }), { minLength: 4, maxLength: 4 });
  const property = fc.property(shape, fillings, fc.constantFrom(...OPTIONS), (given, rows, chosen) => {
    const options = { ...chosen, template, now: new Date(0) };
    const { encoder } = warmed(tokenizer, { ...options, pooled: given.hasSystem }, fill(given, ["plain", "words"]));
    const long = longWay(tokenizer, options);
    for (const words of rows) expect(outcome(encoder, fill(given, words))).toEqual(outcome(long, fill(given, words)));
  });
  fc.assert(property, { numRuns: 10, seed: 1 });
}

describe("a row gives the same by its layout as the long way", () => {
  test.each(Object.keys(TEMPLATES))("under a template that %s", (name) => {
    const controls = ["<|start|>", "<|end|>", "<|user|>", "<|assistant|>", "<|system|>", "<|tool|>", "</think>"];
    expectSameBothWays(TOKENIZER.withTokens(controls.map((text) => ({ text, special: true }))), TEMPLATES[name]);
  });

  test.each(Object.keys(REAL_TEMPLATES))("under the template of %s", async (family) => {
    const { template, controlTokens, roles } = await realTemplate(family);
    const base = await loadTokenizer(EXAMPLE_TOKENIZER);
    expectSameBothWays(base.withTokens(controlTokens).withSpecialTokens(roles), template);
  });
});

const turn = (body) => eachMessage(`<{{ m.role }}>${body}<end>`, "<assistant>");
const flagged = (test) => turn(`{% if m.role == 'user' and (${test}) %}!{% endif %}{{ m.content }}`);
const exchange = (question, answer = "Fine") => ({ messages: [user(question), assistant(answer)] });

test.each([
  ["'/calm' in m.content", "Be /calm now"],
  ["m.content.endswith(('?', '...'))", "Why?"],
  ["m.content == 'Stop'", "Stop"],
  ["m.content in ['Stop']", "Stop"],
  ["m.content[0] == '#'", "#1"],
  ["m.content[-2:] == 'ly'", "Slowly"],
  ["m.content|length > 12", "A rather long question"],
  ["m.content < 'B'", "An early one"],
  ["m.content in {'Stop': 1}", "Stop"],
  ["m.content in 'Stop it'", "Stop"],
  ["('a' + m.content).startswith('ab')", "bc"],
  ["'?!' in m.content + '!'", "Why?"],
  ["(m.content + '|').find('|') == 2", "Hi"],
  ["m.content.strip('*') != m.content", "*Bold*"],
  ["m.content.split()|length == 2", "Two words"],
  ["m.content|lower == m.content", "small"],
  ["m.content|int == 7", "7"],
  ["m.content == messages[-1].content", "Fine"],
])("a template that asks whether %s is given each row", (asked, question) => {
  const { encoder } = warmed(TOKENIZER, { template: flagged(asked) }, exchange("How"));
  const [sample] = encoder.encode(exchange(question)).samples.slice(-1);
  expect(markedText(TOKENIZER, sample)).toContain(asked.includes("messages[-1]") ? "Fine" : `<user>!${question}<end>`);
  expect(outcome(encoder, exchange(question))).toEqual(
    outcome(longWay(TOKENIZER, { template: flagged(asked) }), exchange(question)),
  );
});

test("data that the template changes is not put in as it is", () => {
  const { encoder } = warmed(TOKENIZER, { template: turn("{{ m.content|tojson }}") }, exchange("How"));
  expect(markedText(TOKENIZER, encoder.encode(exchange('Say "hi"')).samples[0])).toContain('"Say \\"hi\\""');
});

test("a history that several samples share is tokenized once, and so is a preamble that rows share", () => {
  const template = turn(
    "{% if loop.last and m.reasoning_content %}<think>{{ m.reasoning_content }}</think>{% endif %}{{ m.content }}",
  );
  const tokenizer = TOKENIZER.withTokens([{ text: "</think>", special: true }]);
  const talk = (name) => ({
    messages: [
      system("Rules"),
      ...[1, 2, 3].flatMap((at) => [user(`Q${at}${name}`), assistant(`A${at}`, { reasoning: `R${at}` })]),
    ],
  });
  const { encoder, calls } = warmed(tokenizer, { template }, talk("a"));
  expect(encoder.encode(talk("b")).samples).toHaveLength(3);
  const count = (text) => calls.filter((call) => call.text.includes(text)).length;
  expect([count("Rules"), count("Q1b"), count("R1")]).toEqual([0, 1, 1]);
  expect(calls.some(({ isLongWay }) => isLongWay)).toBe(false);
});

test("an answer that merges with its prompt's last token goes the long way", () => {
  const options = { template: eachMessage("<{{ m.role }}> t{{ m.content }}<end>", "<assistant> t") };
  const { encoder, calls } = warmed(TOKENIZER, options, exchange("How"));
  encoder.encode(exchange("How", "Well"));
  expect(calls.some(({ isLongWay }) => isLongWay)).toBe(false);
  expect(markedText(TOKENIZER, encoder.encode(exchange("How", "he")).samples[0])).toContain(" t⟦he<end>⟧");
  expect(calls.some(({ isLongWay }) => isLongWay)).toBe(true);
});

/** The row's outcome after rows like `usual`, which must be that of a first row. */
function expectSameAsFirstRow(tokenizer, options, usual, row) {
  const found = outcome(warmed(tokenizer, options, usual).encoder, row);
  expect(found).toEqual(outcome(createChatEncoder(tokenizer, options), row));
  return found;
}

describe("turns share a sample where their data makes the prompts agree", () => {
  const body = "{% if m.role != 'system' %}<{{ m.role }}>{{ m.content }}<end>{% endif %}";

  test("by being alike", () => {
    const lastSystem = "(messages|selectattr('role', 'eq', 'system')|list)[-1].content";
    const options = {
      template: `{% if messages[0].role == 'system' %}<system>{{ ${lastSystem} }}<end>{% endif %}${eachMessage(body, "<assistant>")}`,
    };
    const ruled = (first, second) => ({
      messages: [system(first), user("Q1"), assistant("A1"), system(second), user("Q2"), assistant("A2")],
    });
    const { samples } = expectSameAsFirstRow(TOKENIZER, options, ruled("Rhyme", "Shout"), ruled("Rhyme", "Rhyme"));
    expect(samples).toHaveLength(1);
  });

  test("by spelling the template's own text", () => {
    const rules = "{{ (messages|selectattr('role', 'eq', 'system')|map(attribute='content')|list or ['Be kind'])[0] }}";
    const options = { template: `<system>${rules}<end>${eachMessage(body, "<assistant>")}` };
    const ruled = (rule) => ({ messages: [user("Q1"), assistant("A1"), system(rule), user("Q2"), assistant("A2")] });
    expect(expectSameAsFirstRow(TOKENIZER, options, ruled("Shout"), ruled("Be kind")).samples).toHaveLength(1);
  });
});

test("a variable or a literal that spells a stand-in's data is no gap", () => {
  const [{ content: word }] = standInFor(exchange("How")).messages;
  const template = `<system>{{ topic }}<end>${turn("{{ m.content }}")}`;
  const onTopic = (question) => ({ ...exchange(question), variables: { topic: word } });
  const { samples } = expectSameAsFirstRow(TOKENIZER, { template }, onTopic("How"), onTopic("Why"));
  expect(markedText(TOKENIZER, samples[0])).toContain(`<system>${word}<end>`);
  const twice = turn(
    `{{ m.content }}{% if m.role == 'user' %} {{ m.content }}<end><user>${word} {{ m.content }}{% endif %}`,
  );
  expectSameAsFirstRow(TOKENIZER, { template: twice }, exchange("How"), exchange("Why"));
});

test("no piece of a stand-in's data holds another, or passes for one of Mistral's ids", () => {
  const words = standInFor({ messages: Array(1200).fill(user("Q")) }).messages.map(({ content }) => content);
  expect(words.filter((word) => word.includes(words[1]))).toEqual([words[1]]);
  expect(words.filter((word) => /^[a-z\d]{9}$/i.test(word))).toEqual([]);
});

test("a row is held to the template engine's limits", () => {
  const options = {
    template: turn(`{% set copies = m.content %}${"{% set copies = copies + copies %}".repeat(6)}{{ m.content }}`),
  };
  const long = exchange("word,".repeat(2 ** 18));
  expect(expectSameAsFirstRow(TOKENIZER, options, exchange("How"), long)).toContain("more than");
});

test("a prompt that has data after its last message goes the long way", () => {
  const options = {
    template: eachMessage(
      "{{ '<user>' + m.content + '<end>' + tools[0]|tojson + '<assistant>' if m.role == 'user' else m.content + '<end>' }}",
    ),
  };
  const row = { ...exchange("How"), tools: [{ name: "tide" }] };
  const { encoder, calls } = warmed(TOKENIZER, options, row);
  expect(encoder.encode(row).samples).toHaveLength(1);
  expect(calls.some(({ isLongWay }) => isLongWay)).toBe(true);
});

test("half of a surrogate pair is refused in the same words", () => {
  const question = "A question that is longer than any added token";
  const options = { template: turn("{{ m.content }}") };
  const ruled = (answer) => ({ messages: [system("Rules"), ...exchange(question, answer).messages] });
  expect(expectSameAsFirstRow(TOKENIZER, options, ruled("Fine"), ruled("A\ud83d"))).toContain("half a character");
});

test("a preamble is remembered with the places of its data", () => {
  const tokenizer = TOKENIZER.withTokens([{ text: "[x]", special: true, singleWord: true }]);
  const opening = "{% if m.role == 'system' %}{{ '[' if messages|length > 3 else '[x] ' }}{% endif %}";
  const options = { template: turn(`${opening}{{ m.content }}`) };
  const short = { messages: [system("Rules"), ...exchange("How").messages] };
  const long = { messages: [system("x] Rules"), ...exchange("How").messages, ...exchange("Why").messages] };
  const { encoder } = warmed(tokenizer, options, short);
  for (let round = 0; round < 3; round++) outcome(encoder, long);
  expect(outcome(encoder, long)).toEqual(outcome(createChatEncoder(tokenizer, options), long));
});

describe("an added token that stands for unknown text cuts nothing", () => {
  const letters = [..."▁abcdefghijklmnopqrstuvwxyzDQAR-0123456789"];
  const controls = ["<unk>", "<user>", "<assistant>", "<end>"];
  const vocab = Object.fromEntries([...controls, ...letters].map((text, id) => [text, id]));
  const tokenizer = createTokenizer({
    "tokenizer.json": {
      added_tokens: controls.map((content, id) => ({ id, content, special: true, normalized: false })),
      pre_tokenizer: { type: "Metaspace", replacement: "▁", prepend_scheme: "first", split: false },
      model: { type: "BPE", vocab, merges: [], unk_token: "<unk>" },
    },
    "tokenizer_config.json": { eos_token: "<end>" },
  });

  test("in a history that samples share", () => {
    const ending = "{{ '<end>' if loop.last or m.role == 'user' }}";
    const options = { template: eachMessage(`<{{ m.role }}>{{ m.content }}${ending}`, "<assistant>") };
    const row = { messages: [user("Q"), assistant("a☃bcdefghijklmnopqrstuvw"), user("Q"), assistant("A")] };
    const { samples } = expectSameAsFirstRow(tokenizer, options, row, row);
    expect(samples).toHaveLength(2);
    expect([...samples[1].ids]).not.toContain(vocab["▁"]);
  });

  test("in the template's text", () => {
    const template = turn("{{ m.content }}{% if m.role == 'user' %}☃{% endif %}");
    expectSameAsFirstRow(tokenizer, { template }, exchange("how", "so"), exchange("why", "thus"));
  });
});

describe.each([true, false])("a token that holds another, and is special: %s, may reach into the data", (special) => {
  test.each([
    ["<end><assistant>Yes", exchange("How", "Yes")],
    ["?<end><assistant>", exchange("How?")],
    ["!<end>↵", exchange("How", "Fine!")],
    ["↵<user>Why", { messages: [...exchange("How").messages, ...exchange("Why").messages] }],
  ])("as %s does", (text, row) => {
    const tokenizer = TOKENIZER.withTokens([{ text, special, normalized: false }]);
    const template = eachMessage("<{{ m.role }}>{{ m.content }}<end>{{ '↵' if m.role != 'user' }}", "<assistant>");
    const usual = { messages: row.messages.map(({ role }) => ({ role, content: "Plain" })) };
    expectSameAsFirstRow(tokenizer, { template }, usual, row);
  });
});

test.each([
  ["in the middle", "not loop.last"],
  ["at the end", "loop.last"],
])("with no stop token, a closing text that has a tool %s is matched for each row", (_, when) => {
  const tokenizer = TOKENIZER.withTokens(["Bot:", "Done"].map((text) => ({ text, normalized: false })));
  const tool = '{"type": "function", "function": {"name": "tide"}}';
  const closing = `{% if tools %}Done{% if ${when} %}{{ tools[0]|tojson }}{% else %}${tool}{% endif %}{% endif %}`;
  const body = `{% if m.role == 'user' %} User: {{ m.content }} {% else %}Bot:{{ m.content }} ${closing}{% endif %}`;
  const template = `{{ tools[0]|tojson if tools }}${eachMessage(body, "Bot:")}`;
  const using = (name) => ({ messages: [...exchange("How").messages, user("Bye")], tools: [{ name }] });
  expectSameAsFirstRow(tokenizer, { template }, using("moon"), using("tide"));
});
