// Reads Parquet one row group at a time, and only the groups that the shard touches.
import type { ParquetParsers, RowGroup, SchemaElement, SchemaTree } from "hyparquet";
import { errorAt } from "../../dataset-error.js";
import { type ByteStream, type Source, seekableOf, strictText } from "../bytes/byte-stream.js";
import type { RawRow, ReadStep } from "../raw-row.js";
import { rowRange, type Share } from "../share.js";
import { loadCompressors, withPageChecks } from "./parquet-pages.js";
import * as values from "./table-values.js";

const ROWS_PER_STEP = 256;
const PRECISIONS = { MILLIS: 3, MICROS: 6, NANOS: 9 };
const MILLISECONDS_IN_DAY = 86_400_000;

/** The library rounds decimals and times, and reorders a map's keys. Without their annotations it leaves them alone. */
const CONVERTED_HERE = /^(DECIMAL|DATE|TIME|MAP|INTERVAL|BSON)/;

export async function* readParquet(stream: ByteStream, source: Source, share: Share): AsyncGenerator<ReadStep> {
  const { parquetMetadataAsync, parquetReadObjects, parquetSchema } = await import("hyparquet");
  const { readTokens, tokenLevelOf } = await import("./parquet-tokens.js");
  const file = await seekableOf(stream, source);
  const stored = await parquetMetadataAsync(file).catch((cause: unknown) => {
    throw errorAt({ file: source.name }, "invalid-file", "the Parquet file has no valid index. Is it cut off?", cause);
  });
  const schema = parquetSchema(stored);
  const columns = fieldsOf(schema, source);
  values.refuseRepeatedNames(columns, source.name);
  const metadata = { ...stored, schema: stored.schema.map(withoutAnnotation) };
  const [checked, compressors] = await Promise.all([
    withPageChecks(file, stored, source.name),
    loadCompressors(stored),
  ]);
  const options = { file: checked, metadata, compressors, utf8: false, parsers: PARSERS };
  const tokenLevels = new Map(schema.children.map((child) => [child.element.name, tokenLevelOf(child)]));

  /** By name, the rows of a group's columns of tokens. The library reads the others. */
  async function tokensIn(group: RowGroup): Promise<Map<string, unknown[]>> {
    const found = new Map<string, unknown[]>();
    for (const { meta_data: chunk, file_path: otherFile } of group.columns) {
      const level = chunk && tokenLevels.get(chunk.path_in_schema[0]);
      if (!chunk || !level || otherFile) continue;
      const from = Number(chunk.dictionary_page_offset || chunk.data_page_offset);
      const bytes = new Uint8Array(await checked.slice(from, from + Number(chunk.total_compressed_size)));
      const rows = readTokens(bytes, chunk, level, compressors);
      if (!rows) continue;
      if (rows.length !== Number(group.num_rows))
        throw new Error("a column has more or fewer rows than the index says");
      found.set(chunk.path_in_schema[0], rows);
    }
    return found;
  }

  const { start, end } = rowRange(share, Number(metadata.num_rows));
  let groupEnd = 0;
  for (const group of metadata.row_groups) {
    const groupStart = groupEnd;
    groupEnd += Number(group.num_rows);
    const [rowStart, rowEnd] = [Math.max(start, groupStart), Math.min(end, groupEnd)];
    if (rowStart >= rowEnd) continue;
    const tokens = await tokensIn(group);
    const others = columns.map(([name]) => name).filter((name) => !tokens.has(name));
    const records = await parquetReadObjects({ ...options, columns: others, rowStart, rowEnd });
    const fields = columns.map(([name, convert]): values.Field => [name, tokens.has(name) ? values.same : convert]);
    const cellOf = (row: number, name: string): unknown =>
      tokens.get(name)?.[row - groupStart] ?? records[row - rowStart][name];
    for (let row = rowStart; row < rowEnd; ) {
      const rows: RawRow[] = [];
      for (; row < rowEnd && rows.length < ROWS_PER_STEP; row++) {
        rows.push({ row, content: values.tableRow(fields, (column) => cellOf(row, fields[column][0])) });
      }
      yield { rows, progress: (row - start) / (end - start) };
    }
  }
}

function decodeText(bytes: Uint8Array | undefined): string | undefined {
  const text = bytes && strictText(bytes);
  if (bytes && text === undefined) throw new Error("a column of text holds bytes that are not UTF-8");
  return text;
}

const PARSERS: Partial<ParquetParsers> = {
  stringFromBytes: decodeText,
  jsonFromBytes: decodeText,
  timestampFromNanoseconds: (nanoseconds: bigint): bigint => nanoseconds,
};

function annotationOf({ logical_type, converted_type }: SchemaElement): string {
  return logical_type?.type ?? converted_type ?? "";
}

function withoutAnnotation(element: SchemaElement): SchemaElement {
  if (!CONVERTED_HERE.test(annotationOf(element))) return element;
  return { ...element, logical_type: undefined, converted_type: undefined };
}

function fieldsOf({ children }: SchemaTree, source: Source): values.Field[] {
  return children.map((child) => {
    const convert = converterOf(child, source);
    // Old writers spell a list as a bare repeated field.
    return [child.element.name, child.element.repetition_type === "REPEATED" ? values.list(convert) : convert];
  });
}

function converterOf(node: SchemaTree, source: Source): values.Convert {
  const annotation = annotationOf(node.element);
  const [repeated] = node.children;
  if (!repeated) return leafConverter(node.element, source);
  if (annotation === "VARIANT") return variantConverter(source);
  if (annotation === "LIST") {
    const item = repeated.children.length === 1 ? fieldsOf(repeated, source)[0][1] : converterOf(repeated, source);
    // The library gives a plain array, so a list of token ids needs no copy.
    return item === values.same ? values.same : values.list(item);
  }
  if (!annotation.startsWith("MAP") || repeated.children.length !== 2) return values.struct(fieldsOf(node, source));

  const [[keyName, key], [itemName, item]] = fieldsOf(repeated, source);
  const convert = values.map(key, item);
  return (value) => {
    const entries = (value as Record<string, Record<string, unknown>[]>)[repeated.element.name];
    return convert(entries.map((entry) => [entry[keyName], entry[itemName]]));
  };
}

function leafConverter(element: SchemaElement, source: Source): values.Convert {
  const { type, logical_type: logical } = element;
  const annotation = annotationOf(element);
  if (annotation === "NULL") return values.alwaysNull;
  if (annotation === "DECIMAL") {
    const convert = values.decimal(logical?.type === "DECIMAL" ? logical.scale : (element.scale ?? 0));
    return (value) => convert(value instanceof Uint8Array ? signedBigEndian(value) : value);
  }
  if (annotation === "DATE") return (days) => values.date(Number(days) * MILLISECONDS_IN_DAY);
  if (annotation.startsWith("TIME")) {
    const unit = logical && "unit" in logical ? logical.unit : annotation.endsWith("MICROS") ? "MICROS" : "MILLIS";
    return (annotation.startsWith("TIMESTAMP") ? values.timestamp : values.timeOfDay)(PRECISIONS[unit]);
  }
  if (annotation === "INTERVAL" || annotation === "BSON") return values.unreadableType(annotation);
  if (annotation === "JSON") return values.jsonText;
  if (annotation === "ENUM") return (bytes) => decodeText(bytes as Uint8Array) ?? null;
  if (type === "INT96") return values.timestamp(PRECISIONS.NANOS);
  if (type === "INT64") return values.integer;
  if (type === "FLOAT" || type === "DOUBLE" || annotation === "FLOAT16") return values.float;
  if (type === "INT32" || type === "BOOLEAN") return values.same;
  return (value) => (value instanceof Uint8Array ? source.toBase64(value) : values.same(value));
}

/** A variant has no schema, so each value says what it is. */
function variantConverter(source: Source): values.Convert {
  const convert: values.Convert = (value) => {
    if (typeof value === "bigint") return values.integer(value);
    if (typeof value !== "object" || value === null) return values.same(value);
    if (value instanceof Date) return value.toISOString();
    if (value instanceof Uint8Array) return source.toBase64(value);
    return Array.isArray(value) ? values.list(convert)(value) : values.map(values.same, convert)(Object.entries(value));
  };
  return convert;
}

function signedBigEndian(bytes: Uint8Array): bigint {
  return BigInt.asIntN(
    8 * bytes.length,
    bytes.reduce((sum, byte) => (sum << 8n) | BigInt(byte), 0n),
  );
}
