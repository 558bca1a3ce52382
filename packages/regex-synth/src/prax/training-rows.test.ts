import { expect, test } from "vitest";
import { readContext, trainingRows } from "./training-rows.js";

const examples = [
  ["a a", "+"],
  ["a", "-"],
];
const task = { target: "a a", examples };
const [E, P, FIRST, SECOND] = [123, 124, 0, 1].map((id) => `<extra_id_${id}>`);

test.each([
  [{}, [[`${E}${FIRST}a a+${SECOND}a-`, P, "a a"]]],
  [
    { indexed: false, prefixes: true },
    [
      [`${E}a a+`, P, "a a"],
      [`${E}a a+${E}a-`, P, "a a"],
    ],
  ],
  [
    { role: "speaker", prefixes: true },
    [
      [`${P}a a${E}`, FIRST, "+a a"],
      [`${P}a a${E}${FIRST}+a a`, SECOND, "-a"],
    ],
  ],
  [{ role: "speaker", indexed: false, labelPosition: "suffix" }, [[`${P}a a${E}a a+`, E, "a-"]]],
])("the rows of %j", (options, rows) => {
  expect(trainingRows(task, options).map(Object.values)).toEqual(rows);
});

test.each([{}, { indexed: false }, { labelPosition: "prefix" }])("a context of %j is read back", (options) => {
  expect(readContext(trainingRows(task, options)[0].context)).toEqual({ examples });
  const spoken = trainingRows(task, { ...options, role: "speaker" })[0];
  expect(readContext(spoken.context)).toEqual({ pattern: "a a", examples: examples.slice(0, 1) });
});

test("a plain context is read by its separator, and the given side of the label decides a tie", () => {
  expect(readContext("+a-|+b-", { separator: "|", labelPosition: "prefix" }).examples).toEqual([
    ["a-", "+"],
    ["b-", "+"],
  ]);
  expect(() => readContext("a+ b")).toThrow(/"b", has no \+ or -/);
});
