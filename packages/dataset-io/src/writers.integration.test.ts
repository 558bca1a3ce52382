import { readdirSync, readFileSync } from "node:fs";
import { stringifyExactJson } from "@x/contracts";
import { runPython } from "@x/testing";
import { beforeAll, expect, test } from "vitest";
import { fileWith, scratchPath, values } from "./testing/scratch-files.js";

const SAVE = `
import json, os, sys
import datasets, duckdb, pandas, polars, pyarrow as pa, pyarrow.parquet as pq
os.makedirs(folder := sys.stdin.read()); os.chdir(folder)

rows = [{
    "id": 2**60 + n, "text": None if n % 7 == 3 else "é😀 tide " * (n % 40) + str(n * n), "score": n / 4, "ok": n % 2 == 0,
    "label": "abc"[n % 3], "none": None, "ids": list(range(n % 5)), "grid": [[n], []], "meta": {"by": f"a writer of long standing {n}", "n": n},
    "messages": [{"role": "user", "content": "x" * (n % 30)}, {"role": "assistant", "content": ""}][: n % 3],
} for n in range(3000)]
table = pa.Table.from_pylist(rows)

duckdb.sql("SET enable_progress_bar = false")
frame = polars.from_arrow(table).with_columns(polars.col("label").cast(polars.Categorical))
for codec in ["uncompressed", "lz4", "zstd"]:
    for name, level in [("new", polars.CompatLevel.newest()), ("old", polars.CompatLevel.oldest())]:
        frame.write_ipc(f"polars-{codec}-{name}.arrow", compression=codec, compat_level=level)
        frame.write_ipc_stream(f"polars-{codec}-{name}-stream.arrow", compression=codec, compat_level=level)
    frame.lazy().sink_ipc(f"polars-{codec}-sink.arrow", compression=codec)
frame.with_columns(polars.col("label").cast(polars.Enum(["c", "b", "a"]))).write_ipc("polars-enum.arrow")
polars.concat([frame[:1000], frame[1000:]], rechunk=False).write_ipc_stream("polars-chunks.arrow")
for codec in ["uncompressed", "snappy", "gzip", "brotli", "lz4", "zstd"]:
    frame.write_parquet(f"polars-{codec}.parquet", compression=codec, row_group_size=1700)
    for version in ["V1", "V2"]:
        duckdb.sql(f"COPY (FROM frame) TO 'duckdb-{codec}-{version}.parquet' (COMPRESSION {codec}, PARQUET_VERSION {version})")
    named = None if codec == "uncompressed" else codec
    pandas.DataFrame(rows).astype({"label": "category"}).to_parquet(f"pandas-{codec}.parquet", compression=named)
    pq.write_table(table, f"pyarrow-{codec}-checked.parquet", compression=named, data_page_version="2.0", write_page_checksum=True, data_page_size=4000)
for codec in ["uncompressed", "lz4", "zstd"]:
    pandas.DataFrame(rows).astype({"label": "category"}).to_feather(f"pandas-{codec}.feather", compression=codec, chunksize=1700)
datasets.Dataset(table).to_parquet("datasets.parquet")
datasets.Dataset(table).save_to_disk("datasets-saved", num_shards=2)

calls = pa.Table.from_pylist([{"one": {"city": "Oslo", "unit": None}, "two": {"city": "Oslo", "unit": None}}, {"one": {"city": "Rome", "unit": None}, "two": {"stock": "X"}}])
pq.write_table(calls, "../nulls.parquet"); polars.from_arrow(calls).write_ipc("../nulls.arrow")
print("\\n".join(json.dumps(row, ensure_ascii=False, separators=(",", ":")) for row in rows))`;

let expected: string[];
beforeAll(() => {
  expected = runPython(SAVE, scratchPath("written"))
    .split("\n")
    .filter((line) => line.startsWith("{"));
}, 300_000);

const textsOf = async (path) => (await values(path, { exact: true })).map((row) => stringifyExactJson(row));

test.each(["polars", "duckdb", "pandas", "datasets", "pyarrow"])("every file of %s gives its rows", async (writer) => {
  const names = readdirSync(scratchPath("written")).filter((name) => name.startsWith(writer));
  expect(names.length).toBeGreaterThan(1);
  for (const name of names) {
    const texts = await textsOf(scratchPath(`written/${name}`)).catch((error) => [error.message]);
    const wrong = expected.findIndex((text, row) => text !== texts[row]);
    expect.soft([name, texts.length, texts[wrong]]).toEqual([name, expected.length, expected[wrong]]);
  }
});

test.each(["nulls.parquet", "nulls.arrow"])("%s keeps a null that is no padding", async (name) => {
  expect(await values(scratchPath(name))).toEqual([
    { one: { city: "Oslo", unit: null }, two: { city: "Oslo" } },
    { one: { city: "Rome", unit: null }, two: { stock: "X" } },
  ]);
});

test.each(["pyarrow-uncompressed-checked.parquet", "pandas-gzip.parquet", "polars-lz4-old.arrow"])(
  "%s is refused or right, whichever byte of its text is changed",
  async (name) => {
    const whole = readFileSync(scratchPath(`written/${name}`));
    const errors: string[] = [];
    for (const share of [0.2, 0.25, 0.3]) {
      const bytes = Buffer.from(whole);
      bytes[Math.floor(share * bytes.length)] ^= 1;
      const texts = await textsOf(fileWith(name, bytes)).catch((error) => void errors.push(error.message));
      if (texts) expect(texts).toEqual(expected);
    }
    expect(errors.join()).toMatch(/checksum/);
  },
);
