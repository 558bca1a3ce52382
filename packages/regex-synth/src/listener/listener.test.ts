import fc from "fast-check";
import { expect, test } from "vitest";
import { comparePatterns, consistent, nextQuestion, rankPatterns, synthesize } from "../index.js";

const examplesOf = (matches, rejects = []) => [
  ...matches.map((text) => [text, "+"]),
  ...rejects.map((text) => [text, "-"]),
];

test.each([
  ["[0-9]{4}-[0-9]{2}", ["2024-05", "1999-12", "1870-31"], ["24-05", "2024-5"]],
  ["[0-9]+(?:\\.[0-9]+)?", ["7", "30912", "4.5", "128.90417"], ["4.", ".5"]],
  ["[a-z]+(?:,[a-z]+)*", ["red", "x,green", "blue,purplish,to,cyan"], ["red,", ",a"]],
])("%s is found from a few examples", (meant, matches, rejects) => {
  expect(comparePatterns(synthesize(examplesOf(matches, rejects))[0].pattern, meant)).toEqual({ equivalent: true });
});

test("there is always a result, and each fits every example here and in JavaScript", () => {
  const text = fc.string({ unit: fc.constantFrom(..."ab1A-.\n\\]é六😀"), maxLength: 5 });
  const examples = fc.uniqueArray(fc.tuple(text, fc.constantFrom("+", "-")), {
    selector: ([one]) => one,
    maxLength: 5,
  });
  fc.assert(
    fc.property(examples, (given) => {
      const candidates = synthesize(given, { top: 3 });
      expect(candidates.length).toBeGreaterThan(0);
      for (const { pattern } of candidates) {
        expect(consistent(pattern, given).outcome).toBe("consistent");
        expect(given.map(([one]) => [one, new RegExp(`^(?:${pattern})$`, "u").test(one) ? "+" : "-"])).toEqual(given);
      }
    }),
    { numRuns: 60 },
  );
});

test("results are distinct as languages, and the same every time", () => {
  const examples = examplesOf(["aa", "aaa"]);
  const patterns = synthesize(examples).map(({ pattern }) => pattern);
  for (const [at, pattern] of patterns.entries())
    expect(patterns.slice(at + 1).filter((other) => comparePatterns(pattern, other).equivalent)).toEqual([]);
  expect(synthesize(examples).map(({ pattern }) => pattern)).toEqual(patterns);
});

test("thousands of examples are all honoured", () => {
  const examples = examplesOf(
    Array.from({ length: 3000 }, (_, at) => `ID-${at * 37}`),
    ["ID-", "ID-1x"],
  );
  const [{ pattern }] = synthesize(examples);
  expect([pattern.length < 40, consistent(pattern, examples).outcome]).toEqual([true, "consistent"]);
});

test("contradicting examples are named", () => {
  expect(() => synthesize(examplesOf(["a", "b"], ["b"]))).toThrow(/Examples 1 and 2 contradict/);
});

test("patterns from elsewhere are filtered, merged and ranked", () => {
  const ranked = rankPatterns(
    [".*", "(", "[0-9]{4}", "[0-9][0-9]{3}", "[a-z]+", "(?=2|1)[0-9]+"],
    examplesOf(["2024", "1987", "1350"]),
  );
  expect([ranked.length, ranked[0].pattern]).toEqual([3, "[0-9]{4}"]);
});

test("a question splits the candidates, and none is asked of one alone", () => {
  const candidates = [
    { pattern: "a{2,3}", score: 0.5 },
    { pattern: "a{2,}", score: 0.5 },
  ];
  expect([nextQuestion(candidates), nextQuestion(candidates.slice(0, 1))]).toEqual(["aaaa", undefined]);
});

test("a comparison gives a shortest text that tells two patterns apart", () => {
  expect(comparePatterns("(?!ab)[a-z]{2}", "[a-z]{2}")).toEqual({ equivalent: false, text: "ab", matchedBy: "second" });
});
