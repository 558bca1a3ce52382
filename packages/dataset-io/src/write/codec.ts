import type { Writable } from "node:stream";
import type { Row } from "../row.js";
import type { ColumnTypes } from "./column-types.js";

/** How rows are encoded. */
export interface EncodeOptions {
  /** The types of the columns that rows may have. Without them, Parquet and Arrow infer types from all the rows. */
  readonly types?: ColumnTypes;
  /** Let rows have columns that `types` lacks, and infer their types. Default: such a row is refused. */
  readonly infersOthers?: boolean;
  /** Rows that are not written, but count where types are inferred, so that several files can get one schema. */
  readonly samples?: readonly object[];
  /** Which of `types` a table has. Default: those that its first rows use, or all if there is no row. */
  readonly columns?: readonly string[];
  /** The tokenizer's number of ids, by which Megatron's files get 16 or 32 bits for each. Default: 32 bits. */
  readonly vocabularySize?: number;
}

/** One output format. `Content` is plain data, which can go from the thread that encodes to the one that writes. */
export interface Codec<Content = unknown> {
  encode(rows: readonly Row[]): Content;
  open(target: string | Writable): Output<Content>;
}

/** An output that is being written. */
export interface Output<Content> {
  write(content: Content): void | Promise<void>;
  /** Finishes the output, and makes it the result. */
  commit(): void | Promise<void>;
  /** Throws away what can be. It is synchronous, so that it can run as the process exits. */
  abort(): void;
}
