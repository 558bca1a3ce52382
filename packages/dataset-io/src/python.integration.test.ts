import { join } from "node:path";
import { runPython, scratchFolder } from "@x/testing";
import { afterAll, beforeAll, expect, test } from "vitest";
import { readRows, writeRows } from "./index.js";

const scratch = scratchFolder();
afterAll(scratch.remove);

const ROWS = `[
  {"id": 2**60, "messages": [{"role": "user", "content": "é😀"}], "tools": [{"length": {"a": 100.0}}], "score": 1.0},
  {"id": 2, "messages": [], "tools": [{"length": {"b": "x"}}], "score": None}]`;
const TEXTS = [
  '{"id":1152921504606846976,"messages":[{"role":"user","content":"é😀"}],"tools":[{"length":{"a":100.0}}],"score":1.0}',
  '{"id":2,"messages":[],"tools":[{"length":{"b":"x"}}],"score":null}',
];

beforeAll(() => {
  const script = `
import os, sys
import datasets, pyarrow as pa, pyarrow.feather, pyarrow.parquet as pq
os.chdir(sys.stdin.read())
table = pa.Table.from_pylist(${ROWS})
for codec in ["snappy", "zstd", "gzip"]:
    pq.write_table(table, codec + ".parquet", compression=codec, row_group_size=1)
large = table.set_column(1, "messages", table["messages"].cast(pa.large_list(pa.struct([("role", pa.large_string()), ("content", pa.string())]))))
with pa.ipc.new_stream("large.arrow", large.schema) as writer:
    writer.write_table(large, max_chunksize=1)
pyarrow.feather.write_feather(table, "file.feather", compression="uncompressed")
pyarrow.feather.write_feather(table, "packed.feather", compression="lz4")
datasets.Dataset(table).save_to_disk("saved", num_shards=2)`;
  runPython(script, scratch.path);
});

async function textsOf(name) {
  const texts = [];
  for await (const { value } of readRows(join(scratch.path, name), { parse: (text) => ({ text }) }))
    texts.push(value.text);
  return texts;
}

test.each(["snappy.parquet", "zstd.parquet", "gzip.parquet", "large.arrow", "file.feather", "saved"])(
  "%s from pyarrow keeps its floats and big integers, and gains no other row's keys",
  async (name) => expect(await textsOf(name)).toEqual(TEXTS),
);

test("a compressed Arrow file gets a message that says so", async () => {
  await expect(textsOf("packed.feather")).rejects.toThrow(/compress/);
});

test.each([
  ["parquet", "parquet"],
  ["arrow", "arrow"],
  ["jsonl.gz", "json"],
])("datasets loads our %s as it is", async (extension, loader) => {
  const path = join(scratch.path, `ours.${extension}`);
  const rows = Array.from({ length: 3000 }, (_, row) => ({
    input_ids: new Int32Array(500).fill(row),
    p_mask: Float32Array.of(0, 1),
  }));
  await writeRows(path, rows, { types: { input_ids: { list: "int32" }, p_mask: { list: "float32" } } });
  const script = `
import sys, datasets
rows = datasets.load_dataset("${loader}", data_files=sys.stdin.read(), split="train", cache_dir="${scratch.path}/cache")
print(len(rows), sum(rows[2999]["input_ids"]), rows[0]["p_mask"])`;
  expect(runPython(script, path)).toBe("3000 1499500 [0.0, 1.0]\n");
});
