import { expect, test } from "vitest";
import { convertChat } from "../jobs/convert.js";
import { readingByRow } from "./ignored-columns.js";

test.each([
  [["a,b"], ["a", "b", "c"], ["c"]],
  [["a,b", "c"], ["a", "b", "c"], []],
  [["a,b"], ["a", "A,B"], ["a"]],
  [["a,b", "c,d"], ["a", "a,b", "c", "d"], ["a"]],
  [["a, b"], ["a", "a, b"], ["a"]],
  [["a, b"], ["a"], ["a"]],
])("to ignore %j leaves of the columns %j only %j", async (ignore, columns, left) => {
  const row = { instruction: "2+2?", output: "4", ...Object.fromEntries(columns.map((name) => [name, 1])) };
  const rows = [];
  await convertChat({ inputs: [row], to: "openai", ignore, output: (written) => void rows.push(written) });
  expect(Object.keys(rows[0])).toEqual(["messages", ...left]);
});

test.each([["a"], ["a,b"]])("rows that ignore %j share their options, and so their compiled prompt", (name) => {
  const readingOf = readingByRow({ prompt: "{{ c }}", ignore: [name] });
  const first = readingOf({ a: 1, c: 1 });
  readingOf({ "a,b": 1 });
  expect(readingOf({ b: 2, c: 2 })).toBe(first);
});
