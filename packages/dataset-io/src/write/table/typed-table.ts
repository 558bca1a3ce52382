// Writes Parquet or Arrow whose columns have declared types. Each batch of rows becomes one group, encoded by the thread
// that made the rows. Only small batches stay rows, for the writer to join, since a file of tiny groups is slow to read.
// So the groups depend on the batches alone, and the file has the same bytes with any number of threads.
import { phrase, quote } from "@x/contracts";
import { DatasetError } from "../../dataset-error.js";
import type { Row } from "../../row.js";
import type { Codec, EncodeOptions, Output } from "../codec.js";
import type { ColumnTypes } from "../column-types.js";
import { stringifyValue } from "../json-text.js";
import type { OpenSink, Sink } from "../sinks.js";
import { cellMaker, fieldOf, storedTypeOf } from "./cells.js";
import type { Column, TableFile, TableFormat } from "./table-format.js";

/** In values, such as tokens. A batch under the first size is joined with others, up to the second. */
const SMALLEST_GROUP = 1 << 16;
const JOINED_GROUP = 1 << 18;
/** The file has the columns that are used in about this many of its first values. */
const VALUES_BEFORE_SCHEMA = 1 << 20;

interface Group {
  readonly rowCount: number;
  readonly valueCount: number;
  /** By name, for the columns that some row has, even as null. */
  readonly chunks: ReadonlyMap<string, unknown>;
}

type Batch = Group | { readonly rows: readonly Row[]; readonly valueCount: number };

type TableOptions = EncodeOptions & {
  readonly types: ColumnTypes;
  /** The cells of `json` columns are JSON text already. */
  readonly hasJsonAsText?: boolean;
};

export function tableCodec(format: TableFormat, openSink: OpenSink, options: TableOptions): Codec<Batch> {
  const { types, hasJsonAsText } = options;
  const declared: Column[] = Object.entries(types).map(([name, type]) => ({ name, type: storedTypeOf(type) }));

  function encodeGroup(rows: readonly Row[], valueCount: number): Group {
    const used = new Set<string>();
    for (const row of rows) for (const name of Object.keys(row)) if (row[name] !== undefined) used.add(name);
    const chunks = Array.from(used, (name) => {
      const column = declared.find((each) => each.name === name);
      if (!column) throw new DatasetError("invalid-row", phrase`the column ${quote(name)} has no declared type`);
      const cellOf = cellMaker(name, types[name], hasJsonAsText ? String : stringifyValue);
      return [
        name,
        format.encodeChunk(
          column,
          rows.map((row) => cellOf(fieldOf(row, name))),
        ),
      ] as const;
    });
    return { rowCount: rows.length, valueCount, chunks: new Map(chunks) };
  }

  function encode(rows: readonly Row[]): Batch {
    const valueCount = countValues(rows);
    return valueCount < SMALLEST_GROUP ? { rows, valueCount } : encodeGroup(rows, valueCount);
  }

  function open(sink: Sink): Output<Batch> {
    const groups = writeGroups(format, declared, options.columns, sink);
    const held: Row[] = [];
    let heldValues = 0;
    async function flush(): Promise<void> {
      if (held.length > 0) await groups.write(encodeGroup(held.splice(0), heldValues));
      heldValues = 0;
    }
    return {
      async write(batch: Batch): Promise<void> {
        if ("rows" in batch) {
          for (const row of batch.rows) held.push(row);
          heldValues += batch.valueCount;
          if (heldValues >= JOINED_GROUP) await flush();
          return;
        }
        await flush();
        await groups.write(batch);
      },
      async commit(): Promise<void> {
        await flush();
        await groups.commit();
      },
      abort: groups.abort,
    };
  }

  return { encode, open: (target) => open(openSink(target)) };
}

/** A cell counts as a few values, for what it costs beside its content. */
function countValues(rows: readonly Row[]): number {
  let count = 0;
  for (const row of rows) for (const name in row) count += 4 + lengthOf(row[name]);
  return count;
}

function lengthOf(value: unknown): number {
  if (typeof value === "string" || ArrayBuffer.isView(value)) return (value as ArrayLike<unknown>).length;
  if (typeof value !== "object" || value === null) return 1;
  if (Array.isArray(value) && typeof value[0] === "number") return value.length;
  return Object.values(value).reduce((sum: number, item) => sum + lengthOf(item), 0);
}

/** Holds the first groups back until they have shown which of the declared columns the file needs. */
function writeGroups(
  format: TableFormat,
  declared: readonly Column[],
  named: readonly string[] | undefined,
  sink: Sink,
): Output<Group> {
  const held: Group[] = [];
  let table: { readonly columns: readonly Column[]; readonly file: TableFile } | undefined;

  async function flush(): Promise<TableFile> {
    if (!table) {
      const isUsed = ({ name }: Column): boolean =>
        named ? named.includes(name) : held.length === 0 || held.some(({ chunks }) => chunks.has(name));
      const columns = declared.filter(isUsed);
      table = { columns, file: format.startFile(columns) };
      await sink.write(table.file.start);
    }
    const { columns, file } = table;
    for (const { chunks, rowCount } of held.splice(0)) {
      const late = [...chunks.keys()].find((name) => !columns.some((column) => column.name === name));
      if (late !== undefined) {
        const reason = phrase`a later row has the column ${quote(late)}, which the first rows lack. Keep each kind of row in a file of its own`;
        throw new DatasetError("invalid-row", reason);
      }
      const all = columns.map(
        (column) => chunks.get(column.name) ?? format.encodeChunk(column, new Array(rowCount).fill(null)),
      );
      for (const bytes of file.group(all, rowCount)) await sink.write(bytes);
    }
    return file;
  }

  return {
    async write(group: Group): Promise<void> {
      held.push(group);
      if (table || held.reduce((sum, { valueCount }) => sum + valueCount, 0) >= VALUES_BEFORE_SCHEMA) await flush();
    },
    async commit(): Promise<void> {
      await sink.write((await flush()).end());
      await sink.commit();
    },
    abort: sink.abort,
  };
}
