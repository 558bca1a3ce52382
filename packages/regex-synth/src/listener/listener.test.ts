import fc from "fast-check";
import { expect, test } from "vitest";
import * as library from "../index.js";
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

test("a list of any shape is read back as a loop", () => {
  const item = fc.tuple(fc.stringMatching(/^[a-z]{2,7}$/), fc.nat(9999));
  const rows = fc.tuple(...[1, 2, 4, 3].map((length) => fc.array(item, { minLength: length, maxLength: length })));
  const marks = fc.tuple(
    fc.constantFrom(",", "; ", "&", " "),
    fc.constantFrom("=", ":"),
    fc.constantFrom("", "[]", "()"),
  );
  fc.assert(
    fc.property(rows, marks, (all, [separator, joiner, [open = "", close = ""]]) => {
      const write = (row) => open + row.map((pair) => pair.join(joiner)).join(separator) + close;
      const whole = new RegExp(`^(?:${synthesize(examplesOf(all.map(write)))[0].pattern})$`);
      expect([whole.test(write(all.flat())), whole.test(write([...all[1], ["key"]]))], whole.source).toEqual([
        true,
        false,
      ]);
    }),
    { numRuns: 12, seed: 1 },
  );
});

test.each([
  ["synthesize", () => synthesize([], { topp: 1 })],
  ["startInterview", () => library.startInterview([], { topp: 1 })],
  ["synthesizeExtractor", () => library.synthesizeExtractor([], { topp: 1 })],
  ["comparePatterns", () => comparePatterns("a", "a", { topp: 1 })],
  ["printPattern", () => library.printPattern("a", { dialect: "re2", topp: 1 })],
  ["teach", () => library.teach("a", { topp: 1 })],
  ["nextExample", () => library.nextExample("a", { topp: 1 })],
  ["rankExamples", () => library.rankExamples("a", [], { topp: 1 })],
  ["generateTasks", () => [...library.generateTasks({ count: 1, topp: 1 })]],
  ["samplePatterns", () => [...library.samplePatterns({ count: 1, topp: 1 })]],
  ["sampleTask", () => library.sampleTask("a", { topp: 1 })],
  ["splitPatterns", () => library.splitPatterns([], { validation: 0, topp: 1 })],
  ["trainingRows", () => library.trainingRows({ target: "a", examples: [] }, { topp: 1 })],
  ["readContext", () => library.readContext("", { topp: 1 })],
  ["examplesToString", () => library.examplesToString([], { topp: 1 })],
  ["stringToExamples", () => library.stringToExamples("", { topp: 1 })],
  ["preprocessBatch", () => library.preprocessBatch({ context: [], target: [] }, { topp: 1 })],
  ["decodeBeams", () => library.decodeBeams([], { topp: 1 })],
])("%s refuses an unknown option", (_, call) => {
  expect(call).toThrow(/There is no option "topp"/);
});

test("a comparison gives a shortest text that tells two patterns apart", () => {
  expect(comparePatterns("(?!ab)[a-z]{2}", "[a-z]{2}")).toEqual({ equivalent: false, text: "ab", matchedBy: "second" });
});
