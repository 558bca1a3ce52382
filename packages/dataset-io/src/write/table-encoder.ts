import type { ColumnType } from "./column-types.js";

export interface Column {
  readonly name: string;
  readonly type: ColumnType;
}

/** Turns rows into the bytes of a file with a schema. `values` has a list for each column, with `json` as text. */
export interface TableEncoder {
  encode(values: readonly (readonly unknown[])[]): Promise<Uint8Array[]>;
  end(): Promise<Uint8Array[]>;
}

const PAIRS: ColumnType = { list: { list: "int32" } };

/** The type of a list's items; nothing for any other type. */
export function itemTypeOf(type: ColumnType): ColumnType | undefined {
  if (type === "pairs") return itemTypeOf(PAIRS);
  return typeof type === "object" && "list" in type ? type.list : undefined;
}

export function fieldsOf(type: ColumnType): [string, ColumnType][] | undefined {
  return typeof type === "object" && "struct" in type ? Object.entries(type.struct) : undefined;
}

export function fieldOf(struct: unknown, name: string): unknown {
  return typeof struct === "object" && struct !== null && Object.hasOwn(struct, name)
    ? (struct as Record<string, unknown>)[name]
    : null;
}
