import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { consistent } from "./consistent.js";

const matches = (pattern, text) => consistent(pattern, [[text, "+"]]).outcome;

test("names the first example that a pattern gets wrong", () => {
  const examples = [
    ["12", "+"],
    ["1", "-"],
    ["123", "-"],
  ];
  expect(consistent("\\d{2}", examples)).toEqual({ outcome: "consistent" });
  expect(consistent("\\d{2,}", examples)).toEqual({ outcome: "inconsistent", example: 2 });
});

test.each([
  ["\\-", "-", "\\-"],
  ["a{,2}", "aa", "a{,2}"],
  ["(?P<x>a|b)(?P=x)", "aa", "ab"],
  ["(?i)a", "A", "b"],
  ["a++a|b", "b", "aa"],
  ["(?>a|ab)c", "ac", "abc"],
  ["[]a]", "]", "a]"],
  ["\\d", "٣", "²"],
  ["\\w+", "naïve", "a-b"],
  [".", "\r", "\n"],
  [".", "😀", "ab"],
  ["a$", "a", "a\n"],
  ["(?x) a b  # a comment", "ab", "a b"],
  ["[[:upper:]]\\p{Greek}", "Éλ", "éλ"],
  ["a(?<=a)(?!b).", "ac", "ab"],
])("%s matches %j and not %j, as in Python", (pattern, yes, no) => {
  expect(
    consistent(pattern, [
      [yes, "+"],
      [no, "-"],
    ]),
  ).toEqual({ outcome: "consistent" });
});

describe("undecided", () => {
  test.each(["(", "a)(b", "[a", "*a", "a\\", "[b-a]", "\\2(a)"])("%s is invalid even with no examples", (pattern) => {
    expect(consistent(pattern, [])).toMatchObject({ outcome: "undecided", code: "invalid-pattern" });
  });

  test("a bad label counts, also after a failing example", () => {
    const result = consistent("a", [
      ["b", "+"],
      ["a", "yes"],
    ]);
    expect(result).toMatchObject({ outcome: "undecided", code: "invalid-example" });
  });

  test.each(["(?:ab){e<=1}", "\\((?R)\\)", "\\X"])("%s is not supported", (pattern) => {
    expect(consistent(pattern, [])).toMatchObject({
      code: "unsupported-pattern",
      reason: expect.stringContaining("position"),
    });
  });

  test.each([
    ["nesting", "(".repeat(5000) + ")".repeat(5000)],
    ["length", "a".repeat(200_000)],
    ["repeats", "((a{1000}){1000}){1000}"],
  ])("a pattern past the limit on %s is refused", (_, pattern) => {
    expect(consistent(pattern, [["a", "+"]])).toMatchObject({ outcome: "undecided", code: "limit-exceeded" });
  });

  test("backtracking with back references ends at the budget", () => {
    const result = consistent("(a*)*(a*)*(a*)*\\1\\2\\3b", [["a".repeat(5000), "+"]]);
    expect(result).toMatchObject({ outcome: "undecided", code: "limit-exceeded" });
  });
});

test.each(["(a+)+b", "(a|aa)*b", "(.*)*(.*)*b", "(?:a?){30}a{30}b"])("%s is decided on 10,000 a's", (pattern) => {
  expect(matches(pattern, "a".repeat(10_000))).toBe("inconsistent");
});

test("any text as a pattern gets an outcome, and its escaped form matches it", () => {
  const text = fc.string({ unit: fc.constantFrom(..."a1é😀 \n\\()[]{}|*+?.^$-,<>=!:P#") });
  fc.assert(
    fc.property(text, (source) => {
      expect(["consistent", "inconsistent", "undecided"]).toContain(matches(source, source));
      expect(matches(source.replace(/[^\p{L}\d]/gu, "\\$&"), source)).toBe("consistent");
    }),
    { numRuns: 500 },
  );
});
