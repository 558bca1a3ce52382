// PraX's models are ByT5's: three control ids, an id for each byte, and 125 extra ids. PraX gives the last three of
// those a meaning, and numbers its examples with the others.
import { phrase, quote } from "@x/contracts";
import type { Tokenizer } from "@x/tokenizer-adapter";
import { createByT5Tokenizer } from "@x/tokenizer-adapter/byt5";
import { check } from "../check.js";
import { RegexError } from "../regex-error.js";

/** Opens the pattern in a PraX model's text. */
export const PROGRAM_TOKEN = "<extra_id_124>";

/** Opens the examples in a PraX model's text. */
export const EXAMPLES_TOKEN = "<extra_id_123>";

/** Opens the true pattern in a PraX model's text. */
export const TRUE_PROGRAM_TOKEN = "<extra_id_122>";

const EOS_ID = 1;
const FIRST_BYTE_ID = 3;
const FIRST_EXTRA_ID = 259;
const CONTROL_TOKEN = /<(?:pad|\/s|unk)>/g;

let tokenizer: Tokenizer | undefined;

function byT5(): Tokenizer {
  tokenizer ??= createByT5Tokenizer();
  return tokenizer;
}

/** Rows for a ByT5 listener or speaker, as columns. */
export interface TextBatch {
  /** A missing context, as when no example has been given yet, is read as one space. */
  readonly context: readonly (string | null | undefined)[];
  readonly target: readonly string[];
}

/** The columns that a sequence-to-sequence trainer reads. */
export interface TokenizedBatch {
  readonly input_ids: Int32Array[];
  readonly attention_mask: Int32Array[];
  readonly labels: Int32Array[];
}

/** Options of `preprocessBatch`. */
export interface PreprocessOptions {
  /** Cut each context and target to this many ids, its EOS included. Default: no limit, as ByT5 has none. */
  readonly maxLength?: number;
  /** Read `<pad>`, `</s>` and `<unk>` as tokens, as Python does, and not as text. Default: false. */
  readonly parseControlTokens?: boolean;
}

/**
 * Tokenizes contexts and targets with ByT5. Each `<extra_id_N>` is one token.
 *
 * @example
 * preprocessBatch({ context: ["a+"], target: ["a"] }); // input_ids: [[100, 46, 1]], labels: [[100, 1]]
 */
export function preprocessBatch({ context, target }: TextBatch, options: PreprocessOptions = {}): TokenizedBatch {
  check.known(options, { maxLength: true, parseControlTokens: true });
  if (options.maxLength !== undefined) check.count("maxLength", options.maxLength, 1);
  if (context.length !== target.length) {
    throw new RegexError("invalid-example", phrase`There are ${context.length} contexts but ${target.length} targets.`);
  }
  const inputIds = context.map((text, row) => encode(text ?? " ", `context[${row}]`, options));
  return {
    input_ids: inputIds,
    attention_mask: inputIds.map((ids) => new Int32Array(ids.length).fill(1)),
    labels: target.map((text, row) => encode(text, `target[${row}]`, options)),
  };
}

function encode(text: unknown, cell: string, { maxLength, parseControlTokens }: PreprocessOptions): Int32Array {
  if (typeof text !== "string" || !text.isWellFormed()) {
    throw new RegexError("invalid-example", phrase`${cell} must be a well-formed string, but is ${quote(text)}.`);
  }
  const specialTokensAsText =
    !parseControlTokens &&
    Array.from(text.matchAll(CONTROL_TOKEN), (match) => ({ start: match.index, end: match.index + match[0].length }));
  const { ids } = byT5().encode(text, { specialTokensAsText });
  return maxLength === undefined || ids.length <= maxLength ? ids : ids.slice(0, maxLength).fill(EOS_ID, -1);
}

/** Options of `decodeBeams`. */
export interface DecodeBeamsOptions {
  /** Leave out padding, EOS, unknown and negative ids, which are otherwise written like `<1>`. Default: true. */
  readonly skipSpecialTokens?: boolean;
  /** Leave out every `<extra_id_N>`. Default: false. */
  readonly skipPositionTokens?: boolean;
  /** Ignore what follows the first EOS. Default: false. */
  readonly stopAtEos?: boolean;
}

type Beam = ArrayLike<number | bigint>;

/**
 * The text of each beam, from a ByT5 model's ids. It takes a list of beams, as `generate()` gives, or such a list for
 * each input, and keeps that shape. Bytes that are not UTF-8 become U+FFFD.
 *
 * @example
 * decodeBeams([[0, 100, 46, 1], [0, 198, 172, 1]]); // ["a+", "é"]
 * decodeBeams([[[0, 100, 46, 1], [0, 198, 172, 1]]]); // [["a+", "é"]]
 */
export function decodeBeams(outputs: readonly (readonly Beam[])[], options?: DecodeBeamsOptions): string[][];
export function decodeBeams(beams: readonly Beam[], options?: DecodeBeamsOptions): string[];
export function decodeBeams(outputs: readonly unknown[], options: DecodeBeamsOptions = {}): unknown[] {
  check.known(options, { skipSpecialTokens: true, skipPositionTokens: true, stopAtEos: true });
  if (!Array.isArray(outputs) || !outputs.every(isList)) {
    const advice = "For one beam, give [ids]. For a tensor, give its tolist().";
    throw new RegexError("invalid-option", `decodeBeams takes a list of beams, each a list of ids. ${advice}`);
  }
  const holdsBeams = outputs.some((item) => item.length > 0 && !isList(item[0]));
  return outputs.map((item) => (holdsBeams ? decodeBeam(item, options) : decodeBeams(item as Beam[], options)));
}

function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || ArrayBuffer.isView(value);
}

function decodeBeam(beam: ArrayLike<unknown>, options: DecodeBeamsOptions): string {
  const { skipSpecialTokens = true, skipPositionTokens = false, stopAtEos = false } = options;
  const { vocabSize } = byT5();
  const decoder = byT5().createDecoder();
  let text = "";
  for (const id of Array.from(beam, Number)) {
    if (!Number.isInteger(id) || id >= vocabSize) {
      throw new RegexError("unknown-id", phrase`The id ${id} is not one of ByT5's, which end at ${vocabSize - 1}.`);
    }
    if (id < FIRST_BYTE_ID) text += skipSpecialTokens ? "" : `${decoder.end()}<${id}>`;
    else if (id < FIRST_EXTRA_ID || !skipPositionTokens) text += decoder.push(id);
    if (stopAtEos && id === EOS_ID) break;
  }
  return text + decoder.end();
}
