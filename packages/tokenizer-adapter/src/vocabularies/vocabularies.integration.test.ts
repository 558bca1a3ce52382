import { readFileSync } from "node:fs";
import { join } from "node:path";
import { REPOSITORY, runPython, scratchFolder } from "@x/testing";
import { afterAll, expect, test } from "vitest";
import { KIMI_PATTERN } from "../engine/patterns/split-patterns.js";
import { encodeWords } from "../index.js";
import { loadTokenizer } from "../node.js";

const scratch = scratchFolder();
afterAll(scratch.remove);
const CORPUS = join(REPOSITORY, "README.md");
const TEXTS = [
  ...readFileSync(join(REPOSITORY, "docs/labels.md"), "utf8").split("\n\n"),
  "",
  " ",
  " a  b ",
  "½ ﬁ\t🦩e\u0301 中文",
  "a()\n",
];
const python = (script, input) =>
  JSON.parse(runPython(`import json, sys\ngiven = json.load(sys.stdin)\n${script}`, JSON.stringify(input)));
const idsOf = (tokenizer) => TEXTS.map((text) => [...tokenizer.encode(text, { specialTokensAsText: true }).ids]);

test.each([
  {},
  {
    model_type: "bpe",
    byte_fallback: true,
    split_digits: true,
    normalization_rule_name: "identity",
    remove_extra_whitespaces: false,
  },
  { model_type: "bpe", add_dummy_prefix: false, user_defined_symbols: ["()", "token"] },
  { treat_whitespace_as_suffix: true, normalization_rule_name: "nmt_nfkc_cf", byte_fallback: true },
  { model_type: "char" },
  { model_type: "word" },
])("a SentencePiece model trained with %j gives sentencepiece's ids", async (options) => {
  const script = `
import sentencepiece
options, corpus, prefix, texts = given
sentencepiece.SentencePieceTrainer.train(input=corpus, model_prefix=prefix, vocab_size=500, hard_vocab_limit=False, minloglevel=2, **options)
print(json.dumps(sentencepiece.SentencePieceProcessor(prefix + ".model").encode(texts)))`;
  const expected = python(script, [options, CORPUS, join(scratch.path, "trained"), TEXTS]);
  expect(idsOf(await loadTokenizer(join(scratch.path, "trained.model")))).toEqual(expected);
});

test.each([
  ["a pattern of its own", String.raw`[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,2}+|\s++$|\s*[\r\n]|\s+(?!\S)|\s|[^\s#]`],
  ["Kimi's pattern", KIMI_PATTERN],
])("a tiktoken file with %s gives tiktoken's ids", async (_, splitPattern) => {
  const path = join(scratch.path, "own.tiktoken");
  // The commonest runs of bytes, whether or not merging can reach them.
  const script = `
import base64, collections, tiktoken
pattern, corpus, path, texts = given
data = open(corpus, "rb").read()
runs = collections.Counter(data[at : at + size] for size in (2, 3, 4, 6) for at in range(len(data) - size))
ranks = {bytes([byte]): byte for byte in range(256)} | {run: 300 + 2 * at for at, (run, _) in enumerate(runs.most_common(2000))}
open(path, "w").writelines(f"{base64.b64encode(token).decode()} {rank}\\n" for token, rank in ranks.items())
print(json.dumps(tiktoken.Encoding("own", pat_str=pattern, mergeable_ranks=ranks, special_tokens={}).encode_ordinary_batch(texts)))`;
  const expected = python(script, [splitPattern, CORPUS, path, TEXTS]);
  expect(idsOf(await loadTokenizer(path, { splitPattern }))).toEqual(expected);
});

test.each([
  "google-bert/bert-base-cased",
  "FacebookAI/roberta-base",
  "FacebookAI/xlm-roberta-base",
  "openai-community/gpt2",
])("%s encodes words as transformers does", async (name) => {
  const sentences = [...TEXTS.map((text) => text.split(" ")), ["<mask>", "\u200b", "New York", " a", "[MASK]"]];
  const script = `
from transformers import AutoTokenizer
name, sentences = given
tokenizer = AutoTokenizer.from_pretrained(name, **({"add_prefix_space": True} if "gpt2" in name or "/roberta" in name else {}))
encodings = [tokenizer(words, is_split_into_words=True) for words in sentences]
print(json.dumps([[one["input_ids"], [-1 if word is None else word for word in one.word_ids()]] for one in encodings]))`;
  const tokenizer = await loadTokenizer(name);
  const found = sentences
    .map((words) => encodeWords(tokenizer, words))
    .map(({ ids, wordIds }) => [[...ids], [...wordIds]]);
  expect(found).toEqual(python(script, [name, sentences]));
});
