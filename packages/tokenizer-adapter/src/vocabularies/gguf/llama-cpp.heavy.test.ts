// Compares each byte-level pre-tokenizer with llama.cpp's own. It needs `llama-tokenize` on the PATH, as conda-forge's
// `llama.cpp` has it. A name that is newer than that build is skipped.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "@x/testing";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { CHARACTER_OF_BYTE } from "../../engine/text/byte-alphabet.js";
import { loadTokenizer } from "../../node.js";
import { ggufFile } from "../../testing/vocabulary-files.js";
import { PRE_TOKENIZERS } from "./pre-tokenizers.js";

const PARTS = [
  ..."aZ19 \n\r\t'.,!/-_$+`(éÉя中の한ก٣½，。\u0301\u00a0😀",
  "'s",
  "'LL",
  "  ",
  "word",
  "Word",
  "HTTP",
  "1234567",
  "\n\n",
  "किता",
];
const TEXT = fc.sample(fc.constantFrom(...PARTS), { numRuns: 3000, seed: 1 }).join("");

// Any two neighbours in the text merge, so a boundary in another place gives other ids.
const spell = (bytes) => Array.from(bytes, (byte) => String.fromCharCode(CHARACTER_OF_BYTE[byte]));
const bytes = spell(Buffer.from(TEXT));
const merges = [...new Set(bytes.slice(1).map((byte, at) => `${bytes[at]} ${byte}`))];
const tokens = [...spell(CHARACTER_OF_BYTE.keys()), ...merges.map((merge) => merge.replace(" ", "")), "<mask>"];

// Builds up to 9222 at least cut these at a combining mark. Later ones do not, as the models and we do not.
const CASED = ["gpt-4o", "llama4", "kanana2", "minimax-m2", "tekken"];

const scratch = scratchFolder();
afterAll(scratch.remove);
const NAMES = Object.entries(PRE_TOKENIZERS).flatMap(([names, { spellsCharacters }]) =>
  spellsCharacters ? [] : names.split(" "),
);

// Those builds also split `pixtral` as Llama 3, which is not how the model does.
test.for(NAMES.filter((name) => name !== "pixtral"))("%s splits as in llama.cpp", async (name, { skip }) => {
  const text = CASED.includes(name) ? TEXT.replace(/\p{M}/gu, "") : TEXT;
  const path = join(scratch.path, "vocabulary.gguf");
  const vocabulary = {
    model: "gpt2",
    pre: name,
    tokens,
    merges,
    add_bos_token: false,
    add_eos_token: false,
    add_sep_token: false,
  };
  const keys = Object.entries(vocabulary).map(([key, value]) => [`tokenizer.ggml.${key}`, value]);
  writeFileSync(path, ggufFile({ "general.architecture": "llama", ...Object.fromEntries(keys) }));
  const { stdout, stderr, error } = spawnSync("llama-tokenize", ["-m", path, "--stdin", "--ids", "--no-escape"], {
    input: text,
    encoding: "utf8",
  });
  if (stderr?.includes("unknown pre-tokenizer type")) skip();
  expect(error ?? stdout, stderr).toMatch(/^\[/);

  const tokenizer = await loadTokenizer(path);
  const [ours, theirs] = [[...tokenizer.encode(text).ids], JSON.parse(stdout)];
  const at = theirs.findIndex((id, index) => id !== ours[index]);
  const around = (ids) =>
    at < 0 ? ids.length : JSON.stringify(ids.slice(Math.max(0, at - 6), at + 6).map((id) => tokens[id]));
  expect(around(ours)).toBe(around(theirs));
});
