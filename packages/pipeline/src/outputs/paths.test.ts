import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "@x/testing";
import { afterAll, expect, test } from "vitest";
import { protectInputs } from "./paths.js";

const folder = scratchFolder();
afterAll(folder.remove);
const at = (name) => join(folder.path, name);
for (const name of ["model", "data"]) mkdirSync(at(name));
for (const name of ["model/tokenizer.json", "model/config.json", "model/a.parquet", "data/a.jsonl", "data/a.idx"]) {
  writeFileSync(at(name), "");
}
symlinkSync(at("data/a.jsonl"), at("link.jsonl"));
const protect = (reads, writes) =>
  protectInputs(reads.map(at), Object.fromEntries(Object.entries(writes).map(([name, path]) => [name, at(path)])));

test.each([
  [["data/a.jsonl"], { summary: "link.jsonl" }, "same file as the input"],
  [["data/a.idx"], { output: "data/a.bin" }, "same file as the input"],
  [["data/**"], { output: "data/new/b.jsonl" }, "inside the input folder"],
  [["data/a.jsonl"], { output: "data" }, "holds the input"],
  [["model"], { output: "model/tokenizer.json" }, "a file of the model"],
  [["model/tokenizer.json"], { summary: "model/config.json" }, "a file of the model"],
  [["model"], { saveTokenizer: "model/" }, "same folder as the input"],
  [["model/tokenizer.json"], { saveTokenizer: "model" }, "holds the input"],
  [[], { output: "new", saveTokenizer: "new/tokenizer" }, "which is replaced"],
  [[], { output: "new.jsonl", rejects: "new.jsonl" }, "same file as output"],
  [[], { summary: "data" }, "is a folder"],
  [[], { rejects: "data/a.jsonl/b.jsonl" }, "is not a folder"],
])("reading %j and writing %j is refused", (reads, writes, message) => {
  expect(() => protect(reads, writes)).toThrow(message);
});

test.each([
  [["model"], { output: "model/a.parquet", rejects: "new/deep/rejects.jsonl" }],
  [["data/a.jsonl"], { output: "data/b.jsonl", saveTokenizer: "data" }],
  [["Qwen/Qwen3-8B"], { saveTokenizer: "Qwen/Qwen3-8B" }],
])("reading %j and writing %j is allowed", (reads, writes) => {
  expect(() => protect(reads, writes)).not.toThrow();
});
