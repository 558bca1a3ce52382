import type { NumberType } from "../column-types.js";

/** A type that Parquet and Arrow both have. */
export type StoredType =
  NumberType | "bool" | "string" | "binary" | { readonly list: StoredType } | { readonly struct: readonly Column[] };

export interface Column {
  readonly name: string;
  readonly type: StoredType;
}

/**
 * A checked value of a `StoredType`: null, a number, a `bigint`, a boolean, a string, bytes, a list or an object. A list
 * of numbers may be a typed array, and so may a list of pairs, which is then flat.
 */
export type Cell = unknown;

/**
 * Parquet or Arrow. Both store groups of rows, and in each group one chunk for each column. A chunk does not depend on
 * the others, nor on its place in the file, so any thread can make it.
 */
export interface TableFormat<Chunk = unknown> {
  encodeChunk(column: Column, cells: readonly Cell[]): Chunk;
  startFile(columns: readonly Column[]): TableFile<Chunk>;
}

/** Gives a file's bytes in order. */
export interface TableFile<Chunk = unknown> {
  readonly start: Uint8Array;
  group(chunks: readonly Chunk[], rowCount: number): Uint8Array[];
  end(): Uint8Array;
}
