// Parquet and Arrow both store a column of lists as its numbers end to end, and apart from them the lists' lengths.
import type { NumberType } from "../column-types.js";
import type { Cell, StoredType } from "./table-format.js";

export const NULL_LENGTH = -1;

type List = ArrayLike<number>;

/** A column of lists of numbers, or of lists of those. */
export interface Shredded {
  readonly type: NumberType;
  /** Those of the rows' lists, and then those of the lists inside them, if there are any. */
  readonly lengths: readonly Int32Array[];
  /** The numbers in order, still in the arrays that they came in. */
  readonly pieces: readonly (List | null)[];
  readonly count: number;
}

export function isNumberType(type: StoredType | undefined): type is NumberType {
  return typeof type === "string" && /^(int|float)/.test(type);
}

function itemOf(type: StoredType | undefined): StoredType | undefined {
  return typeof type === "object" && "list" in type ? type.list : undefined;
}

/** Nothing for a column of another kind, or if a number is null. */
export function shred(type: StoredType, cells: readonly Cell[]): Shredded | undefined {
  const item = itemOf(type);
  if (isNumberType(item)) return shredFlat(item, cells as (List | null)[]);
  return itemOf(item) === "int32" ? shredNested(cells as NestedList[]) : undefined;
}

function shredFlat(type: NumberType, lists: readonly (List | null)[]): Shredded | undefined {
  const lengths = new Int32Array(lists.length);
  let count = 0;
  for (let row = 0; row < lists.length; row++) {
    const list = lists[row];
    if (Array.isArray(list) && list.includes(null)) return undefined;
    lengths[row] = list === null ? NULL_LENGTH : list.length;
    count += Math.max(0, lengths[row]);
  }
  return { type, lengths: [lengths], pieces: lists, count };
}

/** An `Int32Array` holds flat pairs. */
type NestedList = readonly (readonly (number | null)[] | null)[] | Int32Array | null;

function shredNested(rows: readonly NestedList[]): Shredded | undefined {
  const outer = new Int32Array(rows.length);
  let [lists, most] = [0, 0];
  rows.forEach((row, at) => {
    outer[at] = row === null ? NULL_LENGTH : row instanceof Int32Array ? row.length / 2 : row.length;
    lists += Math.max(0, outer[at]);
    most += row instanceof Int32Array ? row.length : (row?.reduce((sum, list) => sum + (list?.length ?? 0), 0) ?? 0);
  });
  const inner = new Int32Array(lists).fill(NULL_LENGTH);
  const numbers = new Int32Array(most);
  let [index, count] = [0, 0];
  for (const row of rows) {
    if (row instanceof Int32Array) {
      for (let at = 0; at < row.length; at += 2, index++) {
        if (row[at] === -1) continue;
        inner[index] = 2;
        numbers[count++] = row[at];
        numbers[count++] = row[at + 1];
      }
      continue;
    }
    for (let at = 0; row && at < row.length; at++, index++) {
      const list = row[at];
      if (list === null) continue;
      inner[index] = list.length;
      for (let item = 0; item < list.length; item++) {
        const value = list[item];
        if (value === null) return undefined;
        numbers[count++] = value;
      }
    }
  }
  return { type: "int32", lengths: [outer, inner], pieces: [numbers.subarray(0, count)], count };
}

export function copyNumbers({ pieces }: Shredded, target: { set(list: List, at: number): void }): void {
  let at = 0;
  for (const piece of pieces) {
    if (piece === null) continue;
    target.set(piece, at);
    at += piece.length;
  }
}
