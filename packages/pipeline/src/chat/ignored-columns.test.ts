import { expect, test } from "vitest";
import { convertChat } from "../jobs/convert.js";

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
