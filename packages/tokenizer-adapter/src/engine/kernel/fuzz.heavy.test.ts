// The kernel against Python `tokenizers`, on a million hard strings for each family. `FUZZ_STRINGS` sets another count.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { realTokenizerFolder, runPython, scratchFolder } from "@x/testing";
import { afterAll, expect, test } from "vitest";
import { createTokenizer } from "../../index.js";
import { loadTokenizer } from "../../node.js";
import { hardTexts, pairMergingJson, SPLIT_PATTERNS } from "../../testing/hard-texts.js";

const scratch = scratchFolder();
afterAll(scratch.remove);

const hardText = hardTexts(Number(process.env.FUZZ_SEED ?? 1));
const texts = Array.from({ length: Number(process.env.FUZZ_STRINGS ?? 1_000_000) }, (_, at) =>
  at % 500 === 0 ? hardText() + String.fromCharCode(0xd800 + (at % 0x7ff)) + hardText() : hardText(),
);
writeFileSync(join(scratch.path, "texts.json"), JSON.stringify(texts));

/** Writes for each text the number of its tokens, their ids and their offsets; or -1 if Python refuses it. */
const ENCODE = `
import json, sys
from array import array
from itertools import chain
from tokenizers import Tokenizer
folder = sys.stdin.read()
tokenizer = Tokenizer.from_file(folder + "/tokenizer.json")
tokenizer.no_truncation(); tokenizer.no_padding()
answers = array("i")
for text in json.load(open(folder + "/texts.json")):
    try:
        encoding = tokenizer.encode(text, add_special_tokens=False)
    except TypeError:
        answers.append(-1)
        continue
    answers.append(len(encoding))
    answers.fromlist(encoding.ids)
    answers.fromlist(list(chain.from_iterable(encoding.offsets)))
answers.tofile(open(folder + "/answers", "wb"))`;

function answerFor(tokenizer, text) {
  try {
    const { ids, offsets } = tokenizer.encode(text, {
      addSpecialTokens: false,
      offsets: true,
      offsetUnit: "codePoint",
      borrow: true,
    });
    return [[ids.length], ids, offsets];
  } catch (error) {
    if (error.code !== "invalid-text") throw error;
    return [[-1]];
  }
}

const fileOf = async (source) => readFileSync((await loadTokenizer(source)).sourceFiles["tokenizer.json"]);

test.each([
  ...["gpt2", "llama3_1", "qwen3", "deepseek_v3", "llama2", "gemma3"].map((name) => [
    name,
    () => fileOf(realTokenizerFolder(name)),
  ]),
  ...["o200k", "Tekken", "Kimi", "Qwen 3.5"].map((name) => [
    name,
    () => JSON.stringify(pairMergingJson(SPLIT_PATTERNS[name])),
  ]),
  ...["google-bert/bert-base-uncased", "google-t5/t5-small"].map((name) => [name, () => fileOf(name)]),
])("%s gives Python's ids and offsets, and refuses the same texts", async (_, readFile) => {
  const file = await readFile();
  writeFileSync(join(scratch.path, "tokenizer.json"), file);
  runPython(ENCODE, scratch.path);
  const answers = new Int32Array(new Uint8Array(readFileSync(join(scratch.path, "answers"))).buffer);
  const tokenizer = createTokenizer({ "tokenizer.json": file });
  expect(tokenizer.usesWebAssembly()).toBe(true);

  let next = 0;
  const differing = texts.filter((text) => {
    let at = next;
    next += 1 + 3 * Math.max(0, answers[at]);
    return !answerFor(tokenizer, text).every((column) => column.every((value) => value === answers[at++]));
  });
  const shown = differing
    .slice(0, 5)
    .map((text) => Array.from(text.slice(0, 24), (one) => one.codePointAt(0).toString(16)).join(" "));
  expect({ count: differing.length, shown }).toEqual({ count: 0, shown: [] });
  expect(next).toBe(answers.length);
});
