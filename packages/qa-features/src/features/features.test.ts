import { realTokenizerFolder } from "@x/testing";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createFeaturizer, readExamples } from "../index.js";
import { wordTokenizer } from "../testing/word-tokenizer.js";

const bert = wordTokenizer();
const example = (context, text, answer_start, more) => ({
  id: "q",
  question: "Who?",
  context,
  answers: [{ text, answer_start }],
  ...more,
});
const train = (row, options, tokenizer = bert) =>
  createFeaturizer(tokenizer, { reader: "intensive", mode: "train", ...options }).fromExample(row);
const labelled = ({ input_ids, start_positions, end_positions }, tokenizer = bert) =>
  tokenizer.decode(input_ids.subarray(start_positions, end_positions + 1));

test.each([
  ["the last word", example("Ann met Bob in Paris", "Paris", 15), "paris", {}],
  ["a leading space", example("Ann met Bob in Paris", " Bob", 7), "bob", { repairedOffsets: 0 }],
  ["a start that is a little off", example("Bob met Ann and Bob", "Bob", 14), "bob", { repairedOffsets: 1 }],
  ["emoji before it", example("😀😀 met Bob", "Bob", 7), "bob", { repairedOffsets: 0 }],
  ["half a token", example("Ann met Bob", "Bo", 8), "bob", { answersOffTokenBoundaries: 1 }],
])("an answer with %s is labelled", (_, row, expected, counted) => {
  const { features, counts } = train(row);
  expect(labelled(features[0])).toBe(expected);
  expect(counts).toMatchObject(counted);
});

test("all the byte tokens of a character are labelled", async () => {
  const gpt2 = (await loadTokenizer(realTokenizerFolder("gpt2"))).withSpecialTokens({
    cls: "<s>",
    sep: "</s>",
    pad: "<pad>",
  });
  const layout = {
    ...gpt2.layout,
    pair: [{ kind: "token", id: gpt2.specialTokens.cls.id, typeId: 0 }, ...gpt2.layout.pair],
  };
  expect(labelled(train(example("五六七", "六", 1), {}, { ...gpt2, layout }).features[0], gpt2)).toBe("六");
});

test("a window is labelled exactly when it holds the whole answer", () => {
  fc.assert(
    fc.property(fc.nat(60), fc.nat(60), (before, after) => {
      const context = `${"and ".repeat(before)}Ann met Bob${" and".repeat(after)}`;
      const { features } = train(example(context, "Ann met Bob", 4 * before), { maxLength: 16, stride: 3 });
      for (const feature of features) {
        const holds = bert.decode(feature.input_ids).includes("ann met bob");
        expect([labelled(feature), feature.is_impossibles]).toEqual(holds ? ["ann met bob", 0] : ["[CLS]", 1]);
      }
      expect(features.some((feature) => feature.is_impossibles === 0)).toBe(true);
    }),
  );
});

test("p_mask is 0 on the context and CLS alone", () => {
  const [feature] = train(example("Ann met", "Ann", 0), { modelType: "xlnet", maxLength: 8, stride: 0 }).features;
  expect([feature.cls_index, feature.p_mask.join("")]).toEqual([0, "01110011"]);
});

test("the context comes first where the tokenizer pads on the left", () => {
  const [feature] = train(
    example("Ann met", "met", 4),
    { maxLength: 8, stride: 0 },
    wordTokenizer({ padding_side: "left" }),
  ).features;
  expect([bert.decode(feature.input_ids), labelled(feature)]).toEqual(["[PAD] [CLS] ann met [SEP] who? [SEP]", "met"]);
});

test("sketch labels go by example or by window, and offsets refer to the context as given", () => {
  const row = example(`  Ann${" and".repeat(12)}`, "Ann", 2);
  const sketch = (sketchLabels) =>
    createFeaturizer(bert, { reader: "sketch", mode: "eval", maxLength: 12, stride: 1, sketchLabels }).fromExample(row)
      .features;
  expect([sketch("example"), sketch("window")].map((features) => features.map(({ labels }) => labels))).toEqual([
    [0, 0],
    [0, 1],
  ]);
  expect(sketch("example")[0].offset_mapping.slice(3, 5)).toEqual([null, [2, 5]]);
});

test("columns give what single examples give, and SQuAD files give examples", () => {
  const rows = readExamples({
    data: [
      {
        paragraphs: [
          { context: "Ann met Bob", qas: [{ id: 7, question: "Who?", answers: [{ text: "Bob", answer_start: 8 }] }] },
        ],
      },
    ],
  });
  const featurizer = createFeaturizer(bert, { reader: "intensive", mode: "train" });
  const { features } = featurizer.fromColumns({
    question: ["Who?"],
    context: ["Ann met Bob"],
    answers: [{ text: ["Bob"], answer_start: [8] }],
  });
  expect([features.start_positions, featurizer.fromExample(rows[0]).features[0].start_positions]).toEqual([[6], 6]);
});

test.each([
  example("", "Bob", 0),
  example("Ann met", "Bob", 0),
  example("Ann met Bob", "Bob", 8, { question: "who ".repeat(600) }),
])("a row that cannot be labelled is an error that names it (%#)", (row) => {
  expect(() => train(row)).toThrow(/"q"/);
});

test("errors of one cause share their gist, whatever the example", () => {
  const gistOf = (row) => {
    try {
      train(row);
    } catch (error) {
      return error.phrase.gist;
    }
  };
  const gists = [example("Ann", "Bob", 0), example("Bob", "Ann", 0, { id: 2 }), example("", "Ann", 0)].map(gistOf);
  expect([gists[0] === gists[1], gists[0] === gists[2]]).toEqual([true, false]);
});

test("paddingSide overrides the tokenizer's", () => {
  const [row, options] = [example("Ann met", "met", 4), { maxLength: 8, stride: 0 }];
  expect(train(row, { ...options, paddingSide: "left" })).toEqual(
    train(row, options, wordTokenizer({ padding_side: "left" })),
  );
});

test("sampling keeps the answer's windows, and a seeded share of the others", () => {
  const words = fc.sample(fc.constantFrom("ann", "met", "in", "paris", "and"), 10_000).join(" ");
  const row = example(`Bob ${words}`, "Bob", 0);
  const sample = (keepNoAnswer, seed) => train(row, { maxLength: 16, stride: 1, keepNoAnswer, seed });
  const { features, counts } = sample(0.2, 1);
  expect(features.length + counts.droppedWindows).toBe(sample(1).features.length);
  expect(features.length / sample(1).features.length).toBeCloseTo(0.2, 1);
  expect(features).toEqual(sample(0.2, 1).features);
  expect(features).not.toEqual(sample(0.2, 2).features);
  expect(sample(0).features.map((feature) => labelled(feature))).toEqual(["bob"]);
  expect(() => train(row, { mode: "eval", keepNoAnswer: 0.2 })).toThrow(/needs mode: "train"/);
});
