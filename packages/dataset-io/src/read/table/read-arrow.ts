// Reads Arrow's stream format, which Python `datasets` saves, and its file format (Feather).
import type * as Flechette from "@uwdata/flechette";
import { loadArrowLibrary } from "../../arrow-library.js";
import type { ByteStream, Source } from "../bytes/byte-stream.js";
import { decodeBuffer, loadLz4, loadZstd } from "../bytes/frames.js";
import type { RawRow } from "../raw-row.js";
import { wholeStreams } from "./arrow-messages.js";
import * as values from "./table-values.js";

type Arrow = typeof Flechette;

const ROWS_PER_STEP = 256;
const EXACT_VALUES = { useBigInt: true, useBigIntTimestamp: true, useDecimalInt: true };

export async function* readArrow(stream: ByteStream, source: Source): AsyncGenerator<readonly RawRow[]> {
  const arrow = await loadArrow();
  let count = 0;
  for await (const messages of wholeStreams(stream, source)) {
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
  const [arrow, lz4, zstd] = await Promise.all([loadArrowLibrary(), loadLz4(), loadZstd()]);
  const { CompressionType, getCompressionCodec, setCompressionCodec } = arrow;
  const encode = (): never => {
    throw new Error("this codec only decompresses");
  };
  // The codecs are shared with an app that uses the library too, so its own are left in place.
  if (!getCompressionCodec(CompressionType.LZ4_FRAME)) {
    setCompressionCodec(CompressionType.LZ4_FRAME, { encode, decode: (bytes, size) => decodeBuffer(lz4, bytes, size) });
  }
  if (!getCompressionCodec(CompressionType.ZSTD)) {
    setCompressionCodec(CompressionType.ZSTD, { encode, decode: (bytes, size) => decodeBuffer(zstd, bytes, size) });
  }
  return arrow;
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
      return values.alwaysNull;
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
