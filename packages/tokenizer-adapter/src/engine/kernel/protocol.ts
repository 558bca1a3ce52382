// The numbers that the kernel and its host agree on. This file is both TypeScript and AssemblyScript.

/** The kernel takes a text in windows of this many UTF-16 units, so its memory never grows with the text. */
export const WINDOW_UNITS = 1 << 15;
export const WINDOW_BYTES = 3 * WINDOW_UNITS;

/** The word cache packs an id into 20 bits. */
export const MAX_KERNEL_IDS = 1 << 20;
/** The most merges, or bytes of all tokens of a trie, that the pair table can number. */
export const MAX_KERNEL_ENTRIES = (1 << 21) - 2;

/** The cache starts out with these tokens. Later ones are rare words, which would not repay the time. */
export const SEEDED_TOKENS = 1 << 16;

/** The odd factor of the hash of a token's spelling. */
export const SPELLING_HASH_FACTOR = 0x2c1b3c6d;
/** In a slot of the table of spellings, the bits that hold an id plus 1. */
export const INDEX_ID_MASK = 2 * MAX_KERNEL_IDS - 1;

// The scanners, each of which stands for a way of splitting text into words.
export const NO_SCANNER = 0;
export const BERT_SCANNER = 1;
export const METASPACE_SCANNER = 2;
export const GPT2_SCANNER = 3;
export const GPT4_SCANNER = 4;
export const O200K_SCANNER = 5;
export const TEKKEN_SCANNER = 6;
export const DEEPSEEK_SCANNER = 7;
export const KIMI_SCANNER = 8;

// The classes of a character, as bits. It has exactly one of the first four.
export const LETTER = 1;
export const NUMBER = 2;
export const SPACE = 4;
export const OTHER = 8;
/** It may stand among capitals: it is one, or it is a mark or a letter without case. */
export const UPPER = 16;
/** It may stand among small letters. */
export const LOWER = 32;
/** `\p{P}` or `\p{S}`. */
export const SYMBOL = 64;
/** What BERT takes for punctuation. */
export const PUNCTUATION = 128;
/** For Kimi, the same bit marks the Han script. */
export const HAN = 128;

// What a caller wants to know of each token, beside its id. Each level includes the one before.
export const IDS_ONLY = 0;
export const WITH_OFFSETS = 1;
export const WITH_WORD_IDS = 2;
