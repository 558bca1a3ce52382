import type { SchemaElement } from "hyparquet-writer";
import { type ColumnType, nestedPairs } from "./column-types.js";
import { type Column, fieldOf, fieldsOf, itemTypeOf, type TableEncoder } from "./table-encoder.js";

const TEXT = { type: "BYTE_ARRAY", converted_type: "UTF8" } as const;
const LEAVES: Readonly<Record<string, Partial<SchemaElement>>> = {
  int8: { type: "INT32", converted_type: "INT_8" },
  int32: { type: "INT32" },
  int64: { type: "INT64" },
  float32: { type: "FLOAT" },
  float64: { type: "DOUBLE" },
  bool: { type: "BOOLEAN" },
  string: TEXT,
  json: TEXT,
};

/** A list takes three levels. With fewer, the writer would store it as JSON. */
function schemaOf(name: string, type: ColumnType): SchemaElement[] {
  const own = { name, repetition_type: "OPTIONAL" } as const;
  const item = itemTypeOf(type);
  const fields = fieldsOf(type);
  if (fields) return [{ ...own, num_children: fields.length }, ...fields.flatMap((field) => schemaOf(...field))];
  if (!item) return [{ ...own, ...LEAVES[type as string] }];
  const repeated = { name: "list", repetition_type: "REPEATED", num_children: 1 } as const;
  return [{ ...own, converted_type: "LIST", num_children: 1 }, repeated, ...schemaOf("element", item)];
}

/** The writer takes plain arrays, and 64-bit integers as BigInt. */
function plainValue(value: unknown, type: ColumnType): unknown {
  if (value === null || value === undefined) return null;
  if (type === "int64") return BigInt(value as number);
  if (type === "pairs") return nestedPairs(value);
  const item = itemTypeOf(type);
  if (!item) {
    const fields = fieldsOf(type);
    return fields
      ? Object.fromEntries(fields.map(([name, field]) => [name, plainValue(fieldOf(value, name), field)]))
      : value;
  }
  const items = value as ArrayLike<unknown>;
  const plain = new Array<unknown>(items.length);
  for (let at = 0; at < items.length; at++)
    plain[at] = item === "int32" || item === "int8" ? items[at] : plainValue(items[at], item);
  return plain;
}

export async function createParquetEncoder(columns: readonly Column[]): Promise<TableEncoder> {
  const { ByteWriter, ParquetWriter } = await import("hyparquet-writer");
  const bytes = new ByteWriter();
  const schema = [
    { name: "schema", num_children: columns.length },
    ...columns.flatMap(({ name, type }) => schemaOf(name, type)),
  ];
  const writer = new ParquetWriter({ writer: bytes, schema, statistics: false });
  function drain(): Uint8Array[] {
    const written = bytes.getBytes().slice();
    bytes.index = 0;
    return [written];
  }
  return {
    async encode(values: readonly (readonly unknown[])[]): Promise<Uint8Array[]> {
      const columnData = columns.map(({ name, type }, at) => ({
        name,
        data: values[at].map((value) => plainValue(value, type)),
        offsetIndex: false,
      }));
      await writer.write({ columnData, rowGroupSize: values[0]?.length || 1 });
      return drain();
    },
    async end(): Promise<Uint8Array[]> {
      await writer.finish();
      return drain();
    },
  };
}
