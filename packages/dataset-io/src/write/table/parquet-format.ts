// Parquet. A chunk's pages say nothing of where they stand, so each is encoded as if it began a file. Only the index at
// the file's end has offsets, and those are moved along as the chunks are written.
import type * as Library from "hyparquet-writer";
import { nestedPairs } from "../column-types.js";
import { openWorkspace } from "../kernel.js";
import { type ColumnMetaData, encodeNumbers, type ParquetChunk, type RowGroup } from "./parquet-numbers.js";
import type { Cell, Column, StoredType, TableFile, TableFormat } from "./table-format.js";

type Compressors = Partial<Library.ParquetWriter["compressors"]>;

const LEAVES: Readonly<Record<Extract<StoredType, string>, Partial<Library.SchemaElement>>> = {
  int8: { type: "INT32", converted_type: "INT_8" },
  int32: { type: "INT32" },
  int64: { type: "INT64" },
  float32: { type: "FLOAT" },
  float64: { type: "DOUBLE" },
  bool: { type: "BOOLEAN" },
  string: { type: "BYTE_ARRAY", converted_type: "UTF8" },
  binary: { type: "BYTE_ARRAY" },
};
const HEADER_BYTES = 64;
const SIGNATURE = new TextEncoder().encode("PAR1");

export async function loadParquetFormat(): Promise<TableFormat<ParquetChunk>> {
  const library = await import("hyparquet-writer");
  const { writePageHeader } = await import("hyparquet-writer/src/datapage.js");
  const { snappyCompressor } = await import("hysnappy");
  function spellHeader(header: Parameters<typeof writePageHeader>[1]): Uint8Array {
    const bytes = new library.ByteWriter(HEADER_BYTES);
    writePageHeader(bytes, header);
    return bytes.getBytes();
  }
  /**
   * The library's own Snappy takes five times as long. It serves where our kernel cannot run either. A compressor remembers
   * its earlier pages and keeps their memory, so each chunk has its own, or its bytes would depend on its thread.
   */
  const compressors = (): Compressors => (openWorkspace() ? { SNAPPY: snappyCompressor() } : {});
  return {
    encodeChunk: (column, cells) =>
      encodeNumbers(column, cells, spellHeader) ?? encodeChunk(library, column, cells, compressors()),
    startFile: (columns) => startFile(library, columns),
  };
}

function schemaOf(columns: readonly Column[]): Library.SchemaElement[] {
  return [{ name: "schema", num_children: columns.length }, ...columns.flatMap(elementsOf)];
}

/** A list takes three levels. With fewer, the library would store it as JSON. */
function elementsOf({ name, type }: Column): Library.SchemaElement[] {
  const own = { name, repetition_type: "OPTIONAL" } as const;
  if (typeof type === "string") return [{ ...own, ...LEAVES[type] }];
  if ("struct" in type) return [{ ...own, num_children: type.struct.length }, ...type.struct.flatMap(elementsOf)];
  const repeated = { name: "list", repetition_type: "REPEATED", num_children: 1 } as const;
  return [
    { ...own, converted_type: "LIST", num_children: 1 },
    repeated,
    ...elementsOf({ name: "element", type: type.list }),
  ];
}

function encodeChunk(
  { ByteWriter, ParquetWriter }: typeof Library,
  column: Column,
  cells: readonly Cell[],
  compressors: Compressors,
): ParquetChunk {
  const bytes = new ByteWriter();
  const schema = schemaOf([column]);
  const writer = new ParquetWriter({ writer: bytes, schema, compressors, statistics: false });
  const data = cells.map((cell) => forLibrary(cell, column.type));
  writer.write({ columnData: [{ name: column.name, data, offsetIndex: false }], rowGroupSize: data.length });
  const leaves = writer.row_groups[0].columns.flatMap(({ meta_data }) => meta_data ?? []);
  return {
    bytes: bytes.getBytes().slice(SIGNATURE.length),
    leaves: leaves.map((leaf) => moved(leaf, -SIGNATURE.length)),
  };
}

/** The library takes no typed array for a list, and only a `bigint` for int64. */
function forLibrary(cell: Cell, type: StoredType): Cell {
  if (cell === null) return cell;
  if (typeof type === "string") return type === "int64" ? BigInt(cell as number | bigint) : cell;
  if ("list" in type) {
    const list = typeof type.list === "string" ? cell : nestedPairs(cell);
    return Array.from(list as ArrayLike<Cell>, (item) => forLibrary(item, type.list));
  }
  const fields = cell as Record<string, Cell>;
  return Object.fromEntries(type.struct.map((field) => [field.name, forLibrary(fields[field.name], field.type)]));
}

function moved(leaf: ColumnMetaData, distance: number): ColumnMetaData {
  const { data_page_offset: data, dictionary_page_offset: dictionary } = leaf;
  return {
    ...leaf,
    data_page_offset: data + BigInt(distance),
    dictionary_page_offset: dictionary === undefined ? undefined : dictionary + BigInt(distance),
  };
}

function startFile({ ByteWriter, ParquetWriter }: typeof Library, columns: readonly Column[]): TableFile<ParquetChunk> {
  const footer = new ByteWriter();
  const index = new ParquetWriter({ writer: footer, schema: schemaOf(columns), statistics: false });
  let offset = SIGNATURE.length;
  return {
    start: SIGNATURE,
    group(chunks: readonly ParquetChunk[], rowCount: number): Uint8Array[] {
      const group: RowGroup = { columns: [], num_rows: BigInt(rowCount), total_byte_size: 0n };
      for (const { bytes, leaves } of chunks) {
        for (const leaf of leaves.map((each) => moved(each, offset))) {
          group.columns.push({ file_offset: leaf.dictionary_page_offset ?? leaf.data_page_offset, meta_data: leaf });
          group.total_byte_size += leaf.total_uncompressed_size;
        }
        offset += bytes.length;
      }
      index.row_groups.push(group);
      index.num_rows += group.num_rows;
      return chunks.map(({ bytes }) => bytes);
    },
    end(): Uint8Array {
      index.finish();
      return footer.getBytes().subarray(SIGNATURE.length);
    },
  };
}
