import { expect, test } from "vitest";
import {
  comparePatterns,
  consistent,
  generateTasks,
  isConsistent,
  nextExample,
  rankExamples,
  rankPatterns,
  samplePatterns,
  splitPatterns,
  synthesize,
  teach,
} from "../index.js";

test("the examples show both bounds, and what lies just beyond them", () => {
  expect(teach("a{2,3}", { count: 20 })).toEqual(
    expect.arrayContaining([
      ["aa", "+"],
      ["aaa", "+"],
      ["a", "-"],
      ["aaaa", "-"],
    ]),
  );
});

test("the listener recovers a pattern from the speaker's examples", () => {
  const meant = "[A-Z]{2,3}-[0-9]+";
  expect(comparePatterns(synthesize(teach(meant, { count: 12 }))[0].pattern, meant).equivalent).toBe(true);
});

test("the next example is a new one, and a wrong earlier one is an error", () => {
  expect(nextExample("a{2,3}", { given: [["aa", "+"]] })[0]).not.toBe("aa");
  expect(() => nextExample("a", { given: [["b", "+"]] })).toThrow(/example 0/);
});

test("a pattern that sampling cannot match still gets a match", () => {
  expect(teach("(?=qzqzq)[a-z]{5}")[0]).toEqual(["qzqzq", "+"]);
});

test("generated tasks are true, and follow their seed", () => {
  const tasks = (seed) => [...generateTasks({ count: 40, seed })];
  for (const { target, examples } of tasks(1))
    expect([examples[0][1], consistent(target, examples).outcome]).toEqual(["+", "consistent"]);
  expect(tasks(1)).toEqual(tasks(1));
  expect(tasks(1)).not.toEqual(tasks(2));
});

test("a rival that no sampled text rules out is still ruled out", () => {
  const examples = teach("a+", { rivals: ["a{1,30}", "(?!a{40}$)a+"], count: 50, askListener: false });
  expect(["a+", "a{1,30}", "(?!a{40}$)a+"].map((pattern) => isConsistent(pattern, examples))).toEqual([
    true,
    false,
    false,
  ]);
});

test.each(["\\d{2,}-[a-z]", "(?:ab|cd){2}x?"])("the speaker of %s stops only once it is understood", (meant) => {
  const examples = teach(meant, { count: 50 });
  expect(examples.length).toBeLessThan(50);
  expect(examples.map(([text]) => text).join("")).toMatch(/^[ -~]+$/);
  expect(comparePatterns(synthesize(examples)[0].pattern, `(?a)${meant}`).equivalent).toBe(true);
});

test.each(["mixed", "prax"])("literal examples of the %s grammar are true, and of both labels", (grammar) => {
  const tasks = [...generateTasks({ count: 200, grammar, examples: "literal" })];
  expect(tasks.filter(({ target, examples }) => examples.length === 0 || !isConsistent(target, examples))).toEqual([]);
  const labels = tasks.flatMap(({ examples }) => examples.map(([, label]) => label));
  expect(labels.filter((label) => label === "+").length / labels.length).toBeCloseTo(0.5, 1);
});

test("validation shares no language with training", () => {
  const spellings = ["aa", "a{2}", "(x|y)z", "[yx]z", "xz|yz", "b+", "bb*", "b*b", "c?d", "(cd|d)"];
  for (let seed = 0; seed < 20; seed++) {
    const { train, validation } = splitPatterns(spellings, { validation: 0.5, seed });
    const shared = validation.filter((apart) => train.some((kept) => comparePatterns(apart, kept).equivalent));
    expect([shared, validation.length >= 4, train.length + validation.length]).toEqual([[], true, 10]);
  }
  const patterns = [...samplePatterns({ count: 500, grammar: "prax" })];
  expect(splitPatterns(patterns, { validation: 50 }).validation).toHaveLength(50);
});

test("a model's examples are filtered, and ranked by the rivals that they rule out", () => {
  const candidates = [
    ["aa", "+"],
    ["aaaa", "-"],
    ["aaaa", "-"],
    ["b", "+"],
    ["aaa", "+"],
    ["a", "?"],
  ];
  const options = { rivals: ["a+", "a{2,}", "b", "("], given: [["aaa", "+"]] };
  expect(rankExamples("a{2,3}", candidates, options)).toEqual([
    { example: ["aaaa", "-"], score: 0.75 },
    { example: ["aa", "+"], score: 0.25 },
  ]);
});

test("a model's patterns are filtered, and its scores count beside the teacher's", () => {
  const first = (scores) =>
    rankPatterns(
      Object.entries(scores).map(([pattern, logProbability]) => ({ pattern, logProbability })),
      [
        ["2024", "+"],
        ["73", "+"],
      ],
    )[0].pattern;
  expect(first({ "(": 0, "[0-9]": 0, ".+": -1, "[0-9]+": -2 })).toBe("[0-9]+");
  expect(first({ ".+": -1, "[0-9]+": -200 })).toBe(".+");
});
