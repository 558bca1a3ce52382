import { readFileSync } from "node:fs";
import { realTokenizerFolder } from "@x/testing";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createTokenizer } from "../index.js";
import { loadTokenizer } from "../node.js";
import { readPattern } from "./patterns/pattern.js";
import { SCANNERS } from "./patterns/scanners.js";
import { StageConfig } from "./stage-config.js";
import { AlignedText } from "./text/aligned-text.js";
import { Spans } from "./text/buffers.js";

const { texts, models, cases } = JSON.parse(readFileSync(new URL("fixtures/pipelines.json", import.meta.url), "utf8"));
const fromJson = (json) => createTokenizer({ "tokenizer.json": json });
const gpt2 = await loadTokenizer(realTokenizerFolder("gpt2"));
const llama2 = await loadTokenizer(realTokenizerFolder("llama2"));
const pieces = [
  "a",
  "B",
  "é",
  "1",
  "𝟗",
  " ",
  "  ",
  "\n",
  "\r",
  "\t",
  "\x85",
  "'",
  "'s",
  "'LL",
  "'ſ",
  ".",
  "😀",
  "六",
  "\ufeff",
];
const trickyText = fc.array(fc.constantFrom(...pieces), { maxLength: 14 }).map((parts) => parts.join(""));

function streamed(tokenizer, ids) {
  const decoder = tokenizer.createDecoder();
  return Array.from(ids, (id) => decoder.push(id)).join("") + decoder.end();
}

test.each(cases.map((one) => [JSON.stringify(one.pipeline).slice(0, 150), one]))(
  "%s gives Python's results",
  (_, { pipeline, answers }) => {
    const tokenizer = fromJson({ ...pipeline, model: models[pipeline.model] });
    // The second round reads the cache.
    for (const [at, text] of [...texts.entries(), ...texts.entries()]) {
      const { ids, offsets, wordIds } = tokenizer.encode(text, {
        offsets: true,
        offsetUnit: "codePoint",
        wordIds: true,
      });
      expect(
        { ids: [...ids], offsets: [...offsets], wordIds: [...wordIds], decoded: tokenizer.decode(ids) },
        text,
      ).toEqual(answers[at]);
      expect(streamed(tokenizer, ids)).toBe(answers[at].decoded);
    }
  },
);

test.each([...SCANNERS])("the scanner of %s finds what the pattern finds", (source, scan) => {
  const findMatches = readPattern(new StageConfig({ pattern: { Regex: source } }, "test"));
  function matchesOf(pattern, text) {
    const spans = new Spans();
    pattern(new AlignedText().load(`x${text}x`, 0, text.length + 2), 1, text.length + 1, spans);
    return [...spans.bounds.subarray(0, spans.size)];
  }
  fc.assert(
    fc.property(trickyText, (text) => void expect(matchesOf(scan, text)).toEqual(matchesOf(findMatches, text))),
    { numRuns: 2000 },
  );
});

describe.each([
  ["GPT-2", gpt2],
  ["SentencePiece BPE", llama2],
])("%s", (_, tokenizer) => {
  test("gives any text back, whole or token by token, with offsets that cover it in order", () => {
    fc.assert(
      fc.property(fc.oneof(trickyText, fc.string({ unit: "binary" })), (given) => {
        const text = given.replaceAll("▁", "");
        const { ids, offsets } = tokenizer.encode(text, {
          addSpecialTokens: false,
          offsets: true,
          specialTokensAsText: true,
        });
        expect([tokenizer.decode(ids), streamed(tokenizer, ids)]).toEqual([text, text]);
        expect(offsets.at(-1) ?? 0).toBe(text.length);
        for (let at = 2; at < offsets.length; at += 2) expect(offsets[at]).toBeLessThanOrEqual(offsets[at - 1]);
      }),
    );
  });

  test("encodes a megabyte word and a megabyte of spaces", () => {
    for (const text of ["ab".repeat(500_000), " ".repeat(1_000_000)]) {
      expect(tokenizer.decode(tokenizer.encode(text, { addSpecialTokens: false }).ids) === text).toBe(true);
    }
  });
});

test("a merge that reaches across a window's seam is still found", () => {
  // Later letters merge first, so the pairing of the whole word is decided at its far end.
  const letters = Array.from({ length: 5001 }, (_, at) => String.fromCharCode(0x4e00 + at));
  const merges = letters
    .slice(1)
    .map((letter, at) => [letters[at], letter])
    .reverse();
  const vocab = Object.fromEntries(
    [...letters, ...merges.map((pair) => pair.join(""))].map((token, id) => [token, id]),
  );
  const tokenizer = fromJson({ model: { type: "BPE", vocab, merges } });
  const lengths = Array.from(tokenizer.encode(letters.join("")).ids, (id) => tokenizer.idToToken(id).length);
  expect(lengths).toEqual([1, ...Array(2500).fill(2)]);
});

test("results stay right while the cache fills up and starts over", () => {
  const sample = "The quick brown fox, 1234 and counting";
  const before = gpt2.encode(sample).ids;
  const many = Array.from({ length: 300_000 }, (_, at) => ` ${at}`).join("");
  for (let round = 0; round < 2; round++) expect(gpt2.decode(gpt2.encode(many).ids) === many).toBe(true);
  expect(gpt2.encode(sample).ids).toEqual(before);
});

test("a special token's spelling stays text just where it is asked to", () => {
  const text = "<|endoftext|> <|endoftext|>";
  const count = (specialTokensAsText) =>
    gpt2.encode(text, { specialTokensAsText }).ids.filter((id) => id === 50256).length;
  expect([count(false), count([{ start: 20, end: 21 }]), count(true)]).toEqual([2, 1, 0]);
});

test("offsets count UTF-16 units unless code points are asked for", () => {
  expect([...gpt2.encode("😀 a", { offsets: true }).offsets].slice(-2)).toEqual([2, 4]);
  expect([...gpt2.encode("😀 a", { offsets: true, offsetUnit: "codePoint" }).offsets].slice(-2)).toEqual([1, 3]);
});

test.each([
  [{ model: { type: "Magic" } }, "unsupported-tokenizer", /model has the type "Magic"/],
  [{ model: { ...models.bpe, dropout: 0.1 } }, "unsupported-tokenizer", /dropout/],
  [{ model: { ...models.bpe, merges: [["a", "nowhere"]] } }, "invalid-tokenizer", /nowhere/],
  [{ model: { type: "WordLevel", unk_token: "a", vocab: { a: 2 ** 40 } } }, "invalid-tokenizer", /needs an id/],
  [
    { model: models.bpe, normalizer: { type: "Sequence", normalizers: [{ type: "toString" }] } },
    "unsupported-tokenizer",
    /normalizers\[0\]/,
  ],
  [
    { model: models.bpe, pre_tokenizer: { type: "Split", behavior: "Isolated", pattern: { Regex: "(" } } },
    "unsupported-tokenizer",
    /cannot be run/,
  ],
])("a file that cannot be followed is refused at load (%#)", (json, code, message) => {
  expect(() => fromJson(json)).toThrow(expect.objectContaining({ code, message: expect.stringMatching(message) }));
});

test("bad input is refused with its place", () => {
  expect(() => gpt2.encode("ab\ud83d")).toThrow(/lone surrogate\) at index 2/);
  expect(() => gpt2.decode([1, 50257])).toThrow(/id 50257/);
  expect(() => gpt2.decode([1.5])).toThrow(/id 1.5/);
  expect(gpt2.tokenToId("__proto__")).toBeUndefined();
});
