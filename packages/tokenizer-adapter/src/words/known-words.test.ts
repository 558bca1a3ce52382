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
    arbitrary: fc.tuple(fc.constantFrom("a", "🦩", "?"), fc.constantFrom(64, 128, 129, 5000)).map(repeated),
  },
);

function repeated([piece, times]) {
  return piece.repeat(times);
}

function encodeEach(tokenizer, words, { prefixSpace, specialTokensAsText }) {
  const isAdded = (word) =>
    tokenizer.addedTokens.some(({ text, special }) => text === word && !(special && specialTokensAsText));
  const each = words.map((word) => {
    const text = prefixSpace && /^[^ ]/.test(word) && !isAdded(word) ? ` ${word}` : word;
    return [...tokenizer.encode(text, { addSpecialTokens: false, specialTokensAsText }).ids];
  });
  return { ids: each.flat(), wordIds: each.flatMap((ids, at) => ids.map(() => at)) };
}

test.each(Object.keys(tokenizers))(
  "under %s, a word has the tokens that it has alone, however often it comes",
  (name) => {
    const rules = fc.record({ prefixSpace: fc.boolean(), specialTokensAsText: fc.boolean() });
    fc.assert(
      fc.property(fc.array(word, { maxLength: 12 }), rules, (words, options) => {
        const { ids, wordIds } = encodeWords(tokenizers[name], words, { ...options, addSpecialTokens: false });
        const wanted = encodeEach(tokenizers[name], words, options);
        expect([ids.join(), wordIds.join()]).toEqual([wanted.ids.join(), wanted.wordIds.join()]);
      }),
      { seed: 1, numRuns: 300 },
    );
  },
);

test("a later call changes no earlier result", () => {
  const { ids } = encodeWords(tokenizers.gpt2, ["Rome", "fell"]);
  encodeWords(tokenizers.gpt2, ["Ann", "met", "Bob"]);
  expect(tokenizers.gpt2.decode(ids)).toBe(" Rome fell");
});

test("words stay right when there are more than can be remembered", () => {
  const words = Array.from({ length: 300_000 }, (_, at) => String(at % 290_000));
  expect(tokenizers.gpt2.decode(encodeWords(tokenizers.gpt2, words).ids) === ` ${words.join(" ")}`).toBe(true);
});
