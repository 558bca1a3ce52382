/** One row of a dataset: its values by column name. */
export type Row = Record<string, unknown>;

/** Where a row stands in the input. */
export interface RowPlace {
  readonly file: string;
  /** The zero-based index in its file. Blank lines do not count. */
  readonly row: number;
  /** The line on which it starts, from 1, in a file that has lines. */
  readonly line?: number;
}

/** A row and where it stands. */
export interface PlacedRow extends RowPlace {
  readonly value: Row;
}
