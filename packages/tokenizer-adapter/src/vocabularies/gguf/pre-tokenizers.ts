// A GGUF file does not hold its split patterns, only their name: `tokenizer.ggml.pre`. This is what each name means to
// llama.cpp. Its patterns are not always the model's own, since its matcher knows the case of ASCII letters alone and
// sees all other white space as one character. Where the two differ, these follow llama.cpp.
import {
  CODER_PATTERNS,
  DEEPSEEK_PATTERNS,
  GPT2_PATTERN,
  GPT4_PATTERN,
  QWEN2_PATTERN,
  QWEN3_5_PATTERN,
} from "../../engine/patterns/split-patterns.js";
import { replaceStage } from "../../pretrained/stages.js";
import { isAmong } from "../../pretrained/tokenizer-classes.js";
import type { JsonObject } from "../../pretrained/tokenizer-files.js";

export interface GgufPreTokenizer {
  /** Each pattern splits the pieces that the one before left, and keeps what lies between its matches. */
  readonly patterns: readonly string[];
  /** A word that is a token is taken whole, whatever the merges would make of it. */
  readonly ignoresMerges?: true;
  /** BOS goes before a text, unless the file says otherwise. */
  readonly addsBos?: true;
  /** Tokens are spelt in characters, and not in GPT-2's alphabet of bytes. */
  readonly spellsCharacters?: true;
  readonly normalizers?: readonly JsonObject[];
}

const re = String.raw;
const either = (...patterns: string[]): string => patterns.join("|");
/** A run of these characters, less the white space among them. */
const runOf = (ranges: string): string => re`(?:(?!\s)[${ranges}])+`;

// The parts of the usual patterns.
const CONTRACTION = "(?:'[sS]|'[tT]|'[rR][eE]|'[vV][eE]|'[mM]|'[lL][lL]|'[dD])";
const LEAD = re`[^\r\n\p{L}\p{N}]?`;
const WORD = re`${LEAD}\p{L}+`;
const MARKED_WORD = re`${LEAD}[\p{L}\p{M}]+`;
const [UPPER, LOWER] = [re`(?:(?![a-z])[\p{L}\p{M}])`, re`(?:(?![A-Z])[\p{L}\p{M}])`];
const CASED_WORD = `(?:${LEAD}${UPPER}*${LOWER}+|${LEAD}${UPPER}+${LOWER}*)`;
const DIGIT = re`\p{N}`;
const THREE_DIGITS = re`\p{N}{1,3}`;
const THOUSANDS = re`\p{N}{1,3}(?=(?:\p{N}{3})*(?!\p{N}))`;
const SYMBOLS = re` ?[^\s\p{L}\p{N}]+[\r\n]*`;
const SYMBOLS_AND_SLASH = re` ?[^\s\p{L}\p{N}]+[\r\n/]*`;
const SPACES = re`\s*[\r\n]+|\s+(?!\S)|\s+`;
const LINES = re`[^\n]+|\n+`;

/** Cuts after each group of three digits, counted from the right, but not before a number: x1234 is x1 and 234. */
const NUMBER_GROUPS = [re`(?<=\p{N})(?!\p{N})`, re`\A\P{N}*\p{N}{1,3}(?=(?:\p{N}{3})*\z)|\p{N}{3}`];
const GPT4O = either(`${CASED_WORD}${CONTRACTION}?`, THREE_DIGITS, SYMBOLS_AND_SLASH, SPACES);
const TEKKEN = either(CASED_WORD, DIGIT, SYMBOLS_AND_SLASH, SPACES);
const BLOOM = re` ?[^(\s|.,!?…。，、।۔،)]+`;
const HAN_AND_KANA = re`[\x{4e00}-\x{9fa5}\x{3040}-\x{30ff}]`;
const DEEPSEEK_ASIAN = runOf(re`\x{800}-\x{9fa5}\x{ac00}-\x{d7ff}`);
const DEEPSEEK_WORD = re`[!-/:-@\[-\x{60}{-~][A-Za-z]+|[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+`;
const DEEPSEEK_3 = either(DEEPSEEK_WORD, re` ?[\p{P}\p{S}]+[\r\n]*`, SPACES);
/** The cased letters that DeepSeek LLM lists. */
const DEEPSEEK_LETTERS = [
  "A-Za-z\u00b5\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u01ba\u01bc-\u01bf\u01c4-\u0293\u0295-\u02af\u0370-\u0373\u0376",
  "\u0377\u037b-\u037d\u037f\u0386\u0388-\u038a\u038c\u038e-\u03a1\u03a3-\u03f5\u03f7-\u0481\u048a-\u052f",
  "\u0531-\u0556\u10a0-\u10c5\u13a0-\u13f5\u13f8-\u13fd\u1c90-\u1cba\u1cbd-\u1cbf\u1d00-\u1d2b\u1d6b-\u1d77",
  "\u1d79-\u1d9a\u1e00-\u1f15\u1f18-\u1f1d\u1f20-\u1f45\u1f48-\u1f4d\u1f50-\u1f57\u1f59\u1f5b\u1f5d\u1f5f-\u1f7d",
  "\u1f80-\u1fb4\u1fb6-\u1fbc\u1fbe\u1fc2-\u1fc4\u1fc6-\u1fcc\u1fd0-\u1fd3\u1fd6-\u1fdb\u1fe0-\u1fec\u1ff2-\u1ff4",
  "\u1ff6-\u1ffc\u2102\u2107\u210a-\u2113\u2115\u2119-\u211d\u2124\u2126\u2128\u212a-\u212d\u212f-\u2134\u2139",
  "\u213c-\u213f\u2145-\u2149\u214e\u2183\u2184\u2c00-\u2c7b\u2c7e-\u2ce4\u2ceb-\u2cee\u2cf2\u2cf3\ua640-\ua66d",
  "\ua680-\ua69b\ua722-\ua76f\ua771-\ua787\ua78b-\ua78e\uab70-\uabbf\ufb00-\ufb06\ufb13-\ufb17\uff21-\uff3a",
  "\uff41-\uff5a\u{10400}-\u{1044f}\u{104b0}-\u{104d3}\u{104d8}-\u{104fb}\u{10c80}-\u{10cb2}\u{10cc0}-\u{10cf2}",
  "\u{118a0}-\u{118df}\u{1e900}-\u{1e943}",
].join("");
const KIMI_HAN = re`[\x{3400}-\x{4dbf}\x{4e00}-\x{9fff}\x{f900}-\x{faff}\x{20000}-\x{2a6df}\x{2a700}-\x{2ebef}\x{2f800}-\x{2fa1f}]`;
const RAON_LETTERS = re`(?:(?!${HAN_AND_KANA})\p{L}\p{M}*)+`;
const JAIS_SPACES = ["512", "256", "128", "64", "32", "16", "8", "4", "1,2"].map((count) => re`\s{${count}}(?!\S)`);
const MARK_SPACES = replaceStage(" ", "▁");

const split = (...patterns: string[]): GgufPreTokenizer => ({ patterns });
const whole = (...patterns: string[]): GgufPreTokenizer => ({ patterns, ignoresMerges: true });
const byCharacter = (normalizers: JsonObject[], ...patterns: string[]): GgufPreTokenizer => ({
  patterns,
  normalizers,
  spellsCharacters: true,
});

export const PRE_TOKENIZERS: Readonly<Record<string, GgufPreTokenizer>> = {
  default: split(re`[\p{P}$+<=>^~|]+`, GPT2_PATTERN, re`\p{N}+`, "[0-9]{3}"),

  // After GPT-2
  "gpt-2 phi-2 mpt olmo jais trillion granite-docling gigachat a.x-4.0 mellum modern-bert exaone4 roberta-bpe":
    split(GPT2_PATTERN),
  "jina-es jina-de jina-v1-en jina-v2-es jina-v2-de jina-v2-code": split(GPT2_PATTERN),
  "starcoder refact command-r smollm codeshell exaone minerva-7b mellum2": split(DIGIT, GPT2_PATTERN),
  falcon: split(re`[\p{P}$+<=>^~|\x{60}]+`, GPT2_PATTERN, "[0-9]{3}"),
  chameleon: {
    ...split(
      "<sentinel:[0-9]+>",
      "IMGIMG[A-I]{1,4}Z",
      re`[\t\n]| {4}| {2}`,
      DIGIT,
      re`[\p{P}!-/:-@\[-\x{60}{-~]`,
      GPT2_PATTERN,
    ),
    addsBos: true,
  },

  // After GPT-4
  "dbrx smaug-bpe chatglm-bpe": split(GPT4_PATTERN),
  "glm4 glm5": whole(GPT4_PATTERN),
  "llama3 llama-v3 llama-bpe falcon3 falcon-h1 midm-2.0 lfm2 jina-v5-nano": { ...whole(GPT4_PATTERN), addsBos: true },
  "qwen2 deepseek-r1-qwen kormo f2llmv2 domyn-edge stablelm2 megrez hunyuan solar-open grok-2": split(QWEN2_PATTERN),
  "bailingmoe bailingmoe2 llada-moe": split(QWEN2_PATTERN),
  laguna: split(LINES, QWEN2_PATTERN),
  minicpm5: whole(THREE_DIGITS, GPT4_PATTERN),
  qwen35: split(QWEN3_5_PATTERN),
  "seed-coder": split(either(CONTRACTION, WORD, DIGIT, re` ?[^\s\p{L}\p{N}]+`, SPACES)),
  ufakzeka: split(either(WORD, DIGIT, SYMBOLS, SPACES)),
  "jais-2": split(either(CONTRACTION, WORD, THREE_DIGITS, SYMBOLS, re`\s*[\r\n]+`, ...JAIS_SPACES, re`\s`)),
  "k2-horizon": split(either(CONTRACTION, re`${LEAD}[\p{L}\p{M}\x{200c}\x{200d}]+`, THREE_DIGITS, SYMBOLS, SPACES)),
  "kimi-k2": split(
    either(`${KIMI_HAN}+`, re`${LEAD}(?:(?!${KIMI_HAN})\p{L})+${CONTRACTION}?`, THREE_DIGITS, SYMBOLS, SPACES),
  ),
  "exaone-moe": split(
    either(CONTRACTION, re`${LEAD}\p{L}\p{M}*(?: ?\p{L}\p{M}*)*`, DIGIT, re` ?[^\s\p{L}\p{N}]+[\r\n/]?`, SPACES),
  ),
  raon: split(
    either(` ?${HAN_AND_KANA}+`, ` ?${RAON_LETTERS}(?: ${RAON_LETTERS})*`, THOUSANDS, SYMBOLS_AND_SLASH, SPACES),
  ),

  // After GPT-4o
  "gpt-4o llama4 kanana2 talkie minimax-m2": split(GPT4O),
  "inkling2 granite-embed-multi-97m": whole(GPT4O),
  "tekken pixtral": { ...whole(TEKKEN), addsBos: true },
  "tekken-num3": { ...whole(either(CASED_WORD, THOUSANDS, SYMBOLS_AND_SLASH, SPACES)), addsBos: true },
  "nemotron-3.5-embed": {
    ...whole(TEKKEN),
    addsBos: true,
    normalizers: [replaceStage({ Regex: re`(?<=[\[<])\x{200c}` }, "")],
  },
  "tiny_aya cohere2moe": split(
    ...NUMBER_GROUPS,
    either(`${MARKED_WORD}${CONTRACTION}?`, THREE_DIGITS, SYMBOLS_AND_SLASH, SPACES),
  ),
  flint: split(
    THREE_DIGITS,
    `${HAN_AND_KANA}+`,
    either(`${MARKED_WORD}${CONTRACTION}?`, re` ?[\p{P}\p{S}]+[\r\n]*`, SPACES),
  ),
  youtu: whole(
    either("[가-힣ㄱ-ㆎ]+", re`[！…“”‘’—：；，\x{3001}-\x{303f}\x{fe30}-\x{fe4f}]+`, "[ㄅ-ㄯ]+", `${HAN_AND_KANA}+`),
    either(`${MARKED_WORD}${CONTRACTION}?`, DIGIT, SYMBOLS_AND_SLASH, SPACES),
  ),

  // After DeepSeek
  "deepseek-llm": split(
    re`[\r\n]`,
    re`\s?[${DEEPSEEK_LETTERS}]+`,
    re`\s?[!-/:-~！-／：-～‘-‟、。]+`,
    re`(?<!\s)\s+\z`,
    DEEPSEEK_ASIAN,
    re`\p{N}+`,
  ),
  "deepseek-coder": split(...CODER_PATTERNS),
  "deepseek-v3 hunyuan-dense hy_v4 joyai-llm": split(...DEEPSEEK_PATTERNS),
  spark2_5: split(
    THREE_DIGITS,
    `${HAN_AND_KANA}+`,
    either(DEEPSEEK_WORD, re` ?[\p{P}\p{S}]+|[\r\n]|\s+(?!\S)|\s+`),
    DIGIT,
  ),
  afmoe: split(
    ...NUMBER_GROUPS,
    runOf(
      re`\x{e40}-\x{eff}\x{1000}-\x{109f}\x{1100}-\x{11ff}\x{1780}-\x{17ff}\x{2f00}-\x{2fdf}\x{3040}-\x{30ff}\x{3400}-\x{4dbf}\x{4e00}-\x{faff}\x{ff65}-\x{ff9f}`,
    ),
    DEEPSEEK_3,
  ),

  // Others
  "bloom poro-chat gpt3-finnish": split(BLOOM),
  viking: split(BLOOM, DIGIT),
  superbpe: split(re`\p{N}+`, "(?=(?:[0-9]{3})+(?![0-9]))"),
  zonos3: split(re`\p{N}{1,3}| ?[^\s\p{L}\p{N}]{2,}[\r\n/]*| +(?!\S)`),
  "gemma4 granite-embed-multi-311m sarvam-moe domyn-small": byCharacter([MARK_SPACES], LINES),
  mmbert: byCharacter([MARK_SPACES, replaceStage({ Regex: re`(?<![^\n])(?=[^\n▁])` }, "▁")], re`\n+|▁[^▁\n]*`),
  soprano: byCharacter(
    [replaceStage({ Regex: re`\s+` }, " "), { type: "Lowercase" }],
    DIGIT,
    re`\s+|[\p{L}\p{N}_]+|[^\p{L}\p{N}_\s]+`,
  ),
  whitespace: byCharacter([], re`\S+`),
};

export function findPreTokenizer(name: string): GgufPreTokenizer | undefined {
  return Object.entries(PRE_TOKENIZERS).find(([names]) => isAmong(name, names))?.[1];
}
