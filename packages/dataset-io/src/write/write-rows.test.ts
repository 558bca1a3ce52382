import { closeSync, existsSync, openSync, readdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { parseExactJson, stringifyExactJson } from "@x/contracts";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { createEncoder, openWriter, writeRows } from "../index.js";
import { fileWith, scratchPath, values } from "../testing/scratch-files.js";

afterEach(vi.unstubAllEnvs);

const TYPES = {
  ids: { list: "int32" },
  mask: { list: "int8" },
  scores: { list: "float32" },
  text: "string",
  turns: { list: { struct: { n: "int64", ok: "bool" } } },
  spans: "pairs",
  groups: { list: { list: "int32" } },
};
/** Runs of equal values between others, as labels have. */
const runs = (item) =>
  fc
    .array(fc.tuple(item, fc.constantFrom(1, 1, 7, 8, 30)))
    .map((pairs) => pairs.flatMap(([value, count]) => Array(count).fill(value)));
const typedRows = fc.array(
  fc.record({
    ids: fc.option(runs(fc.integer())),
    mask: fc.array(fc.option(fc.nat(1), { freq: 200 })),
    scores: runs(fc.constantFrom(0.5, -1, 3)),
    text: fc.option(fc.string({ unit: "grapheme" })),
    turns: fc.array(fc.record({ n: fc.maxSafeInteger(), ok: fc.boolean() }, { noNullPrototype: true })),
    spans: fc.array(fc.option(fc.tuple(fc.nat(), fc.nat()))),
    groups: fc.option(fc.array(fc.option(fc.array(fc.option(fc.integer(), { freq: 2000 }))))),
  }),
);

test.each([".jsonl", ".jsonl.gz", ".json", ".parquet", ".arrow", "/"])(
  "rows come back from typed%s",
  async (ending) => {
    await fc.assert(
      fc.asyncProperty(typedRows, async (rows) => {
        const path = scratchPath(`typed${ending}`);
        const given = rows.map((row) => ({ ...row, ids: row.ids && Int32Array.from(row.ids) }));
        await writeRows(path, given, { types: TYPES });
        expect(await values(path)).toEqual(rows);
      }),
      { numRuns: 30 },
    );
  },
);

test.each(["parquet", "arrow"])("%s has the same bytes whichever thread encodes a batch", async (format) => {
  const batches = [2, 90, 1, 1, 70].map((length, batch) =>
    Array.from({ length }, (_, row) => ({
      ids: Int32Array.from({ length: 1000 }, (_, at) => (at * 7919 + row * 1009) % 100_003),
      ...(batch === 1 && { text: "only here" }),
    })),
  );
  const encode = await createEncoder(format, { types: TYPES });
  const [here, there] = ["here", "there"].map((name) => scratchPath(`${name}.${format}`));
  const writers = await Promise.all([here, there].map((path) => openWriter(path, { types: TYPES })));
  for (const rows of batches) {
    await writers[0].write(rows);
    await writers[1].writeEncoded(structuredClone(encode(rows)));
  }
  for (const writer of writers) await writer.commit();
  expect(readFileSync(there).equals(readFileSync(here))).toBe(true);
  const expected = batches.flat().map(({ ids, text = null }) => ({ ids: [...ids], text }));
  expect(JSON.stringify(await values(here))).toBe(JSON.stringify(expected));
});

test.each(["parquet", "arrow"])(
  "%s infers types from all the rows, and keeps unlike schemas as JSON",
  async (format) => {
    const path = scratchPath(`inferred.${format}`);
    const rows = [
      { turns: [{ role: "a" }], tools: [{ parameters: { x: 1 } }], late: null, score: Number.NaN, none: [] },
      { turns: [{ role: "b", name: "n" }], tools: [{ parameters: { y: null } }], late: 5, score: 0.5, none: [] },
    ];
    await writeRows(path, rows);
    expect(await values(path, { jsonColumns: ["tools"] })).toEqual(rows);
  },
);

test.each(["jsonl", "parquet"])("exact values are written whole to %s", async (format) => {
  const line = '{"sum":100.0,"call":{"id":12345678901234567890,"by":{"2024":1.0,"2023":2}}}';
  const path = scratchPath(`exact.${format}`);
  await writeRows(path, [parseExactJson(line)]);
  expect(stringifyExactJson((await values(path, { exact: true, jsonColumns: ["call"] }))[0])).toBe(line);
});

test.each(["parquet", "arrow"])("in %s a number may be an id of text, but no value is bent to fit", async (format) => {
  const path = scratchPath(`ids.${format}`);
  await writeRows(path, [{ text: 7 }], { types: TYPES, columns: ["ids", "text"] });
  expect(await values(path)).toEqual([{ ids: null, text: "7" }]);
  for (const row of [{ ids: "1" }, { ids: [1.5] }, { mask: Int32Array.of(300) }, { turns: [{ ok: 1 }] }]) {
    await expect(writeRows(path, [row], { types: TYPES })).rejects.toThrow(/has the type .* but holds/);
  }
  await expect(writeRows(path, [{ other: 1 }], { types: TYPES })).rejects.toThrow(/"other" has no declared type/);
});

test("a picture is a path or its bytes", async () => {
  const gif = new TextEncoder().encode("GIF89a");
  const rows = [{ images: ["cat.png", gif, "data:image/gif;base64,R0lGODlh"] }];
  const written = async (name) => {
    await writeRows(scratchPath(name), rows, { types: { images: { list: "picture" } } });
    return (await values(scratchPath(name)))[0].images;
  };
  expect(await written("pictures.jsonl")).toEqual(["cat.png", rows[0].images[2], rows[0].images[2]]);
  for (const name of ["pictures.parquet", "pictures.arrow"]) {
    expect(await written(name)).toEqual([{ path: "cat.png" }, { bytes: "R0lGODlh" }, { bytes: "R0lGODlh" }]);
  }
});

test.each([
  [65_499, Uint16Array, 8],
  [65_500, Int32Array, 4],
])("Megatron's files for %i tokens", async (vocabularySize, List, code) => {
  const rows = [{ input_ids: Int32Array.of(1, 2, 3), labels: [-100, 2, 3] }, { input_ids: [65_000] }];
  await writeRows(scratchPath("text.bin"), rows, { vocabularySize });
  const parts = [
    ...[Buffer.from("MMIDIDX\0\0"), BigInt64Array.of(1n), Uint8Array.of(code), BigInt64Array.of(2n, 3n)],
    ...[Int32Array.of(3, 1), BigInt64Array.of(0n, BigInt(3 * List.BYTES_PER_ELEMENT)), BigInt64Array.of(0n, 1n, 2n)],
  ];
  const bytesOf = (list) => Buffer.from(list.buffer, list.byteOffset, list.byteLength);
  expect(readFileSync(scratchPath("text.idx"))).toEqual(Buffer.concat(parts.map(bytesOf)));
  expect(readFileSync(scratchPath("text.bin"))).toEqual(bytesOf(List.of(1, 2, 3, 65_000)));
});

test.each([
  [{ input_ids: [1, 2], labels: [1, -100] }, /train on them all/],
  [{ prompt_ids: [1] }, /lacks/],
  [{ input_ids: [70_000] }, /not an id/],
])("Megatron's files refuse %j", async (row, message) => {
  await expect(writeRows(scratchPath("no.bin"), [row], { vocabularySize: 100 })).rejects.toThrow(message);
  expect(["no.bin", "no.idx"].some((name) => existsSync(scratchPath(name)))).toBe(false);
});

test("a failed write leaves the earlier file, and nothing else", async () => {
  const path = fileWith("kept/out.jsonl", "earlier");
  function* rows() {
    for (let n = 0; n < 2000; n++) yield { n };
    throw new Error("broken");
  }
  await expect(writeRows(path, rows())).rejects.toThrow("broken");
  await expect(writeRows(`${dirname(path)}/saved/`, rows())).rejects.toThrow("broken");
  await expect(writeRows(`${dirname(path)}/`, [{ n: 1 }])).rejects.toThrow(/holds out.jsonl/);
  expect([readFileSync(path, "utf8"), readdirSync(dirname(path))]).toEqual(["earlier", ["out.jsonl"]]);
});

test("a temporary folder that takes no more is named", async () => {
  const folder = fileWith("not-a-folder", "");
  vi.stubEnv("TMPDIR", folder);
  await expect(writeRows(scratchPath("a.parquet"), [{ n: 1 }])).rejects.toThrow(`the temporary folder ${folder}`);
});

test.each([".jsonl", ".json", ".parquet", ".arrow", ".bin", "/"])(
  "nothing is written to %s after an abort",
  async (ending) => {
    const writer = await openWriter(scratchPath(`aborted/out${ending}`), { types: { input_ids: { list: "int32" } } });
    const rows = [{ input_ids: new Int32Array(2 ** 21) }];
    const underWay = writer.write(rows).then(writer.commit);
    writer.abort();
    // The system gives this file the descriptor that the writer had.
    const other = openSync(fileWith("other", ""), "w");
    await expect(underWay).rejects.toMatchObject({ code: "write-failed" });
    await expect(writer.write(rows)).rejects.toThrow("closed");
    closeSync(other);
    expect([readFileSync(scratchPath("other")).length, readdirSync(scratchPath("aborted"))]).toEqual([0, []]);
  },
);

test.each(["parquet", "arrow"])("in %s, columns without a declared type are inferred on request", async (format) => {
  const path = scratchPath(`mixed.${format}`);
  const types = { ids: { list: "int32" }, tools: "json", unused: "bool" };
  const rows = [
    { ids: Int32Array.of(1, 2), tools: [{ a: 1 }], answer: 4 },
    { ids: Int32Array.of(3), tests: ["x"] },
  ];
  await expect(writeRows(path, rows, { types })).rejects.toThrow('"answer" has no declared type');
  await writeRows(path, rows, { types, infersOthers: true, samples: [{ score: 0.5 }] });
  expect(await values(path)).toEqual([
    { ids: [1, 2], tools: '[{"a":1}]', score: null, answer: 4, tests: null },
    { ids: [3], tools: null, score: null, answer: null, tests: ["x"] },
  ]);
});

test.each([
  [{ input_ids: [1, 0], attention_mask: [1, 0] }, "padded"],
  [{ input_ids: [1, 2], start_positions: 1 }, 'no place for the column "start_positions"'],
])("Megatron's files lose no part of %j", async (row, message) => {
  await expect(writeRows(scratchPath("lossy.bin"), [row])).rejects.toThrow(message);
});
