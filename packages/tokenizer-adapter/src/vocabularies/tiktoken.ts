// A tiktoken file holds neither a split pattern nor special tokens. They are known for OpenAI's published encodings
// and for Kimi's folder, and must be given for any other.
import { option, phrase, quote } from "@x/contracts";
import { GPT2_PATTERN, GPT4_PATTERN, KIMI_PATTERN, O200K_PATTERN } from "../engine/patterns/split-patterns.js";
import { CHARACTER_OF_BYTE } from "../engine/text/byte-alphabet.js";
import { readSettings, type Settings } from "../pretrained/read-settings.js";
import { splitStage } from "../pretrained/stages.js";
import type { TokenizerFiles } from "../pretrained/tokenizer-files.js";
import { check, TokenizerError } from "../tokenizer-error.js";
import { addedToken } from "./conversion.js";
import { HIGHEST_RANK, type RankedTokens, rankedStages, readRankedTokens, tiktokenSplit } from "./ranked-tokens.js";

/** What a tiktoken file leaves unsaid. OpenAI's r50k, p50k, cl100k and o200k need neither, nor does Kimi. */
export interface TiktokenOptions {
  /** The regular expression that splits text into words: `pat_str` in the model's Python code. */
  readonly splitPattern?: string;
  /** The id of each special token, by its text. */
  readonly specialTokenIds?: Readonly<Record<string, number>>;
}

const END = "<|endoftext|>";

/** OpenAI's encodings, by the `fingerprint` of their tokens. */
const ENCODINGS: Readonly<Record<string, Required<TiktokenOptions>>> = {
  // r50k_base and p50k_base
  "50256:e2d0272a": { splitPattern: GPT2_PATTERN, specialTokenIds: { [END]: 50256 } },
  "50281:97ab3f9e": { splitPattern: GPT2_PATTERN, specialTokenIds: { [END]: 50256 } },
  // cl100k_base. `tiktoken` keeps the white space at the end of a text in one word. No token ends in a line break and
  // then spaces, so the usual pattern, which has a scanner, gives the same ids.
  "100256:3a3cfc84": {
    splitPattern: GPT4_PATTERN,
    specialTokenIds: {
      [END]: 100257,
      "<|fim_prefix|>": 100258,
      "<|fim_middle|>": 100259,
      "<|fim_suffix|>": 100260,
      "<|endofprompt|>": 100276,
    },
  },
  // o200k_base
  "199998:2f0d9b17": { splitPattern: O200K_PATTERN, specialTokenIds: { [END]: 199999, "<|endofprompt|>": 200018 } },
};

const KIMI_RESERVED_TOKENS = 256;

/** `files` are those beside it in a model's folder, if any. They may list the special tokens. */
export function convertTiktoken(content: Uint8Array, files: TokenizerFiles, options: TiktokenOptions): TokenizerFiles {
  const ranked = readRankedTokens(content);
  const settings = readSettings(files, undefined, []);
  const { values, listedTokens } = settings;
  const known = kimiEncoding(settings, ranked.ends.length) ?? ENCODINGS[fingerprint(ranked)];
  if (options.splitPattern === undefined && !known) {
    const message = phrase`A tiktoken file does not say how text is split, and this one, with ${ranked.ends.length} tokens, is not a whole r50k, p50k, cl100k or o200k. Give Kimi's whole folder, or another model's pattern as ${option("splitPattern")}.`;
    throw new TokenizerError("unsupported-tokenizer", message);
  }
  const split =
    options.splitPattern === undefined ? splitStage(known.splitPattern) : tiktokenSplit(options.splitPattern);

  const listed = Object.fromEntries(listedTokens.map(({ text, id }) => [text, id]));
  const specialIds = { ...known?.specialTokenIds, ...listed, ...options.specialTokenIds };
  const specials = new Map<number, string>();
  for (const [text, id] of Object.entries(specialIds)) {
    if (ranked.ends[check.count("specialTokenIds", id, 0, HIGHEST_RANK)] > 0 || specials.has(id)) {
      check.fail("specialTokenIds", id, phrase`an id for ${quote(text)} that no other token has`);
    }
    specials.set(id, text);
  }
  const words = new Set(listedTokens.filter(({ special }) => !special).map(({ text }) => text));
  const json = {
    added_tokens: Array.from(specials, ([id, text]) => ({ id, ...addedToken(text, !words.has(text)) })),
    ...rankedStages(ranked, specials, split),
  };
  const config = { ...(END in specialIds && { eos_token: END }), ...values };
  return { ...files, "tokenizer.json": json, "tokenizer_config.json": config };
}

/** Kimi's pattern is in its Python code, which its config names. The ids that the config leaves out are reserved. */
function kimiEncoding(
  { values, config, listedTokens }: Settings,
  ranks: number,
): Required<TiktokenOptions> | undefined {
  const isKimi =
    /\btokenization_(?:kimi|moonshot)\.TikTokenTokenizer\b/.test(JSON.stringify(values.auto_map ?? "")) ||
    (config.tokenizerClass === "TikTokenTokenizer" && config.modelType?.startsWith("kimi"));
  if (!isKimi) return undefined;
  const listedIds = new Set(listedTokens.map(({ id }) => id));
  if (listedIds.size > 0 && listedTokens[0].id !== ranks) {
    const message = phrase`The file has ${ranks} tokens, but the config numbers the next one ${listedTokens[0].id}. Download both again.`;
    throw new TokenizerError("invalid-tokenizer", message);
  }
  const reserved = Array.from({ length: KIMI_RESERVED_TOKENS }, (_, at) => ranks + at).filter(
    (id) => !listedIds.has(id),
  );
  return {
    splitPattern: KIMI_PATTERN,
    specialTokenIds: Object.fromEntries(reserved.map((id) => [`<|reserved_token_${id}|>`, id])),
  };
}

/** The number of ranks, and a hash (FNV-1a) of the tokens in GPT-2's alphabet, with a space between each two. */
function fingerprint({ bytes, starts, ends }: RankedTokens): string {
  let hash = 0x811c9dc5 | 0;
  for (let rank = 0; rank < ends.length; rank++) {
    if (rank > 0) hash = Math.imul(hash ^ 0x20, 0x01000193);
    for (let at = starts[rank]; at < ends[rank]; at++)
      hash = Math.imul(hash ^ CHARACTER_OF_BYTE[bytes[at]], 0x01000193);
  }
  return `${ends.length}:${(hash >>> 0).toString(16)}`;
}
