import { RegexError } from "../regex-error.js";
import { byT5, EOS_ID } from "./byt5.js";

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

const CONTROL_TOKEN = /<(?:pad|\/s|unk)>/g;

function encode(text: unknown, cell: string, { maxLength, parseControlTokens }: PreprocessOptions): Int32Array {
  if (typeof text !== "string" || !text.isWellFormed()) {
    throw new RegexError("invalid-example", `${cell} must be a well-formed string, but is ${JSON.stringify(text)}.`);
  }
  const specialTokensAsText =
    !parseControlTokens &&
    Array.from(text.matchAll(CONTROL_TOKEN), (match) => ({ start: match.index, end: match.index + match[0].length }));
  const { ids } = byT5().encode(text, { specialTokensAsText });
  return maxLength === undefined || ids.length <= maxLength ? ids : ids.slice(0, maxLength).fill(EOS_ID, -1);
}

/**
 * Tokenizes contexts and targets with ByT5. Each `<extra_id_N>` is one token.
 *
 * @example
 * preprocessBatch({ context: ["a+"], target: ["a"] }); // input_ids: [[100, 46, 1]], labels: [[100, 1]]
 */
export function preprocessBatch({ context, target }: TextBatch, options: PreprocessOptions = {}): TokenizedBatch {
  const { maxLength = 1 } = options;
  if (!Number.isInteger(maxLength) || maxLength < 1) {
    throw new RegexError("invalid-option", `maxLength is ${maxLength}: use a whole number from 1.`);
  }
  if (context.length !== target.length) {
    throw new RegexError("invalid-example", `There are ${context.length} contexts but ${target.length} targets.`);
  }
  const inputIds = context.map((text, row) => encode(text ?? " ", `context[${row}]`, options));
  return {
    input_ids: inputIds,
    attention_mask: inputIds.map((ids) => new Int32Array(ids.length).fill(1)),
    labels: target.map((text, row) => encode(text, `target[${row}]`, options)),
  };
}
