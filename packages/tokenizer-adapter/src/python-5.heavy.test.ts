// `transformers` 5 cannot share an environment with version 4, so this uses TRL's, from scripts/set-up-trainers.sh.
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PYTHON, REPOSITORY, realTokenizerFolder, scratchFolder } from "@x/testing";
import { afterAll, expect, test } from "vitest";
import { loadTokenizer, saveTokenizer } from "./node.js";

const PYTHON_5 = join(process.env.TOKENPREP_ENVIRONMENTS ?? join(REPOSITORY, ".venv-trainers"), "trl/bin/python");
const TEXTS = ["Hello world", " Hello", "a</s>b</s> c", "x  12345"];
const ENCODE = `
import json, sys
from transformers import AutoTokenizer
folders, texts = json.load(sys.stdin)
print(json.dumps([AutoTokenizer.from_pretrained(folder)(texts)["input_ids"] for folder in folders]))`;

const scratch = scratchFolder();
afterAll(scratch.remove);
const idsOf = (tokenizer) => TEXTS.map((text) => [...tokenizer.encode(text).ids]);
const idsIn = (python, folders) =>
  JSON.parse(execFileSync(python, ["-c", ENCODE], { input: JSON.stringify([folders, TEXTS]) }));

const folders = [{ legacy: false }, { add_prefix_space: false }, { legacy: true }].map((settings, at) => {
  const folder = join(scratch.path, `llama-${at}`);
  cpSync(realTokenizerFolder("llama2"), folder, { recursive: true, dereference: true });
  const config = join(folder, "tokenizer_config.json");
  writeFileSync(config, JSON.stringify({ ...JSON.parse(readFileSync(config, "utf8")), ...settings }));
  return folder;
});

test("followConfig gives the ids of transformers 5", async () => {
  const asked = folders.slice(0, 2);
  const ours = await Promise.all(asked.map((folder) => loadTokenizer(folder, { followConfig: true })));
  expect(ours.map(idsOf)).toEqual(idsIn(PYTHON_5, asked));
});

test("a saved folder gives our ids in transformers 4 and 5", async () => {
  const tokenizers = await Promise.all([
    ...folders.flatMap((folder) => [false, true].map((followConfig) => loadTokenizer(folder, { followConfig }))),
    loadTokenizer("HuggingFaceTB/SmolLM2-135M-Instruct"),
  ]);
  const copies = tokenizers.map((_, at) => join(scratch.path, `copy-${at}`));
  await Promise.all(tokenizers.map((tokenizer, at) => saveTokenizer(tokenizer, copies[at])));
  for (const python of [PYTHON, PYTHON_5]) expect(idsIn(python, copies)).toEqual(tokenizers.map(idsOf));
});
