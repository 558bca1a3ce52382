import fc from "fast-check";
import { expect, test } from "vitest";
import { fileWith, read, values } from "../../testing/scratch-files.js";

const ROWS = [
  { code: "007", text: 'a, "b";\nç' },
  { code: "1e3", text: "😀" },
];
const csv = (separator) => `code${separator}text\r\n007${separator}"a, ""b"";\nç"\r\n1e3${separator}😀\r\n`;

test.each([
  ["excel.csv", `\ufeff${csv(",")},\r\n`],
  ["semicolons.csv", csv(";")],
  ["spaced.csv", csv(", ")],
  ["bars.csv", csv(" | ")],
  ["tabs.tsv", csv("\t")],
  ["stated.csv", `sep=;\n${csv(";")}`],
  ["title.csv", `Export of March;\n\n${csv(";")}`],
  ["title-with-comma.csv", `Export, March\n${csv(",")}`],
  ["headers.csv", csv(",").replace("code,text", " Code ,TEXT")],
  ["old-mac.csv", csv(",").replaceAll("\r\n", "\r")],
])("%s gives the clean rows", async (name, content) => {
  const rows = await read(fileWith(name, content), { columns: ["code", "text"] });
  expect(rows.map(({ row, value }) => [row, value])).toEqual([...ROWS.entries()]);
});

test.each([
  ["an indent", 'q,a\n"Given q, answer",OK\nNext?,    return x \n', ["OK", "    return x "]],
  ["an indent after padding", "q, a\nNext?,     return x\n", ["    return x"]],
  ["trailing commas", "q,a\nQ1,A1,\nQ2,A2,\n", ["A1", "A2"]],
  ["quotes inside", 'q\ta\nQ1\t"Hi" I said\nQ2\t6" tall\n', ['"Hi" I said', '6" tall']],
  ["code with tabs", 'q\ta\nQ1\t"if x:\n\treturn"\n', ["if x:\n\treturn"]],
])("a cell with %s stays as it was typed", async (_, content, answers) => {
  expect((await values(fileWith("cells.csv", content))).map(({ a }) => a)).toEqual(answers);
});

test("any cells come back, across the ends of chunks too", async () => {
  const cell = fc.string({ unit: fc.constantFrom("a", " ", '"', ",", ";", "\n", "\r", "é") });
  const quoted = (text) => (/[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(cell, cell)), fc.nat(60), async (pairs, shift) => {
      const rows = [["x".repeat(65_480 + shift), ""], ...pairs].map(([a, b], n) => ({ n: String(n), a, b }));
      const text = `n,a,b\r\n${rows.map((row) => Object.values(row).map(quoted).join(",")).join("\r\n")}`;
      expect(await values(fileWith("any.csv", text))).toEqual(rows);
    }),
    { numRuns: 60 },
  );
});

test.each([
  ["ragged.csv", 'a,b\n"1\n",2\n1,2,3\n', /ragged.csv:4: the row has 3 cells/],
  ["commas.csv", "q,a\nQ1,Yes,sure\nQ2,No,never\nQ3,So,so\n", /commas.csv:2: the row has 3 cells/],
  ["open.csv", 'a,b\n1,2\n"1,2\n', /open.csv:3: a double quote/],
  ["open.tsv", 'q\ta\nQ1\t"To be\nQ2\tA2\nQ3\t6" tall\n', /open.tsv:2: a double quote/],
  ["inches.tsv", 'q\ta\nQ1\t"To be\nQ2\tA2\nQ3\t6"\n', /inches.tsv:2: .* look like rows/],
  ["twice.csv", "a,a\n1,2\n", /"a" twice/],
  ["wide.csv", `a,b\n${",".repeat(5_000_000)}`, /wide.csv:2: the row has over 100000 cells/],
])("%s gets a message that names the cause", async (name, content, message) => {
  await expect(read(fileWith(name, content))).rejects.toThrow(message);
});

test("a row past the limit is refused", async () => {
  const file = fileWith("large.csv", `a\n1\n${"x".repeat(5000)}\n`);
  await expect(read(file, { maxRowBytes: 1000 })).rejects.toMatchObject({ code: "limit-exceeded", place: { line: 3 } });
});
