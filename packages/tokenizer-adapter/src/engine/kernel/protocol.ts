// The numbers that the kernel and its host agree on. This file is both TypeScript and AssemblyScript.

/** The kernel takes a text in windows of this many UTF-16 units, so its memory never grows with the text. */
export const WINDOW_UNITS = 1 << 15;
export const WINDOW_BYTES = 3 * WINDOW_UNITS;

/** The word cache packs an id into 20 bits. */
export const MAX_KERNEL_IDS = 1 << 20;
/** The most merges that the kernel can number. */
export const MAX_KERNEL_MERGES = (1 << 21) - 2;
/** The most bytes of all tokens. XLM-RoBERTa's have 2.6 MB. */
export const MAX_KERNEL_SPELLINGS = 1 << 26;

/** The cache is given the vocabulary's own words after this much text. Less would not repay the time. */
export const SEEDING_BYTES = 1 << 18;

/** The odd factor of the hash of a token's spelling. */
export const SPELLING_HASH_FACTOR = 0x2c1b3c6d;
/** In a slot of the table of spellings, the bits that hold an id plus 1. */
export const INDEX_ID_MASK = 2 * MAX_KERNEL_IDS - 1;

/** The most nodes in the trie of the added tokens. */
export const MAX_TRIE_NODES = 1 << 16;
// What a node of that trie may have in the place of an id.
export const NO_TOKEN = -2;
/** The kernel also gives this in the place of a number of tokens. */
export const NEEDS_STAGES = -1;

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
export const CODER_SCANNER = 9;

// How a vocabulary spells text: as it is, in GPT-2's alphabet of bytes, or with the marker for each blank.
export const PLAIN_ALPHABET = 0;
export const BYTE_ALPHABET = 1;
export const MARKED_ALPHABET = 2;
export const SPACE_MARKER = 0x2581;

// What a rewriting does to the visible characters of ASCII.
export const SAME_ASCII = 0;
export const LOWER_ASCII = 1;
export const OTHER_ASCII = 2;

// What becomes of a run of blanks. It stays, or it is one blank that came from its first, its last, or what follows it.
export const KEEP_BLANKS = 0;
export const FIRST_BLANK = 1;
export const LAST_BLANK = 2;
export const NEXT_CHARACTER = 3;

// The blank before a text: none, one unless it starts with one, always one, or always one that came from no character.
export const NO_PREFIX = 0;
export const MISSING_PREFIX = 1;
export const ALWAYS_PREFIX = 2;
export const EMPTY_PREFIX = 3;

/** What a character becomes depends on its neighbours. */
export const IN_CONTEXT = -1;
/** A rule for several characters may start with this one. */
export const LEADS = 64;
export const MAX_REPLACEMENT_BYTES = 31;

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
/** What BERT takes for punctuation or, for DeepSeek Coder, `\p{P}`. */
export const PUNCTUATION = 128;
/** For Kimi, the same bit marks the Han script. */
export const HAN = 128;

// What a caller wants to know of each token, beside its id. Each level includes the one before.
export const IDS_ONLY = 0;
export const WITH_OFFSETS = 1;
export const WITH_WORD_IDS = 2;
