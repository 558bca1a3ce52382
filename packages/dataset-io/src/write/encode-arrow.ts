import type { Data, DataType } from "apache-arrow";
import { type ColumnType, nestedPairs } from "./column-types.js";
import { type Column, fieldOf, fieldsOf, itemTypeOf, type TableEncoder } from "./table-encoder.js";

const TYPED_ARRAYS = { int8: Int8Array, int32: Int32Array, float32: Float32Array, float64: Float64Array };

const isPresent = (value: unknown): boolean => value !== null && value !== undefined;

function validityOf(values: readonly unknown[]): { length: number; nullCount: number; nullBitmap: Uint8Array } {
  const nullBitmap = new Uint8Array((values.length + 7) >> 3);
  let nullCount = 0;
  for (let at = 0; at < values.length; at++) {
    if (isPresent(values[at])) nullBitmap[at >> 3] |= 1 << (at & 7);
    else nullCount++;
  }
  return { length: values.length, nullCount, nullBitmap };
}

/** Writes Arrow's stream format. */
export async function createArrowEncoder(columns: readonly Column[]): Promise<TableEncoder> {
  const arrow = await import("apache-arrow");
  const { Int8, Int32, Int64, Float32, Float64, Bool, Utf8 } = arrow;
  const leaves = {
    int8: Int8,
    int32: Int32,
    int64: Int64,
    float32: Float32,
    float64: Float64,
    bool: Bool,
    string: Utf8,
    json: Utf8,
  };

  function arrowType(type: ColumnType): DataType {
    const item = itemTypeOf(type);
    if (item) return new arrow.List(new arrow.Field("item", arrowType(item), true));
    const fields = fieldsOf(type)?.map(([name, field]) => new arrow.Field(name, arrowType(field), true));
    return fields ? new arrow.Struct(fields) : new leaves[type as keyof typeof leaves]();
  }

  function toData(values: readonly unknown[], type: ColumnType): Data {
    const item = itemTypeOf(type);
    if (item) return listsToData(type === "pairs" ? values.map(nestedPairs) : values, type, item);
    const children = fieldsOf(type)?.map(([name, field]) =>
      toData(
        values.map((value) => fieldOf(value, name)),
        field,
      ),
    );
    if (children)
      return arrow.makeData({
        type: arrowType(type) as InstanceType<typeof arrow.Struct>,
        ...validityOf(values),
        children,
      });
    const builder = arrow.makeBuilder({ type: arrowType(type), nullValues: [null, undefined] });
    for (const value of values) builder.append(type === "int64" && isPresent(value) ? BigInt(value as number) : value);
    return builder.finish().flush();
  }

  function listsToData(values: readonly unknown[], type: ColumnType, item: ColumnType): Data {
    const lists = values.map((value) => (value ?? []) as ArrayLike<number>);
    const valueOffsets = new Int32Array(lists.length + 1);
    for (let at = 0; at < lists.length; at++) valueOffsets[at + 1] = valueOffsets[at] + lists[at].length;
    const TypedArray = typeof item === "string" ? TYPED_ARRAYS[item as keyof typeof TYPED_ARRAYS] : undefined;
    let child: Data;
    if (TypedArray && lists.every((list) => !Array.isArray(list) || list.every(isPresent))) {
      // Copying numbers is about 20 times as fast as a builder.
      const data = new TypedArray(valueOffsets[lists.length]);
      for (let at = 0; at < lists.length; at++) data.set(lists[at], valueOffsets[at]);
      child = arrow.makeData({
        type: arrowType(item) as InstanceType<typeof Int32>,
        length: data.length,
        nullCount: 0,
        data,
      });
    } else {
      child = toData(
        lists.flatMap((list) => Array.from(list)),
        item,
      );
    }
    return arrow.makeData({
      type: arrowType(type) as InstanceType<typeof arrow.List>,
      ...validityOf(values),
      valueOffsets,
      child,
    });
  }

  const schema = new arrow.Schema(columns.map(({ name, type }) => new arrow.Field(name, arrowType(type), true)));
  const chunks: Uint8Array[] = [];
  // The library queues its output for an asynchronous reader; taking it here keeps the order of writes plain.
  class Writer extends arrow.RecordBatchStreamWriter {
    protected override _write(chunk: ArrayBufferView): this {
      chunks.push(new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.byteLength));
      this._position += chunk.byteLength;
      return this;
    }
  }
  const writer = new Writer({ autoDestroy: true }).reset(undefined, schema);
  return {
    async encode(values: readonly (readonly unknown[])[]): Promise<Uint8Array[]> {
      const children = columns.map(({ type }, at) => toData(values[at], type));
      const data = arrow.makeData({
        type: new arrow.Struct(schema.fields),
        length: values[0]?.length ?? 0,
        nullCount: 0,
        children,
      });
      writer.write(new arrow.RecordBatch(schema, data));
      return chunks.splice(0);
    },
    async end(): Promise<Uint8Array[]> {
      writer.finish();
      return chunks.splice(0);
    },
  };
}
