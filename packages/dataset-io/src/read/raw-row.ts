/**
 * A row that is not parsed yet, as plain data that can go to another thread: JSON text, values that needed no
 * parsing, or text that cannot be a row, with the reason.
 */
export type RawContent =
  | { readonly json: Uint8Array | string }
  | { readonly value: unknown }
  | { readonly text: string; readonly fault: string };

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
