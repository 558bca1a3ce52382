// From a row's values to a table's cells. The libraries would turn a value of the wrong kind into zeros, or crash, so
// each is checked here, and our own types become those that Parquet and Arrow have.
import { isAscii } from "node:buffer";
import { isWholeFloat, phrase, quote } from "@x/contracts";
import { DatasetError } from "../../dataset-error.js";
import { type ColumnType, flatPairs, nestedPairs } from "../column-types.js";
import type { Stringify } from "../json-text.js";
import type { Cell, StoredType } from "./table-format.js";

const PAIRS = { list: { list: "int32" } } as const;
const PICTURE: StoredType = {
  struct: [
    { name: "bytes", type: "binary" },
    { name: "path", type: "string" },
  ],
};
const BASE64_URL = /^data:[^,]{0,100};base64,/i;
const INTEGER_BITS = { int8: 8, int32: 32 };

export function storedTypeOf(type: ColumnType): StoredType {
  if (typeof type === "string") {
    if (type === "pairs") return PAIRS;
    return type === "json" ? "string" : type === "picture" ? PICTURE : type;
  }
  if ("list" in type) return { list: storedTypeOf(type.list) };
  return { struct: Object.entries(type.struct).map(([name, field]) => ({ name, type: storedTypeOf(field) })) };
}

/** The value of an own key, so that `constructor` finds nothing. */
export function fieldOf(object: object, name: string): unknown {
  if (object instanceof Map) return object.get(name);
  return Object.hasOwn(object, name) ? (object as Record<string, unknown>)[name] : undefined;
}

/** Makes the function that gives the cell for each value of a column. */
export function cellMaker(column: string, columnType: ColumnType, stringify: Stringify): (value: unknown) => Cell {
  function cellOf(given: unknown, type: ColumnType): Cell {
    if (given === null || given === undefined) return null;
    if (type === "json") return stringify(given);
    const value = isWholeFloat(given) ? given.valueOf() : given;
    const cell = typeof type === "string" ? simpleCell(value, type) : nestedCell(value, type);
    if (cell !== undefined) return cell;
    const found = typeof value === "string" ? "a string" : quote(value);
    const reason = phrase`the column ${quote(column)} has the type ${JSON.stringify(columnType)}, but holds ${found}`;
    throw new DatasetError("invalid-row", reason);
  }

  function simpleCell(value: unknown, type: Exclude<ColumnType, object | "json">): Cell | undefined {
    const isNumber = typeof value === "number" || typeof value === "bigint";
    switch (type) {
      case "pairs":
        return flatPairs(value) ?? (arePairs(value) ? value : nestedCell(nestedPairs(value), PAIRS));
      case "picture":
        return pictureCell(value);
      case "bool":
        return typeof value === "boolean" ? value : undefined;
      // Ids are numbers in some datasets and text in others.
      case "string":
        return typeof value === "string" || isNumber ? String(value) : undefined;
      case "int64":
        if (Number.isSafeInteger(value)) return value;
        return isNumber && Number.isInteger(Number(value)) && BigInt.asIntN(64, BigInt(value)) === BigInt(value)
          ? BigInt(value)
          : undefined;
      case "int8":
      case "int32":
        return isNumber && fitsBits(Number(value), INTEGER_BITS[type]) ? Number(value) : undefined;
      default:
        return isNumber ? Number(value) : undefined;
    }
  }

  function nestedCell(value: unknown, type: Extract<ColumnType, object>): Cell | undefined {
    const isList = Array.isArray(value) || ArrayBuffer.isView(value);
    if ("list" in type) {
      if (!isList) return undefined;
      return holdsOnly(value, type.list)
        ? value
        : Array.from(value as ArrayLike<unknown>, (item) => cellOf(item, type.list));
    }
    if (typeof value !== "object" || value === null || isList) return undefined;
    const fields = Object.entries(type.struct);
    return Object.fromEntries(fields.map(([name, field]) => [name, cellOf(fieldOf(value, name), field)]));
  }

  return (value) => cellOf(value, columnType);
}

/** Tokens go from the encoder to the file as they are. Most need no look at all, since their array's type vouches for them. */
function holdsOnly(list: object, item: ColumnType): boolean {
  if (item === "float32" || item === "float64") return list instanceof Float32Array || list instanceof Float64Array;
  if (item !== "int8" && item !== "int32") return false;
  if (list instanceof Int8Array || (list instanceof Int32Array && item === "int32")) return true;
  if (list instanceof Uint8Array) return item === "int32" || isUnder128(list);
  const values = list as ArrayLike<unknown>;
  const bits = INTEGER_BITS[item];
  for (let at = 0; at < values.length; at++) {
    const value = values[at];
    if (typeof value !== "number" || !fitsBits(value, bits)) return false;
  }
  return true;
}

/** Masks are most of a padded row's values, and Node's own test reads many bytes at once. */
const isUnder128: (bytes: Uint8Array) => boolean = isAscii;

/** There is a pair for every token, so those that are right as they stand are not copied. */
function arePairs(value: unknown): boolean {
  if (!Array.isArray(value)) return false;
  for (const pair of value) if (pair !== null && !(Array.isArray(pair) && holdsOnly(pair, "int32"))) return false;
  return true;
}

function fitsBits(value: number, bits: number): boolean {
  return (value << (32 - bits)) >> (32 - bits) === value;
}

function pictureCell(value: unknown): Cell | undefined {
  if (value instanceof Uint8Array) return { bytes: value, path: null };
  if (typeof value !== "string") return undefined;
  const lead = BASE64_URL.exec(value)?.[0];
  return lead ? { bytes: Buffer.from(value.slice(lead.length), "base64"), path: null } : { bytes: null, path: value };
}
