import { realTokenizerFolder } from "@x/testing";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createBlockCutter, createDocumentEncoder } from "../index.js";
import { loadTokenizer } from "../node.js";
import { tinyBert } from "../testing/tiny-bert.js";

const [gpt2, llama] = await Promise.all(["gpt2", "llama2"].map((name) => loadTokenizer(realTokenizerFolder(name))));
const adding = (tokenizer, texts, special = true) =>
  tokenizer.withTokens(texts.split(" ").map((text) => ({ text, special, normalized: false })));
const starCoder = adding(gpt2, "<fim_prefix> <fim_suffix> <fim_middle>");

test("a document has its usual tokens and one EOS, and a typed EOS stays text", () => {
  expect([...createDocumentEncoder(llama).encode("Hi").ids]).toEqual([1, llama.tokenToId("▁Hi"), 2]);
  expect([...createDocumentEncoder(tinyBert({ eos_token: "[SEP]" })).encode("a").ids]).toEqual([2, 5, 3]);
  expect(createDocumentEncoder(gpt2).encode("<|endoftext|>").ids.indexOf(50256)).toBe(7);
  expect(() => createDocumentEncoder(tinyBert())).toThrow(/no EOS/);
});

test.each([
  ["qwen3", "<|endoftext|>"],
  ["llama3_1", "<|end_of_text|>"],
  ["gemma3", "<eos>"],
])("a document of %s does not end in the end of a turn", async (name, end) => {
  const tokenizer = await loadTokenizer(realTokenizerFolder(name));
  const encoder = createDocumentEncoder(tokenizer);
  expect([encoder.endToken.text, tokenizer.idToToken(encoder.encode("Hi").ids.at(-1))]).toEqual([end, end]);
  expect(encoder.notices).toMatchObject([{ subject: end }]);
  const { eos } = tokenizer.specialTokens;
  expect(createDocumentEncoder(tokenizer, { eosToken: eos.text })).toMatchObject({ endToken: eos, notices: [] });
});

test("blocks hold every token once", () => {
  fc.assert(
    fc.property(fc.array(fc.array(fc.nat(99))), fc.integer({ min: 1, max: 9 }), (documents, block) => {
      const cutter = createBlockCutter({ block });
      const full = documents.flatMap((ids) => cutter.push(Int32Array.from(ids)));
      expect(full.every(({ length }) => length === block)).toBe(true);
      expect([...full, ...cutter.end()].flatMap((ids) => [...ids])).toEqual(documents.flat());
    }),
  );
});

test.each([
  ["PSM", starCoder, {}, /^<fim_prefix>(?<p>.*)<fim_suffix>(?<s>.*)<fim_middle>(?<m>.*)<\|endoftext\|>$/s],
  ["SPM", starCoder, { fimSpmRate: 1 }, /^<fim_prefix><fim_suffix>(?<s>.*)<fim_middle>(?<p>)(?<m>.*)<\|endoftext\|>$/s],
  ["Codestral", adding(gpt2, "[PREFIX] [SUFFIX]"), {}, /^\[SUFFIX\](?<s>.*)\[PREFIX\](?<p>)(?<m>.*)<\|endoftext\|>$/s],
  [
    "SentencePiece",
    adding(llama, "<P> <S> <M>"),
    { fimTokens: ["<P>", "<S>", "<M>"] },
    /^<s><P>(?<p>.*)<S>(?<s>.*)<M>(?<m>.*)<\/s>$/s,
  ],
])("the parts of %s spell the document", (name, tokenizer, options, shape) => {
  const encoder = createDocumentEncoder(tokenizer, { fimRate: 1, ...options });
  const text = fc.array(fc.constantFrom("def", " ", "\n", "(", "thing", "🦩", "é"), { minLength: 1 });
  fc.assert(
    fc.property(text, (parts) => {
      const { p, m, s } = shape.exec(tokenizer.decode(encoder.encode(parts.join("")).ids)).groups;
      expect(p + m + s).toBe((name === "SentencePiece" ? " " : "") + parts.join(""));
    }),
  );
});

test("the rates hold, and the seed decides which documents", () => {
  const orders = (seed) => {
    const encoder = createDocumentEncoder(starCoder, { fimRate: 0.5, fimSpmRate: 0.2, seed });
    return Array.from({ length: 2000 }, (_, at) => encoder.encode(`text ${at}`).fim);
  };
  const share = (order) => orders(0).filter((found) => found === order).length / 2000;
  expect(share("psm")).toBeCloseTo(0.4, 1);
  expect(share("spm")).toBeCloseTo(0.1, 1);
  expect(orders(1)).not.toEqual(orders(0));
});

test("a document that spells a marker which is not special stays whole", () => {
  const qwenLike = adding(gpt2, "<|fim_prefix|> <|fim_suffix|> <|fim_middle|>", false);
  expect(createDocumentEncoder(qwenLike, { fimRate: 1 }).encode("<|fim_middle|>".repeat(9)).fim).toBeUndefined();
});

test("a model without the tokens is refused", () => {
  expect(() => createDocumentEncoder(gpt2, { fimRate: 0.5 })).toThrow(/fimTokens/);
  expect(() => createDocumentEncoder(gpt2, { fimRate: 1, fimTokens: ["a", "b", "<no>"] })).toThrow(/"<no>"/);
});
