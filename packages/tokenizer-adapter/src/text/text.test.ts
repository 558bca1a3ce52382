import { EXAMPLE_TOKENIZER, realTokenizerFolder } from "@x/testing";
import fc from "fast-check";
import { expect, test } from "vitest";
import { chunkText, countTokens, encodeJoined } from "../index.js";
import { loadTokenizer } from "../node.js";
import { tinyBert } from "../testing/tiny-bert.js";

const [gpt2, llama, bytes] = await Promise.all(
  [realTokenizerFolder("gpt2"), realTokenizerFolder("llama2"), EXAMPLE_TOKENIZER].map((path) => loadTokenizer(path)),
);
const bert = tinyBert();
const texts = (text, options) => chunkText(gpt2, text, options).map((chunk) => chunk.text);

test("a count is that of encode, and takes half a character", () => {
  expect([countTokens(llama, "Hello"), countTokens(llama, "Hello", { addSpecialTokens: false })]).toEqual([2, 1]);
  expect(countTokens(gpt2, "hi 😀".slice(0, 4))).toBe(gpt2.encode("hi \ufffd").ids.length);
  expect(() => countTokens(gpt2, undefined)).toThrow(/must be a string/);
});

test("joined ids are those of each text", () => {
  fc.assert(
    fc.property(fc.array(fc.string({ unit: "binary" })), (list) => {
      const { ids, bounds } = encodeJoined(llama, list);
      expect(list.map((_, at) => ids.slice(bounds[at], bounds[at + 1]))).toEqual(
        list.map((text) => llama.encode(text).ids),
      );
      expect(ids.length).toBe(bounds.at(-1));
    }),
  );
});

test.each([
  ["a paragraph", "One two three four.\n\nFive. Six seven eight nine ten.", "One two three four.\n\n"],
  ["a sentence", "One two three four five. Six seven eight nine ten eleven.", "One two three four five. "],
  ["a sentence, not a wrapped line", "One two three four five. Six\nseven eight nine ten", "One two three four five. "],
  ["a word", "One. two three four five six seven antidisestablishmentarianism", "One. two three four five six seven "],
  ["a word, when the sentence is short", "Hi. A b c d e f g h i j k l", "Hi. A b c d e f g "],
])("a chunk ends at %s", (_, text, first) => {
  expect(texts(text, { maxTokens: 10 })[0]).toBe(first);
});

test("an overlap starts at a word", () => {
  expect(texts("a b c d e f g h i j", { maxTokens: 6, overlap: 3 })).toEqual(["a b c d e ", "d e f g h ", "g h i j"]);
});

test("chunks fit, cover the text, and split no character", () => {
  const parts = [
    "a",
    "word",
    " ",
    ". ",
    "\n",
    "\r\n",
    "\n\n",
    "e\u0301",
    " \u0301",
    "🇫🇷",
    "👩‍👧",
    "中文",
    "น้ำ",
    "\ud83d",
    "<s>",
  ];
  const text = fc.array(fc.constantFrom(...parts), { maxLength: 120, size: "max" }).map((list) => list.join(""));
  fc.assert(
    fc.property(
      text,
      fc.nat(3),
      fc.integer({ min: 24, max: 60 }),
      fc.constantFrom(0, 5, 20),
      (text, model, maxTokens, overlap) => {
        const tokenizer = [gpt2, llama, bytes, bert][model];
        const letters = new Intl.Segmenter().segment(text);
        let [start, covered] = [-1, 0];
        for (const chunk of chunkText(tokenizer, text, { maxTokens, overlap })) {
          expect(chunk.text).toBe(text.slice(chunk.start, chunk.end));
          expect(countTokens(tokenizer, chunk.text)).toBeLessThanOrEqual(maxTokens);
          expect(letters.containing(chunk.start).index).toBe(chunk.start);
          expect(chunk.start > start && chunk.start <= covered && chunk.end > covered).toBe(true);
          if (overlap === 0) expect(chunk.start).toBe(covered);
          [start, covered] = [chunk.start, chunk.end];
        }
        expect(covered).toBe(text.length);
      },
    ),
    { numRuns: 300 },
  );
});

test.each(["Some words. ", "x", " ", "中", "🇫🇷"])(
  "each character of %j repeated is encoded only a few times",
  (unit) => {
    let encoded = 0;
    const encode = (text, options) => {
      encoded += text.length;
      return gpt2.encode(text, options);
    };
    const text = unit.repeat(20_000);
    chunkText({ ...gpt2, encode }, text, { maxTokens: 64 });
    expect(encoded / text.length).toBeLessThan(20);
  },
);

test("what cannot fit is refused", () => {
  expect(() => texts("a 👩‍👧", { maxTokens: 3 })).toThrow(/character at index 2 .* maxTokens/);
  expect(() => texts("a", { maxTokens: 4, overlap: 4 })).toThrow(/overlap is 4/);
  expect(() => chunkText(tinyBert(), "a", { maxTokens: 2 })).toThrow(/at least 3/);
  expect(texts("", { maxTokens: 1 })).toEqual([]);
});
