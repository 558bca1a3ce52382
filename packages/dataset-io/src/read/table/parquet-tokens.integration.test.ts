import { runPython } from "@x/testing";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readRows } from "../../index.js";
import { scratchPath, values } from "../../testing/scratch-files.js";

const WRITE = `
import json, sys
import duckdb, polars, pyarrow as pa, pyarrow.parquet as pq
for path, rows in json.load(sys.stdin):
    table = pa.Table.from_pylist(rows, pa.schema([
        ("ids", pa.list_(pa.int32())),
        ("row", pa.int32()),
        pa.field("labels", pa.list_(pa.field("item", pa.int64(), nullable=False)), nullable=False),
        ("mask", pa.list_(pa.int8())),
        ("hashes", pa.list_(pa.uint32())),
    ]))
    small = {"data_page_size": 64, "write_batch_size": 50, "row_group_size": 7}
    pq.write_table(table, path + "usual")
    pq.write_table(table, path + "small", **small, write_page_checksum=True)
    pq.write_table(table, path + "second", **small, data_page_version="2.0", compression="zstd")
    pq.write_table(table, path + "overflowing", **small, dictionary_pagesize_limit=100)
    polars.from_arrow(table).write_parquet(path + "polars")
    duckdb.from_arrow(table).write_parquet(path + "duckdb")`;

const tables = fc.tuple(fc.nat(31), fc.boolean()).chain(([bits, hasGaps]) => {
  const run = fc.tuple(fc.integer({ min: -(2 ** bits), max: 2 ** bits - 1 }), fc.constantFrom(1, 1, 1, 8, 9, 70));
  const list = fc
    .array(run, { minLength: 1, maxLength: 60, size: "max" })
    .map((runs) => runs.flatMap(([value, count]) => Array(count).fill(value)));
  const ids = hasGaps ? fc.oneof({ arbitrary: list, weight: 9 }, fc.constantFrom(null, [], [1, null])) : list;
  return fc.array(fc.tuple(ids, list), { minLength: 1, maxLength: 20, size: "max" }).map((rows) =>
    rows.map(([ids, other], row) => ({
      ids,
      row,
      labels: other.map((value) => value * 1000),
      mask: other.map((value) => value & 1),
      hashes: other.map((value) => value >>> 0),
    })),
  );
});

test("columns of tokens are read as Python's writers stored them, whole and in shards", async () => {
  const written = fc.sample(tables, { seed: 1, numRuns: 25 }).map((rows, at) => [scratchPath(`tokens-${at}-`), rows]);
  runPython(WRITE, JSON.stringify(written));
  for (const [path, rows] of written) {
    for (const writer of ["usual", "small", "second", "overflowing", "polars", "duckdb"]) {
      expect(JSON.stringify(await values(path + writer)), writer).toBe(JSON.stringify(rows));
    }
    const joined = [];
    for (const index of [0, 1, 2]) {
      for await (const { value } of readRows(`${path}small`, { shard: { index, count: 3 } })) joined.push(value);
    }
    expect(JSON.stringify(joined)).toBe(JSON.stringify(rows));
  }
});
