import { readFileSync } from "node:fs";
import { stringifyExactJson } from "@x/contracts";
import { runPython } from "@x/testing";
import { beforeAll, expect, test } from "vitest";
import { pictureSize, writeRows } from "./index.js";
import { scratchPath, values } from "./testing/scratch-files.js";

const SAVE = `
import datetime as dt, json, os, sys
from decimal import Decimal
import datasets, pyarrow as pa, pyarrow.feather, pyarrow.parquet as pq
os.chdir(sys.stdin.read())

table = pa.Table.from_pylist([
    {"id": 2**60, "messages": [{"role": "user", "content": "é😀"}], "tools": [{"length": {"a": 100.0}}], "score": 1.0},
    {"id": 2, "messages": [], "tools": [{"length": {"b": "x"}}], "score": None}])
for codec in ["snappy", "zstd", "gzip", "lz4", "brotli"]:
    pq.write_table(table, codec + ".parquet", compression=codec, row_group_size=1)
turn = pa.struct([("role", pa.large_string()), ("content", pa.string())])
large = table.set_column(1, "messages", table["messages"].cast(pa.large_list(turn)))
with pa.ipc.new_stream("large.arrow", large.schema) as writer:
    writer.write_table(large, max_chunksize=1)
for codec in ["uncompressed", "lz4", "zstd"]:
    pyarrow.feather.write_feather(table, codec + ".feather", compression=codec)
datasets.Dataset(table).save_to_disk("saved", num_shards=2)

kinds = pa.table({
    "price": pa.array([Decimal("-19.99")], pa.decimal128(9, 2)),
    "count": pa.array([Decimal("12345678901234567891")], pa.decimal128(20, 0)),
    "long": pa.array([Decimal("123456789012345678.91")], pa.decimal128(20, 2)),
    "day": pa.array([dt.date(1969, 1, 31)]),
    "at": pa.array([dt.datetime(2024, 1, 31, 9, 30)], pa.timestamp("s")),
    "fine": pa.array([-1], pa.timestamp("ns", "UTC")),
    "time": pa.array([dt.time(9, 30, 0, 5)]),
    "by": pa.array([[("2024", 1.0), ("2023", None)]], pa.map_(pa.string(), pa.float64())),
    "odd": pa.array([[float("nan"), float("inf"), -0.0]]),
    "big": pa.array([2**64 - 1], pa.uint64()),
    "bytes": pa.array([b"\\x00\\xff"]),
    "label": pa.array(["a"]).dictionary_encode(),
    "view": pa.array(["longer than twelve bytes"], pa.string_view()),
    "json": pa.array(['{"a": 1.0}'], pa.json_()),
})
pq.write_table(kinds, "kinds.parquet")
pyarrow.feather.write_feather(kinds, "kinds.feather")

many = [{"n": n, "text": "tide " * (n % 50) + str(n * n)} for n in range(20000)]
pyarrow.feather.write_feather(pa.Table.from_pylist(many), "many.feather", compression="lz4", chunksize=9000)
for codec in ["zstd", "lz4"]:
    with pa.CompressedOutputStream("many." + codec, codec) as out:
        out.write("".join(json.dumps(row) + "\\n" for row in many).encode())`;

beforeAll(() => void runPython(SAVE, scratchPath()));

const textsOf = async (name) =>
  (await values(scratchPath(name), { exact: true })).map((row) => stringifyExactJson(row));

test.each([
  ...["snappy", "zstd", "gzip", "lz4", "brotli"].map((codec) => `${codec}.parquet`),
  ...["uncompressed", "lz4", "zstd"].map((codec) => `${codec}.feather`),
  "large.arrow",
  "saved",
])("%s from pyarrow keeps its floats and big integers, and gains no other row's keys", async (name) => {
  const texts = [
    '{"id":1152921504606846976,"messages":[{"role":"user","content":"é😀"}],"tools":[{"length":{"a":100.0}}],"score":1.0}',
    '{"id":2,"messages":[],"tools":[{"length":{"b":"x"}}],"score":null}',
  ];
  expect(await textsOf(name)).toEqual(texts);
  expect(await values(scratchPath(name))).toEqual(texts.map((text) => JSON.parse(text)));
});

test.each(["kinds.parquet", "kinds.feather"])("%s gives the value of each type", async (name) => {
  expect(await textsOf(name)).toEqual([
    '{"price":-19.99,"count":12345678901234567891,"long":"123456789012345678.91","day":"1969-01-31",' +
      '"at":"2024-01-31T09:30:00.000Z","fine":"1969-12-31T23:59:59.999999999Z","time":"09:30:00.000005",' +
      '"by":{"2024":1.0,"2023":null},"odd":[NaN,Infinity,-0.0],"big":18446744073709551615,"bytes":"AP8=",' +
      '"label":"a","view":"longer than twelve bytes","json":{"a":1.0}}',
  ]);
});

test.each(["many.feather", "many.zstd", "many.lz4"])("%s is read across its blocks", async (name) => {
  const expected = Array.from({ length: 20_000 }, (_, n) => ({ n, text: "tide ".repeat(n % 50) + n * n }));
  expect(JSON.stringify(await values(scratchPath(name)))).toBe(JSON.stringify(expected));
});

test.each([
  [".parquet", 'datasets.load_dataset("parquet", **files)'],
  [".arrow", 'datasets.load_dataset("arrow", **files)'],
  [".jsonl.gz", 'datasets.load_dataset("json", **files)'],
  ["/", "datasets.load_from_disk(path)"],
])("datasets loads ours%s as it is", async (ending, load) => {
  const path = scratchPath(`ours${ending}`);
  const rows = Array.from({ length: 3000 }, (_, row) => ({
    input_ids: row === 1 ? null : Int32Array.from({ length: row % 700 }, (_, at) => (at < 50 ? -100 : row * at)),
    p_mask: Float32Array.of(0, 1),
    name: `row ${row}`,
  }));
  await writeRows(path, rows, { types: { input_ids: { list: "int32" }, p_mask: { list: "float32" }, name: "string" } });
  const script = `
import sys, datasets
path = sys.stdin.read()
files = dict(data_files=path, split="train", cache_dir="${scratchPath("cache")}")
rows = ${load}
expected = [None if row == 1 else [-100 if at < 50 else row * at for at in range(row % 700)] for row in range(3000)]
print(rows.data["input_ids"].to_pylist() == expected, rows[0]["p_mask"], rows[2999]["name"])`;
  expect(runPython(script, path)).toBe("True [0.0, 1.0] row 2999\n");
});

test("pictures have the sizes that transformers loads them at", () => {
  const script = `
import json, os, sys
from PIL import Image, PngImagePlugin
from transformers.image_utils import load_image
os.chdir(sys.stdin.read())
picture, names = Image.effect_noise((300, 200), 64).convert("RGB"), []
def save(name, **options):
    picture.save(name, **options)
    names.append(name)
for orientation in range(1, 9):
    exif = Image.Exif()
    exif[0x0112] = orientation
    for kind in ["jpg", "png", "webp"]:
        save(f"{orientation}.{kind}", exif=exif)
xmp = b'<x tiff:Orientation="6"/>'
text = PngImagePlugin.PngInfo()
text.add_itxt("XML:com.adobe.xmp", xmp.decode())
save("xmp.png", pnginfo=text); save("xmp.jpg", xmp=xmp); save("xmp.webp", xmp=xmp)
save("long-headers.jpg", progressive=True, icc_profile=bytes(100000), exif=exif)
save("lossless.webp", lossless=True); save("plain.webp"); save("a.gif"); save("a.bmp")
print(json.dumps({name: load_image(name).size for name in names}))`;
  const expected = JSON.parse(runPython(script, scratchPath()));
  const sizes = Object.keys(expected).map((name) => [name, Object.values(pictureSize(scratchPath(name)))]);
  expect(Object.fromEntries(sizes)).toEqual(expected);
});

test.each(["1.jpg", "long-headers.jpg", "1.png", "plain.webp", "a.gif", "a.bmp"])("half of %s is refused", (name) => {
  const whole = readFileSync(scratchPath(name));
  expect(pictureSize(Buffer.concat([whole, Buffer.from("and more")]))).toEqual(pictureSize(whole));
  expect(() => pictureSize(whole.subarray(0, whole.length / 2))).toThrow(/cut off/);
});
