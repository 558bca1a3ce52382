// The split patterns of the byte-level models that have scanners, spelled as their `tokenizer.json` spells them.

const CONTRACTION = "(?i:'s|'t|'re|'ve|'m|'ll|'d)";
const BEFORE_LETTERS = String.raw`[^\r\n\p{L}\p{N}]?`;
const UPPER = String.raw`[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]`;
const LOWER = String.raw`[\p{Ll}\p{Lm}\p{Lo}\p{M}]`;
const SPACES = String.raw`\s*[\r\n]+|\s+(?!\S)|\s+`;

export const GPT2_PATTERN: string = String.raw`'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+`;

/** Also Llama 3's. */
export const GPT4_PATTERN: string = String.raw`${CONTRACTION}|${BEFORE_LETTERS}\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|${SPACES}`;

export const QWEN2_PATTERN: string = String.raw`${CONTRACTION}|${BEFORE_LETTERS}\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|${SPACES}`;

export const QWEN3_5_PATTERN: string = String.raw`${CONTRACTION}|${BEFORE_LETTERS}[\p{L}\p{M}]+|\p{N}| ?[^\s\p{L}\p{M}\p{N}]+[\r\n]*|${SPACES}`;

/** GPT-4o's, gpt-oss's and Llama 4's. */
export const O200K_PATTERN: string = casedPattern(`${CONTRACTION}?`, String.raw`\p{N}{1,3}`);

/** Mistral's. */
export const TEKKEN_PATTERN: string = casedPattern("", String.raw`\p{N}`);

/** o200k's, but for slashes, and with a run of Han as a word of its own. */
export const KIMI_PATTERN: string = String.raw`[\p{Han}]+|${O200K_PATTERN}`
  .replaceAll(String.raw`\p{M}]`, String.raw`\p{M}&&[^\p{Han}]]`)
  .replace("/]", "]");

/** DeepSeek-V3's three stages. */
export const DEEPSEEK_PATTERNS: readonly string[] = [
  String.raw`\p{N}{1,3}`,
  "[\u4e00-\u9fa5\u3040-\u309f\u30a0-\u30ff]+",
  "[!\"#$%&'()*+,\\-./:;<=>?@\\[\\\\\\]^_`{|}~][A-Za-z]+|[^\r\n\\p{L}\\p{P}\\p{S}]?[\\p{L}\\p{M}]+| ?[\\p{P}\\p{S}]+[\r\n]*|\\s*[\r\n]+|\\s+(?!\\S)|\\s+",
];

/** DeepSeek Coder's five stages, as llama.cpp runs them. */
export const CODER_PATTERNS: readonly string[] = [
  String.raw`[\r\n]`,
  String.raw`\s?\p{L}+`,
  String.raw`\s?\p{P}+`,
  String.raw`(?:(?!\s)[\x{800}-\x{9fa5}\x{ac00}-\x{d7ff}])+`,
  String.raw`\p{N}`,
];

/** The patterns whose matches leave nothing of a text between them. */
export const COVERING_PATTERNS: readonly string[] = [
  GPT2_PATTERN,
  GPT4_PATTERN,
  QWEN2_PATTERN,
  QWEN3_5_PATTERN,
  O200K_PATTERN,
  TEKKEN_PATTERN,
  KIMI_PATTERN,
];

function casedPattern(afterLetters: string, digits: string): string {
  const words = [`${UPPER}*${LOWER}+`, `${UPPER}+${LOWER}*`].map((letters) => BEFORE_LETTERS + letters + afterLetters);
  return [...words, digits, String.raw` ?[^\s\p{L}\p{N}]+[\r\n/]*`, SPACES].join("|");
}
