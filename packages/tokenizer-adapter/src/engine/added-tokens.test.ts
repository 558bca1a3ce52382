import fc from "fast-check";
import { expect, test } from "vitest";
import { createTokenizer } from "../index.js";
import { createTokenFinder } from "./added-tokens.js";

test("a run of one token gives the matches that a search from each place would", () => {
  const spellings = fc.uniqueArray(fc.stringMatching(/^[ab<]{1,4}$/), { minLength: 1, maxLength: 4 });
  const runs = fc.array(fc.tuple(fc.nat(), fc.oneof(fc.nat(5), fc.nat(600))), { maxLength: 5 });
  fc.assert(
    fc.property(spellings, runs, fc.nat(60), (texts, pieces, typedAt) => {
      const text = pieces
        .map(([pick, count]) => [...texts, "a", " "][pick % (texts.length + 2)].repeat(count))
        .join("");
      const staysText = (start, end) => start <= typedAt && typedAt < end;
      const longestFirst = new RegExp(texts.toSorted((a, b) => b.length - a.length).join("|"), "g");
      const expected = [...text.matchAll(longestFirst)]
        .filter(({ 0: found, index }) => !staysText(index, index + found.length))
        .map(({ 0: found, index }) => [texts.indexOf(found), index]);
      const find = createTokenFinder(
        texts.map((spelling, id) => ({ id, text: spelling, special: true })),
        texts,
      );
      const found = find(text, staysText).flatMap(({ id, start, end, copies }) =>
        Array.from({ length: copies }, (_, copy) => [id, start + copy * (end - start)]),
      );
      expect(found).toEqual(expected);
    }),
  );
});

test("a list of spans keeps each special token in them as text, or is refused", () => {
  const tokenizer = createTokenizer({
    "tokenizer.json": {
      added_tokens: [{ content: "<>", special: true }],
      model: { type: "BPE", vocab: { "<": 0, ">": 1 }, merges: [] },
    },
  });
  const encode = (spans) => [...tokenizer.encode("<>".repeat(6), { specialTokensAsText: spans }).ids];
  const span = fc.tuple(fc.nat(11), fc.nat(4)).map(([start, more]) => ({ start, end: start + 1 + more }));
  fc.assert(
    fc.property(fc.array(span, { maxLength: 3 }), (spans) => {
      const isText = (at) => spans.some(({ start, end }) => start < at + 2 && at < end);
      const goesBack = (key) => spans.some((one, at) => at > 0 && one[key] < spans[at - 1][key]);
      if (goesBack("start") || goesBack("end")) expect(() => encode(spans)).toThrow("in the order of the text");
      else expect(encode(spans)).toEqual([0, 2, 4, 6, 8, 10].flatMap((at) => (isText(at) ? [0, 1] : [2])));
    }),
    { seed: 1 },
  );
  for (const spans of [[{ end: 2 }], [{ start: 2, end: 0 }], [null]]) expect(() => encode(spans)).toThrow("spans");
});
