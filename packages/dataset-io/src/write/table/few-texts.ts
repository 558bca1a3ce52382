// A column such as `file` or `datasets` repeats a few names. As their indexes it is a column of numbers.
import type { Cell, StoredType } from "./table-format.js";

/** Parquet's library compresses a larger dictionary, and we do not. */
const MAX_CHARACTERS = 512;

export interface IndexedTexts {
  readonly type: StoredType;
  readonly cells: readonly Cell[];
  readonly texts: readonly string[];
}

/** Nothing unless the column has texts, or lists of them, and only a few. */
export function indexFewTexts(type: StoredType, cells: readonly Cell[]): IndexedTexts | undefined {
  const isList = typeof type === "object" && "list" in type && type.list === "string";
  if (type !== "string" && !isList) return undefined;
  const indexes = new Map<Cell, number>();
  let characters = 0;
  function indexOf(text: Cell): number | null {
    if (text === null || characters > MAX_CHARACTERS) return null;
    const known = indexes.get(text);
    if (known !== undefined) return known;
    characters += (text as string).length;
    return indexes.set(text, indexes.size).size - 1;
  }
  const indexed = cells.map(isList ? (list): Cell => list && (list as Cell[]).map(indexOf) : indexOf);
  if (characters > MAX_CHARACTERS) return undefined;
  return { type: isList ? { list: "int32" } : "int32", cells: indexed, texts: [...indexes.keys()] as string[] };
}
