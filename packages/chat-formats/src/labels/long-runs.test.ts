import { IGNORED_LABEL } from "@x/contracts";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createChatEncoder } from "../index.js";
import { assistant, calls, eachMessage, markedText, result, system, TOKENIZER, user } from "../testing/chats.js";

const body = (thought) =>
  `<{{ m.role }}>${thought}{{ m.content }}{% for c in m.tool_calls %}<call>{{ c.function.name }}{{ c.function.arguments|tojson }}</call>{% endfor %}<end>`;
const PLAIN = eachMessage(body(""), "<assistant>");
const REWRITES = eachMessage(
  body("{% if loop.last and m.reasoning_content %}<think>{{ m.reasoning_content }}</think>{% endif %}"),
  "<assistant>",
);
const encoderOf = (options, template = PLAIN) => createChatEncoder(TOKENIZER, { template, ...options });
const marked = ({ samples }) => samples.map((sample) => markedText(TOKENIZER, sample));
const codes = ({ notices }) => notices.map(({ code }) => code);
const steps = (count, from = 0) =>
  Array.from({ length: count }, (_, at) => [calls([`f${from + at}`]), result("sea ".repeat(10))]).flat();

/** The ids before each trained stretch. */
function contextsOf({ ids, labels }) {
  const starts = [...labels.keys()].filter((at) => labels[at] !== IGNORED_LABEL && labels[at - 1] === IGNORED_LABEL);
  return starts.map((at) => [...ids.subarray(0, at)]);
}

test("a run whose samples would fill the memory is refused before any is tokenized", () => {
  const exchange = [user("sea ".repeat(30_000)), assistant("Yes.", { reasoning: "Why not." })];
  const messages = Array.from({ length: 100 }, () => exchange).flat();
  expect(() => encoderOf({}, REWRITES).encode({ messages })).toThrow(/over 500 million characters.*overflow: "window"/);
});

describe("windows", () => {
  const RUN = [system("Rules."), user("Task?"), ...steps(30), assistant("Done.")];

  test("each has the head and whole steps, and each answer is trained once", () => {
    const encoded = encoderOf({ maxLength: 300, overflow: "window" }).encode({ messages: RUN });
    const texts = marked(encoded);
    expect(texts.length).toBeGreaterThan(2);
    expect(texts.length).toBeLessThan(16);
    for (const text of texts) expect(text).toMatch(/^<system>Rules.<end><user>Task\?<end><assistant>/);
    const trained = texts.flatMap((text) => [...text.matchAll(/⟦(?:<call>)?(\w+)/g)].map(([, name]) => name));
    expect(trained).toEqual([...Array.from({ length: 30 }, (_, at) => `f${at}`), "Done"]);
    expect(codes(encoded)).toEqual(["undefined-tool", "windows"]);
  });

  test("a short run is as it is without them", () => {
    const messages = [user("Task?"), ...steps(2), assistant("Done.")];
    expect(encoderOf({ maxLength: 300, overflow: "window" }).encode({ messages })).toEqual(
      encoderOf({}).encode({ messages }),
    );
  });

  test("the latest question stays while its steps move on", () => {
    const messages = [user("Task?"), ...steps(3), assistant("Done."), user("Next?"), ...steps(30, 3), assistant("Ok.")];
    const last = marked(encoderOf({ maxLength: 300, overflow: "window" }).encode({ messages })).at(-1);
    expect(last).toMatch(/^<user>Task\?<end><assistant>Done.<end><user>Next\?<end><assistant><call>f[23]\d/);
  });

  test.each([PLAIN, REWRITES])("every turn follows the prompt that encodePrompt gives", (template) => {
    const step = fc.tuple(fc.constantFrom("call", "ask", "masked"), fc.integer({ min: 1, max: 25 }), fc.boolean());
    const encoder = encoderOf({ maxLength: 400, overflow: "window", maxToolTokens: 40 }, template);
    fc.assert(
      fc.property(fc.array(step, { maxLength: 30, size: "max" }), (given) => {
        const turns = given.flatMap(([kind, size, thinks]) => {
          const more = {
            weight: kind === "masked" ? 0 : 1,
            ...(thinks && template === REWRITES && { reasoning: "Hm" }),
          };
          const text = "sea ".repeat(size);
          return kind === "ask" ? [assistant("So.", more), user(text)] : [calls(["f"], more), result(text)];
        });
        const messages = [user("Task?"), ...turns, assistant("Done.")];
        const { samples } = encoder.encode({ messages });
        const prompts = messages.flatMap(({ role, weight }, at) =>
          role === "assistant" && weight !== 0
            ? [[...encoder.encodePrompt({ messages: messages.slice(0, at) }).ids]]
            : [],
        );
        expect(samples.flatMap(contextsOf)).toEqual(prompts);
        for (const { ids } of samples) expect(ids.length).toBeLessThanOrEqual(400);
      }),
      { seed: 1, numRuns: 20 },
    );
  });

  test("a step that no window holds costs only the answer after it, and that is said", () => {
    const messages = [user("Task?"), ...steps(1), calls(["big"]), result("sea ".repeat(400)), ...steps(2, 1)];
    const encoded = encoderOf({ maxLength: 300, overflow: "window" }).encode({ messages });
    expect(
      [
        ...marked(encoded)
          .join("")
          .matchAll(/⟦<call>(\w+)/g),
      ].map(([, name]) => name),
    ).toEqual(["f0", "big", "f2"]);
    expect(encoded.notices.find(({ code }) => code === "answers-cut-off").message).toContain("maxToolTokens");
    const dropped = encoderOf({ maxLength: 300, overflow: "drop" }).encode({ messages });
    expect(dropped.samples).toEqual([]);
    expect(dropped.notices.find(({ code }) => code === "answers-cut-off").message).toContain("left out whole");
  });

  test("a prompt takes the options for itself, and indices lead to the whole conversation", () => {
    const asked = { maxLength: 300, overflow: "window" };
    const { messages, dropped } = encoderOf({}).encodePrompt({ messages: RUN.slice(0, -1) }, asked);
    expect([messages.slice(0, 2), messages.length + dropped.length]).toEqual([RUN.slice(0, 2), RUN.length - 1]);
    const { samples } = encoderOf({ ...asked, messageIndices: true }).encode({ messages: RUN });
    expect(samples.at(-1).messageIndices.at(-1)).toBe(RUN.length - 1);
  });

  test("a cut that loses answers names the options that keep them", () => {
    const { notices } = encoderOf({ maxLength: 300 }).encode({ messages: RUN });
    expect(notices.map(({ message }) => message).join()).toMatch(/overflow.*window.*maxToolTokens/);
    expect(() => encoderOf({ maxLength: 300, train: "last" }).encode({ messages: RUN })).toThrow(/window/);
    expect(() => encoderOf({ overflow: "window", train: "all" })).toThrow(/many times/);
  });
});

test("a long result keeps its start and its end, whole characters, and at most so many tokens", () => {
  const text = fc.string({
    unit: fc.constantFrom("a", " ", "潮", "🦩", "\n", "<end>", "sea"),
    maxLength: 200,
    size: "max",
  });
  fc.assert(
    fc.property(text, fc.integer({ min: 16, max: 60 }), (given, maxToolTokens) => {
      const shorten = (content) =>
        encoderOf({}).encodePrompt({ messages: [user("Q"), calls(["f"]), result(content)] }, { maxToolTokens })
          .messages[2].content;
      const count = (content) =>
        TOKENIZER.encode(content, { addSpecialTokens: false, specialTokensAsText: true }).ids.length;
      const shortened = shorten(given);
      if (count(given) <= maxToolTokens) return shortened === given;
      const [start, end] = shortened.split("\n[...]\n");
      expect([given.startsWith(start), given.endsWith(end), shortened.isWellFormed()]).toEqual([true, true, true]);
      expect(count(shortened)).toBeLessThanOrEqual(maxToolTokens);
      expect(count(shortened)).toBeGreaterThan(maxToolTokens - 12);
    }),
    { seed: 1, numRuns: 40 },
  );
});

describe("pairs of runs", () => {
  const pairOf = (chosen, rejected, messages = [user("Q")]) => ({ messages, preference: { chosen, rejected } });
  const GOOD = [calls(["f"]), result("R"), assistant("Yes")];
  function sides(pair, options, template) {
    const [sample] = encoderOf({ pairMasks: true, ...options }, template).encodePreference(pair).samples;
    const side = (ids, mask) =>
      markedText(TOKENIZER, { ids, labels: ids.map((id, at) => (mask[at] ? id : IGNORED_LABEL)) });
    return [
      TOKENIZER.decode(sample.promptIds),
      side(sample.chosenIds, sample.chosenMask),
      side(sample.rejectedIds, sample.rejectedMask),
    ];
  }

  test("results are masked", () => {
    expect(sides(pairOf(GOOD, [assistant("No")]))).toEqual([
      "<user>Q<end><assistant>",
      "⟦<call>f{}</call><end>⟧<tool>R<end><assistant>⟦Yes<end>⟧",
      "⟦No<end>⟧",
    ]);
  });

  test("runs may part at a result", () => {
    expect(sides(pairOf(GOOD.slice(1), [result("S"), assistant("No")], [user("Q"), GOOD[0]])).slice(1)).toEqual([
      "R<end><assistant>⟦Yes<end>⟧",
      "S<end><assistant>⟦No<end>⟧",
    ]);
  });

  test("they are refused without masks, and where one sample cannot hold a side", () => {
    expect(() => encoderOf({}).encodePreference(pairOf(GOOD, GOOD))).toThrow(/pairMasks/);
    const thinking = [calls(["f"], { reasoning: "Hm" }), ...GOOD.slice(1)];
    expect(() => sides(pairOf(thinking, GOOD), {}, REWRITES)).toThrow(/a side of a pair is one sample/);
    const long = pairOf([...steps(30), assistant("Yes")], GOOD);
    expect(() => sides(long, { maxLength: 300, overflow: "window" })).toThrow(/one window/);
    expect(() => sides(long, { maxLength: 300 })).toThrow(/no answer fits/);
    expect(() => sides(pairOf([user("A"), assistant("B")], GOOD))).toThrow(/same question/);
  });
});
