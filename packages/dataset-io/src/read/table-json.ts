/**
 * What a table's schema says of a value that the value itself does not. Rows of Parquet and Arrow are handed on as
 * JSON text, so that the caller's parser sees `100.0` and big integers just as it would in a JSON file.
 */
export interface Shape {
  readonly isFloat?: boolean;
  /** The value is JSON text already. */
  readonly isJson?: boolean;
  readonly item?: Shape;
  readonly fields?: readonly (readonly [name: string, shape: Shape])[];
}

const UNKNOWN: Shape = {};

export function rowToJson(row: object, shape: Shape): string {
  return toJson(row, shape, true);
}

function toJson(value: unknown, shape: Shape, isRow = false): string {
  if (typeof value === "number")
    return shape.isFloat && Number.isSafeInteger(value) ? `${value}.0` : JSON.stringify(value);
  if (typeof value === "bigint") return String(value);
  if (typeof value === "string" && shape.isJson) return value;
  if (typeof value !== "object" || value === null || value instanceof Date) return JSON.stringify(value ?? null);
  if (value instanceof Uint8Array && !shape.item) return JSON.stringify(Buffer.from(value).toString("base64"));
  if (shape.item || Array.isArray(value)) {
    return `[${Array.from(value as Iterable<unknown>, (item) => toJson(item, shape.item ?? UNKNOWN)).join(",")}]`;
  }
  const record = value as Readonly<Record<string, unknown>>;
  const fields = shape.fields ?? Object.keys(record).map((name) => [name, UNKNOWN] as const);
  // A struct has the keys of every row's, with null for those that this row lacks.
  const present = fields.filter(([name]) => isRow || !shape.fields || (record[name] ?? null) !== null);
  return `{${present.map(([name, field]) => `${JSON.stringify(name)}:${toJson(record[name], field)}`).join(",")}}`;
}
