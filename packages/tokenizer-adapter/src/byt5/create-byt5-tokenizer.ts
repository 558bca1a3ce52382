import { checkCount } from "../inputs/check-option.js";
import type {
  DecodeOptions,
  EncodeOptions,
  EncodingWithOffsets,
  LayoutPart,
  StreamDecoder,
  Tokenizer,
} from "../tokenizer.js";
import { TokenizerError } from "../tokenizer-error.js";
import { encodeBytes } from "./encode-bytes.js";
import { byT5AddedTokens, DEFAULT_EXTRA_IDS, FIRST_BYTE_ID, FIRST_EXTRA_ID } from "./vocabulary.js";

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
export function createByT5Tokenizer({ extraIds = DEFAULT_EXTRA_IDS }: ByT5Options = {}): Tokenizer {
  const addedTokens = byT5AddedTokens(checkCount("extraIds", extraIds, 0, 100_000));
  const specials = new Map(addedTokens.map((token) => [token.text, token]));
  const vocabSize = FIRST_EXTRA_ID + extraIds;

  function idToToken(id: number): string | undefined {
    if (!Number.isInteger(id)) return undefined;
    return isByte(id) ? String.fromCharCode(id - FIRST_BYTE_ID) : addedTokens[id < FIRST_BYTE_ID ? id : id - 256]?.text;
  }

  function tokenToId(token: string): number | undefined {
    return token.length === 1 && token <= "\xff" ? FIRST_BYTE_ID + token.charCodeAt(0) : specials.get(token)?.id;
  }

  /** The UTF-8 of an id; every special token is spelt in ASCII. */
  function appendBytes(bytes: number[], id: number, { skipSpecialTokens }: DecodeOptions): number[] {
    const token = idToToken(id);
    if (token === undefined) {
      throw new TokenizerError("unknown-id", `The id ${id} is outside ByT5's vocabulary, 0 to ${vocabSize - 1}.`);
    }
    if (isByte(id) || !skipSpecialTokens) for (let at = 0; at < token.length; at++) bytes.push(token.charCodeAt(at));
    return bytes;
  }

  function decode(ids: ArrayLike<number>, options: DecodeOptions = {}): string {
    const bytes: number[] = [];
    for (let at = 0; at < ids.length; at++) appendBytes(bytes, ids[at], options);
    return wholeText.decode(new Uint8Array(bytes));
  }

  function createDecoder(options: DecodeOptions = {}): StreamDecoder {
    const stream = new TextDecoder("utf-8", { ignoreBOM: true });
    return {
      push: (id) => stream.decode(new Uint8Array(appendBytes([], id, options)), { stream: true }),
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
    config: { paddingSide: "right", chatTemplates: {}, tokenizerClass: "ByT5Tokenizer", isEncoderDecoder: true },
    warnings: [],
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
