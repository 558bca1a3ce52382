import { realTokenizerFolder } from "@x/testing";
import fc from "fast-check";
import { expect, test } from "vitest";
import { TEKKEN_PATTERN } from "../engine/patterns/split-patterns.js";
import { CHARACTER_OF_BYTE } from "../engine/text/byte-alphabet.js";
import { createTokenizer, readTokenizer, restoreTokenizer } from "../index.js";
import { loadTokenizer } from "../node.js";
import { ggufFile, sentencePieceFile, TINY_LLAMA, tiktokenFile } from "../testing/vocabulary-files.js";

const read = (name, bytes, options) => readTokenizer(new File([bytes], name), options);
const encoded = (tokenizer, text) =>
  Object.values(tokenizer.encode(text, { offsets: true }))
    .filter(Boolean)
    .map((list) => [...list]);
const WORDS = { splitPattern: String.raw` ?\w+|\s`, specialTokenIds: { "<end>": 400 } };
const TIKTOKEN = tiktokenFile({ bc: 256, ab: 257, abc: 300 });
const GPT2_LIKE = {
  "tokenizer.ggml.model": "gpt2",
  "tokenizer.ggml.tokens": ["1", "2", "12"],
  "tokenizer.ggml.merges": ["1 2"],
};

test("a GGUF file gives its vocabulary, roles and template, whatever its name", async () => {
  const tokenizer = await read("sha256-0", ggufFile(TINY_LLAMA));
  expect(encoded(tokenizer, "ab a")).toEqual([
    [1, 7, 3, 4],
    [0, 0, 0, 2, 2, 3, 3, 4],
  ]);
  expect(tokenizer).toMatchObject({
    specialTokens: { eos: { id: 2 } },
    config: { maxLength: 64, chatTemplates: { default: "{{ 1 }}" } },
  });
  expect([tokenizer.idToToken(8), tokenizer.decode([7, 7])]).toEqual(["\ufeffa", "ab ab"]);
  expect(encoded(restoreTokenizer(tokenizer.toSnapshot()), "ab")[0]).toEqual([1, 7]);
});

test("a GGUF file's pre-tokenizer decides, is refused by name, or is named as missing", async () => {
  const withSplitter = (name) => read("a.gguf", ggufFile({ ...GPT2_LIKE, "tokenizer.ggml.pre": name }));
  expect(encoded(await withSplitter("gpt-2"), "12")[0]).toEqual([2]);
  expect(encoded(await withSplitter("qwen2"), "12")[0]).toEqual([0, 1]);
  await expect(withSplitter("novel")).rejects.toThrow(/pre-tokenizer "novel" is unknown/);
  expect((await read("a.gguf", ggufFile(GPT2_LIKE))).notices).toMatchObject([{ code: "assumed-setting" }]);
});

test("a SentencePiece model adds no token on its own, and Llama's in a Llama's folder", async () => {
  const model = new File([sentencePieceFile()], "tokenizer.model");
  expect(encoded(await readTokenizer(model), "ab  a")[0]).toEqual([7, 3, 4]);
  const config = (name) => new File([`{"tokenizer_class": "${name}"}`], "tokenizer_config.json");
  expect(encoded(await readTokenizer([model, config("LlamaTokenizer")]), "ab")[0]).toEqual([1, 7]);
  await expect(readTokenizer([model, config("XLMRobertaTokenizer")])).rejects.toThrow(/may renumber/);
});

test("a tiktoken file needs a pattern, and its ranks may have gaps", async () => {
  await expect(read("tokenizer.model", TIKTOKEN)).rejects.toMatchObject({ option: "splitPattern" });
  const tokenizer = await read("tokenizer.model", TIKTOKEN, WORDS);
  expect(encoded(tokenizer, "abc ab<end>")).toEqual([
    [300, 32, 257, 400],
    [0, 3, 3, 4, 4, 6, 6, 11],
  ]);
});

test("r50k is recognised, though not when it is cut", async () => {
  const gpt2 = await loadTokenizer(realTokenizerFolder("gpt2"));
  const bytesOf = (token) => Buffer.from([...token].map((unit) => CHARACTER_OF_BYTE.indexOf(unit.charCodeAt(0))));
  const lines = Array.from({ length: 50256 }, (_, id) => `${bytesOf(gpt2.idToToken(id)).toString("base64")} ${id}`);
  const text = "It's 1234567 naïve 🦩  tokens<|endoftext|>";
  expect((await read("a.tiktoken", lines.join("\r\n"))).encode(text).ids).toEqual(gpt2.encode(text).ids);
  await expect(read("a.tiktoken", lines.slice(0, -1).join("\n"))).rejects.toThrow(/not a whole r50k/);
});

function tekkenFile(changes = {}) {
  const tokens = [...Array.from({ length: 256 }, (_, byte) => String.fromCharCode(byte)), "ab", " ab", "cd"];
  const config = { pattern: TEKKEN_PATTERN, default_vocab_size: 288, default_num_special_tokens: 30, version: "v3" };
  const vocab = tokens.map((token, rank) => ({ rank, token_bytes: btoa(token) }));
  return JSON.stringify({ vocab, ...changes, config: { ...config, ...changes.config } });
}

test("Tekken's special tokens come first, and its ranks stop at the model's size", async () => {
  const config = new File(["{}"], "config.json");
  const tokenizer = await readTokenizer([new File([tekkenFile()], "tekken.json"), config]);
  expect(encoded(tokenizer, "[INST]ab abcd<SPECIAL_29>")[0]).toEqual([1, 3, 286, 287, 129, 130, 29]);
  expect(tokenizer).toMatchObject({ vocabSize: 288, specialTokens: { eos: { id: 2 }, pad: { id: 11 } } });
  const saved = createTokenizer(tokenizer.toFiles());
  expect([saved.config.promptCode, saved.encode("ab ab").ids]).toEqual(["mistral-common", Int32Array.of(1, 286, 287)]);
});

test("a newer Tekken file must name its special tokens", async () => {
  const config = { version: "v13" };
  const special_tokens = ["<unk>", "<s>", "</s>", "[THINK]"].map((token_str, rank) => ({ rank, token_str }));
  expect((await read("v13.json", tekkenFile({ config, special_tokens }))).tokenToId("[THINK]")).toBe(3);
  await expect(read("v13.json", tekkenFile({ config }))).rejects.toThrow(/does not name its special tokens/);
  await expect(read("a.json", tekkenFile({ config: { default_vocab_size: 999 } }))).rejects.toThrow(/fewer tokens/);
});

test("Kimi's folder needs no pattern, and says that it has code", async () => {
  const kimi = (firstId) => {
    const config = {
      tokenizer_class: "TikTokenTokenizer",
      auto_map: { AutoTokenizer: ["tokenization_kimi.TikTokenTokenizer", null] },
      added_tokens_decoder: { [firstId]: { content: "[EOS]", special: true } },
      eos_token: "[EOS]",
    };
    const ranks = new File([tiktokenFile({ "a\xe4": 256, ab: 257 })], "tiktoken.model");
    return readTokenizer([ranks, new File([JSON.stringify(config)], "tokenizer_config.json")]);
  };
  const tokenizer = await kimi(258);
  expect(encoded(tokenizer, "a中ab[EOS]<|reserved_token_259|>")[0]).toEqual([97, 228, 184, 173, 257, 258, 259]);
  expect(tokenizer).toMatchObject({ vocabSize: 514, config: { promptCode: "tokenization_kimi.py" } });
  await expect(kimi(300)).rejects.toThrow(/has 258 tokens/);
});

test("a file is refused where a part of it is zeros that would parse", async () => {
  await expect(read("a.model", sentencePieceFile(Buffer.alloc(100)))).rejects.toThrow(/damaged/);
  const tokens = Array.from({ length: 200 }, (_, id) => `token${id}`);
  const whole = ggufFile({
    ...TINY_LLAMA,
    "tokenizer.ggml.tokens": tokens,
    "tokenizer.ggml.scores": tokens.map((_, id) => -1 - id),
    "tokenizer.ggml.token_type": tokens.map(() => 1),
    "tokenizer.chat_template": "{{ 1 }}".repeat(200),
  });
  expect((await read("a.gguf", whole)).vocabSize).toBe(200);
  for (let start = 0; start < whole.length - 8; start += 97) {
    const damaged = Buffer.from(whole).fill(0, start, Math.min(start + 512, whole.length));
    await expect(read("a.gguf", damaged), `from ${start}`).rejects.toMatchObject({ name: "TokenizerError" });
  }
});

const FILES = [
  ["tekken.json", Buffer.from(tekkenFile())],
  ["a.gguf", ggufFile(TINY_LLAMA)],
  ["a.model", sentencePieceFile()],
  ["a.tiktoken", TIKTOKEN],
];

test.each(FILES.slice(1, 3))("%s is refused wherever it is cut", async (name, bytes) => {
  for (let end = 0; end < bytes.length; end += 3) {
    await expect(read(name, bytes.subarray(0, end))).rejects.toMatchObject({ code: "invalid-tokenizer" });
  }
});

test.each(FILES)("%s with some wrong bytes works, or gives an error of ours", async (name, bytes) => {
  const changes = fc.array(fc.tuple(fc.nat(bytes.length - 1), fc.nat(255)), { minLength: 1, maxLength: 3 });
  await fc.assert(
    fc.asyncProperty(changes, async (changes) => {
      const damaged = Buffer.from(bytes);
      for (const [at, byte] of changes) damaged[at] = byte;
      try {
        const tokenizer = await read(name, damaged, { ...WORDS, webAssembly: false });
        tokenizer.decode(tokenizer.encode("ab a é").ids);
      } catch (error) {
        expect(error.name, error.stack).toBe("TokenizerError");
      }
    }),
    { numRuns: 200 },
  );
});
