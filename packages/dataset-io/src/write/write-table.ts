import { DatasetError } from "../dataset-error.js";
import type { Row } from "../row.js";
import { type ColumnTypes, typeOfColumn } from "./column-types.js";
import { createArrowEncoder } from "./encode-arrow.js";
import type { Stringify } from "./encode-json.js";
import { createParquetEncoder } from "./encode-parquet.js";
import type { Sink } from "./sinks.js";
import { type Column, fieldOf, type TableEncoder } from "./table-encoder.js";

/** About the number of values in a row group, and in a record batch. Rows that wait for long are slow to collect. */
const BATCH_VALUES = { parquet: 1 << 20, arrow: 1 << 17 };

export type TableFormat = "parquet" | "arrow";

export interface TableWriter {
  write(rows: readonly Row[]): Promise<void>;
  end(): Promise<void>;
}

/** Writes rows of declared types. The file has the declared columns that its first rows have, even as null. */
export function createTableWriter(
  format: TableFormat,
  types: ColumnTypes,
  stringify: Stringify,
  sink: Sink,
): TableWriter {
  const held: Row[] = [];
  let heldValues = 0;
  let table: { columns: readonly Column[]; encoder: TableEncoder } | undefined;

  async function open(rows: readonly Row[]): Promise<NonNullable<typeof table>> {
    const isUsed = (name: string): boolean => rows.length === 0 || rows.some((row) => row[name] !== undefined);
    const columns = Object.entries(types).flatMap(([name, type]) => (isUsed(name) ? [{ name, type }] : []));
    return { columns, encoder: await (format === "parquet" ? createParquetEncoder : createArrowEncoder)(columns) };
  }

  async function flush(): Promise<TableEncoder> {
    const rows = held.splice(0);
    heldValues = 0;
    table ??= await open(rows);
    const { columns, encoder } = table;
    for (const row of rows) checkColumns(row, columns, types);
    const values = columns.map((column) => rows.map((row) => cellOf(row, column, stringify)));
    if (rows.length > 0) for (const bytes of await encoder.encode(values)) await sink.write(bytes);
    return encoder;
  }

  return {
    async write(rows: readonly Row[]): Promise<void> {
      for (const row of rows) {
        held.push(row);
        for (const name in row) heldValues += 4 + ((row[name] as ArrayLike<unknown> | null)?.length ?? 0);
        if (heldValues >= BATCH_VALUES[format]) await flush();
      }
    },
    async end(): Promise<void> {
      for (const bytes of await (await flush()).end()) await sink.write(bytes);
    },
  };
}

/** The libraries would turn a value of the wrong kind into zeros, or crash. A number may stand in a column of text. */
function cellOf(row: Row, { name, type }: Column, stringify: Stringify): unknown {
  const value = fieldOf(row, name) ?? null;
  if (value === null) return null;
  if (type === "json") return stringify(value);
  const kind = typeof value === "bigint" ? "number" : typeof value;
  if (type === "string" && kind === "number") return String(value);
  const wanted =
    typeof type === "object" || type === "pairs"
      ? "object"
      : type === "string"
        ? type
        : type === "bool"
          ? "boolean"
          : "number";
  if (kind === wanted) return value;
  throw new DatasetError(
    "invalid-row",
    `the column "${name}" has the type ${JSON.stringify(type)}, but holds a ${kind}`,
  );
}

function checkColumns(row: Row, columns: readonly Column[], types: ColumnTypes): void {
  for (const name in row) {
    if (row[name] === undefined || columns.some((column) => column.name === name)) continue;
    typeOfColumn(types, name);
    throw new DatasetError(
      "invalid-row",
      `a later row has the column "${name}", which the first rows lack. Keep each kind of row in a file of its own`,
    );
  }
}
