// What tokenprep knows of a trainer: for each kind of row, the columns that the trainer reads, and the settings under
// which it reads them unchanged. Each trainer is one module beside this one, and `trainer-folder.ts` puts it to work.
import type { ColumnTypes, Row } from "@x/dataset-io";

/** A conversation with labels, a pack of those, a preference pair, a KTO row, or a prompt for reinforcement learning. */
export type RowKind = "sft" | "pack" | "preference" | "kto" | "prompt";

/** In the first line of each configuration file. */
export const SIGNATURE = "# Written by tokenprep.";

export type Split = "train" | "validation";

/** Turns our rows, in order, into the trainer's. */
export interface ColumnMapping {
  readonly types: ColumnTypes;
  /** The trainer's rows that are now ready. */
  push(row: Row): Row[];
  end?(): Row[];
}

/** What was written. */
export interface Written {
  readonly kind: RowKind;
  /** The absolute path that the folder will have. */
  readonly folder: string;
  /** Those that have rows. */
  readonly splits: readonly Split[];
  /** The tokens in the longest sequence that the model will see. */
  readonly longest: number;
  /** Whether a side of a pair has tokens that are not trained. */
  readonly hasMaskedSides: boolean;
  readonly hasPictures: boolean;
}

export interface Trainer {
  readonly kinds: readonly RowKind[];
  /** Whether its configuration adds the pixels to conversations with pictures. */
  readonly takesPictures?: boolean;
  /** Whether it opens a `save_to_disk` folder, and not Parquet. */
  readonly readsSavedDataset?: boolean;
  /** For a trainer that needs other columns than ours, or fails on any that it does not know. */
  mapColumns?(kind: RowKind, maxLength: number | undefined): ColumnMapping;
  /** The files that configure it, by their paths in the folder. */
  configuration(written: Written): Record<string, string>;
}
