import { type Phrase, type Place, phrase, toPhrase } from "@x/contracts";
import { type DatasetError, errorAt } from "../dataset-error.js";

/**
 * A row that is not parsed yet, as plain data that can go to another thread: JSON text, values that needed no
 * parsing, or text that cannot be a row, with the reason.
 */
export type RawContent =
  | { readonly json: Uint8Array | string }
  | {
      readonly value: unknown;
      /** Its numbers and objects are as Python holds them: see `ParseOptions.exact`. */
      readonly isExact?: boolean;
    }
  | { readonly text: string; readonly phrase: Phrase };

/** What a format's reader yields. */
export interface RawRow {
  readonly row: number;
  readonly line?: number;
  readonly content: RawContent;
}

/** Neighbouring rows of one file, not parsed yet. */
export interface RawBatch {
  readonly file: string;
  readonly rows: readonly RawRow[];
  /** The share of the work that is read so far, from 0 to 1. Unknown for a pipe. */
  readonly progress?: number;
}

/** Rows that a reader found in one step, and the share of its file that it has been through. */
export interface ReadStep {
  readonly rows: readonly RawRow[];
  readonly progress: number;
}

export const DEFAULT_MAX_ROW_BYTES: number = 64 * 2 ** 20;

/** A bad row that leaves the rest of its file readable. */
export function faultyRow(text: string, reason: string | Phrase): RawContent {
  return { text, phrase: toPhrase(reason) };
}

export function rowTooLarge(place: Place, limit: number): DatasetError {
  const reason = phrase`the row is over the limit of ${limit / 2 ** 20} MiB. Save the dataset with one example in each row`;
  return errorAt(place, "limit-exceeded", reason);
}
