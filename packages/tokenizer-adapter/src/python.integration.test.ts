import { readFileSync } from "node:fs";
import { join } from "node:path";
import { realTokenizerFolder, runPython, scratchFolder } from "@x/testing";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { createTokenizer, encodeWindows } from "./index.js";
import { loadTokenizer, saveTokenizer } from "./node.js";

const scratch = scratchFolder();
afterAll(scratch.remove);

const ENCODE = `
import json, sys
from tokenizers import Tokenizer
source, texts = json.load(sys.stdin)
tokenizer = Tokenizer.from_str(source)
tokenizer.no_truncation(); tokenizer.no_padding()
print(json.dumps([[e.ids, [n for pair in e.offsets for n in pair], tokenizer.decode(e.ids, False)] for e in tokenizer.encode_batch(texts)]))`;

const pieces = [
  ..."aZ19 \n\r\t'.-_▁é\u0301\u0323\u200d\u200b\x00\x85\ufeff\ufffdΣİſ한\u1112\u1161ｶﾞ½ﷺ㋿น้ำ\u0600बि😀🏽𠀀",
  "'s",
  "  ",
  "the",
  "<s>",
  "</s>",
  "<mask>",
  "[MASK]",
];
const mixed = fc
  .sample(fc.array(fc.constantFrom(...pieces), { maxLength: 12 }), { numRuns: 3000, seed: 1 })
  .map((parts) => parts.join(""));
const longWords = ["ab", "=", "六七", " "]
  .map((unit) => unit.repeat(9001))
  .concat(fc.sample(fc.stringMatching(/^[a-z]$/), { numRuns: 30_000, seed: 1 }).join(""));

/** Every character of the planes that are in use, each next to a letter. */
const everyCharacter = Array.from({ length: 0x34000 / 64 }, (_, block) =>
  Array.from({ length: 64 }, (_, at) => `a${String.fromCodePoint(64 * block + at).toWellFormed()} `).join(""),
);

function expectLikePython(tokenizer, source, texts) {
  const expected = JSON.parse(runPython(ENCODE, JSON.stringify([source, texts])));
  const differing = texts.filter((text, at) => {
    const { ids, offsets } = tokenizer.encode(text, { offsets: true, offsetUnit: "codePoint" });
    return JSON.stringify([[...ids], [...offsets], tokenizer.decode(ids)]) !== JSON.stringify(expected[at]);
  });
  expect(
    differing.slice(0, 5).map((text) => [...text.slice(0, 12)].map((one) => one.codePointAt(0).toString(16)).join(" ")),
  ).toEqual([]);
}

test.each(["llama2", "llama3_1", "qwen3", "gemma3", "deepseek_v3"])(
  "%s gives Python's ids, offsets and text",
  async (name) => {
    const folder = realTokenizerFolder(name);
    expectLikePython(await loadTokenizer(folder), readFileSync(join(folder, "tokenizer.json"), "utf8"), [
      ...mixed,
      ...longWords,
      ...everyCharacter,
    ]);
  },
);

test.each([
  "openai-community/gpt2",
  "google-bert/bert-base-uncased",
  "FacebookAI/roberta-base",
  "FacebookAI/xlm-roberta-base",
  "google-t5/t5-small",
])("%s loads from the hub, and gives Python's results", async (name) => {
  const tokenizer = await loadTokenizer(name);
  const source = runPython(
    `import sys\nfrom huggingface_hub import hf_hub_download\nprint(open(hf_hub_download(sys.stdin.read(), "tokenizer.json")).read())`,
    name,
  );
  expectLikePython(tokenizer, source, [...mixed, ...longWords, ...everyCharacter]);
});

test("a saved folder loads in transformers with the same ids, and so does the same vocabulary as two files", async () => {
  const gpt2 = await loadTokenizer(realTokenizerFolder("gpt2"));
  const extended = gpt2.withTokens(["tokenprep", { text: "<sep>", lstrip: true }]).withSpecialTokens({ pad: "<pad>" });
  await saveTokenizer(extended, scratch.path);
  const text = "Use tokenprep <sep> now<pad>";
  const script = `
import json, sys
from transformers import AutoTokenizer
folder, text = json.load(sys.stdin)
tokenizer = AutoTokenizer.from_pretrained(folder)
tokenizer.backend_tokenizer.model.save(folder)
print(json.dumps(tokenizer(text)["input_ids"]))`;
  expect([...extended.encode(text).ids]).toEqual(JSON.parse(runPython(script, JSON.stringify([scratch.path, text]))));
  const files = Object.fromEntries(
    ["vocab.json", "merges.txt"].map((name) => [name, readFileSync(join(scratch.path, name))]),
  );
  expect(createTokenizer(files).encode(text).ids).toEqual(gpt2.encode(text).ids);
});

test("windows equal Python's", async () => {
  const bert = await loadTokenizer("google-bert/bert-base-uncased");
  const pair = ["Who counted?", Array.from({ length: 2000 }, (_, at) => at).join(" ")];
  const script = `
import json, sys
from transformers import AutoTokenizer
tokenizer = AutoTokenizer.from_pretrained("google-bert/bert-base-uncased")
print(json.dumps(tokenizer(*json.load(sys.stdin), max_length=384, stride=128, truncation="only_second", return_overflowing_tokens=True)["input_ids"]))`;
  const windows = encodeWindows(bert, pair, { maxLength: 384, stride: 128, truncation: "onlySecond" });
  expect(windows.map(({ ids }) => [...ids])).toEqual(JSON.parse(runPython(script, JSON.stringify(pair))));
});
