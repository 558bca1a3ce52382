// A sample is what a model is trained on at once. It keeps its kind until the sink makes a row of it.

import type { EncodedAny } from "@x/chat-formats";
import {
  countTrained,
  type KtoTokens,
  type LabelledTokens,
  type PreferenceTokens,
  tokenColumnTypes,
} from "@x/contracts";
import type { ColumnTypes, Row } from "@x/dataset-io";

/** A sample's tokens: for supervised fine-tuning, a preference pair, or a KTO example. */
export type SampleTokens =
  | ({ readonly kind: "sft" } & LabelledTokens)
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

export const IMAGE_TYPES: ColumnTypes = { images: { list: "picture" } };

/** The tokens of each sample that a conversation gave. */
export function tokensOf({ kind, samples }: EncodedAny): SampleTokens[] {
  switch (kind) {
    case "sft":
      return samples.map(({ ids, labels }) => ({ kind, ids, labels }));
    case "preference":
      return samples.map(({ promptIds, chosenIds, rejectedIds }) => ({ kind, promptIds, chosenIds, rejectedIds }));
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
      return { prompt_ids: sample.promptIds, chosen_ids: sample.chosenIds, rejected_ids: sample.rejectedIds };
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
    return { tokens: sample.ids.length, trained: countTrained(sample.labels), length: sample.ids.length };
  }
  const prompt = sample.promptIds.length;
  const answers = answersOf(sample).map(({ length }) => length);
  const trained = answers.reduce((sum, length) => sum + length, 0);
  return { tokens: trained + answers.length * prompt, trained, length: prompt + Math.max(...answers) };
}

function answersOf(sample: Exclude<SampleTokens, { kind: "sft" }>): Int32Array[] {
  return sample.kind === "kto" ? [sample.completionIds] : [sample.chosenIds, sample.rejectedIds];
}
