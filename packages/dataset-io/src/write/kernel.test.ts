import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { serialize } from "node:v8";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { createEncoder, writeRows } from "../index.js";
import { NUMBER_TYPES, numberTables, withTypedArrays } from "../testing/number-tables.js";
import { scratchPath, values } from "../testing/scratch-files.js";

// The readers are hyparquet, flechette and JSON.parse, which share no code with the kernel.
test.each(["parquet", "arrow", "jsonl"])("columns of numbers come back from %s", async (format) => {
  const path = scratchPath(`numbers.${format}`);
  await fc.assert(
    fc.asyncProperty(numberTables, async (rows) => {
      await writeRows(path, withTypedArrays(rows), { types: NUMBER_TYPES });
      expect(JSON.stringify(await values(path))).toBe(JSON.stringify(rows));
    }),
    { numRuns: 25 },
  );
});

test("integers of every length are spelt as JSON spells them", async () => {
  const powers = Array.from({ length: 10 }, (_, zeros) => 10 ** zeros);
  const edges = [2 ** 31 - 1, -(2 ** 31), ...powers.flatMap((power) => [power - 1, power, power + 1, -power])];
  const ids = [...edges, ...Array.from({ length: 10_000 }, (_, at) => at * 10_001)];
  await writeRows(scratchPath("digits.jsonl"), [{ é: "😀", ids: Int32Array.from(ids) }]);
  expect(readFileSync(scratchPath("digits.jsonl"), "utf8")).toBe(`${JSON.stringify({ é: "😀", ids })}\n`);
});

test.each([
  ["many distinct values", 70_000, (at) => at * 3],
  ["values that all want one slot", 4000, (at) => at << 20],
  ["more distinct values than the table holds", 530_000, (at) => at],
])("a list with %s comes back, and so does the next", async (_, length, valueAt) => {
  for (const ids of [Int32Array.from({ length }, (_, at) => valueAt(at)), Int32Array.of(3, 0, 3)]) {
    await writeRows(scratchPath("long.parquet"), [{ ids }], { types: NUMBER_TYPES });
    expect((await values(scratchPath("long.parquet")))[0].ids.join()).toBe(ids.join());
  }
});

test.each(["parquet", "jsonl"])("a host without WebAssembly writes the same values to %s", async (format) => {
  vi.resetModules();
  const { writeRows } = await import("../index.js");
  const path = scratchPath(`refused.${format}`);
  onTestFinished(() => void vi.unstubAllGlobals());
  for (const rows of fc.sample(numberTables, 10)) {
    vi.stubGlobal("WebAssembly", undefined);
    await writeRows(path, withTypedArrays(rows), { types: NUMBER_TYPES });
    vi.unstubAllGlobals();
    expect(JSON.stringify(await values(path))).toBe(JSON.stringify(rows));
  }
});

test.runIf(process.platform === "linux")("a Parquet file does not depend on the address space that is left", () => {
  const script = `const { writeRows } = await import("${new URL("../../dist/index.js", import.meta.url)}");
await writeRows(process.stdout, [{ row: 7, ids: Int32Array.of(1, 2) }], { format: "parquet" });`;
  const command = 'ulimit -v "$0" && exec "$1" --input-type=module -e "$2"';
  const within = (gigabytes) => execFileSync("sh", ["-c", command, `${gigabytes * 2 ** 20}`, process.execPath, script]);
  expect(within(4)).toEqual(within(40));
});

test("a group of texts has the same bytes whatever its thread encoded before", async () => {
  const encode = await createEncoder("parquet", { types: { text: "string" }, columns: ["text"] });
  const bytesOf = (text) => serialize(encode([{ text: text.padEnd(2 ** 16) }])).toString("hex");
  // Snappy takes no note of what starts within a repeat, as the first `hWXYZ` does here. In the other text it does.
  const text = "abcdefgh-abcdefghWXYZ+hWXYZ";
  const first = bytesOf(text);
  bytesOf("ijklmnop-abcdefghWXYZ");
  expect(bytesOf(text)).toBe(first);
});

test("a batch of JSON that is spelt in several pieces is whole", async () => {
  const ids = Array.from({ length: 900_000 }, (_, at) => at % 11);
  const rows = [1, 2, 3, 4].map((row) => ({ row, ids, text: "é".repeat(row === 2 ? 2 ** 25 : 1) }));
  const typed = rows.map((row) => ({ ...row, ids: Int32Array.from(ids) }));
  await writeRows(scratchPath("pieces.jsonl"), typed);
  const expected = Buffer.from(rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
  expect(readFileSync(scratchPath("pieces.jsonl")).equals(expected)).toBe(true);
});
