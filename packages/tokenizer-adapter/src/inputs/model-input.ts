// Lays one or two encoded texts out as a model takes them: special tokens around them, then padding, and a mask for each.
import { allocate, option, type PoolOption, phrase } from "@x/contracts";
import { toNumber } from "../arguments.js";
import type { Encoding, LayoutPart, Tokenizer } from "../tokenizer.js";
import { check, TokenizerError } from "../tokenizer-error.js";
import type { TokenRange } from "./plan-windows.js";

/** The tokens `start` to `end` of a text stand in the input from `position` on. */
export interface PlacedSequence extends TokenRange {
  readonly position: number;
}

/** What a model takes for one text or pair. Each array has an entry for each token; they may share one buffer. */
export interface ModelInput {
  readonly ids: Int32Array;
  /** 0 for padding, else 1. */
  readonly attentionMask: Uint8Array;
  /** Python's `token_type_ids`. */
  readonly typeIds: Uint8Array;
  /** 1 for padding and for the tokens that were put around the texts, else 0. */
  readonly specialTokensMask: Uint8Array;
  /** 0 for the first text's tokens, 1 for the second's, else -1. */
  readonly sequenceIds: Int8Array;
  /** With `offsets`: a start and an end for each token, within its own text; 0, 0 outside the texts. */
  readonly offsets?: Uint32Array;
  /** With `wordIds`: the index of each token's word, within its own text; -1 outside the texts. */
  readonly wordIds?: Int32Array;
  /** Which tokens of each text this input holds, and where. */
  readonly sequences: readonly PlacedSequence[];
  /** The index of its text or pair in the batch: Python's `overflow_to_sample_mapping`. */
  readonly batchIndex: number;
}

/** How inputs are filled up to one length. */
export interface PaddingOptions {
  /** A length, or that of the longest input of the call. Longer inputs stay as they are. Default: no padding. */
  readonly padTo?: number | "longest";
  /** Round the padded length up to a multiple of this. Alone, it implies `padTo: "longest"`. */
  readonly padToMultipleOf?: number;
  /** Default: the tokenizer's. */
  readonly paddingSide?: "left" | "right";
  /** Default: the id of the tokenizer's pad token. */
  readonly padId?: number | bigint;
  /** The type id of padding. Default: 0, or 3 for XLNet. */
  readonly padTypeId?: number;
}

export interface Padding {
  readonly length: number;
  readonly onLeft: boolean;
  readonly id: number;
  readonly typeId: number;
}

const MAX_PADDED_LENGTH = 2 ** 24;
const NO_PADDING: Padding = { length: 0, onLeft: false, id: 0, typeId: 0 };

export function planPadding(tokenizer: Tokenizer, longest: number, options: PaddingOptions): Padding {
  if (options.padTo === undefined && options.padToMultipleOf === undefined) return NO_PADDING;
  const { config, specialTokens, vocabSize } = tokenizer;
  const { padTo = "longest", padToMultipleOf = 1, paddingSide = config.paddingSide } = options;
  const id = options.padId ?? specialTokens.pad?.id;
  if (id === undefined) {
    throw new TokenizerError(
      "unknown-token",
      phrase`The tokenizer has no pad token. Give ${option("padId")}, or get one from initTokenizer or expandSpecialTokens.`,
    );
  }
  const length = padTo === "longest" ? longest : check.count("padTo", padTo, 0, MAX_PADDED_LENGTH);
  const multiple = check.count("padToMultipleOf", padToMultipleOf, 1, MAX_PADDED_LENGTH);
  return {
    length: Math.ceil(length / multiple) * multiple,
    onLeft: check.choice("paddingSide", paddingSide, ["left", "right"]) === "left",
    id: check.count("padId", toNumber(id), 0, vocabSize - 1),
    typeId: check.count("padTypeId", options.padTypeId ?? (config.tokenizerClass?.startsWith("XLNet") ? 3 : 0), 0, 255),
  };
}

/** An input whose parts are decided, but not yet copied. */
export interface InputPlan {
  readonly parts: readonly LayoutPart[];
  readonly encodings: readonly Encoding[];
  readonly ranges: readonly TokenRange[];
  readonly batchIndex: number;
}

export function unpaddedLength({ parts, ranges }: InputPlan): number {
  let length = 0;
  for (const part of parts)
    length += part.kind === "token" ? 1 : ranges[part.sequence].end - ranges[part.sequence].start;
  return length;
}

export function buildInput(
  plan: InputPlan,
  padding: Padding,
  wanted: { readonly offsets?: boolean; readonly wordIds?: boolean } & PoolOption,
): ModelInput {
  const used = unpaddedLength(plan);
  const length = Math.max(used, padding.length);
  // Allocating costs more than filling, so the columns are views of one buffer.
  const bytesForEach = 8 + (wanted.offsets ? 8 : 0) + (wanted.wordIds ? 4 : 0);
  const { buffer, start: idsAt } = allocate(bytesForEach * length, wanted.pooled);
  const offsetsAt = idsAt + 4 * length;
  const wordIdsAt = offsetsAt + (wanted.offsets ? 8 * length : 0);
  const masksAt = wordIdsAt + (wanted.wordIds ? 4 * length : 0);
  const ids = new Int32Array(buffer, idsAt, length);
  const offsets = wanted.offsets ? new Uint32Array(buffer, offsetsAt, 2 * length) : undefined;
  const wordIds = wanted.wordIds ? new Int32Array(buffer, wordIdsAt, length).fill(-1) : undefined;
  const attentionMask = new Uint8Array(buffer, masksAt, length);
  const typeIds = new Uint8Array(buffer, masksAt + length, length);
  const specialTokensMask = new Uint8Array(buffer, masksAt + 2 * length, length).fill(1);
  const sequenceIds = new Int8Array(buffer, masksAt + 3 * length, length).fill(-1);
  const sequences: PlacedSequence[] = [];

  if (padding.id !== 0) ids.fill(padding.id);
  if (padding.typeId !== 0) typeIds.fill(padding.typeId);
  let position = padding.onLeft ? length - used : 0;
  attentionMask.fill(1, position, position + used);
  for (const part of plan.parts) {
    if (part.kind === "token") {
      ids[position] = part.id;
      typeIds[position++] = part.typeId;
      continue;
    }
    const encoding = plan.encodings[part.sequence];
    const { start, end } = plan.ranges[part.sequence];
    const next = position + end - start;
    ids.set(within(encoding.ids, start, end), position);
    if (encoding.offsets) offsets?.set(encoding.offsets.subarray(2 * start, 2 * end), 2 * position);
    if (encoding.wordIds) wordIds?.set(within(encoding.wordIds, start, end), position);
    typeIds.fill(part.typeId, position, next);
    specialTokensMask.fill(0, position, next);
    sequenceIds.fill(part.sequence, position, next);
    sequences[part.sequence] = { start, end, position };
    position = next;
  }
  const { batchIndex } = plan;
  return { ids, attentionMask, typeIds, specialTokensMask, sequenceIds, offsets, wordIds, sequences, batchIndex };
}

function within(values: Int32Array, start: number, end: number): Int32Array {
  return end - start === values.length ? values : values.subarray(start, end);
}
