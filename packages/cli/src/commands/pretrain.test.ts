import { readFileSync } from "node:fs";
import { join } from "node:path";
import { EXAMPLE_TOKENIZER } from "@x/testing";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import { expect, test } from "vitest";
import { folderWith, runCli } from "../testing/run-cli.js";

const tokenizer = await loadTokenizer(EXAMPLE_TOKENIZER);
const TEXTS = Array.from({ length: 600 }, (_, at) => `Document ${at}.`);
const IDS = TEXTS.flatMap((text) => [...tokenizer.encode(text).ids, tokenizer.tokenToId("<|endoftext|>")]);
const pretrain = (cwd, ...args) => runCli(["pretrain", ...args, "--tokenizer", EXAMPLE_TOKENIZER], { cwd });
const corpus = () => folderWith({ "a.jsonl": TEXTS.map((text) => ({ text })) });

test("blocks, and Megatron's file, hold every document with its end of text", () => {
  const cwd = corpus();
  const blocks = pretrain(cwd, "a.jsonl", "--block", "64").rows.map((row) => row.input_ids);
  expect([new Set(blocks.slice(0, -1).map(({ length }) => length)), blocks.flat()]).toEqual([new Set([64]), IDS]);
  pretrain(cwd, "a.jsonl", "-o", "a.bin");
  expect(readFileSync(join(cwd, "a.bin"))).toEqual(Buffer.from(Uint16Array.from(IDS).buffer));
});

test("fill-in-the-middle is the same on any number of workers", () => {
  const cwd = corpus();
  const added = ["prefix", "suffix", "middle"].flatMap((part) => ["--add-token", `<fim_${part}>`]);
  const [one, two] = ["1", "2"].map((workers) =>
    pretrain(cwd, "a.jsonl", "--fim-rate", "0.5", ...added, "--workers", workers),
  );
  expect(one.stderr).toMatch(/[23]\d\d documents for fill-in-the-middle/);
  expect(two.stdout).toBe(one.stdout);
});

test("each text file is a document, and a typed EOS is named", () => {
  const { rows, stderr } = pretrain(folderWith({ "a.txt": "One\ntwo", "b.md": "<|endoftext|>" }), ".");
  expect([rows.length, stderr]).toEqual([2, expect.stringContaining("--parse-special-tokens")]);
});

test("a script beside a corpus is a question for the user", () => {
  const cwd = folderWith({ "a.jsonl": [{ text: "One" }, { text: "Two" }], "get.sh": "true" });
  expect(pretrain(cwd, ".").stderr).toMatch(/a\.jsonl.*get\.sh.*--as rows.*--as source/);
  expect(pretrain(cwd, ".", "--as", "source").rows).toHaveLength(2);
  expect(
    pretrain(cwd, ".", "--as", "rows").rows.map(({ input_ids }) => tokenizer.decode(input_ids.slice(0, -1))),
  ).toEqual(["One", "Two"]);
});

test("a text file's byte order mark gives no token", () => {
  const { rows } = pretrain(folderWith({ "a.txt": "\ufeffOne", "b.txt": "One" }), ".");
  expect(rows.map(({ input_ids }) => tokenizer.decode(input_ids.slice(0, -1)))).toEqual(["One", "One"]);
});

test("a row's only message is its document, and the summary names the token that ends it", () => {
  const cwd = folderWith({ "a.jsonl": [{ messages: [{ role: "assistant", content: "One" }] }] });
  const { rows, stderr } = pretrain(cwd, "a.jsonl");
  expect(tokenizer.decode(rows[0].input_ids)).toBe("One<|endoftext|>");
  expect(stderr).toContain("with <|endoftext|> after each document");
});
