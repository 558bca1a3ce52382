import type { DataType, Field, Vector } from "apache-arrow";
import type { ByteStream } from "./byte-stream.js";
import type { RawRow, ReadStep } from "./raw-row.js";
import { rowToJson, type Shape } from "./table-json.js";

const ROWS_PER_STEP = 256;

/** Reads Arrow's stream format, which Python `datasets` saves, and its file format. */
export async function* readArrow(stream: ByteStream): AsyncGenerator<ReadStep> {
  const { DataType: Types, RecordBatchReader } = await import("apache-arrow");
  const isList = (type: DataType): boolean =>
    Types.isList(type) || Types.isLargeList(type) || Types.isFixedSizeList(type);

  function shapeOf({ type, metadata }: Field): Shape {
    if (isList(type)) return { item: shapeOf(type.children[0]) };
    if (Types.isStruct(type)) return shapeOfFields(type.children);
    return { isFloat: Types.isFloat(type), isJson: metadata.get("ARROW:extension:name") === "arrow.json" };
  }
  const shapeOfFields = (fields: readonly Field[]): Shape => ({
    fields: fields.map((field) => [field.name, shapeOf(field)]),
  });

  /** Plain values in the place of Arrow's proxies, on which a field named like a method would be hidden. */
  function readerOf(vector: Vector): (at: number) => unknown {
    const { type } = vector;
    if (Types.isStruct(type)) {
      const fields = type.children.map(({ name }, index) => ({
        name,
        read: readerOf(vector.getChildAt(index) as Vector),
      }));
      return (at) => (vector.isValid(at) ? Object.fromEntries(fields.map(({ name, read }) => [name, read(at)])) : null);
    }
    if (!isList(type)) return (at) => (Types.isMap(type) ? vector.get(at)?.toJSON() : vector.get(at));
    return (at) => {
      const items: Vector | null = vector.get(at);
      if (!items || (Types.isInt(items.type) && items.nullCount === 0)) return items?.toArray();
      const read = readerOf(items);
      return Array.from({ length: items.length }, (_, index) => read(index));
    };
  }

  let count = 0;
  for await (const batch of await RecordBatchReader.from(stream.chunks)) {
    const shape = shapeOfFields(batch.schema.fields);
    const columns = batch.schema.fields.map(({ name }, index) => ({
      name,
      read: readerOf(batch.getChildAt(index) as Vector),
    }));
    for (let start = 0; start < batch.numRows; start += ROWS_PER_STEP) {
      const rows = Array.from({ length: Math.min(ROWS_PER_STEP, batch.numRows - start) }, (_, at): RawRow => {
        const value = Object.fromEntries(columns.map(({ name, read }) => [name, read(start + at)]));
        return { row: count++, content: { json: rowToJson(value, shape) } };
      });
      yield { rows, progress: stream.progress() };
    }
  }
}
