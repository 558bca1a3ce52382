// Arrow's stream format. A chunk is Arrow's own layout in memory, so lists of tokens are only copied end to end, and the
// library puts the headers around them.
import type * as Flechette from "@uwdata/flechette";
import { loadArrowLibrary } from "../../arrow-library.js";
import { nestedPairs } from "../column-types.js";
import { copyNumbers, NULL_LENGTH, type Shredded, shred } from "./shred.js";
import type { Cell, Column, StoredType, TableFile, TableFormat } from "./table-format.js";

type Arrow = typeof Flechette;

/** The fields of the library's `Batch`, as plain data. */
interface Chunk extends Partial<Pick<Flechette.Batch<unknown>, "values" | "offsets">> {
  readonly length: number;
  readonly nullCount: number;
  readonly validity: Uint8Array;
  readonly children?: readonly Chunk[];
}

const NUMBER_LISTS = { int8: Int8Array, int32: Int32Array, float32: Float32Array, float64: Float64Array };
const END_MARKER_BYTES = 8;

export async function loadArrowFormat(): Promise<TableFormat<Chunk>> {
  const arrow = await loadArrowLibrary();
  return {
    encodeChunk: ({ type }, cells) => encodeChunk(arrow, type, cells),
    startFile: (columns) => startFile(arrow, columns),
  };
}

function arrowType(arrow: Arrow, type: StoredType): Flechette.DataType {
  if (typeof type === "string") return type === "string" ? arrow.utf8() : arrow[type]();
  if ("list" in type) return arrow.list(arrow.field("item", arrowType(arrow, type.list)));
  return arrow.struct(type.struct.map((field) => arrow.field(field.name, arrowType(arrow, field.type))));
}

function encodeChunk(arrow: Arrow, type: StoredType, cells: readonly Cell[]): Chunk {
  if (typeof type === "string") {
    const [batch] = arrow.columnFromArray(cells as unknown[], arrowType(arrow, type), { useBigInt: true }).data;
    const { values = new Uint8Array(), offsets = Int32Array.of(0) } = batch ?? {};
    return { ...validityOf(cells), values, offsets };
  }
  if ("struct" in type) {
    const cellsOf = (name: string): Cell[] => cells.map((cell) => cell && (cell as Record<string, Cell>)[name]);
    return {
      ...validityOf(cells),
      children: type.struct.map((field) => encodeChunk(arrow, field.type, cellsOf(field.name))),
    };
  }

  const shredded = shred(type, cells);
  if (shredded && shredded.type !== "int64") return numberLists(shredded, NUMBER_LISTS[shredded.type]);
  const lists = (typeof type.list === "string" ? cells : cells.map(nestedPairs)) as readonly (ArrayLike<Cell> | null)[];
  const items: Cell[] = [];
  for (const list of lists) for (let at = 0; list && at < list.length; at++) items.push(list[at]);
  const lengths = Int32Array.from(lists, (list) => list?.length ?? NULL_LENGTH);
  return listsOf(encodeChunk(arrow, type.list, items), lengths);
}

function numberLists(shredded: Shredded, List: (typeof NUMBER_LISTS)[keyof typeof NUMBER_LISTS]): Chunk {
  const values = new List(shredded.count);
  copyNumbers(shredded, values);
  const numbers: Chunk = { length: values.length, nullCount: 0, validity: new Uint8Array(), values };
  return shredded.lengths.reduceRight(listsOf, numbers);
}

function listsOf(items: Chunk, lengths: Int32Array): Chunk {
  const offsets = new Int32Array(lengths.length + 1);
  for (let at = 0; at < lengths.length; at++) offsets[at + 1] = offsets[at] + Math.max(0, lengths[at]);
  return { ...validityOf(lengths, NULL_LENGTH), offsets, children: [items] };
}

/** A bit for each cell, which is set unless the cell is null. */
function validityOf(cells: ArrayLike<Cell>, nullCell: Cell = null): Pick<Chunk, "length" | "nullCount" | "validity"> {
  const validity = new Uint8Array((cells.length + 7) >> 3);
  let nullCount = 0;
  for (let at = 0; at < cells.length; at++) {
    if (cells[at] === nullCell) nullCount++;
    else validity[at >> 3] |= 1 << (at & 7);
  }
  return { length: cells.length, nullCount, validity };
}

/** The library writes only whole streams, so each group is cut out from between a stream's schema and its end marker. */
function startFile(arrow: Arrow, columns: readonly Column[]): TableFile<Chunk> {
  const fields = columns.map(({ name, type }) => arrow.field(name, arrowType(arrow, type)));

  function toBatch(chunk: Chunk, type: Flechette.DataType): Flechette.Batch<unknown> {
    const children =
      "children" in type ? chunk.children?.map((child, at) => toBatch(child, type.children[at].type)) : [];
    return new arrow.Batch({ ...chunk, type, children });
  }

  function stream(chunks?: readonly Chunk[]): Uint8Array {
    const data = fields.map(({ type }, at) => new arrow.Column(chunks ? [toBatch(chunks[at], type)] : [], type));
    const schema = { version: arrow.Version.V5, endianness: arrow.Endianness.Little, fields, metadata: null };
    return arrow.tableToIPC(new arrow.Table(schema, data), { format: "stream" }) as Uint8Array;
  }

  const empty = stream();
  const start = empty.subarray(0, -END_MARKER_BYTES);
  return {
    start,
    group: (chunks) => [stream(chunks).subarray(start.length, -END_MARKER_BYTES)],
    end: () => empty.subarray(-END_MARKER_BYTES),
  };
}
