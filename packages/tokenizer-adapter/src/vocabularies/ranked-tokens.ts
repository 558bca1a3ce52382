// tiktoken's vocabulary, which Mistral's Tekken shares: a line for each token, with its bytes in base64 and its rank,
// which is its id. It becomes the stages of a byte-level BPE. No string is made for a token, as there are 200,000.
import { phrase, quote } from "@x/contracts";
import { deriveMerges } from "../engine/models/derive-merges.js";
import { indexSpellings } from "../engine/models/vocabulary.js";
import { CHARACTER_OF_BYTE } from "../engine/text/byte-alphabet.js";
import { BYTE_LEVEL, splitStage } from "../pretrained/stages.js";
import { invalidFile, type JsonObject } from "../pretrained/tokenizer-files.js";
import { check } from "../tokenizer-error.js";

/** The token of a rank is `bytes` from `starts[rank]` to `ends[rank]`. A gap in the ranks is empty. */
export interface RankedTokens {
  readonly bytes: Uint8Array;
  readonly starts: readonly number[];
  readonly ends: readonly number[];
}

/** Above any real vocabulary. */
export const HIGHEST_RANK: number = 2 ** 21 - 2;
const LONGEST_TOKEN_BYTES = 1024;
const [TAB, LINE_FEED, RETURN, BLANK, ZERO, PADDING] = [0x09, 0x0a, 0x0d, 0x20, 0x30, 0x3d];

const DIGIT_OF_BASE64: Int8Array = new Int8Array(256).map((_, byte) =>
  "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/".indexOf(String.fromCharCode(byte)),
);

const isBlank = (byte: number): boolean => byte === BLANK || byte === TAB || byte === RETURN;

export function readRankedTokens(file: Uint8Array): RankedTokens {
  const bytes = new Uint8Array(file.length);
  const starts: number[] = [];
  const ends: number[] = [];
  let length = 0;
  const hasByteOrderMark = file[0] === 0xef && file[1] === 0xbb && file[2] === 0xbf;
  for (let at = hasByteOrderMark ? 3 : 0, line = 1; at < file.length; at++, line++) {
    while (at < file.length && isBlank(file[at])) at++;
    if (at === file.length || file[at] === LINE_FEED) continue;

    const start = length;
    let spareBits = 0;
    for (let bits = 0; at < file.length && DIGIT_OF_BASE64[file[at]] >= 0; at++) {
      bits = (bits << 6) | DIGIT_OF_BASE64[file[at]];
      spareBits += 6;
      if (spareBits < 8) continue;
      spareBits -= 8;
      bytes[length++] = bits >> spareBits;
    }
    while (at < file.length && file[at] === PADDING) at++;
    const tokenEnd = at;
    while (at < file.length && isBlank(file[at])) at++;
    const rankStart = at;
    let rank = 0;
    for (; at < file.length && file[at] >= ZERO && file[at] <= ZERO + 9; at++) rank = 10 * rank + file[at] - ZERO;
    const hasRank = rankStart > tokenEnd && at > rankStart && rank <= HIGHEST_RANK;
    while (at < file.length && isBlank(file[at])) at++;

    const hasToken = length > start && length - start <= LONGEST_TOKEN_BYTES && spareBits < 6;
    const endsLine = at === file.length || file[at] === LINE_FEED;
    if (!hasToken || !hasRank || !endsLine || (rank < ends.length && ends[rank] > 0)) {
      throw invalidFile("The file", phrase`is damaged: line ${line} is not a token in base64 and a new rank.`);
    }
    while (ends.length <= rank) {
      starts.push(0);
      ends.push(0);
    }
    starts[rank] = start;
    ends[rank] = length;
  }
  return { bytes: bytes.subarray(0, length), starts, ends };
}

/** The stages of a `tokenizer.json`. `specials` has the text of each id that is no rank. */
export function rankedStages(
  ranked: RankedTokens,
  specials: ReadonlyMap<number, string>,
  split: JsonObject,
): JsonObject {
  const vocab = indexSpellings(spellInAlphabet(ranked, specials), (token) =>
    invalidFile("The file", phrase`is damaged: it has the token ${quote(token)} twice.`),
  );
  const { isComplete, ...merges } = deriveMerges(spellInByteTokens(ranked));
  return {
    pre_tokenizer: { type: "Sequence", pretokenizers: [split, BYTE_LEVEL] },
    // A token that merging never reaches is still taken where it is a whole word.
    model: { type: "BPE", vocab, merges: { ...merges, areTexts: true }, ignore_merges: !isComplete },
    decoder: BYTE_LEVEL,
  };
}

function spellInAlphabet(
  { bytes, starts, ends }: RankedTokens,
  specials: ReadonlyMap<number, string>,
): { bytes: Uint8Array; bounds: Int32Array } {
  const size = [...specials.keys()].reduce((most, id) => Math.max(most, id + 1), ends.length);
  const encoder = new TextEncoder();
  const others: Uint8Array[] = [];
  // A gap gets a token that no text spells, as a space is not in the alphabet. So new tokens follow the highest id.
  for (let id = 0; id < size; id++) if (!ends[id]) others.push(encoder.encode(specials.get(id) ?? `[unused ${id}]`));

  const spelled = new Uint8Array(others.reduce((sum, { length }) => sum + length, 2 * bytes.length));
  const bounds = new Int32Array(size + 1);
  for (let id = 0, other = 0, length = 0; id < size; id++) {
    if (id >= ends.length || ends[id] === 0) {
      spelled.set(others[other], length);
      length += others[other++].length;
    } else {
      for (let at = starts[id]; at < ends[id]; at++) {
        const point = CHARACTER_OF_BYTE[bytes[at]];
        if (point >= 0x80) spelled[length++] = 0xc0 | (point >> 6);
        spelled[length++] = point < 0x80 ? point : 0x80 | (point & 0x3f);
      }
    }
    bounds[id + 1] = length;
  }
  return { bytes: spelled.slice(0, bounds[size]), bounds };
}

function spellInByteTokens({ bytes, starts, ends }: RankedTokens): { symbols: Int32Array; bounds: Int32Array } {
  const byteIds = new Int32Array(256).fill(-1);
  for (let id = 0; id < ends.length; id++) if (ends[id] - starts[id] === 1) byteIds[bytes[starts[id]]] = id;
  if (byteIds.includes(-1)) throw invalidFile("The file", "is damaged: some bytes have no token.");
  const symbols = new Int32Array(bytes.length);
  const bounds = new Int32Array(ends.length + 1);
  for (let id = 0, length = 0; id < ends.length; id++) {
    for (let at = starts[id]; at < ends[id]; at++) symbols[length++] = byteIds[bytes[at]];
    bounds[id + 1] = length;
  }
  return { symbols, bounds };
}

/** The stage that splits by a pattern of tiktoken's, which passes over whatever the pattern does not match. */
export function tiktokenSplit(pattern: string): JsonObject {
  return { ...splitStage(toOniguruma(pattern), "Removed"), invert: true };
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
