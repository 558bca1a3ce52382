import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { EXAMPLE_TOKENIZER, scratchFolder } from "@x/testing";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import { expect, onTestFinished, test } from "vitest";
import { preparePretraining } from "../index.js";

const tokenizer = await loadTokenizer(EXAMPLE_TOKENIZER);
const row = (text) => JSON.stringify({ text });
const CODE = "print(1)\n".repeat(9);

async function trained(files, options = {}, path = "") {
  const folder = scratchFolder();
  onTestFinished(folder.remove);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder.path, name)), { recursive: true });
    writeFileSync(join(folder.path, name), content);
  }
  const texts = [];
  const output = ({ input_ids }) => texts.push(tokenizer.decode(input_ids.slice(0, -1)));
  await preparePretraining({ inputs: join(folder.path, path), tokenizer, output, ...options });
  return texts;
}

test("a licence or a picture does not make a dataset a source tree", async () => {
  const beside = { LICENSE: "MIT", "CITATION.cff": "x", "logo.png": Buffer.alloc(999) };
  expect(await trained({ ...beside, "train.json": row("Learn"), "test.json": row("Secret") })).toEqual(["Learn"]);
});

test("a source tree's tests are trained, but not its held-out data", async () => {
  const files = { "eval.py": CODE, "test/a.py": CODE, "tsconfig.test.json": "{}", "test.jsonl": row("Secret") };
  for (const split of [undefined, "train"]) expect(await trained(files, { split })).toEqual([CODE, CODE, "{}"]);
});

test.each([
  ["data.txt", "test.txt"],
  ["wiki.train.raw", "wiki.test.raw"],
  ["tales-train.txt", "tales-test.txt"],
  ["Nuclear_testing.txt", "test/pos/1.txt"],
])("in a corpus of plain text, %s is trained and %s is held out", async (train, held) => {
  const files = { [train]: "Learn", [held]: "Secret" };
  expect([await trained(files), await trained(files, { split: "test" })]).toEqual([["Learn"], ["Secret"]]);
});

test("a folder's card says which files are held out, as on the hub", async () => {
  const card =
    "---\nconfigs:\n- config_name: a\n  data_files: [{split: train, path: '*.jsonl'}, {split: test, path: b.jsonl}]\n---";
  const files = { "README.md": card, "a.jsonl": row("Learn"), "b.jsonl": row("Secret") };
  expect([await trained(files), await trained(files, { config: "a", split: "test" })]).toEqual([["Learn"], ["Secret"]]);
});

test.each(["", "a.txt.gz"])("packed text is read, given the path %j", async (path) => {
  expect(await trained({ "a.txt.gz": gzipSync("One"), "b.bin.gz": gzipSync(Buffer.alloc(9)) }, {}, path)).toEqual([
    "One",
  ]);
});

test.each(["utf-16le", "latin1"])("text in %s is read with its encoding, and refused without", async (encoding) => {
  const files = { "a.txt": Buffer.from(encoding === "latin1" ? "café" : "\ufeffcafé", encoding) };
  expect(await trained(files, { encoding })).toEqual(["café"]);
  await expect(trained(files)).rejects.toThrow(/a\.txt.*encoding/);
});

test("a run with nothing to read is refused, so that it empties no output", async () => {
  await expect(trained({ "a.txt": Buffer.alloc(9) }, {}, "a.txt")).rejects.toThrow("no text file is left");
});
