import type { NumberType } from "../column-types.js";

/** A type that Parquet and Arrow both have. */
export type StoredType =
  NumberType | "bool" | "string" | "binary" | { readonly list: StoredType } | { readonly struct: readonly Column[] };

export interface Column {
  readonly name: string;
  readonly type: StoredType;
}

/**
 * A checked value of a `StoredType`: null, a number (a `bigint` for int64), a boolean, a string, bytes, a list or an
 * object. A list of numbers may be a typed array.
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

/** Whether this list, or null in its place, has no null in it. */
export function hasNoNullItem(list: Cell): boolean {
  return !Array.isArray(list) || !list.includes(null);
}

type NumberList = Int8Array | Int32Array | Float32Array | Float64Array;

/** Lists of numbers, end to end in one typed array. Null counts as an empty list. */
export function joinLists<List extends NumberList>(lists: readonly Cell[], List: new (length: number) => List): List {
  const numbers = lists as readonly (ArrayLike<number> | null)[];
  let length = 0;
  for (const list of numbers) length += list?.length ?? 0;
  const joined = new List(length);
  let at = 0;
  for (const list of numbers) {
    if (list === null) continue;
    // A call costs more than copying a start and an end.
    if (list.length > 2) joined.set(list, at);
    else for (let item = 0; item < list.length; item++) joined[at + item] = list[item];
    at += list.length;
  }
  return joined;
}

/** The items of all the lists, in one. It is several times as fast as `flatMap`. */
export function listItems(lists: readonly Cell[]): Cell[] {
  const items: Cell[] = [];
  for (const list of lists as readonly (ArrayLike<Cell> | null)[]) {
    for (let at = 0; list && at < list.length; at++) items.push(list[at]);
  }
  return items;
}
