// ByT5 has no vocabulary: a token is a byte of the text's UTF-8, or one of a few special tokens.
import { checkEncodeOptions, checkList, DECODE_OPTIONS, refuseUnknownId, toNumber } from "../arguments.js";
import { checkText } from "../inputs/check-text.js";
import type {
  AddedToken,
  DecodeOptions,
  EncodeOptions,
  Encoding,
  EncodingWithOffsets,
  LayoutPart,
  StreamDecoder,
  TokenIds,
  Tokenizer,
  Utf16Span,
} from "../tokenizer.js";
import { check } from "../tokenizer-error.js";

/** Byte b has the id b + 3, after `<pad>`, `</s>` and `<unk>`. */
const FIRST_BYTE_ID = 3;
const FIRST_EXTRA_ID: number = FIRST_BYTE_ID + 256;
export const DEFAULT_EXTRA_IDS = 125;

/** Options of `createByT5Tokenizer`. */
export interface ByT5Options {
  /** How many `<extra_id_N>` tokens follow the bytes. Default: 125. */
  readonly extraIds?: number;
}

const EOS: LayoutPart = { kind: "token", id: 1, typeId: 0 };
const FIRST: LayoutPart = { kind: "sequence", sequence: 0, typeId: 0 };
const SECOND: LayoutPart = { kind: "sequence", sequence: 1, typeId: 0 };

/**
 * ByT5's tokenizer, which needs no files: `<pad>` is 0, `</s>` 1, `<unk>` 2, byte b is b + 3 and `<extra_id_N>` 259 + N.
 *
 * @example
 * createByT5Tokenizer().encode("é<extra_id_0>").ids; // [198, 172, 259, 1]
 */
export function createByT5Tokenizer(options: ByT5Options = {}): Tokenizer {
  const { extraIds = DEFAULT_EXTRA_IDS } = check.known(options, { extraIds: true });
  const addedTokens = byT5AddedTokens(check.count("extraIds", extraIds, 0, 100_000));
  const specials = new Map(addedTokens.map((token) => [token.text, token]));
  const vocabSize = FIRST_EXTRA_ID + extraIds;

  function idToToken(given: number | bigint): string | undefined {
    const id = toNumber(given);
    if (!Number.isInteger(id)) return undefined;
    return isByte(id) ? String.fromCharCode(id - FIRST_BYTE_ID) : addedTokens[id < FIRST_BYTE_ID ? id : id - 256]?.text;
  }

  function tokenToId(token: string): number | undefined {
    return check.text("token", token).length === 1 && token <= "\xff"
      ? FIRST_BYTE_ID + token.charCodeAt(0)
      : specials.get(token)?.id;
  }

  /** The UTF-8 of an id; every special token is spelt in ASCII. */
  function appendBytes(bytes: number[], id: number, options: DecodeOptions): number[] {
    const token = idToToken(id) ?? "";
    if (token === "") refuseUnknownId(id, vocabSize, options);
    if (isByte(id) || !options.skipSpecialTokens)
      for (let at = 0; at < token.length; at++) bytes.push(token.charCodeAt(at));
    return bytes;
  }

  function decode(ids: TokenIds, options: DecodeOptions = {}): string {
    checkList("ids", ids);
    check.known(options, DECODE_OPTIONS);
    const bytes: number[] = [];
    for (let at = 0; at < ids.length; at++) appendBytes(bytes, toNumber(ids[at]), options);
    return wholeText.decode(new Uint8Array(bytes));
  }

  function createDecoder(options: DecodeOptions = {}): StreamDecoder {
    check.known(options, DECODE_OPTIONS);
    const stream = new TextDecoder("utf-8", { ignoreBOM: true });
    return {
      push: (id) => stream.decode(new Uint8Array(appendBytes([], toNumber(id), options)), { stream: true }),
      end: () => stream.decode(),
    };
  }

  const wholeText = new TextDecoder("utf-8", { ignoreBOM: true });
  const [pad, eos, unk] = addedTokens.slice(0, FIRST_BYTE_ID).map(({ id, text }) => ({ id, text }));
  return {
    vocabSize,
    addedTokens,
    specialTokens: { pad, eos, unk },
    layout: { single: [FIRST, EOS], pair: [FIRST, EOS, SECOND, EOS] },
    config: {
      paddingSide: "right",
      truncationSide: "right",
      chatTemplates: {},
      tokenizerClass: "ByT5Tokenizer",
      isEncoderDecoder: true,
    },
    notices: [],
    encode: (text: string, options: EncodeOptions = {}) => encodeBytes(text, specials, options) as EncodingWithOffsets,
    decode,
    createDecoder,
    tokenToId,
    idToToken,
  };
}

function isByte(id: number): boolean {
  return id >= FIRST_BYTE_ID && id < FIRST_EXTRA_ID;
}

/** ByT5's special tokens, with Python's flags: `<extra_id_N>` is 259 + N. */
function byT5AddedTokens(extraIds: number): AddedToken[] {
  const flags = { special: true, singleWord: false, normalized: false };
  const controls = ["<pad>", "</s>", "<unk>"].map((text, id) => ({ id, text, ...flags, lstrip: true, rstrip: true }));
  const extras = Array.from({ length: extraIds }, (_, index) => ({
    id: FIRST_EXTRA_ID + index,
    text: `<extra_id_${index}>`,
    ...flags,
    lstrip: false,
    rstrip: false,
  }));
  return [...controls, ...extras];
}

interface SpecialMatch extends Utf16Span {
  readonly id: number;
}

const EOS_ID = 1;
const CANDIDATE = /<(?:pad|\/s|unk|extra_id_\d{1,5})>/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: Python's str.strip removes the four separators too.
const PYTHON_SPACE = /[\p{White_Space}\x1c-\x1f]/u;
const utf8: TextEncoder = new TextEncoder();

function encodeBytes(text: string, specials: ReadonlyMap<string, AddedToken>, options: EncodeOptions): Encoding {
  checkText(text);
  checkEncodeOptions(options);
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
