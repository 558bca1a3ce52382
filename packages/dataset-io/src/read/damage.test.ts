import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createRowParser, writeRows } from "../index.js";
import { scratchPath, values } from "../testing/scratch-files.js";
import { readBlob } from "../web.js";

async function readBytes(bytes) {
  const rows: unknown[] = [];
  for await (const { value } of readBlob(new Blob([bytes]))) rows.push(value);
  return rows;
}

const LINE = '{"text": "Tide?"}\n';

test.each([
  ["gzip", gzipSync(LINE, { level: 0 })],
  ["zstd", Buffer.from("KLUv/SQSkQAAeyJ0ZXh0IjogIlRpZGU/In0KrpQ7UQ==", "base64")],
  ["LZ4", Buffer.from("BCJNGGxAEgAAAAAAAAAbEgAAgHsidGV4dCI6ICJUaWRlPyJ9CgAAAAC5GaKC", "base64")],
])("a changed letter in either of two frames of %s is noticed", async (_, frame) => {
  const whole = Buffer.concat([frame, frame]);
  expect(await readBytes(whole)).toEqual([{ text: "Tide?" }, { text: "Tide?" }]);
  for (const at of [whole.indexOf("Tide"), whole.lastIndexOf("Tide")]) {
    await expect(readBytes(Buffer.from(whole).fill("S", at, at + 1))).rejects.toThrow(/checksum/);
  }
});

describe("a damaged Parquet page is refused", () => {
  const ids = [[1, 2, 3, 4, 5], Array(20).fill(3), [9, 8, 1]];

  test.each([
    ["a header that lacks its sizes", { text: "string" }, "5c1506", "5c1586", /"text" has no valid header/],
    ["an unknown encoding", { ids: { list: "int32" } }, "15061510", "1506157e", /"ids" has no valid header/],
    ["a run that is longer than the page", { ids: { list: "int32" } }, "2202032e", "22027f2e", /fewer values/],
    ["two rows that run together", { ids: { list: "int32" } }, "02002601", "02012601", /more or fewer rows/],
  ])("with %s", async (_, types, whole, damaged, reason) => {
    const path = scratchPath("damaged.parquet");
    const rows = ids.map((list) => ("ids" in types ? { ids: list } : { text: "a" }));
    await writeRows(path, rows, { types });
    const bytes = Buffer.from(readFileSync(path, "hex").replace(whole, damaged), "hex");
    await expect(readBytes(bytes)).rejects.toThrow(reason);
  });
});

test.each([false, true])("a key with two values is refused, and nothing else is (exact: %s)", (exact) => {
  const parse = (json) => createRowParser({ exact })({ json });
  expect(() => parse('{"a": [{"b": 1, "c": ":", "\\u0062" : 2}]}')).toThrow(/the key "b" twice/);
  expect(() => parse('{"a": 1, "a": 2, "b": 100.0}')).toThrow(/the key "a" twice/);
  expect(parse('{"a": {"b": 1}, "b": 2, "a": {"b": 1}}')).toEqual({ a: { b: 1 }, b: 2 });
  const text = fc.string({ unit: fc.constantFrom(...':"\\{},1 ') });
  fc.assert(
    fc.property(fc.dictionary(text, fc.oneof(text, fc.array(fc.dictionary(text, text)))), text, (object, key) => {
      const [inside, name] = [JSON.stringify(object), JSON.stringify(key)];
      expect(Object.keys(parse(`{"x": ${inside}}`))).toEqual(["x"]);
      expect(() => parse(`{${name}: ${inside}, ${name}: 0}`)).toThrow(/twice/);
    }),
    { seed: 1 },
  );
});

test("keys that differ from row to row are kept as JSON text", async () => {
  const rows = Array.from({ length: 100 }, (_, at) => ({ meta: { [`k${at}`]: 1 } }));
  await writeRows(scratchPath("keys.parquet"), rows);
  expect(await values(scratchPath("keys.parquet"))).toEqual(rows.map(({ meta }) => ({ meta: JSON.stringify(meta) })));
});
