// Parquet's pages for lists of tokens, straight from typed arrays. The library takes plain arrays, and builds three more
// with an entry for every token, which cost as much as all the rest of a run. Here a row costs two runs of levels, and a
// token one look-up and a few shifts.
//
// A chunk is a dictionary of its distinct values, then each value's index in it, in as few bits as the dictionary needs.
// Repeats, such as a mask's ones or a prompt's -100s, become runs. Little is left for Snappy to gain, so it is not used.
import type { ByteWriter, ParquetWriter } from "hyparquet-writer";
import type { writePageHeader as WritePageHeader } from "hyparquet-writer/src/datapage.js";
import { type Cell, type Column, hasNoNullItem, joinLists, listItems, type StoredType } from "./table-format.js";

export type RowGroup = ParquetWriter["row_groups"][number];
export type ColumnMetaData = NonNullable<RowGroup["columns"][number]["meta_data"]>;

/** A column's pages, and the index entry of each leaf in it, with offsets from the chunk's start. */
export interface ParquetChunk {
  readonly bytes: Uint8Array;
  readonly leaves: readonly ColumnMetaData[];
}

type Lists = readonly (ArrayLike<number> | null)[];
/** Such as each token's start and end. */
type NestedLists = readonly (Lists | null)[];

/** A column as Parquet has it: its numbers end to end, and two levels for each that say where it stands. */
interface Shredded {
  readonly path: string[];
  readonly values: Int32Array;
  readonly repetitions: Uint8Array;
  readonly definitions: Uint8Array;
  /** The entries that have levels but no number: null and empty lists. */
  readonly nulls: number;
}

/** Parquet's definition levels: how far down from the column to an item there is something. */
const [NULL_LIST, EMPTY_LIST, ITEM] = [0, 1, 3];
/** Its repetition levels: whether an entry starts a row, or goes on with its list. */
const [NEW_ROW, SAME_ROW] = [0, 1];
/** The further levels of a list inside a list. */
const [NULL_INNER_LIST, EMPTY_INNER_LIST, INNER_ITEM, SAME_INNER_LIST] = [2, 3, 5, 2];
/** Values are bit-packed in groups of eight, and fewer equal ones are not worth a run. */
const GROUP = 8;
/** An index must fit in the 24 bits that the packer can take at once. */
const MAX_ITEMS = 2 ** 24;

/** Nothing for a column of another kind, which is left to the library. */
export function encodeTokenLists(
  { name, type }: Column,
  cells: readonly Cell[],
  out: ByteWriter,
  writePageHeader: typeof WritePageHeader,
): ParquetChunk | undefined {
  const item = itemOf(type);
  const isFloat = item === "float32";
  const isFlat = isFloat || item === "int8" || item === "int32";
  const shredded = isFlat
    ? shred(cells as Lists, isFloat)
    : itemOf(item) === "int32" && shredNested(cells as NestedLists);
  if (!shredded || shredded.values.length === 0 || shredded.values.length >= MAX_ITEMS) return undefined;
  const { path, values, repetitions, definitions, nulls } = shredded;
  const dictionary = replaceByIndices(values);
  const sized = (size: number): { compressed_page_size: number; uncompressed_page_size: number } => ({
    compressed_page_size: size,
    uncompressed_page_size: size,
  });

  writePageHeader(out, {
    type: "DICTIONARY_PAGE",
    ...sized(dictionary.byteLength),
    dictionary_page_header: { num_values: dictionary.length, encoding: "PLAIN" },
  });
  out.appendBytes(new Uint8Array(dictionary.buffer, 0, dictionary.byteLength));

  const dataOffset = out.offset;
  const bits = Math.max(1, 32 - Math.clz32(dictionary.length - 1));
  const indices = encodeRuns(values, bits);
  writePageHeader(out, {
    type: "DATA_PAGE_V2",
    ...sized(repetitions.length + definitions.length + 1 + indices.length),
    data_page_header_v2: {
      num_values: values.length + nulls,
      num_nulls: nulls,
      num_rows: cells.length,
      encoding: "RLE_DICTIONARY",
      repetition_levels_byte_length: repetitions.length,
      definition_levels_byte_length: definitions.length,
      is_compressed: false,
    },
  });
  for (const part of [repetitions, definitions, Uint8Array.of(bits), indices]) out.appendBytes(part);

  const leaf: ColumnMetaData = {
    type: isFloat ? "FLOAT" : "INT32",
    encodings: ["PLAIN", "RLE", "RLE_DICTIONARY"],
    path_in_schema: [name, ...path],
    codec: "UNCOMPRESSED",
    num_values: BigInt(values.length + nulls),
    total_compressed_size: BigInt(out.offset),
    total_uncompressed_size: BigInt(out.offset),
    dictionary_page_offset: 0n,
    data_page_offset: BigInt(dataOffset),
  };
  return { bytes: out.getBytes(), leaves: [leaf] };
}

/** Ids, labels and positions are all in this range. */
const LEAST_DIRECT = -128;
const DIRECT_VALUES = 1 << 20;
/** By value: its index plus one, or 0. Only the pages that are touched take memory, and it is all zeros between calls. */
let directIndices: Int32Array | undefined;

/**
 * Replaces each value by its index among the distinct values, and returns those: `[7, 9, 7]` becomes `[0, 1, 0]`, and
 * gives `[7, 9]`. A token finds its index by one read of a table, without hashing.
 */
function replaceByIndices(values: Int32Array): Int32Array {
  directIndices ??= new Int32Array(DIRECT_VALUES);
  const direct = directIndices;
  const others = new Map<number, number>();
  const distinct = new Int32Array(values.length);
  let count = 0;
  for (let at = 0; at < values.length; at++) {
    const value = values[at];
    const slot = value - LEAST_DIRECT;
    const isDirect = slot >= 0 && slot < DIRECT_VALUES;
    let found = isDirect ? direct[slot] : (others.get(value) ?? 0);
    if (found === 0) {
      distinct[count] = value;
      found = ++count;
      if (isDirect) direct[slot] = found;
      else others.set(value, found);
    }
    values[at] = found - 1;
  }
  for (let index = 0; index < count; index++) {
    const slot = distinct[index] - LEAST_DIRECT;
    if (slot >= 0 && slot < DIRECT_VALUES) direct[slot] = 0;
  }
  return distinct.subarray(0, count);
}

function itemOf(type: StoredType | undefined): StoredType | undefined {
  return typeof type === "object" && "list" in type ? type.list : undefined;
}

function shred(lists: Lists, isFloat: boolean): Shredded | undefined {
  if (!lists.every(hasNoNullItem)) return undefined;
  // A float is stored as its four bytes, like an integer, so the same code serves both.
  const values = isFloat ? new Int32Array(joinLists(lists, Float32Array).buffer) : joinLists(lists, Int32Array);
  const repetitions = new RunWriter(12 * lists.length, 1);
  const definitions = new RunWriter(6 * lists.length, 2);
  let emptyRows = 0;
  for (const list of lists) {
    const length = list?.length ?? 0;
    repetitions.repeat(NEW_ROW, 1);
    if (length > 1) repetitions.repeat(SAME_ROW, length - 1);
    if (length > 0) definitions.repeat(ITEM, length);
    else {
      definitions.repeat(list ? EMPTY_LIST : NULL_LIST, 1);
      emptyRows++;
    }
  }
  const path = ["list", "element"];
  return { path, values, repetitions: repetitions.finish(), definitions: definitions.finish(), nulls: emptyRows };
}

/**
 *     rows           [null, [0, 3]]   []
 *     repetitions     0      1  2     0
 *     definitions     2      5  5     1
 */
function shredNested(rows: NestedLists): Shredded | undefined {
  const inner = listItems(rows) as Lists;
  if (!inner.every(hasNoNullItem)) return undefined;
  const values = joinLists(inner, Int32Array);
  const repetitions = new Int32Array(values.length + inner.length + rows.length);
  const definitions = new Int32Array(repetitions.length);
  let entries = 0;
  function add(repetition: number, definition: number): void {
    repetitions[entries] = repetition;
    definitions[entries++] = definition;
  }
  for (const row of rows) {
    if (!row?.length) add(NEW_ROW, row ? EMPTY_LIST : NULL_LIST);
    for (let at = 0; row && at < row.length; at++) {
      const length = row[at]?.length;
      add(at === 0 ? NEW_ROW : SAME_ROW, length ? INNER_ITEM : length === 0 ? EMPTY_INNER_LIST : NULL_INNER_LIST);
      for (let item = 1; item < (length ?? 0); item++) add(SAME_INNER_LIST, INNER_ITEM);
    }
  }
  return {
    path: ["list", "element", "list", "element"],
    values,
    repetitions: encodeRuns(repetitions.subarray(0, entries), 2),
    definitions: encodeRuns(definitions.subarray(0, entries), 3),
    nulls: entries - values.length,
  };
}

function encodeRuns(indices: Int32Array, bits: number): Uint8Array {
  const out = new RunWriter(4 * indices.length + 64, bits);
  let packedFrom = 0;
  for (let at = 0; at < indices.length; ) {
    let end = at + 1;
    while (end < indices.length && indices[end] === indices[at]) end++;
    if (end - at < GROUP) {
      at += GROUP;
      continue;
    }
    out.pack(indices, packedFrom, at);
    out.repeat(indices[at], end - at);
    packedFrom = at = end;
  }
  out.pack(indices, packedFrom, indices.length);
  return out.finish();
}

/** Parquet's hybrid encoding: runs of one value, and runs of bit-packed groups. A run's header says which, and how long. */
class RunWriter {
  readonly #bytes: Uint8Array;
  readonly #view: DataView;
  readonly #bits: number;
  #length = 0;

  constructor(capacity: number, bits: number) {
    this.#bytes = new Uint8Array(capacity);
    this.#view = new DataView(this.#bytes.buffer);
    this.#bits = bits;
  }

  byte(value: number): void {
    this.#bytes[this.#length++] = value;
  }

  repeat(value: number, count: number): void {
    this.#header(count << 1);
    for (let shift = 0; shift < this.#bits; shift += 8) this.byte(value >>> shift);
  }

  /**
   * Only the last run may leave its last group short. The rest of that group stays zero. Four bytes are stored for each
   * value, of which the next overwrites the unfinished ones, since a loop over single bytes is mispredicted all the time.
   */
  pack(values: Int32Array, start: number, end: number): void {
    if (start === end) return;
    const groups = Math.ceil((end - start) / GROUP);
    this.#header((groups << 1) | 1);
    const view = this.#view;
    const bits = this.#bits;
    let at = this.#length;
    let pending = 0;
    let pendingBits = 0;
    for (let index = start; index < end; index++) {
      pending |= values[index] << pendingBits;
      view.setInt32(at, pending, true);
      pendingBits += bits;
      at += pendingBits >> 3;
      pending >>= pendingBits & ~7;
      pendingBits &= 7;
    }
    this.#length += groups * bits;
  }

  finish(): Uint8Array {
    return this.#bytes.subarray(0, this.#length);
  }

  #header(value: number): void {
    let rest = value;
    for (; rest >= 0x80; rest >>>= 7) this.byte(rest | 0x80);
    this.byte(rest);
  }
}
