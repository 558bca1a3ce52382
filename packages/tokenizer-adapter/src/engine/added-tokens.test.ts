import fc from "fast-check";
import { expect, test } from "vitest";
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
