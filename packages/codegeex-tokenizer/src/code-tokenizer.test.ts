import { realTokenizerFolder } from "@x/testing";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createCodeTokenizer, decodeWhitespaces, encodeWhitespaces } from "./index.js";

const gpt2 = await loadTokenizer(realTokenizerFolder("gpt2"));
const tokenizer = createCodeTokenizer(gpt2);
const lookAlikes = [
  "<|extratoken_12|>",
  "<|endoftext|>",
  "vocab_pad_tokens = []",
  "vocab_pad_token1",
  " ",
  " ".repeat(11),
  "\t\r\n",
  "😀",
  " ,",
];
const source = fc
  .array(fc.oneof(fc.constantFrom(...lookAlikes), fc.string({ unit: "binary" })))
  .map((parts) => parts.join(""));

test("runs of spaces are CodeGeeX's extra tokens, longest first", () => {
  expect([2, 10, 11, 12].map((count) => [...tokenizer.encodeCode(" ".repeat(count))])).toEqual([
    [50266],
    [50274],
    [50274, 220],
    [50274, 50266],
  ]);
  expect(encodeWhitespaces("a\n  b\n   c")).toBe("a\n<|extratoken_10|>b\n<|extratoken_11|>c");
  expect(decodeWhitespaces("a<|extratoken_3|>", { startExtraId: 1, maxLen: 4 })).toBe("a    ");
});

test("the vocabulary has the size that was asked for", () => {
  expect([
    tokenizer.vocabSize,
    tokenizer.idToToken(50400),
    tokenizer.idToToken(52223),
    tokenizer.idToToken(52224),
  ]).toEqual([52224, "vocab_pad_token1", "vocab_pad_token1824", undefined]);
});

test("any source comes back unchanged, whole or streamed", () => {
  fc.assert(
    fc.property(source, (code) => {
      const ids = tokenizer.encodeCode(code);
      const decoder = tokenizer.createCodeDecoder();
      expect([...tokenizer.decodeCode([ids]), Array.from(ids, decoder.push).join("") + decoder.end()]).toEqual([
        code,
        code,
      ]);
    }),
  );
});

test("offsets refer to the user's own source", () => {
  expect([...tokenizer.encode("if x:\n    y", { offsets: true }).offsets].slice(-4)).toEqual([6, 10, 10, 11]);
});

test("the real EOS and the padding are dropped, and an id beyond them is named", () => {
  expect(tokenizer.decodeCode([[64, 50400, 65, 50256]])).toEqual(["ab"]);
  expect(() => tokenizer.decodeCode([[52224]])).toThrow(/52224/);
});

test.each([{ vocabSize: 50399 }, { startExtraId: 140, maxLen: 10 }])("%j is refused", (options) => {
  expect(() => createCodeTokenizer(gpt2, options)).toThrow(expect.objectContaining({ code: "invalid-option" }));
});

test("decoding can stop at the EOS that follows some code, in a tensor's big integers too", () => {
  const generated = BigInt64Array.of(50256n, 50256n, 64n, 50256n, 65n);
  expect([...tokenizer.decodeCode([generated]), ...tokenizer.decodeCode([generated], { stopAtEos: true })]).toEqual([
    "ab",
    "a",
  ]);
});
