import { readFileSync } from "node:fs";
import { join } from "node:path";
import { EXAMPLE_TOKENIZER } from "@x/testing";
import { expect, test } from "vitest";
import { folderWith, runCli } from "./testing/run-cli.js";

const TOKENIZER = ["--tokenizer", EXAMPLE_TOKENIZER];
const rowsOf = (count) => Array.from({ length: count }, (_, id) => ({ question: "Tide?", answer: "At six.", id }));

test("training rows leave a folder's test split out, and the warning's remedy brings it back", () => {
  const cwd = folderWith({ "data/train.jsonl": rowsOf(1), "data/test.jsonl": rowsOf(2) });
  const run = (...args) => runCli(args, { cwd });
  const usual = run("chat", "data", ...TOKENIZER);
  expect(usual.stderr).toContain("use --split test or --split all");
  const chosen = ["test", "all"].map((split) => run("chat", "data", ...TOKENIZER, "--split", split));
  const converted = run("convert", "data", "--to", "alpaca");
  expect([usual, ...chosen, converted].map(({ rows }) => rows.length)).toEqual([1, 2, 3, 3]);
});

test.each([[["convert", "--to", "alpaca"]], [["chat", ...TOKENIZER, "--keep", "id"]]])(
  "a shard with no rows has the inferred columns of the others: %j",
  (command) => {
    const cwd = folderWith({ "in.jsonl": rowsOf(1) });
    const [schema, other] = [0, 1].map((index) => {
      expect(runCli([...command, "in.jsonl", "--shard", `${index}/2`, "-o", "out.arrow"], { cwd }).status).toBe(0);
      // A stream starts with a marker, the length of its schema, and the schema.
      const bytes = readFileSync(join(cwd, "out.arrow"));
      return bytes.subarray(0, 8 + bytes.readInt32LE(4));
    });
    expect(schema.includes("id\0")).toBe(true);
    expect(other).toEqual(schema);
  },
);

test("a saved dataset is not replaced by a run that reads it", () => {
  const cwd = folderWith({ "in.jsonl": rowsOf(2) });
  expect(runCli(["convert", "in.jsonl", "--to", "alpaca", "-o", "saved/"], { cwd }).status).toBe(0);
  for (const input of ["saved", "saved/data-00000-of-00001.arrow"]) {
    const { status, stderr } = runCli(["chat", input, ...TOKENIZER, "-o", "saved/"], { cwd });
    expect([status, stderr]).toEqual([2, expect.stringContaining(`the input ${input}`)]);
  }
});
