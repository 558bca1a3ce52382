import { expect, test } from "vitest";
import { createBatchRunner } from "./run-batch.js";

test("of batches that are given at once, each summary holds its own rows alone", async () => {
  const seen = [];
  function mapRow(row) {
    seen.push(row.id);
    return row;
  }
  const mapping = { mapRow, output: { summarize: () => seen.splice(0) } };
  const runBatch = await createBatchRunner(mapping, { gives: "summary" });
  const batches = [1, 2, 3].map((id) => ({ file: "rows", rows: [{ row: id, content: { value: { id } } }] }));
  const results = await Promise.all(batches.map(runBatch));
  expect(results.map(({ summary }) => summary)).toEqual([[1], [2], [3]]);
});
