import fc from "fast-check";
import { expect, test } from "vitest";
import { examplesToString, stringToExamples } from "./example-text.js";

const EXAMPLES = [
  ["a-1", "+"],
  ["", "-"],
  ["😀", "+"],
];

test.each([
  [{}, "a-1+ - 😀+"],
  [{ labelPosition: "prefix", separator: ", " }, "+a-1, -, +😀"],
  [{ indexed: true }, "<extra_id_0>a-1+<extra_id_1>-<extra_id_2>😀+"],
  [{ labelPosition: "prefix", indexed: true }, "<extra_id_0>+a-1<extra_id_1>-<extra_id_2>+😀"],
])("the layout %j", (layout, text) => {
  expect(examplesToString(EXAMPLES, layout)).toBe(text);
  expect(stringToExamples(text, layout)).toEqual(EXAMPLES);
});

test("an indexed example may hold a space", () => {
  const text = examplesToString([["a b", "+"]], { indexed: true });
  expect(stringToExamples(text, { indexed: true })).toEqual([["a b", "+"]]);
});

test.each([
  [
    [
      ["a", "+"],
      ["a b", "+"],
    ],
    {},
    /Example 1, "a b", runs into the separator/,
  ],
  [
    [
      ["a|", "+"],
      ["b", "+"],
    ],
    { labelPosition: "prefix", separator: "||" },
    /Example 0.*separator/,
  ],
  [[["<extra_id_3>", "+"]], { indexed: true }, /spells an extra id/],
  [Array(123).fill(["a", "+"]), { indexed: true }, /more than the 122/],
  [[["a", "yes"]], {}, /label/],
  [[], { labelPosition: "sufix" }, /labelPosition is "sufix"/],
  [[], { separator: "" }, /separator/],
])("refuses what would not come back: %#", (examples, layout, message) => {
  expect(() => examplesToString(examples, layout)).toThrow(message);
});

test("a piece with no label is an error that names it", () => {
  expect(() => stringToExamples("a+ bc")).toThrow('Example 1, "bc", has no + or - as its suffix.');
  expect(stringToExamples("bc a+", { skipMalformed: true })).toEqual([["a", "+"]]);
});

test("examples come back unchanged, or are refused", () => {
  const text = fc.string({ unit: fc.constantFrom(..."abc+- |😀", "<extra_id_", "1>"), maxLength: 4 });
  const examples = fc.array(fc.tuple(text, fc.constantFrom("+", "-")), { maxLength: 4 });
  const layout = fc.record({
    labelPosition: fc.constantFrom("prefix", "suffix"),
    indexed: fc.boolean(),
    separator: fc.constantFrom(" ", "||", "a|a"),
  });
  let written = 0;
  fc.assert(
    fc.property(examples, layout, (examples, layout) => {
      let joined = "";
      try {
        joined = examplesToString(examples, layout);
      } catch (error) {
        expect(error.code).toBe("invalid-example");
        return;
      }
      written++;
      expect(stringToExamples(joined, layout)).toEqual(examples);
    }),
    { numRuns: 1000 },
  );
  expect(written).toBeGreaterThan(800);
});
