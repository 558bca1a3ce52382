import type { Row } from "../row.js";
import { type ColumnType, type ColumnTypes, nestedPairs } from "./column-types.js";

const [MINUS, COMMA, ZERO, OPEN_LIST, CLOSE_LIST] = Buffer.from("-,0[]");
const MAX_INT_BYTES = "-2147483648,".length;

/** Turns a value into JSON text. */
export type Stringify = (value: unknown) => string;

/** Rows as JSON Lines. */
export function encodeJsonLines(rows: readonly Row[], types: ColumnTypes, stringify: Stringify): Uint8Array {
  const out = new ByteBuilder();
  for (const row of rows) {
    let lead = "{";
    for (const name of Object.keys(row)) {
      const value = row[name];
      if (value === undefined) continue;
      const type = Object.hasOwn(types, name) ? types[name] : undefined;
      out.text(`${lead}${JSON.stringify(name)}:`);
      lead = ",";
      if (isIntArray(value) && type !== "pairs" && !isFloatList(type)) out.ints(value);
      else out.text(typedJson(value, type, stringify));
    }
    out.text(lead === "{" ? "{}\n" : "}\n");
  }
  return out.finish();
}

function isIntArray(value: unknown): value is Int32Array | Int8Array | Uint8Array {
  return value instanceof Int32Array || value instanceof Int8Array || value instanceof Uint8Array;
}

function isFloat(type: ColumnType | undefined): boolean {
  return type === "float32" || type === "float64";
}

function isFloatList(type: ColumnType | undefined): boolean {
  return typeof type === "object" && "list" in type && isFloat(type.list);
}

/** A float column prints `1.0`, so that Python reads floats from every format. */
export function typedJson(value: unknown, type: ColumnType | undefined, stringify: Stringify): string {
  if (typeof value === "number" && isFloat(type)) {
    return Number.isSafeInteger(value) ? `${value}.0` : stringify(value);
  }
  if (typeof value === "bigint") return String(value);
  if (type === "pairs") return JSON.stringify(nestedPairs(value));
  const item = typeof type === "object" && "list" in type ? type.list : undefined;
  if (ArrayBuffer.isView(value) || (item && Array.isArray(value))) {
    return `[${Array.from(value as ArrayLike<unknown>, (element) => typedJson(element, item, stringify)).join(",")}]`;
  }
  return stringify(value ?? null);
}

class ByteBuilder {
  private bytes = Buffer.allocUnsafeSlow(64 * 1024);
  private length = 0;

  text(text: string): void {
    this.reserve(text.length * 3);
    this.length += this.bytes.write(text, this.length);
  }

  /** Most of a tokenized file is these lists, and writing the digits is several times as fast as `join`. */
  ints(values: Int32Array | Int8Array | Uint8Array): void {
    this.reserve(values.length * MAX_INT_BYTES + 2);
    const { bytes } = this;
    let at = this.length;
    bytes[at++] = OPEN_LIST;
    for (let index = 0; index < values.length; index++) {
      if (values[index] < 0) bytes[at++] = MINUS;
      let rest = Math.abs(values[index]) >>> 0;
      at++;
      for (let bound = 10; rest >= bound; bound *= 10) at++;
      for (let digit = at - 1; ; digit--) {
        const tens = (rest / 10) >>> 0;
        bytes[digit] = ZERO + rest - tens * 10;
        if (tens === 0) break;
        rest = tens;
      }
      bytes[at++] = COMMA;
    }
    if (values.length > 0) at--;
    bytes[at++] = CLOSE_LIST;
    this.length = at;
  }

  finish(): Uint8Array {
    return this.bytes.subarray(0, this.length);
  }

  private reserve(count: number): void {
    if (this.length + count <= this.bytes.length) return;
    const larger = Buffer.allocUnsafeSlow(Math.max(this.bytes.length * 4, this.length + count));
    this.bytes.copy(larger, 0, 0, this.length);
    this.bytes = larger;
  }
}
