import { runPython } from "@x/testing";
import fc from "fast-check";
import { expect, test } from "vitest";
import { writeRows } from "../index.js";
import { NUMBER_TYPES, numberTables, withTypedArrays } from "../testing/number-tables.js";
import { scratchPath } from "../testing/scratch-files.js";

const COMPARE = `
import json, sys
import datasets, duckdb, polars, pyarrow as pa, pyarrow.parquet as pq
READERS = {
    "pyarrow": lambda path: pq.read_table(path + ".parquet").to_pylist(),
    "duckdb": lambda path: pa.table(duckdb.read_parquet(path + ".parquet")).to_pylist(),
    "polars": lambda path: polars.read_parquet(path + ".parquet").to_dicts(),
    "datasets": lambda path: datasets.Dataset.from_file(path + ".arrow").to_list(),
}
tables = json.load(sys.stdin)
print(json.dumps({name: sum(read(path) == rows for path, rows in tables) for name, read in READERS.items()}))`;

test("Python's readers get texts that compress well, or not at all", async () => {
  const text = fc.tuple(fc.string({ unit: "binary", maxLength: 3000, size: "max" }), fc.constantFrom(1, 1, 1, 2, 40));
  const samples = fc.sample(fc.array(text, { minLength: 1, maxLength: 30, size: "max" }), { seed: 1, numRuns: 12 });
  const tables = samples.map((texts, at) => [
    scratchPath(`texts-${at}`),
    texts.map(([part, times]) => ({ text: part.repeat(times) })),
  ]);
  for (const [path, rows] of tables) for (const ending of [".parquet", ".arrow"]) await writeRows(path + ending, rows);
  const right = JSON.parse(runPython(COMPARE, JSON.stringify(tables)));
  expect(right).toEqual({ pyarrow: 12, duckdb: 12, polars: 12, datasets: 12 });
});

test("Python's readers get the numbers that were written", async () => {
  const tables = fc.sample(numberTables, 60).map((rows, at) => [scratchPath(`numbers-${at}`), rows]);
  for (const [path, rows] of tables) {
    for (const ending of [".parquet", ".arrow"]) {
      await writeRows(path + ending, withTypedArrays(rows), { types: NUMBER_TYPES });
    }
  }
  const right = JSON.parse(runPython(COMPARE, JSON.stringify(tables)));
  expect(right).toEqual({ pyarrow: 60, duckdb: 60, polars: 60, datasets: 60 });
});
