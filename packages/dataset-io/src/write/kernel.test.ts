import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { writeRows } from "../index.js";
import { NUMBER_TYPES, numberTables, withTypedArrays } from "../testing/number-tables.js";
import { scratchPath, values } from "../testing/scratch-files.js";

// The readers are hyparquet, flechette and JSON.parse, which share no code with the kernel.
test.each(["parquet", "arrow", "jsonl"])("columns of numbers come back from %s", async (format) => {
  const path = scratchPath(`numbers.${format}`);
  await fc.assert(
    fc.asyncProperty(numberTables, async (rows) => {
      await writeRows(path, withTypedArrays(rows), { types: NUMBER_TYPES });
      expect(JSON.stringify(await values(path))).toBe(JSON.stringify(rows));
    }),
    { numRuns: 25 },
  );
});

test("integers of every length are spelt as JSON spells them", async () => {
  const powers = Array.from({ length: 10 }, (_, zeros) => 10 ** zeros);
  const edges = [2 ** 31 - 1, -(2 ** 31), ...powers.flatMap((power) => [power - 1, power, power + 1, -power])];
  const ids = [...edges, ...Array.from({ length: 10_000 }, (_, at) => at * 10_001)];
  await writeRows(scratchPath("digits.jsonl"), [{ é: "😀", ids: Int32Array.from(ids) }]);
  expect(readFileSync(scratchPath("digits.jsonl"), "utf8")).toBe(`${JSON.stringify({ é: "😀", ids })}\n`);
});

test.each([
  ["many distinct values", 70_000, (at) => at * 3],
  ["values that all want one slot", 4000, (at) => at << 20],
  ["more distinct values than the table holds", 530_000, (at) => at],
])("a list with %s comes back, and so does the next", async (_, length, valueAt) => {
  for (const ids of [Int32Array.from({ length }, (_, at) => valueAt(at)), Int32Array.of(3, 0, 3)]) {
    await writeRows(scratchPath("long.parquet"), [{ ids }], { types: NUMBER_TYPES });
    expect((await values(scratchPath("long.parquet")))[0].ids.join()).toBe(ids.join());
  }
});
