// Reads a Parquet column of tokens. The library is made for any nesting, and passes over every value five times.
//
// Writers store tokens as a dictionary, and pages of three lists with an entry for each token: a repetition level, which
// is 0 where a row starts, a definition level, which is the highest unless something is null or empty, and an index.
import type { ColumnMetaData, Compressors, DataReader, SchemaElement, SchemaTree } from "hyparquet";
import { parquetHeader } from "hyparquet/src/column.js";
import { decompressPage } from "hyparquet/src/datapage.js";
import { readPlain } from "hyparquet/src/plain.js";
import { readVarInt } from "hyparquet/src/thrift.js";
import type { PageHeader } from "./parquet-pages.js";
import { integer } from "./table-values.js";

type Unpack = (bytes: Uint8Array, size: number) => Uint8Array;

/** A data page's three lists, still encoded. */
interface Page {
  readonly count: number;
  readonly repetitions: Uint8Array;
  readonly definitions: Uint8Array;
  readonly indices: Uint8Array;
}

/** A value is read with one load of 32 bits, and may start at the last bit of a byte. */
const MAX_BITS = 25;

/** The definition level of an item, if the column is a list of signed integers in the usual three levels. */
export function tokenLevelOf({ element, children }: SchemaTree): number | undefined {
  const isList = (element.logical_type?.type ?? element.converted_type) === "LIST";
  if (!isList || children.length !== 1 || children[0].children.length !== 1) return undefined;
  const path = [element, children[0].element, children[0].children[0].element];
  const isFlat = path.every(({ repetition_type: type }, depth) => (type === "REPEATED") === (depth === 1));
  if (!isFlat || !isSignedInteger(path[2])) return undefined;
  return path.filter(({ repetition_type: type }) => type !== "REQUIRED").length;
}

function isSignedInteger({ type, converted_type: converted, logical_type: logical }: SchemaElement): boolean {
  if (type !== "INT32" && type !== "INT64") return false;
  return logical ? logical.type === "INTEGER" && logical.isSigned : !converted || converted.startsWith("INT_");
}

/** The rows of one chunk. Nothing if one is null, empty or has a null, or if a page is not a dictionary's indices. */
export function readTokens(
  chunk: Uint8Array,
  { type, codec }: ColumnMetaData,
  level: number,
  compressors: Compressors,
): unknown[][] | undefined {
  const unpack: Unpack = (bytes, size) => decompressPage(bytes, size, codec, compressors);
  const rows: unknown[][] = [];
  let dictionary: unknown[] = [];
  for (const reader = readerOf(chunk); reader.offset < chunk.length; ) {
    const header = parquetHeader(reader);
    if (!(header.compressed_page_size >= 0)) return undefined;
    const body = chunk.subarray(reader.offset, reader.offset + header.compressed_page_size);
    reader.offset += body.length;
    if (header.dictionary_page_header) {
      const plain = readerOf(unpack(body, header.uncompressed_page_size));
      const values = readPlain(plain, type, header.dictionary_page_header.num_values, undefined) as Int32Array;
      dictionary = new Array(values.length);
      for (let at = 0; at < values.length; at++) dictionary[at] = integer(values[at]);
      continue;
    }
    const page = openPage(header, body, unpack);
    if (!page || page.indices[0] > MAX_BITS || !addRows(rows, page, level, dictionary)) return undefined;
  }
  return rows;
}

function openPage(header: PageHeader, body: Uint8Array, unpack: Unpack): Page | undefined {
  const { data_page_header: first, data_page_header_v2: second, uncompressed_page_size: size } = header;
  if (second?.encoding.endsWith("_DICTIONARY")) {
    const middle = second.repetition_levels_byte_length;
    const end = middle + second.definition_levels_byte_length;
    // A page of nulls may have no values to unpack.
    if (second.num_nulls > 0 || end === size) return undefined;
    const indices = second.is_compressed ? unpack(body.subarray(end), size - end) : body.subarray(end);
    const [repetitions, definitions] = [body.subarray(0, middle), body.subarray(middle, end)];
    return { count: second.num_values, repetitions, definitions, indices };
  }
  if (!first?.encoding.endsWith("_DICTIONARY")) return undefined;
  if (first.repetition_level_encoding !== "RLE" || first.definition_level_encoding !== "RLE") return undefined;
  // In the first version of pages the levels are compressed too, and each list of them follows its length.
  const bytes = unpack(body, size);
  const { view } = readerOf(bytes);
  const middle = 4 + view.getUint32(0, true);
  const end = middle + 4 + view.getUint32(middle, true);
  const [repetitions, definitions] = [bytes.subarray(4, middle), bytes.subarray(middle + 4, end)];
  return { count: first.num_values, repetitions, definitions, indices: bytes.subarray(end) };
}

/** False if an entry is no token. */
function addRows(rows: unknown[][], page: Page, level: number, dictionary: readonly unknown[]): boolean {
  const { count } = page;
  const definitions = readHybrid(page.definitions, 32 - Math.clz32(level), count);
  for (let at = 0; at < count; at++) if (definitions[at] !== level) return false;
  const repetitions = readHybrid(page.repetitions, 1, count);
  const indices = readHybrid(page.indices.subarray(1), page.indices[0], count);
  for (let start = 0, end = 1; start < count; start = end++) {
    while (end < count && repetitions[end] !== 0) end++;
    const tokens = new Array<unknown>(end - start);
    for (let at = start; at < end; at++) {
      if (indices[at] >= dictionary.length) throw new Error("a page names a value that its dictionary lacks");
      tokens[at - start] = dictionary[indices[at]];
    }
    // A row may go on from the page before.
    rows.push(repetitions[start] === 0 ? tokens : (rows.pop() ?? []).concat(tokens));
  }
  return true;
}

/** Runs of one value, and runs of bit-packed groups of eight. A run's header says which, and how long. */
function readHybrid(bytes: Uint8Array, bits: number, count: number): Int32Array {
  const padded = new Uint8Array(bytes.length + 4);
  padded.set(bytes);
  const reader = readerOf(padded);
  const { view } = reader;
  const mask = (1 << bits) - 1;
  const values = new Int32Array(count);
  for (let at = 0; at < count; ) {
    const header = readVarInt(reader);
    const { offset } = reader;
    const isPacked = (header & 1) === 1;
    const end = Math.min(count, at + (header >>> 1) * (isPacked ? 8 : 1));
    reader.offset += Math.ceil(((isPacked ? end - at : 1) * bits) / 8);
    // Writers may leave the last group short, but no other.
    const lastGroup = isPacked ? offset + ((header >>> 1) - 1) * bits : offset;
    if (Math.max(reader.offset, lastGroup) > bytes.length) throw new Error("a page has fewer values than it says");
    if (!isPacked) values.fill(view.getUint32(offset, true) & mask, at, end);
    else {
      for (let byte = offset, bit = 0; at < end; at++, byte += (bit + bits) >> 3, bit = (bit + bits) & 7) {
        values[at] = (view.getUint32(byte, true) >>> bit) & mask;
      }
    }
    at = end;
  }
  return values;
}

function readerOf({ buffer, byteOffset, length }: Uint8Array): DataReader {
  return { view: new DataView(buffer, byteOffset, length), offset: 0 };
}
