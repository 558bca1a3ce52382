import { expect, test } from "vitest";
import { comparePatterns, consistent, generateTasks, nextExample, synthesize, teach } from "../index.js";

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
