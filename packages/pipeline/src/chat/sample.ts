// A sample is what a model is trained on at once. It keeps its kind until the sink makes a row of it.

import type { EncodedAny } from "@x/chat-formats";
import { type KtoTokens, type LabelledTokens, type PreferenceTokens, tokenColumnTypes } from "@x/contracts";
import type { ColumnTypes, Row } from "@x/dataset-io";

/** A sample's tokens: for supervised fine-tuning, a preference pair, or a KTO example. */
export type SampleTokens =
  | ({ readonly kind: "sft"; readonly trainedTokens: number } & LabelledTokens)
  | ({ readonly kind: "preference" } & PreferenceTokens)
  | ({ readonly kind: "kto" } & KtoTokens);

/** One input of a trainer, with what is written beside it. */
export type Sample = SampleTokens & {
  /** The pictures whose tokens it holds: each a path from the output, or the bytes. */
  readonly images?: readonly (string | Uint8Array)[];
  /** The input's columns that are kept, under their names in the output. */
  readonly kept?: Row;
};

export const SAMPLE_TYPES: Readonly<Record<Sample["kind"], ColumnTypes>> = {
  sft: tokenColumnTypes("input_ids", "attention_mask", "labels"),
  preference: tokenColumnTypes("prompt_ids", "chosen_ids", "rejected_ids"),
  kto: { ...tokenColumnTypes("prompt_ids", "completion_ids"), label: "bool" },
};

export const MASK_TYPES: ColumnTypes = tokenColumnTypes("chosen_mask", "rejected_mask");

/** The token columns of a table that starts with this sample. */
export function typesOf(first: SampleTokens | undefined): ColumnTypes {
  const types = SAMPLE_TYPES[first?.kind ?? "sft"];
  return first?.kind === "preference" && first.chosenMask ? { ...types, ...MASK_TYPES } : types;
}

export const IMAGE_TYPES: ColumnTypes = { images: { list: "picture" } };

/** The tokens of each sample that a conversation gave. */
export function tokensOf({ kind, samples }: EncodedAny): SampleTokens[] {
  switch (kind) {
    case "sft": {
      const all: SampleTokens[] = [];
      for (const { ids, labels, trainedTokens } of samples) all.push({ kind, ids, labels, trainedTokens });
      return all;
    }
    case "preference":
      return samples.map(({ promptIds, chosenIds, rejectedIds, chosenMask, rejectedMask }) => ({
        kind,
        promptIds,
        chosenIds,
        rejectedIds,
        ...(chosenMask && { chosenMask, rejectedMask }),
      }));
    case "kto":
      return samples.map(({ promptIds, completionIds, label }) => ({ kind, promptIds, completionIds, label }));
  }
}

/** The row that a trainer reads for a sample. */
export function sampleToRow(sample: Sample): Row {
  const row = tokenColumnsOf(sample);
  if (sample.images) row.images = sample.images;
  return sample.kept ? { ...row, ...sample.kept } : row;
}

function tokenColumnsOf(sample: SampleTokens): Row {
  switch (sample.kind) {
    case "sft":
      return { input_ids: sample.ids, attention_mask: ones(sample.ids.length), labels: sample.labels };
    case "preference":
      return {
        prompt_ids: sample.promptIds,
        chosen_ids: sample.chosenIds,
        rejected_ids: sample.rejectedIds,
        ...(sample.chosenMask && { chosen_mask: sample.chosenMask, rejected_mask: sample.rejectedMask }),
      };
    case "kto":
      return { prompt_ids: sample.promptIds, completion_ids: sample.completionIds, label: sample.label };
  }
}

let onesBuffer = new Int8Array(0);

/** Rows share one buffer for their attention masks, since allocating a typed array is slow. */
function ones(length: number): Int8Array {
  if (onesBuffer.length < length) onesBuffer = new Int8Array(2 * length).fill(1);
  return onesBuffer.subarray(0, length);
}

/** How many tokens a sample has and trains. A pair's prompt counts once for each answer. */
export interface SampleSize {
  readonly tokens: number;
  readonly trained: number;
  /** The longest input that a model gets from it. */
  readonly length: number;
}

export function measure(sample: SampleTokens): SampleSize {
  if (sample.kind === "sft") {
    return { tokens: sample.ids.length, trained: sample.trainedTokens, length: sample.ids.length };
  }
  const prompt = sample.promptIds.length;
  const answers = answersOf(sample).map(({ length }) => length);
  const answered = answers.reduce((sum, length) => sum + length, 0);
  let trained = answered;
  if (sample.kind === "preference")
    for (const mask of [sample.chosenMask, sample.rejectedMask]) for (const bit of mask ?? []) trained -= 1 - bit;
  return { tokens: answered + answers.length * prompt, trained, length: prompt + Math.max(...answers) };
}

function answersOf(sample: Exclude<SampleTokens, { kind: "sft" }>): Int32Array[] {
  return sample.kind === "kto" ? [sample.completionIds] : [sample.chosenIds, sample.rejectedIds];
}
