import { stringifyExactJson } from "@x/contracts";
import fc from "fast-check";
import { expect, test } from "vitest";
import { describeRaw } from "../../index.js";
import { fileWith, read, values } from "../../testing/scratch-files.js";

const ROWS = [{ text: 'a "]}\\' }, { text: "😀", list: [{ n: 1 }] }];
const LINES = ROWS.map((row) => JSON.stringify(row));

test.each([
  ["a BOM, CRLF and blank lines", `\ufeff\n${LINES.join("\r\n\r\n")}`],
  ["CR alone", `${LINES.join("\r")}\r`],
  ["an array on one line", JSON.stringify(ROWS)],
  ["indented objects", ROWS.map((row) => JSON.stringify(row, null, 1)).join("\n")],
  ["a first row with 300,000 spaces", `{${" ".repeat(300_000)}${LINES[0].slice(1)}\n${LINES[1]}`],
])("%s gives the clean rows", async (_, content) => {
  const rows = await read(fileWith("rows.jsonl", content));
  expect(rows.map(({ row, value }) => [row, value])).toEqual([...ROWS.entries()]);
});

test("any objects come back from an array and from lines", async () => {
  const rows = fc.array(fc.dictionary(fc.string(), fc.jsonValue()), { minLength: 1 });
  await fc.assert(
    fc.asyncProperty(rows, fc.nat(2), async (given, indent) => {
      const expected = JSON.parse(JSON.stringify(given));
      expect(await values(fileWith("a.json", JSON.stringify(given, null, indent)))).toEqual(expected);
      expect(await values(fileWith("a.json", given.map((row) => JSON.stringify(row)).join("\n")))).toEqual(expected);
    }),
    { numRuns: 50 },
  );
});

test.each([
  ['[{"a": 1},\n{"a"', /:2: .*cut off/],
  ['[{"a": 1},\n{"a": [1,\n{"b": 2,\n{"a": 3}]', /:4: .*missing here/],
  [`{"a":${"[".repeat(300)}${"]".repeat(300)}}`, /nests deeper/],
  ["{'a': 1}", /Python's repr/],
])("%j gets a message that names the cause", async (content, message) => {
  await expect(read(fileWith("bad.json", content))).rejects.toThrow(message);
});

test("a row past the limit is refused", async () => {
  const file = fileWith("large.jsonl", `{"a":1}\n{"a":"${"x".repeat(5000)}"}\n`);
  await expect(read(file, { maxRowBytes: 1000 })).rejects.toMatchObject({ code: "limit-exceeded", place: { line: 2 } });
});

test("onBadRow gets a bad line, and the rest is read", async () => {
  const bad = [];
  const onBadRow = (error, content) => bad.push([error.place.line, describeRaw(content)]);
  expect(await values(fileWith("bad.jsonl", `${LINES[0]}\n{"text": \n${LINES[1]}`), { onBadRow })).toEqual(ROWS);
  expect(bad).toEqual([[2, { text: '{"text":' }]]);
});

test("values are plain by default, and Python's when exact", async () => {
  const line = '{"sum":100.0,"id":12345678901234567890,"by":{"2024":1,"2023":2}}';
  const file = fileWith("exact.jsonl", line);
  expect(await values(file)).toEqual([JSON.parse(line)]);
  expect(stringifyExactJson((await values(file, { exact: true }))[0])).toBe(line);
});

const TURNS = [{ role: "user", content: "x".repeat(70_000) }, { role: "assistant" }];

test.each([
  ["one.jsonl", JSON.stringify(TURNS), 1],
  ["two.jsonl", `${JSON.stringify(TURNS)}\n${JSON.stringify(TURNS)}\n`, 2],
  ["array.json", JSON.stringify([TURNS, TURNS], null, 1), 2],
])("the bare lists of %s become the list column", async (name, content, count) => {
  expect(await values(fileWith(name, content), { listColumn: "messages" })).toEqual(
    Array(count).fill({ messages: TURNS }),
  );
});

const expand = ({ data }) => data?.flatMap(({ questions }) => questions);
const DOCUMENT = {
  version: "2",
  data: Array.from({ length: 50 }, (_, n) => ({ questions: [{ n }, { n }] })),
  last: [1],
};

test.each([0, 2])("a document that is larger than a row may be is streamed (indent %i)", async (indent) => {
  const text = JSON.stringify(DOCUMENT, null, indent);
  expect(await values(fileWith("squad.json", text), { expand, maxRowBytes: 300 })).toEqual(expand(DOCUMENT));
  expect(await values(fileWith("two.json", `${text}\n${text}`), { expand })).toHaveLength(200);
  await expect(read(fileWith("cut.json", text.slice(0, -1)), { expand })).rejects.toThrow(/cut off/);
});

test.each([
  ['"n": 40', '"n" 40'],
  ['"n": 40', '"n": {"m": 40 4'],
  ['"n": 40', '"n: 40'],
])("a syntax error deep in a document is reported at its line: %s as %s", async (right, wrong) => {
  const text = JSON.stringify(DOCUMENT, null, 2).replace(right, wrong);
  const line = text.slice(0, text.indexOf(wrong)).split("\n").length;
  await expect(read(fileWith("squad.json", text), { expand })).rejects.toMatchObject({ place: { line } });
});
