// Reads Arrow's stream format, which Python `datasets` saves, and its file format (Feather), which is a stream between
// a signature and an index. A stream is a run of messages: the schema, dictionaries, record batches and an end marker.
// The library decodes only whole streams, so it gets the schema and the dictionaries again with each batch.
import type * as Flechette from "@uwdata/flechette";
import { loadArrowLibrary } from "../../arrow-library.js";
import { errorAt } from "../../dataset-error.js";
import { ByteReader, type ByteStream, joinBytes, type Source, startsWith, viewOf } from "../bytes/byte-stream.js";
import type { RawRow } from "../raw-row.js";
import * as values from "./table-values.js";

type Arrow = typeof Flechette;

const ROWS_PER_STEP = 256;
const FILE_SIGNATURE_BYTES = 8;
const CONTINUATION = 0xffffffff;
const RECORD_BATCH = 3;
const EXACT_VALUES = { useBigInt: true, useBigIntTimestamp: true, useDecimalInt: true };

export async function* readArrow(stream: ByteStream, source: Source): AsyncGenerator<readonly RawRow[]> {
  const arrow = await loadArrow();
  let count = 0;
  for await (const messages of wholeStreams(stream, source.name)) {
    const table = arrow.tableFromIPC(messages, EXACT_VALUES);
    const columns = fieldsOf(table.schema.fields, arrow, source);
    values.refuseRepeatedNames(columns, source.name);
    for (let start = 0; start < table.numRows; start += ROWS_PER_STEP) {
      yield Array.from({ length: Math.min(ROWS_PER_STEP, table.numRows - start) }, (_, at) => ({
        row: count++,
        content: values.tableRow(columns, (column) => table.getChildAt(column).at(start + at)),
      }));
    }
  }
}

async function loadArrow(): Promise<Arrow> {
  const [arrow, { default: lz4 }, zstd] = await Promise.all([loadArrowLibrary(), import("lz4js"), import("fzstd")]);
  const { CompressionType, getCompressionCodec, setCompressionCodec } = arrow;
  const encode = (): never => {
    throw new Error("this codec only decompresses");
  };
  // The codecs are shared with an app that uses the library too, so its own are left in place.
  if (!getCompressionCodec(CompressionType.LZ4_FRAME)) {
    setCompressionCodec(CompressionType.LZ4_FRAME, { encode, decode: (bytes, size) => lz4.decompress(bytes, size) });
  }
  if (!getCompressionCodec(CompressionType.ZSTD)) {
    setCompressionCodec(CompressionType.ZSTD, { encode, decode: (bytes) => zstd.decompress(bytes).slice() });
  }
  return arrow;
}

/** Cuts a file into short streams that the library can decode one by one. */
async function* wholeStreams({ head, chunks }: ByteStream, file: string): AsyncGenerator<Uint8Array[]> {
  const reader = new ByteReader(chunks);
  const isFileFormat = startsWith(head, "ARROW1");
  if (isFileFormat) await reader.takeUpTo(FILE_SIGNATURE_BYTES);
  // Streams that were joined with `cat` follow one another.
  do {
    const shared: Uint8Array[] = [];
    const batches: Uint8Array[] = [];
    let sharedBytes = 0;
    let batchBytes = 0;
    for (let message = await readMessage(reader, file); ; message = await readMessage(reader, file)) {
      if (message?.isBatch) {
        batches.push(message.bytes);
        batchBytes += message.bytes.length;
      }
      // Small batches wait for each other, so that decoding a large dictionary again never costs more than they do.
      if (batches.length > 0 && (!message?.isBatch || batchBytes >= sharedBytes)) {
        yield [...shared, ...batches.splice(0)];
        batchBytes = 0;
      }
      if (!message) break;
      if (message.isBatch) continue;
      shared.push(message.bytes);
      sharedBytes += message.bytes.length;
    }
  } while (!isFileFormat && !(await reader.isAtEnd()));
}

/** Nothing at the end marker. Every writer ends with one, so a file that stops between two batches is cut too. */
async function readMessage(
  reader: ByteReader,
  file: string,
): Promise<{ bytes: Uint8Array; isBatch: boolean } | undefined> {
  async function take(count: number): Promise<Uint8Array> {
    const bytes = await reader.takeUpTo(count);
    if (bytes.length === count) return bytes;
    throw errorAt({ file }, "invalid-file", "the Arrow data ends before its end marker. Is the file cut off?");
  }
  const prefix = await take(8);
  if (viewOf(prefix).getUint32(0, true) !== CONTINUATION) {
    throw errorAt({ file }, "invalid-file", "the Arrow data is damaged, or older than Arrow 0.15. Save it again");
  }
  const headerBytes = viewOf(prefix).getUint32(4, true);
  if (headerBytes === 0) return undefined;
  const header = await take(headerBytes);
  const { type, bodyBytes } = readHeader(viewOf(header));
  // Joining copies the body to where its numbers are aligned, as typed arrays need.
  return { bytes: joinBytes([prefix, header, await take(bodyBytes)]), isBatch: type === RECORD_BATCH };
}

/** The header is a FlatBuffers table. Its field 1 is the message's type, and its field 3 the length of the body. */
function readHeader(header: DataView): { type: number; bodyBytes: number } {
  const table = header.getUint32(0, true);
  const offsets = table - header.getInt32(table, true);
  const offsetOf = (field: number): number =>
    4 + 2 * field < header.getUint16(offsets, true) ? header.getUint16(offsets + 4 + 2 * field, true) : 0;
  return {
    type: offsetOf(1) && header.getUint8(table + offsetOf(1)),
    bodyBytes: offsetOf(3) && Number(header.getBigInt64(table + offsetOf(3), true)),
  };
}

function fieldsOf(fields: readonly Flechette.Field[], arrow: Arrow, source: Source): values.Field[] {
  return fields.map(({ name, type, metadata }) => {
    const extension = metadata?.get("ARROW:extension:name");
    if (extension === "arrow.json") return [name, values.jsonText];
    if (extension === "arrow.uuid") return [name, (bytes: unknown): string => uuidText(bytes as Uint8Array)];
    return [name, converterOf(type, arrow, source)];
  });
}

function converterOf(type: Flechette.DataType, arrow: Arrow, source: Source): values.Convert {
  const { Type } = arrow;
  const children = "children" in type ? fieldsOf(type.children, arrow, source) : [];
  switch (type.typeId) {
    case Type.Null:
    case Type.Bool:
    case Type.Utf8:
    case Type.LargeUtf8:
    case Type.Utf8View:
      return values.same;
    case Type.Int:
      return type.bitWidth < 64 ? values.same : values.integer;
    case Type.Duration:
      return values.integer;
    case Type.Float:
      return values.float;
    case Type.Decimal:
      return values.decimal(type.scale);
    case Type.Date:
      return values.date;
    case Type.Time:
      return values.timeOfDay(3 * type.unit);
    case Type.Timestamp:
      return values.timestamp(3 * type.unit);
    case Type.Binary:
    case Type.LargeBinary:
    case Type.BinaryView:
    case Type.FixedSizeBinary:
      return (bytes) => source.toBase64(bytes as Uint8Array);
    case Type.List:
    case Type.LargeList:
    case Type.ListView:
    case Type.LargeListView:
    case Type.FixedSizeList:
      return values.list(children[0][1]);
    case Type.Struct:
      return values.struct(children);
    case Type.Map: {
      const [[, key], [, item]] = fieldsOf((type.children[0].type as Flechette.StructType).children, arrow, source);
      return values.map(key, item);
    }
    case Type.Dictionary:
      return converterOf(type.dictionary, arrow, source);
    case Type.RunEndEncoded:
      return children[1][1];
    default:
      return values.unreadableType(type.typeId === Type.Union ? "UNION" : "INTERVAL");
  }
}

function uuidText(bytes: Uint8Array): string {
  const digits = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  return digits.replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}
