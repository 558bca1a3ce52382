import { checkText } from "../inputs/check-text.js";
import type { AddedToken, EncodeOptions, Encoding, Utf16Span } from "../tokenizer.js";
import { FIRST_BYTE_ID } from "./vocabulary.js";

interface SpecialMatch extends Utf16Span {
  readonly id: number;
}

const EOS_ID = 1;
const CANDIDATE = /<(?:pad|\/s|unk|extra_id_\d{1,5})>/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: Python's str.strip removes the four separators too.
const PYTHON_SPACE = /[\p{White_Space}\x1c-\x1f]/u;
const utf8: TextEncoder = new TextEncoder();

export function encodeBytes(text: string, specials: ReadonlyMap<string, AddedToken>, options: EncodeOptions): Encoding {
  checkText(text);
  const bytes = utf8.encode(text);
  const ids = new Int32Array(bytes.length + 1);
  const offsets = options.offsets ? new Uint32Array(2 * ids.length) : undefined;
  const wordIds = options.wordIds ? new Int32Array(ids.length).fill(-1) : undefined;
  const matches = findSpecials(text, specials, options.specialTokensAsText);
  const astralWidth = options.offsetUnit === "codePoint" ? 1 : 2;
  let count = 0;
  let word = -1;
  let inWord = false;
  let offset = 0;

  function emit(id: number, width: number): void {
    if (offsets) {
      offsets[2 * count] = offset;
      offsets[2 * count + 1] = offset + width;
    }
    if (wordIds) wordIds[count] = word;
    ids[count++] = id;
  }

  for (let unit = 0, byte = 0, next = 0; unit < text.length; ) {
    const match = next < matches.length && matches[next].start === unit ? matches[next++] : undefined;
    // With no pre-tokenizer, a word is a special token or all that lies between two.
    if (match || !inWord) word++;
    inWord = !match;
    if (match) {
      emit(match.id, match.end - unit);
      offset += match.end - unit;
      for (; unit < match.end; unit++) byte += sequenceLength(bytes[byte]);
      continue;
    }
    const length = sequenceLength(bytes[byte]);
    const width = length === 4 ? astralWidth : 1;
    for (const end = byte + length; byte < end; byte++) emit(FIRST_BYTE_ID + bytes[byte], width);
    unit += length === 4 ? 2 : 1;
    offset += width;
  }
  // Python adds no second EOS to a text that ends in one.
  if (options.addSpecialTokens !== false && ids[count - 1] !== EOS_ID) ids[count++] = EOS_ID;
  return {
    ids: ids.slice(0, count),
    ...(offsets && { offsets: offsets.slice(0, 2 * count) }),
    ...(wordIds && { wordIds: wordIds.slice(0, count) }),
  };
}

function sequenceLength(leadByte: number): number {
  return leadByte < 0x80 ? 1 : Math.clz32(~leadByte << 24);
}

function findSpecials(
  text: string,
  specials: ReadonlyMap<string, AddedToken>,
  asText: EncodeOptions["specialTokensAsText"],
): SpecialMatch[] {
  if (asText === true || !text.includes("<")) return [];
  const spans = asText || [];
  const matches: SpecialMatch[] = [];
  let span = 0;
  for (const { 0: spelling, index } of text.matchAll(CANDIDATE)) {
    const token = specials.get(spelling);
    let [start, end] = [index, index + spelling.length];
    while (span < spans.length && (spans[span].end <= start || spans[span].end === spans[span].start)) span++;
    if (!token || (span < spans.length && spans[span].start < end)) continue;
    const floor = matches.at(-1)?.end ?? 0;
    while (token.lstrip && start > floor && PYTHON_SPACE.test(text[start - 1])) start--;
    while (token.rstrip && end < text.length && PYTHON_SPACE.test(text[end])) end++;
    matches.push({ id: token.id, start, end });
  }
  return matches;
}
