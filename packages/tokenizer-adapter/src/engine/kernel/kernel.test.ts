import { readFileSync } from "node:fs";
import { realTokenizerFolder } from "@x/testing";
import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { countTokens, createTokenizer, restoreTokenizer } from "../../index.js";
import { loadTokenizer } from "../../node.js";
import { HARD_PIECES, hardTexts, pairMergingJson, SPLIT_PATTERNS, seededNumbers } from "../../testing/hard-texts.js";
import { CHARACTER_OF_BYTE } from "../text/byte-alphabet.js";
import { SEEDING_BYTES, WINDOW_UNITS } from "./protocol.js";

const { models, cases } = JSON.parse(readFileSync(new URL("../fixtures/pipelines.json", import.meta.url), "utf8"));
const fromJson = (json) => createTokenizer({ "tokenizer.json": json });
const hardText = fc.array(fc.constantFrom(...HARD_PIECES), { maxLength: 16 }).map((pieces) => pieces.join(""));
const bytesOf = ({ buffer, byteOffset, byteLength }) => Buffer.from(buffer, byteOffset, byteLength);
const isSame = (first, second) => bytesOf(first).equals(bytesOf(second));
const twinOf = (tokenizer) => restoreTokenizer(tokenizer.toSnapshot(), { webAssembly: false });

/** The kernel has a path for each level of detail. */
function comparer(tokenizer, definition = twinOf(tokenizer), options = {}) {
  expect([tokenizer.usesWebAssembly(), definition.usesWebAssembly()]).toEqual([true, false]);
  return (text) => {
    const expected = definition.encode(text, { ...options, offsets: true, wordIds: true });
    return [{}, { offsets: true }, { offsets: true, wordIds: true }]
      .map((detail) => tokenizer.encode(text, { ...options, ...detail }))
      .every((encoding) => Object.entries(encoding).every(([name, column]) => isSame(column, expected[name])));
  };
}

const stage = (type, fields) => ({ type, ...fields });
const metaspace = stage("Metaspace", { replacement: "▁", prepend_scheme: "first" });
const bertNormalizer = cases.find(({ pipeline }) => pipeline.normalizer?.type === "BertNormalizer").pipeline.normalizer;
const TOKENIZERS = [
  ...Object.entries(SPLIT_PATTERNS).map(([name, patterns]) => [
    `the pattern of ${name}`,
    () => fromJson(pairMergingJson(patterns)),
  ]),
  ...["gpt2", "llama2", "llama3_1", "qwen3", "gemma3"].map((name) => [
    name,
    () => loadTokenizer(realTokenizerFolder(name)),
  ]),
  [
    "WordPiece",
    () => fromJson({ normalizer: bertNormalizer, pre_tokenizer: stage("BertPreTokenizer"), model: models.pieces }),
  ],
  ...["unigram", "unigram with bytes", "bpe fused", "bpe whole words"].map((name) => [
    name,
    () => fromJson({ pre_tokenizer: metaspace, model: models[name] }),
  ]),
];

describe.each(TOKENIZERS)("the kernel equals the TypeScript engine for %s", (_, load) => {
  let twins = [];
  let agrees = () => false;
  beforeAll(async () => {
    const tokenizer = await load();
    twins = [tokenizer, twinOf(tokenizer)];
    agrees = comparer(...twins);
  });

  test("on short texts", () => {
    fc.assert(fc.property(fc.oneof(hardText, fc.string({ unit: "binary" })), agrees), { numRuns: 1500 });
  });

  test("beside added tokens that overlap, with some of them read as text", () => {
    const below = seededNumbers(11);
    const pick = (list) => list[below(list.length)];
    const textOf = (length, pieces) => Array.from({ length }, () => pick(pieces)).join("");
    for (let round = 0; round < 6; round++) {
      const pieces = [..." a's1", pick(HARD_PIECES), pick(HARD_PIECES)];
      const normalized = round % 3 === 0;
      const added = [1, 2, 2, 3].map((length) => ({ text: textOf(length, pieces), special: below(2) > 0, normalized }));
      const extended = twins.map((twin) => twin.withTokens(added));
      const spellings = [...pieces, ...added.map(({ text }) => text)];
      for (let count = 0; count < 40; count++) {
        const [text, start] = [textOf(below(16), spellings), below(20)];
        const specialTokensAsText = pick([false, true, [{ start, end: start + below(4) }]]);
        expect(comparer(...extended, { specialTokensAsText })(text), JSON.stringify([added, text])).toBe(true);
      }
    }
  });

  test("wherever a window ends", () => {
    const fillers = fc.constantFrom("the cat ", "六七。", "😀 ", "a.");
    fc.assert(
      fc.property(fillers, fc.nat(12), hardText, hardText, (filler, back, seam, rest) =>
        agrees(filler.repeat(Math.floor((WINDOW_UNITS - back) / filler.length)) + seam + rest),
      ),
      { numRuns: 8 },
    );
  });

  test("on long runs, and on a long text of everything", () => {
    const runs = ["a", " ", "7", "六", " \n", "😀"].map(
      (run) => `x ${run.repeat(1100)} y${run.repeat(WINDOW_UNITS + 9)} z`,
    );
    const texts = [...runs, Array.from({ length: 8000 }, hardTexts(7)).join("")];
    expect(texts.map(agrees)).toEqual(texts.map(() => true));
  });
});

test("every pipeline of the fixtures that has a kernel equals the TypeScript engine", () => {
  const texts = Array.from({ length: 300 }, hardTexts(1));
  const tokenizers = cases.map(({ pipeline }) => fromJson({ ...pipeline, model: models[pipeline.model] }));
  const withKernel = tokenizers.filter((tokenizer) => tokenizer.usesWebAssembly());
  expect(withKernel.length).toBeGreaterThan(20);
  for (const agrees of withKernel.map((tokenizer) => comparer(tokenizer)))
    expect(texts.filter((text) => !agrees(text))).toEqual([]);
});

const { precompiled_charsmap } = JSON.parse(
  readFileSync(new URL("../fixtures/precompiled.json", import.meta.url), "utf8"),
).file.normalizer;
const replace = (pattern, content) => stage("Replace", { pattern, content });
const spaces = (prepend_scheme, split = true) => ({ ...metaspace, prepend_scheme, split });
const characterMap = stage("Precompiled", { precompiled_charsmap });
const pieceNormalizer = (fields) =>
  stage("SentencePiece", { precompiled_charsmap, escape_whitespaces: true, ...fields });
const REWRITINGS = [
  [[stage("Prepend", { prepend: "▁" }), replace({ String: " " }, "▁")], []],
  [[stage("Lowercase")], [spaces("never", false)]],
  [
    [characterMap, stage("Strip", { strip_left: false, strip_right: true }), replace({ Regex: " {2,}" }, "▁")],
    [metaspace],
  ],
  [[characterMap, stage("Lowercase"), replace({ Regex: " {2,}" }, " ")], [spaces("always")]],
  [[characterMap], [stage("WhitespaceSplit"), spaces("always")]],
  [[pieceNormalizer({ add_dummy_prefix: true, remove_extra_whitespaces: true })], []],
  [[pieceNormalizer({ add_dummy_prefix: true, user_defined_symbols: ["\n", "ﬁ", "<b>"] })], []],
  [[pieceNormalizer({})], [spaces("first", false)]],
];

/** A SentencePiece model of few letters, with scores that tie or nearly do, and some user-defined symbols. */
function pieceModel(seed) {
  const below = seededNumbers(seed);
  const letters = [..."▁▁abeé六"];
  const words = Array.from({ length: 80 }, () =>
    Array.from({ length: 2 + below(3) }, () => letters[below(7)]).join(""),
  );
  const learnt = [...new Set([...letters, ...words.filter((word) => seed % 3 === 0 || !/[^▁]▁/.test(word))])];
  const bytes = Array.from({ length: 256 }, (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`);
  const pieces = ["<unk>", ...bytes, "\n", "<b>", ...learnt];
  return {
    type: "SentencePiece",
    algorithm: seed % 2 ? "bpe" : "unigram",
    byte_fallback: below(2) === 0,
    unk_id: 0,
    pieces,
    scores: pieces.map(() => Math.fround(-40 - below(12) / 300)),
    types: [2, ...bytes.map(() => 6), 4, 4, ...learnt.map((piece) => (piece.length > 2 && below(30) === 0 ? 4 : 1))],
  };
}

test.each(REWRITINGS.map((stages, at) => [at, ...stages]))(
  "the kernel rewrites a text as stages %i do, and runs SentencePiece's models",
  (at, normalizers, pretokenizers) => {
    const below = seededNumbers(at);
    const plain = [..."aabbeeé六A´    ", "  ", "\n"];
    const textOf = (length, pieces) => Array.from({ length }, () => pieces[below(pieces.length)]).join("");
    const texts = [
      ...Array.from({ length: 200 }, () => textOf(below(30), plain)),
      ...Array.from(
        { length: 400 },
        () => textOf(below(5), plain) + textOf(below(4), HARD_PIECES) + textOf(below(3), plain),
      ),
      `${textOf(WINDOW_UNITS, plain)}<s>${textOf(9, plain)}`,
    ];
    for (let seed = 4 * at; seed < 4 * at + 4; seed++) {
      const tokenizer = fromJson({
        added_tokens: [{ content: "<s>", special: true }],
        normalizer: stage("Sequence", { normalizers }),
        pre_tokenizer: stage("Sequence", { pretokenizers }),
        model: pieceModel(seed),
      });
      const agrees = comparer(tokenizer);
      expect(
        texts
          .filter((text) => !agrees(text))
          .map((text) => text.slice(0, 40))
          .slice(0, 5),
        `seed ${seed}`,
      ).toEqual([]);
    }
  },
);

test("the kernel finds added tokens as the TypeScript engine does, for tokenizers that share it", async () => {
  const qwen3 = await loadTokenizer(realTokenizerFolder("qwen3"));
  const bare = twinOf(qwen3);
  const textOf = (minLength, maxLength) =>
    fc.string({ unit: fc.constantFrom(..."<<ab  é😀ü—", "e\u0301", "\u2001", "<think>"), minLength, maxLength });
  const seldom = fc.nat(7).map((number) => number === 0);
  const flags = { special: fc.boolean(), lstrip: seldom, rstrip: seldom, singleWord: seldom, normalized: seldom };
  const tokens = fc.array(fc.record({ text: textOf(1, 3), ...flags }), { maxLength: 4 });
  const span = fc.nat(20).map((start) => [{ start, end: start + 3 }]);
  const options = fc.record({ wordIds: fc.boolean(), specialTokensAsText: fc.oneof(fc.boolean(), span) });
  fc.assert(
    fc.property(tokens, fc.array(fc.tuple(textOf(0, 30), options), { minLength: 8 }), (added, calls) => {
      const [fast, definition] = [qwen3, bare].map((base) => [base, base.withTokens(added)]);
      for (const [at, [text, given]] of calls.entries()) {
        const [which, all] = [Math.min(at % 4, 1), { ...given, offsets: true }];
        expect(fast[which].encode(text, all)).toEqual(definition[which].encode(text, all));
      }
    }),
    { numRuns: 60 },
  );
  const atEnds = [WINDOW_UNITS / 2, WINDOW_UNITS].flatMap((end) =>
    [0, 3, 7].map((back) => `${"七 a".repeat(end).slice(0, end - back)}<think>`),
  );
  expect(atEnds.map(comparer(qwen3, bare))).toEqual(atEnds.map(() => true));
  expect(() => qwen3.encode("é <think>\ud800")).toThrow("lone surrogate");
});

test("the kernel's short cuts are right for any merges, in any order", () => {
  // Few letters, so that merges compete, take parts of characters, and make tokens that their own text does not.
  const bytes = Array.from(CHARACTER_OF_BYTE, (unit) => String.fromCharCode(unit));
  const spell = (text) => Array.from(new TextEncoder().encode(text), (byte) => bytes[byte]);
  const pre_tokenizer = stage("ByteLevel", { add_prefix_space: false });
  const word = fc.string({ unit: fc.constantFrom(..."aabéกข"), minLength: 1, maxLength: 6 });
  fc.assert(
    fc.property(fc.array(word, { minLength: 20, maxLength: 40 }), fc.integer(), fc.nat(3), (words, seed, swaps) => {
      const below = seededNumbers(seed);
      const merges = words.map(spell).flatMap((symbols) =>
        Array.from({ length: Math.min(symbols.length - 1, 1 + below(6)) }, () => {
          const at = below(symbols.length - 1);
          return symbols.splice(at, 2, symbols[at] + symbols[at + 1]);
        }),
      );
      const listed = swaps === 3 ? merges : [...new Map(merges.map((pair) => [pair.join(" "), pair])).values()];
      for (let swap = 0; swap < swaps; swap++) listed.splice(below(listed.length), 0, listed.pop());
      const tokens = [...new Set([...bytes, ...listed.map((pair) => pair.join(""))])];
      const vocab = Object.fromEntries(tokens.map((token, id) => [token, id]));
      const tokenizer = fromJson({ pre_tokenizer, model: { type: "BPE", vocab, merges: listed.filter(Boolean) } });
      const texts = [...words, ...tokens.slice(256).map((token) => token.replace(/[^ab]/g, ""))];
      // So much text has the cache seeded.
      countTokens(tokenizer, "0123456789 ".repeat(SEEDING_BYTES / 10));
      return comparer(tokenizer)([...texts, words.join("")].join("\n"));
    }),
    { numRuns: 50 },
  );
});

test("a vocabulary of as many bytes as XLM-RoBERTa's runs in the kernel", () => {
  const vocab = Array.from({ length: 20_000 }, (_, id) => [
    id === 0 ? "<unk>" : `${"六".repeat(44)}${id}`,
    -1 - (id % 7),
  ]);
  const agrees = comparer(fromJson({ pre_tokenizer: metaspace, model: { type: "Unigram", unk_id: 0, vocab } }));
  expect(agrees(`a ${vocab[19_999][0]}${vocab[12][0]}3 b`)).toBe(true);
});

test("results stay right when long words fill the cache's records and it starts over", () => {
  const agrees = comparer(fromJson(pairMergingJson(SPLIT_PATTERNS["GPT-2"])));
  const text = Array.from({ length: 30_000 }, (_, at) => ` ${1e15 + at}${1e15 + at}${at}`).join("");
  expect([agrees(text), agrees(text)]).toEqual([true, true]);
});

test("borrowed arrays hold the same tokens, and owned ones outlive the next call", async () => {
  const llama2 = await loadTokenizer(realTokenizerFolder("llama2"));
  const options = { offsets: true, wordIds: true, offsetUnit: "codePoint" };
  const owned = llama2.encode("😀 Hello", options);
  const borrowed = llama2.encode("😀 Hello", { ...options, borrow: true });
  expect(borrowed).toEqual(owned);
  const before = structuredClone(owned);
  llama2.encode("Something else entirely", options);
  expect(owned).toEqual(before);
  expect(borrowed).not.toEqual(before);
});
