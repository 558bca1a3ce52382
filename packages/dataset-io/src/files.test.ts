import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { scratchFolder } from "@x/testing";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { readRows, writeRows } from "./index.js";

const scratch = scratchFolder();
afterAll(scratch.remove);

function fileWith(name, content) {
  const path = join(scratch.path, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

async function read(path, options) {
  const rows = [];
  for await (const row of readRows(path, options)) rows.push(row);
  return rows;
}
const values = async (path, options) => (await read(path, options)).map(({ value }) => value);

const ROWS = [
  { code: "007", text: 'a, "b";\nç' },
  { code: "1e3", text: "😀" },
];
const LINES = ROWS.map((row) => JSON.stringify(row));
const csv = (separator) => `code${separator}text\r\n007${separator}"a, ""b"";\nç"\r\n1e3${separator}😀\r\n`;

test.each([
  ["marked.jsonl", `\ufeff\n${LINES.join("\r\n\r\n")}`],
  ["lines.json", LINES.join("\n")],
  ["array.JSON", JSON.stringify(ROWS, null, 2)],
  ["packed.jsonl.gz", gzipSync(LINES.join("\n"))],
  ["no-extension", LINES.join("\n")],
  ["excel.csv", `\ufeff${csv(",")},\r\n`],
  ["semicolons.csv", csv(";")],
  ["spaced.csv", csv(", ")],
  ["tabs.tsv", csv("\t")],
  ["stated.csv", `sep=;\n${csv(";")}`],
  ["title.csv", `Export of March;\n\n${csv(";")}`],
  ["title-with-comma.csv", `Export, March\n${csv(",")}`],
  ["headers.csv", csv(",").replace("code,text", " Code ,TEXT")],
])("%s gives the clean rows", async (name, content) => {
  const rows = await read(fileWith(name, content), { columns: ["code", "text"] });
  expect(rows.map(({ row, value }) => [row, value])).toEqual([...ROWS.entries()]);
});

test("another encoding is named as the cause, and can be given", async () => {
  const path = fileWith("latin.csv", Buffer.from("text,n\nabc,1\ncafé,2\n", "latin1"));
  await expect(read(path)).rejects.toThrow(/latin.csv:3: .*--encoding/);
  expect((await values(path, { encoding: "windows-1252" }))[1].text).toBe("café");
});

test.each([
  ["ragged.csv", 'a,b\n"1\n",2\n1,2,3\n', /ragged.csv:4: the row has 3 cells/],
  ["open.csv", 'a,b\n1,2\n"1,2\n', /open.csv:3: a double quote/],
  ["twice.csv", "a,a\n1,2\n", /"a" twice/],
  ["cut.json", '[{"a": 1},\n{"a"', /cut.json:2: .*cut off/],
  ["deep.jsonl", `{"a":${"[".repeat(300)}${"]".repeat(300)}}`, /nests deeper/],
  ["cut.parquet", "PAR1 and no more", /cut off/],
  ["pointer.parquet", "version https://git-lfs.github.com/spec/v1", /git lfs pull/],
])("%s gets a message that names the cause", async (name, content, message) => {
  await expect(read(fileWith(name, content))).rejects.toThrow(message);
});

test.each(["large.jsonl", "large.csv"])("a row of %s past the limit is refused", async (name) => {
  const path = fileWith(
    name,
    `{"a":1}\n{"a":"${"x".repeat(5000)}"}\n`.replace(name.endsWith("csv") ? /[{}"]/g : /$^/, ""),
  );
  await expect(read(path, { maxRowBytes: 1000 })).rejects.toMatchObject({ code: "limit-exceeded" });
});

const TYPES = {
  ids: { list: "int32" },
  text: "string",
  turns: { list: { struct: { n: "int64", ok: "bool" } } },
  spans: "pairs",
};
const typedRows = fc.array(
  fc.record({
    ids: fc.array(fc.integer()),
    text: fc.option(fc.string({ unit: "grapheme" })),
    turns: fc.array(fc.record({ n: fc.maxSafeInteger(), ok: fc.boolean() }, { noNullPrototype: true })),
    spans: fc.array(fc.option(fc.tuple(fc.nat(), fc.nat()))),
  }),
);

test.each(["jsonl", "jsonl.gz", "json", "parquet", "arrow"])("rows come back from %s", async (format) => {
  await fc.assert(
    fc.asyncProperty(typedRows, async (rows) => {
      const path = join(scratch.path, `typed.${format}`);
      await writeRows(
        path,
        rows.map((row) => ({ ...row, ids: Int32Array.from(row.ids) })),
        { types: TYPES },
      );
      expect(await values(path)).toEqual(rows);
    }),
    { numRuns: 20 },
  );
});

test.each(["parquet", "arrow"])(
  "%s infers types from all the rows, and keeps unlike schemas as JSON",
  async (format) => {
    const path = join(scratch.path, `inferred.${format}`);
    const rows = [
      { turns: [{ role: "a" }], tools: [{ parameters: { x: 1 } }], late: null },
      { turns: [{ role: "b", name: "n" }], tools: [{ parameters: { y: null } }], late: 5 },
    ];
    await writeRows(path, rows);
    expect(await values(path, { jsonColumns: ["tools"] })).toEqual(rows);
  },
);

test.each(["jsonl", "parquet"])("shards of %s files are disjoint, and together the whole", async (format) => {
  const folder = join(scratch.path, `shards-${format}`);
  for (const [part, length] of [
    [2, 40],
    [10, 7],
  ])
    await writeRows(
      join(folder, `part-${part}.${format}`),
      Array.from({ length }, (_, n) => ({ n })),
    );
  const whole = await read(folder);
  const shards = await Promise.all([0, 1, 2, 3, 4].map((index) => read(folder, { shard: { index, count: 5 } })));
  const sorted = (rows) => rows.map((row) => JSON.stringify(row)).sort();
  expect([whole.length, whole[0].file.includes("part-2"), sorted(shards.flat())]).toEqual([47, true, sorted(whole)]);
});

test.each(["parquet", "arrow"])("in %s a number may be an id of text, but text is no list", async (format) => {
  const path = join(scratch.path, `ids.${format}`);
  await writeRows(path, [{ text: 7 }], { types: TYPES });
  expect(await values(path)).toEqual([{ text: "7" }]);
  await expect(writeRows(path, [{ ids: "1" }], { types: TYPES })).rejects.toThrow(/"ids" .* holds a string/);
});

test("a failed write leaves the earlier file, and nothing else", async () => {
  const path = fileWith("kept/out.jsonl", "earlier");
  function* rows() {
    for (let n = 0; n < 2000; n++) yield { n };
    throw new Error("broken");
  }
  await expect(writeRows(path, rows())).rejects.toThrow("broken");
  expect([readFileSync(path, "utf8"), readdirSync(dirname(path))]).toEqual(["earlier", ["out.jsonl"]]);
});
