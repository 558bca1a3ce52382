import fc from "fast-check";
import { expect, test } from "vitest";
import { createFeaturizer, findAnswers } from "../index.js";
import { wordTokenizer } from "../testing/word-tokenizer.js";

const bert = wordTokenizer();
const featurizer = createFeaturizer(bert, { reader: "intensive", mode: "test", pad: false, maxLength: 20, stride: 6 });

/** Every span of every window, best first and then in order, with each stretch of text once. */
function weighAll(context, windows, logits, { nBest, maxAnswerLength }) {
  const spans = windows.flatMap(({ offset_mapping: mapping }, window) =>
    mapping.flatMap((opening, first) =>
      mapping.slice(first, first + maxAnswerLength).flatMap((closing, at) => {
        const score = logits[window].start_logits[first] + logits[window].end_logits[first + at];
        const text = opening && closing && context.slice(opening[0], closing[1]);
        return text && score > -Infinity ? [{ place: `${opening[0]} ${closing[1]}`, score }] : [];
      }),
    ),
  );
  spans.sort((a, b) => b.score - a.score);
  return spans.filter(({ place }, at) => spans.findIndex((span) => span.place === place) === at).slice(0, nBest);
}

test("the best spans are those that weighing them all gives, through ties, masks and tokens that share a place", () => {
  const logit = fc.oneof(fc.integer({ min: -3, max: 3 }), fc.integer({ min: -99, max: 99 }), fc.constant(-Infinity));
  const cases = fc.record({
    words: fc.integer({ min: 1, max: 30 }),
    tokensInPlace: fc.integer({ min: 1, max: 3 }),
    values: fc.infiniteStream(logit),
    options: fc.record({ nBest: fc.integer({ min: 1, max: 12 }), maxAnswerLength: fc.integer({ min: 1, max: 9 }) }),
  });
  fc.assert(
    fc.property(cases, ({ words, tokensInPlace, values, options }) => {
      const context = "and ".repeat(words).trim();
      // A byte-level tokenizer gives several tokens the place of one character.
      const placeOf = ([start]) => [0, 3].map((edge) => start - (start % (4 * tokensInPlace)) + edge);
      const windows = featurizer.fromExample({ id: 1, question: "Who?", context }).features.map((window) => ({
        ...window,
        offset_mapping: window.offset_mapping.map((span) => span && placeOf(span)),
      }));
      const draw = (ids) => Array.from(ids, () => values.next().value);
      const logits = windows.map(({ input_ids: ids }) => ({ start_logits: draw(ids), end_logits: draw(ids) }));
      const { spans } = findAnswers(bert, context, windows, logits, options);
      expect(spans.map(({ utf16Start, utf16End, score }) => ({ place: `${utf16Start} ${utf16End}`, score }))).toEqual(
        weighAll(context, windows, logits, options),
      );
    }),
    { seed: 1, numRuns: 400 },
  );
});

test("features of a longer context are refused, wherever the best span is", () => {
  const { features } = featurizer.fromExample({ id: 1, question: "Who?", context: "Ann met Bob" });
  const logits = Array.from(features[0].input_ids, (id) => (id === bert.tokenToId("ann") ? 9 : 0));
  const outputs = [{ start_logits: logits, end_logits: logits }];
  expect(() => findAnswers(bert, "Ann met", features, outputs, { nBest: 1 })).toThrow(/outside the context/);
});
