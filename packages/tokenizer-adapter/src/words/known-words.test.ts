import { realTokenizerFolder } from "@x/testing";
import fc from "fast-check";
import { expect, test } from "vitest";
import { encodeWords } from "../index.js";
import { loadTokenizer } from "../node.js";
import { tinyBert } from "../testing/tiny-bert.js";

const tokenizers = {
  bert: tinyBert(),
  gpt2: (await loadTokenizer(realTokenizerFolder("gpt2"))).withTokens(["<new>"]),
  llama2: await loadTokenizer(realTokenizerFolder("llama2")),
};

const PIECES = ["", " ", "a", "as", "B", "?", "\0", "\u0301", "e\u0301", "\u00a0", "\n", "🦩", "東", "▁"];
const ADDED = ["<new>", "<|endoftext|>", "[SEP]", "<s>"];
const word = fc.oneof(
  { weight: 20, arbitrary: fc.string({ unit: fc.constantFrom(...PIECES, ...ADDED), maxLength: 3 }) },
  {
    weight: 1,
    arbitrary: fc.tuple(fc.constantFrom("a", "🦩", "?"), fc.constantFrom(4, 15, 16, 17, 65, 5000)).map(repeated),
  },
);

function repeated([piece, times]) {
  return piece.repeat(times);
}

function encodeEach(tokenizer, words, { prefixSpace, specialTokensAsText }) {
  const isAdded = (word) =>
    tokenizer.addedTokens.some(({ text, special }) => text === word && !(special && specialTokensAsText));
  const each = words.map((word, at) => {
    const isSpaced =
      prefixSpace === "between" ? at > 0 && /^\S/.test(word) : prefixSpace && /^[^ ]/.test(word) && !isAdded(word);
    const text = isSpaced ? ` ${word}` : word;
    return [...tokenizer.encode(text, { addSpecialTokens: false, specialTokensAsText }).ids];
  });
  return { ids: each.flat(), wordIds: each.flatMap((ids, at) => ids.map(() => at)) };
}

test.each(Object.keys(tokenizers))(
  "under %s, a word has the tokens that it has alone, however often it comes",
  (name) => {
    const rules = fc.record({
      prefixSpace: fc.constantFrom(true, false, "between"),
      specialTokensAsText: fc.boolean(),
    });
    fc.assert(
      fc.property(fc.array(word, { maxLength: 12 }), rules, (words, options) => {
        const { ids, wordIds } = encodeWords(tokenizers[name], words, {
          ...options,
          addSpecialTokens: false,
          pooled: true,
        });
        const wanted = encodeEach(tokenizers[name], words, options);
        expect([ids.join(), wordIds.join()]).toEqual([wanted.ids.join(), wanted.wordIds.join()]);
      }),
      { seed: 1, numRuns: 300 },
    );
  },
);

test.each([false, true])("a later call changes no earlier result, with pooled %s", (pooled) => {
  const all = Array.from({ length: 3000 }, (_, at) => encodeWords(tokenizers.gpt2, ["Rome", `${at}`], { pooled }));
  expect(all.every(({ ids }, at) => tokenizers.gpt2.decode(ids) === ` Rome ${at}`)).toBe(true);
  expect(all[0].ids.buffer === all[1].ids.buffer || all[1].ids.buffer === all[2].ids.buffer).toBe(pooled);
});

test("words stay right when there are more than can be remembered", () => {
  const gpt2 = tokenizers.gpt2.withTokens([]);
  for (let row = 0; row < 3; row++) {
    const words = Array.from({ length: 9000 }, (_, at) => String((row * 5000 + at) % 8000));
    expect(gpt2.decode(encodeWords(gpt2, words).ids)).toBe(` ${words.join(" ")}`);
  }
});

test("words may be given as bytes, which must be whole characters", () => {
  const bytes = new TextEncoder().encode("Köln, Rome");
  const decoded = (...bounds) =>
    tokenizers.gpt2.decode(encodeWords(tokenizers.gpt2, { bytes, bounds: Int32Array.from(bounds) }).ids);
  expect(decoded(7, 11, 0, 5)).toBe(" Rome Köln");
  expect(() => decoded(0, 2)).toThrow(/Word 0 is not UTF-8/);
  expect(() => decoded(0, 1, 7, 12)).toThrow(/Word 1 is not within/);
  expect(() => encodeWords(tokenizers.gpt2, ["\ud83e", "\udda9"])).toThrow(/lone surrogate/);
});

test("a misspelt prefixSpace is refused, and not taken for true", () => {
  expect(() => encodeWords(tokenizers.gpt2, ["Rome"], { prefixSpace: "Between" })).toThrow(/true, false or "between"/);
});
