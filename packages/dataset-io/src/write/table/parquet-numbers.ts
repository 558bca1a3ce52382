// Parquet's pages for numbers and lists of them, made in the kernel. The library takes plain arrays, and builds three more
// with an entry for every token, which cost as much as all the rest of a run.
//
// A chunk of tokens is a dictionary of its distinct values, then each value's index in it, in as few bits as the dictionary
// needs. Repeats, such as a mask's ones or a prompt's -100s, become runs, and so do the levels. Other integers, such as
// the numbers of rows, are the steps from each to the next. Little is left for Snappy to gain, so it is not used.
import type { ParquetWriter } from "hyparquet-writer";
import type { writePageHeader } from "hyparquet-writer/src/datapage.js";
import { joinBytes } from "../../read/bytes/byte-stream.js";
import type { NumberType } from "../column-types.js";
import { openWorkspace, type Workspace } from "../kernel.js";
import { indexFewTexts } from "./few-texts.js";
import { copyNumbers, isNumberType, NULL_LENGTH, type Shredded, shred } from "./shred.js";
import type { Cell, Column } from "./table-format.js";

export type RowGroup = ParquetWriter["row_groups"][number];
export type ColumnMetaData = NonNullable<RowGroup["columns"][number]["meta_data"]>;
type PageHeader = Parameters<typeof writePageHeader>[1];

/** A column's pages, and the index entry of each leaf in it, with offsets from the chunk's start. */
export interface ParquetChunk {
  readonly bytes: Uint8Array;
  readonly leaves: readonly ColumnMetaData[];
}

/** Some bytes of the kernel's memory. */
type Range = readonly [start: number, end: number];

const NOTHING: Range = [0, 0];
const PHYSICAL_TYPES = { int8: "INT32", int32: "INT32", int64: "INT64", float32: "FLOAT" } as const;
/** It keeps the kernel's memory under a gigabyte. */
const MAX_ENTRIES = 2 ** 25;

/** Nothing for a column of another kind, or without the kernel. Then the library writes it. */
export function encodeNumbers(
  { name, type: givenType }: Column,
  givenCells: readonly Cell[],
  spellHeader: (header: PageHeader) => Uint8Array,
): ParquetChunk | undefined {
  const { type, cells, texts } = indexFewTexts(givenType, givenCells) ?? { type: givenType, cells: givenCells };
  const isList = !isNumberType(type);
  const column = isList ? shred(type, cells) : asListsOfOne(type, cells);
  if (!column || column.count === 0 || column.type === "float64") return undefined;
  if (column.type === "int64" && !column.pieces.every(holdsOnlyInt32)) return undefined;
  const nulls = column.lengths.reduce((sum, lengths) => sum + countItemless(lengths), 0);
  const entries = column.count + nulls;
  const space = entries <= MAX_ENTRIES && openWorkspace();
  if (!space) return undefined;

  const isTokens = column.type === "float32" || (isList && column.type !== "int64");
  const values = texts ? writeTexts(space, column, texts) : (isTokens ? writeTokens : writeDeltas)(space, column);
  if (!values) return undefined;
  const [repetitions, definitions] = writeLevels(space, column.lengths, entries, isList);

  const memory = space.bytes();
  function page(header: Omit<PageHeader, `${string}_size`>, ...ranges: Range[]): Uint8Array[] {
    const size = ranges.reduce((sum, range) => sum + sizeOf(range), 0);
    const sized = { ...header, compressed_page_size: size, uncompressed_page_size: size };
    return [spellHeader(sized), ...ranges.map((range) => memory.subarray(...range))];
  }
  const { encoding, data, dictionary } = values;
  const dictionaryPage = dictionary
    ? page(
        { type: "DICTIONARY_PAGE", dictionary_page_header: { num_values: dictionary.size, encoding: "PLAIN" } },
        dictionary.range,
      )
    : [];
  const header: PageHeader["data_page_header_v2"] = {
    num_values: entries,
    num_nulls: nulls,
    num_rows: cells.length,
    encoding,
    repetition_levels_byte_length: sizeOf(repetitions),
    definition_levels_byte_length: sizeOf(definitions),
    is_compressed: false,
  };
  const dataPage = page({ type: "DATA_PAGE_V2", data_page_header_v2: header }, repetitions, definitions, data);
  const bytes = joinBytes([...dictionaryPage, ...dataPage]);

  const leaf: ColumnMetaData = {
    type: texts ? "BYTE_ARRAY" : PHYSICAL_TYPES[column.type],
    encodings: dictionary ? ["PLAIN", "RLE", encoding] : ["RLE", encoding],
    path_in_schema: [name, ...(isList ? column.lengths.flatMap(() => ["list", "element"]) : [])],
    codec: "UNCOMPRESSED",
    num_values: BigInt(entries),
    total_compressed_size: BigInt(bytes.length),
    total_uncompressed_size: BigInt(bytes.length),
    dictionary_page_offset: dictionary && 0n,
    data_page_offset: BigInt(dictionaryPage.reduce((sum, { length }) => sum + length, 0)),
  };
  return { bytes, leaves: [leaf] };
}

function asListsOfOne(type: NumberType, cells: readonly Cell[]): Shredded {
  const lengths = new Int32Array(cells.map((cell) => (cell === null ? NULL_LENGTH : 1)));
  const numbers = cells.filter((cell) => cell !== null) as number[];
  return { type, lengths: [lengths], pieces: [numbers], count: numbers.length };
}

/** The cells of int64 are plain arrays. */
function holdsOnlyInt32(list: Cell): boolean {
  return list === null || (list as Cell[]).every((item) => typeof item === "number" && (item | 0) === item);
}

/** A list that is null or empty has levels, but no value. */
function countItemless(lengths: Int32Array): number {
  let count = 0;
  for (let at = 0; at < lengths.length; at++) if (lengths[at] <= 0) count++;
  return count;
}

function sizeOf([start, end]: Range): number {
  return end - start;
}

interface Dictionary {
  readonly range: Range;
  readonly size: number;
}

interface Values {
  readonly encoding: "RLE_DICTIONARY" | "DELTA_BINARY_PACKED";
  readonly data: Range;
  readonly dictionary?: Dictionary;
}

function writeTokens(space: Workspace, column: Shredded): Values | undefined {
  const bytes = column.type === "int8" ? putBytes(space, column) : undefined;
  const mask = bytes && writeMask(space, bytes, column.count);
  if (mask) return mask;
  const values = putNumbers(space, column, bytes);
  const distinct = space.reserve(4 * column.count);
  const size = space.kernel.replaceByIndices(values, column.count, distinct);
  if (size === 0) return undefined;
  return writeIndices(space, values, column.count, { range: [distinct, distinct + 4 * size], size });
}

/** Nothing unless the bytes are long runs of zeros and ones. With short runs, a bit for each value is smaller. */
function writeMask(space: Workspace, bytes: number, count: number): Values | undefined {
  const most = Math.ceil(count / 16);
  const start = space.reserve(most);
  space.bytes()[start] = 1;
  const end = space.kernel.writeMask(bytes, count, start + 1, start + most);
  if (end === 0) return undefined;
  const distinct = space.put(Int32Array.of(0, 1));
  return { encoding: "RLE_DICTIONARY", data: [start, end], dictionary: { range: [distinct, distinct + 8], size: 2 } };
}

/** The column holds indexes of the texts. In a dictionary, each text follows its length. */
function writeTexts(space: Workspace, column: Shredded, texts: readonly string[]): Values {
  const start = space.reserve(texts.reduce((sum, text) => sum + 4 + Buffer.byteLength(text), 0));
  const memory = space.bytes();
  let end = start;
  for (const text of texts) {
    const length = memory.write(text, end + 4);
    end = memory.writeUInt32LE(length, end) + length;
  }
  return writeIndices(space, putNumbers(space, column), column.count, { range: [start, end], size: texts.length });
}

function writeIndices(space: Workspace, indices: number, count: number, dictionary: Dictionary): Values {
  const bits = Math.max(1, 32 - Math.clz32(dictionary.size - 1));
  const start = space.reserve(1 + 4 * count);
  space.bytes()[start] = bits;
  const end = space.kernel.writeHybrid(indices, count, bits, start + 1);
  return { encoding: "RLE_DICTIONARY", data: [start, end], dictionary };
}

/** The last block is filled up. */
const DELTA_BLOCK = 128;

function writeDeltas(space: Workspace, column: Shredded): Values | undefined {
  const values = putNumbers(space, column);
  const start = space.reserve(4 * (column.count + DELTA_BLOCK));
  const end = space.kernel.writeDeltas(values, column.count, start);
  return end === 0 ? undefined : { encoding: "DELTA_BINARY_PACKED", data: [start, end] };
}

function putBytes(space: Workspace, column: Shredded): number {
  const address = space.reserve(column.count);
  copyNumbers(column, new Int8Array(space.kernel.memory.buffer, address, column.count));
  return address;
}

/** A float is stored as its four bytes, like an integer, so the same code serves both. */
function putNumbers(space: Workspace, column: Shredded, bytes?: number): number {
  const address = space.reserve(4 * column.count);
  if (column.type === "int8") {
    // JavaScript would widen a mask value by value.
    space.kernel.widenBytes(bytes ?? putBytes(space, column), column.count, address);
    return address;
  }
  const List = column.type === "float32" ? Float32Array : Int32Array;
  copyNumbers(column, new List(space.kernel.memory.buffer, address, column.count));
  return address;
}

/** The definition level of a value that is there. */
const [SINGLE_VALUE, LIST_ITEM] = [1, 3];
/** A row takes at most two runs. */
const MAX_LEVEL_BYTES = 12;

function writeLevels(
  space: Workspace,
  [outer, inner]: readonly Int32Array[],
  entries: number,
  isList: boolean,
): [repetitions: Range, definitions: Range] {
  const { kernel } = space;
  const [lengths, rows] = [space.put(outer), outer.length];
  function write(size: number, writeAt: (out: number) => number): Range {
    const start = space.reserve(size);
    return [start, writeAt(start)];
  }
  if (!inner) {
    const size = MAX_LEVEL_BYTES * rows;
    return [
      isList ? write(size, (out) => kernel.writeRepetitions(lengths, rows, out)) : NOTHING,
      write(size, (out) => kernel.writeDefinitions(lengths, rows, isList ? LIST_ITEM : SINGLE_VALUE, out)),
    ];
  }
  const [repetitions, definitions] = [space.reserve(4 * entries), space.reserve(4 * entries)];
  kernel.listNestedLevels(lengths, rows, space.put(inner), repetitions, definitions);
  return [
    write(entries, (out) => kernel.writeHybrid(repetitions, entries, 2, out)),
    write(entries, (out) => kernel.writeHybrid(definitions, entries, 3, out)),
  ];
}
