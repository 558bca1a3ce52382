import { expect, test } from "vitest";
import {
  createFeaturizer,
  findAnswers,
  findBeamAnswers,
  findBestThreshold,
  scoreAnswer,
  scorePredictions,
  verifyAnswer,
} from "../index.js";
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
