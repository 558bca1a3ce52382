import { createTokenizer } from "@x/tokenizer-adapter";
import { expect, test } from "vitest";
import {
  createAnswerer,
  createFeaturizer,
  findAnswers,
  findBeamAnswers,
  findBestThreshold,
  findBestVerification,
  scorePredictions,
  verifyAnswer,
} from "../index.js";
import { scoreAnswer } from "../scores/compare-answers.js";
import { wordTokenizer } from "../testing/word-tokenizer.js";

const bert = wordTokenizer();
const windowsOf = (context, options) =>
  createFeaturizer(bert, { reader: "intensive", mode: "test", pad: false, ...options }).fromExample({
    id: 1,
    question: "Who?",
    context,
  }).features;

/** Logits that point at one token wherever it occurs. */
function pointAt(word, features, clsLogit = 1) {
  return features.map(({ input_ids }) => {
    const logits = Array.from(input_ids, (id, at) => (id === bert.tokenToId(word) ? 5 : at === 0 ? clsLogit : 0));
    return { start_logits: logits, end_logits: logits };
  });
}

test("the best span is found across windows, as a slice of the source", () => {
  const context = `😀 ${"and ".repeat(30)}BOB.`;
  const features = windowsOf(context, { maxLength: 16, stride: 4 });
  const { spans, diff } = findAnswers(bert, context, features, pointAt("bob", features));
  expect([features.length > 1, spans.length, diff]).toEqual([true, 20, -8]);
  expect([spans[0].text, context.slice(spans[0].utf16Start, spans[0].utf16End)]).toEqual(["BOB", "BOB"]);
});

test("an answer keeps a mark that the normalizer strips", () => {
  const features = windowsOf("Ann น้ met");
  expect(findAnswers(bert, "Ann น้ met", features, pointAt("น", features)).spans[0].text).toBe("น้");
});

test("the beam variant pairs each start with its own ends", () => {
  const output = {
    start_top_index: [4, 6],
    start_top_log_probs: [-3, -1],
    end_top_index: [5, 6],
    end_top_log_probs: [-1, -1],
    cls_logits: 0.5,
  };
  const { spans, diff } = findBeamAnswers("Ann met Bob", windowsOf("Ann met Bob"), [output]);
  expect([spans.map(({ text }) => text), diff]).toEqual([["Bob", "Ann met"], 0.5]);
});

test("rear verification weighs both readers' doubts", () => {
  const features = windowsOf("Ann met Bob");
  const found = findAnswers(bert, "Ann met Bob", features, pointAt("bob", features));
  expect(
    verifyAnswer(found, [
      [0, 4],
      [0, 6],
    ]),
  ).toMatchObject({ ext: 5, noAnswerScore: -1.5, answer: "Bob" });
  expect(verifyAnswer(found, [[0, 5]], { beta1: 2 })).toMatchObject({ noAnswerScore: 1, answer: "" });
});

test("scores follow the official script, which knows that của holds no article", () => {
  expect([scoreAnswer("The Bob!", ["bob"]).exact, scoreAnswer("của", ["củ"]).exact]).toEqual([1, 0]);
  const gold = [
    { id: "a", answers: [{ text: "Bob" }] },
    { id: "b", answers: [] },
  ];
  const options = { noAnswerScores: { a: 0.2, b: 0.7 } };
  expect(scorePredictions(gold, { a: "Bob Smith", b: "x" }, options)).toMatchObject({
    exact: 0,
    HasAns_f1: expect.closeTo(66.667),
    best_f1: expect.closeTo(83.333),
    best_f1_thresh: 0.2,
  });
  expect(findBestThreshold(gold, { a: "Bob", b: "x" }, options)).toEqual({ threshold: 0.2, score: 100 });
});

test("a sketch reader that judges windows is believed on the window that holds the answer", () => {
  const features = windowsOf("Ann met Bob");
  const found = findAnswers(bert, "Ann met Bob", features, pointAt("bob", features));
  const sketchLogits = [
    [-9, 9],
    [9, -9],
    [-9, 9],
    [-9, 9],
  ];
  expect(verifyAnswer(found, sketchLogits)).toMatchObject({ ext: 9, answer: "" });
  expect(verifyAnswer(found, sketchLogits, { sketchLabels: "window" })).toMatchObject({ ext: -18, answer: "Bob" });
});

test("confidence is a softmax over the context and CLS alone", () => {
  const features = windowsOf("Ann met Bob");
  //              [CLS] who ? [SEP] ann met bob [SEP]
  const logits = [1, 9, 9, 9, 1, 2, 4, 9].map(Math.log);
  const found = findAnswers(bert, "Ann met Bob", features, [{ start_logits: logits, end_logits: logits }]);
  expect(verifyAnswer(found).confidence).toBeCloseTo((4 / 8) ** 2);
  expect(verifyAnswer(found, undefined, { threshold: -Infinity }).confidence).toBeCloseTo((1 / 8) ** 2);
});

test("the best betas leave out a reader that misleads", () => {
  const gold = [
    { id: 1, answers: ["Bob"] },
    { id: 2, answers: [] },
  ];
  const answers = [
    { id: 1, answer: "Bob", diff: -1, ext: 50 },
    { id: 2, answer: "Ann", diff: 1, ext: -50 },
  ];
  expect(findBestVerification(gold, answers)).toEqual({ beta1: 0, beta2: 2, threshold: -1, score: 100 });
});

test.each(["left", "right"])("saved logits are read whatever padded them on the %s", (paddingSide) => {
  const example = { id: 1, question: "Who?", context: `${"and ".repeat(30)}Bob met Ann` };
  const options = { maxLength: 16, stride: 4, paddingSide, pad: true };
  const padded = pointAt("bob", windowsOf(example.context, options));
  const widen = (filler) =>
    padded.map(({ start_logits: logits }) => ({ start_logits: [...logits, filler], end_logits: [...logits, filler] }));
  const question = createAnswerer(bert, options).open(example);
  expect([padded, widen(-100)].map((logits) => question.answer(logits).answer)).toEqual(["Bob", "Bob"]);
  expect(() => question.answer(widen(0))).toThrow(/17 logits for a window of 16/);
  expect(() => question.answer(padded.slice(1))).toThrow(expect.objectContaining({ code: "invalid-logits" }));
});

test("a beam's positions count the padding on the left", () => {
  const options = { maxLength: 12, stride: 0, paddingSide: "left", pad: true };
  const at = [windowsOf("Ann met Bob", options)[0].input_ids.indexOf(bert.tokenToId("bob"))];
  const output = {
    start_top_index: at,
    end_top_index: at,
    start_top_log_probs: [0.5],
    end_top_log_probs: [0.8],
    cls_logits: -1,
  };
  const question = createAnswerer(bert, options).open({ question: "Who?", context: "Ann met Bob" });
  expect(question.answer([output])).toMatchObject({ answer: "Bob", confidence: 0.4 });
});

test.each(["Rotterdam", "7", "8"])("%s is labelled and found whole, though trimmed offsets lose its start", (text) => {
  const tokens = ["<s>", "</s>", "Ġ", "8", "Ġin", "ĠRotterdam", "Ġ7", "Ġ?"];
  const byteLevel = { type: "ByteLevel", add_prefix_space: true, trim_offsets: true };
  const vocab = Object.fromEntries(tokens.map((token, id) => [token, id]));
  const robbert = createTokenizer({
    "tokenizer.json": {
      pre_tokenizer: { type: "Sequence", pretokenizers: [{ type: "Whitespace" }, byteLevel] },
      post_processor: { ...byteLevel, type: "RobertaProcessing", cls: ["<s>", 0], sep: ["</s>", 1] },
      model: { type: "BPE", vocab, merges: [], ignore_merges: true },
    },
  });
  const context = "in Rotterdam 7 8 in";
  const example = { question: "?", context, answers: [{ text, answer_start: context.indexOf(text) }] };
  const { features, counts } = createFeaturizer(robbert, {
    reader: "intensive",
    mode: "train",
    pad: false,
  }).fromExample(example);
  const peak = (position) => Array.from(features[0].input_ids, (_, at) => (at === position ? 9 : 0));
  const logits = { start_logits: peak(features[0].start_positions), end_logits: peak(features[0].end_positions) };
  expect([createAnswerer(robbert).open(example).answer([logits]).answer, counts.answersInNoWindow]).toEqual([text, 0]);
});
