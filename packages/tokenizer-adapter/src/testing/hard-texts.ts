// Texts and tokenizers that bring out the faults of an engine.
import {
  CODER_PATTERNS,
  DEEPSEEK_PATTERNS,
  GPT2_PATTERN,
  GPT4_PATTERN,
  KIMI_PATTERN,
  O200K_PATTERN,
  QWEN2_PATTERN,
  QWEN3_5_PATTERN,
  TEKKEN_PATTERN,
} from "../engine/patterns/split-patterns.js";
import { CHARACTER_OF_BYTE } from "../engine/text/byte-alphabet.js";

/** Something of each class that a pattern or a normalizer tells apart, and each end of a range of UTF-8. */
export const HARD_PIECES: readonly string[] = [
  ..."aeZQ19 \n\r\t'./-_`@[{~!$▁éÉßǅʰΣİſяЯ٣½Ⅷ²—’€´",
  ..."\0\v\f\x1c\x7f\x85\xa0\xad\u1680\u2003\u2028\u3000\u200b\u200d\ufeff\ufffd\u07ff\u0800\uffff",
  ..."\u0301\u0323\u0308\u0345\u05b4\u064e\u0651\u093f\u094d\u0e33\u0e49\u0600\u0f73\u1ad0\u20e3\ufe0f",
  ..."한\u1112\u1161\u11abｶﾞﬁﷺ㋿नกب六七々〇⺀の\u3099・カ。，\u9fa6😀🏽𠀀𝟗𝐀\u{1d165}\u{e0041}\u{10ffff}",
  ...["'s", "'T", "'re", "'VE", "'ll", "'Ll", "'m", "'d", "'ſ", "``", "''", "##", "<0x41>", "\r\n", "\n\n", " \n"],
  ...[" ", " ", " ", " ", "  ", "   ", " the", "The", "HTTP", "ing", " cat", "12345", " internationalization"],
  ...["<s>", "</s>", "<mask>", "[MASK]", "<unk>", "<|endoftext|>", "<|im_start|>", "<|eot_id|>", "<think>", "<b>", "<"],
];

/** Numbers from 0 up to a limit, the same for the same seed. */
export function seededNumbers(seed: number): (limit: number) => number {
  let state = seed;
  return (limit) => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    return Math.floor(((Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97) >>> 0) / 2 ** 32) * limit);
  };
}

/** Makes short texts of hard pieces and of any characters. One in 500 has a long run, and a few fill several windows. */
export function hardTexts(seed: number): () => string {
  const below = seededNumbers(seed);
  function piece(): string {
    if (below(12) > 0) return HARD_PIECES[below(HARD_PIECES.length)];
    return String.fromCodePoint(below([0x80, 0x3100, 0x20000, 0x110000][below(4)])).toWellFormed();
  }
  const pieces = (count: number): string => Array.from({ length: count }, piece).join("");
  return () => {
    const kind = below(50_000);
    if (kind === 0) return pieces(30_000);
    if (kind > 100) return pieces(below(11));
    const run = pieces(1 + below(3));
    return pieces(below(4)) + run.repeat(1 + below(kind === 1 ? 80_000 : 1500) / run.length) + pieces(below(4));
  };
}

/** The split patterns that have a scanner in the kernel, and one that has none. */
export const SPLIT_PATTERNS: Readonly<Record<string, readonly string[]>> = {
  "GPT-2": [GPT2_PATTERN],
  "Llama 3": [GPT4_PATTERN],
  "Qwen 2": [QWEN2_PATTERN],
  "Qwen 3.5": [QWEN3_5_PATTERN],
  o200k: [O200K_PATTERN],
  Tekken: [TEKKEN_PATTERN],
  Kimi: [KIMI_PATTERN],
  DeepSeek: DEEPSEEK_PATTERNS,
  "DeepSeek Coder": CODER_PATTERNS,
  other: [String.raw`\p{L}+|\s+`],
};

/** A byte-level `tokenizer.json` in which any two bytes merge, so a word that ends in the wrong place shows in the ids. */
export function pairMergingJson(patterns: readonly string[]): object {
  const below = seededNumbers(1);
  const bytes = Array.from(CHARACTER_OF_BYTE, (unit) => String.fromCharCode(unit));
  const pairs = bytes.flatMap((left) => bytes.map((right) => ({ pair: [left, right], order: below(2 ** 30) })));
  const merges = pairs.sort((first, second) => first.order - second.order).map(({ pair }) => pair);
  const vocab = Object.fromEntries([...bytes, ...merges.map((pair) => pair.join(""))].map((token, id) => [token, id]));
  const splits = patterns.map((Regex) => ({ type: "Split", pattern: { Regex }, behavior: "Isolated", invert: false }));
  const byteLevel = { type: "ByteLevel", add_prefix_space: false, trim_offsets: false, use_regex: false };
  return {
    pre_tokenizer: { type: "Sequence", pretokenizers: [...splits, byteLevel] },
    model: { type: "BPE", vocab, merges },
  };
}
