// A tiktoken file has a line for each token: its bytes in base64, and its rank, which is its id. It holds no merges,
// no split pattern and no special tokens. The merges follow from the ranks; the rest is known for OpenAI's published
// encodings, and must be given for any other.
import { option, phrase, quote } from "@x/contracts";
import { GPT2_PATTERN, GPT4_PATTERN, O200K_PATTERN } from "../engine/patterns/split-patterns.js";
import { CHARACTER_OF_BYTE } from "../engine/text/byte-alphabet.js";
import { readSettings } from "../pretrained/read-settings.js";
import { BYTE_LEVEL, splitStage } from "../pretrained/stages.js";
import { invalidFile, readText, type TokenizerFiles } from "../pretrained/tokenizer-files.js";
import { check, TokenizerError } from "../tokenizer-error.js";
import { addedToken, idsByToken } from "./conversion.js";

/** What a tiktoken file leaves unsaid. OpenAI's r50k, p50k, cl100k and o200k need neither. */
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

/** Above any real vocabulary. */
const HIGHEST_RANK = 2 ** 21;
const LONGEST_TOKEN_BYTES = 1024;

/** `files` are those beside it in a model's folder, if any. They may list the special tokens. */
export function convertTiktoken(
  content: Uint8Array | string,
  files: TokenizerFiles,
  options: TiktokenOptions,
): TokenizerFiles {
  const ranked = readRanks(readText({ "The file": content }, "The file") ?? "");
  const known = ENCODINGS[fingerprint(ranked)];
  if (options.splitPattern === undefined && !known) {
    const message = phrase`A tiktoken file does not say how text is split, and this one, with ${ranked.length} tokens, is not a whole r50k, p50k, cl100k or o200k. Give the model's pattern as ${option("splitPattern")}.`;
    throw new TokenizerError("unsupported-tokenizer", message);
  }
  // tiktoken passes over what a pattern does not match. OpenAI's match everything.
  const split =
    options.splitPattern === undefined
      ? splitStage(known.splitPattern)
      : { ...splitStage(toOniguruma(options.splitPattern), "Removed"), invert: true };
  const { merges, isComplete } = deriveMerges(ranked);

  const { values, listedTokens } = readSettings(files, undefined, []);
  const listed = Object.fromEntries(listedTokens.map(({ text, id }) => [text, id]));
  const specialIds = { ...known?.specialTokenIds, ...listed, ...options.specialTokenIds };
  const tokens = [...ranked];
  for (const [text, id] of Object.entries(specialIds)) {
    if (tokens[check.count("specialTokenIds", id, 0, HIGHEST_RANK)] !== undefined) {
      check.fail("specialTokenIds", id, phrase`an id for ${quote(text)} that no other token has`);
    }
    tokens[id] = text;
  }
  const words = new Set(listedTokens.filter(({ special }) => !special).map(({ text }) => text));
  const json = {
    added_tokens: Object.keys(specialIds).map((text) => ({
      id: specialIds[text],
      ...addedToken(text, !words.has(text)),
    })),
    pre_tokenizer: { type: "Sequence", pretokenizers: [split, BYTE_LEVEL] },
    model: {
      type: "BPE",
      // A gap gets a token that no text spells, as a space is not in the alphabet. So new tokens follow the highest id.
      vocab: idsByToken(Array.from(tokens, (token, id) => token ?? `[unused ${id}]`)),
      merges,
      ignore_merges: !isComplete,
    },
    decoder: BYTE_LEVEL,
  };
  const settings = { ...(END in specialIds && { eos_token: END }), ...values };
  return { ...files, "tokenizer.json": json, "tokenizer_config.json": settings };
}

/** The tokens by rank, in GPT-2's alphabet of bytes. There may be gaps. */
function readRanks(text: string): (string | undefined)[] {
  const alphabet = Array.from(CHARACTER_OF_BYTE, (unit) => String.fromCharCode(unit));
  const tokens: (string | undefined)[] = [];
  const seen = new Set<string>();
  for (const [at, line] of text.split("\n").entries()) {
    if (line.trim() === "") continue;
    const [, encoded = "", digits] = /^([A-Za-z0-9+/]+)={0,2}[ \t]+(\d{1,7})\s*$/.exec(line) ?? [];
    const rank = Number(digits);
    const isSound = rank <= HIGHEST_RANK && encoded.length % 4 !== 1 && encoded.length <= (4 * LONGEST_TOKEN_BYTES) / 3;
    let token = "";
    for (const byte of isSound ? atob(encoded) : "") token += alphabet[byte.charCodeAt(0)];
    if (token === "" || tokens[rank] !== undefined || seen.has(token)) {
      throw invalidFile("The file", phrase`is damaged: line ${at + 1} is not a new token in base64 and a new rank.`);
    }
    tokens[rank] = token;
    seen.add(token);
  }
  if (alphabet.some((byte) => !seen.has(byte))) throw invalidFile("The file", "is damaged: some bytes have no token.");
  return tokens;
}

/** The number of ranks and a hash (FNV-1a) of the tokens, which no change of line endings alters. */
function fingerprint(tokens: readonly (string | undefined)[]): string {
  const text = tokens.join(" ");
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return `${tokens.length}:${(hash >>> 0).toString(16)}`;
}

/**
 * tiktoken merges any two neighbours that spell a token, the lowest rank first. Wherever a token arises, its bytes
 * merged as they would on their own, so it has only one last step, and that is its merge.
 *
 * @example
 * // With the ranks  bc < ab < abc:   a b c  →  a bc  →  abc,   so "a bc" is a merge and "ab c" is not.
 */
function deriveMerges(tokens: readonly (string | undefined)[]): { merges: string[]; isComplete: boolean } {
  const ranksByLength: number[][] = [];
  for (const [rank, token] of tokens.entries()) {
    if (token !== undefined && !ranksByLength[token.length]?.push(rank)) ranksByLength[token.length] = [rank];
  }
  const byteRanks = new Map(ranksByLength[1].map((rank) => [tokens[rank]?.charCodeAt(0), rank]));
  // Shorter tokens come first, so the merges inside a token are known, and are found by ranks and not by text.
  const mergedRanks = new Array<Map<number, number> | undefined>(tokens.length).fill(undefined);
  const merges = new Array<string>(tokens.length).fill("");
  let isComplete = true;
  for (const rank of ranksByLength.slice(2).flat()) {
    const token = tokens[rank] as string;
    const parts: number[] = [];
    for (let at = 0; at < token.length; at++) parts.push(byteRanks.get(token.charCodeAt(at)) as number);
    while (parts.length > 2) {
      let [lowest, lowestAt] = [tokens.length, -1];
      for (let at = 0; at + 1 < parts.length; at++) {
        const merged = mergedRanks[parts[at]]?.get(parts[at + 1]) ?? lowest;
        if (merged < lowest) [lowest, lowestAt] = [merged, at];
      }
      if (lowestAt < 0) break;
      parts.splice(lowestAt, 2, lowest);
    }
    // A token that merging never reaches is still taken where it is a whole word.
    isComplete &&= parts.length === 2;
    if (parts.length > 2) continue;
    const [left, right] = parts;
    mergedRanks[left] = (mergedRanks[left] ?? new Map()).set(right, rank);
    merges[rank] = `${tokens[left]} ${tokens[right]}`;
  }
  return { merges: merges.filter(Boolean), isComplete };
}

/** Rust's `^` and `$` are the ends of the text, not of a line, and its `{1,3}+` is possessive, not a repeat. */
function toOniguruma(pattern: string): string {
  const atom = /(\\[pP]\{[^}]*\}|\\.|\[(?:\\.|\[[^\]]*\]|[^\]\\])*\]|.)(\{\d+(?:,\d*)?\}\+)?/gs;
  if (check.text("splitPattern", pattern) === "") check.fail("splitPattern", pattern, "a regular expression");
  return pattern.replace(atom, (whole, item: string, count?: string) => {
    if (count === undefined) return { "^": "\\A", $: "\\z" }[item] ?? whole;
    if (item === ")")
      check.fail("splitPattern", pattern, "a pattern with (?>…) in place of a group's possessive count");
    return `(?>${item}${count.slice(0, -1)})`;
  });
}
