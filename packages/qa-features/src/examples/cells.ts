// Cells as users save them: names in any letter case, and numbers, flags and lists as text.
import { isWholeFloat, phrase, quote, toPhrase } from "@x/contracts";
import { QaError, type QaErrorCode } from "../qa-error.js";
import type { ExampleId } from "./example.js";

export type Fields = Readonly<Record<string, unknown>>;

const PLAIN_NAME = /^[a-z_]+$/;
const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const TRUTH = new Map([
  ...["true", "yes", "1", "1.0"].map((word) => [word, true] as const),
  ...["false", "no", "0", "0.0"].map((word) => [word, false] as const),
]);

export function isRecord(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !isList(value) && !isWholeFloat(value);
}

/** Arrow and Parquet readers give lists of numbers as typed arrays. */
export function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || ArrayBuffer.isView(value);
}

/** A reader that keeps the digits of a 64-bit id also keeps `7.0` apart from `7`, in a box. */
function unboxed(value: unknown): unknown {
  return isWholeFloat(value) ? value.valueOf() : value;
}

/** A missing value, or an empty cell of a spreadsheet. */
export function isBlank(value: unknown): boolean {
  return value === undefined || value === null || (typeof value === "string" && value.trim() === "");
}

/** The same fields under plain names: `Is Impossible`, `isImpossible` and `is-impossible` become `is_impossible`. */
export function withPlainNames(record: Fields): Fields {
  const names = Object.keys(record);
  if (names.every((name) => PLAIN_NAME.test(name))) return record;
  // Plain names come last, so that `id` wins over `ID`.
  const ordered = [...names.filter((name) => !PLAIN_NAME.test(name)), ...names.filter((name) => PLAIN_NAME.test(name))];
  return Object.fromEntries(ordered.map((name) => [plainName(name), record[name]]));
}

function plainName(name: string): string {
  return name
    .trim()
    .replace(/(?<=[a-z])(?=[A-Z])|[\s.-]+/g, "_")
    .toLowerCase();
}

/** Reads the cells of one kind of row, as JSON, CSV, Parquet and Arrow readers give them. */
export class CellReader {
  readonly #code: QaErrorCode;

  constructor(code: QaErrorCode) {
    this.#code = code;
  }

  fields(row: unknown): Fields {
    if (isRecord(row)) return withPlainNames(row);
    throw new QaError(this.#code, phrase`The row is ${quote(row)}, not an object with named columns.`);
  }

  /** A JSON export may hold the answer `1973` as a number. */
  text(name: string, given: unknown): string {
    const value = unboxed(given);
    if (typeof value === "string") return value;
    if (typeof value === "bigint" || (typeof value === "number" && Math.abs(value) <= Number.MAX_SAFE_INTEGER)) {
      return String(value);
    }
    throw this.wrong(name, value, "text");
  }

  number(name: string, given: unknown): number | undefined {
    const value = unboxed(given);
    if (isBlank(value)) return undefined;
    if (typeof value === "number" && !Number.isNaN(value)) return value;
    if (typeof value === "bigint" || (typeof value === "string" && DECIMAL.test(value.trim()))) return Number(value);
    throw this.wrong(name, value, "a number such as 12 or -0.5");
  }

  integer(name: string, value: unknown): number | undefined {
    const number = this.number(name, value);
    if (number === undefined || Number.isSafeInteger(number)) return number;
    throw this.wrong(name, value, "a whole number");
  }

  flag(name: string, given: unknown): boolean | undefined {
    const value = unboxed(given);
    if (typeof value === "boolean") return value;
    if (isBlank(value)) return undefined;
    const flag = typeof value === "object" ? undefined : TRUTH.get(String(value).trim().toLowerCase());
    if (flag === undefined) throw this.wrong(name, value, "true or false");
    return flag;
  }

  id(fields: Fields): ExampleId | undefined {
    const id = unboxed([fields.id, fields.guid, fields.qid].find((each) => !isBlank(each)));
    if (isBlank(id)) return undefined;
    if (typeof id === "string" || (typeof id === "number" && Number.isSafeInteger(id))) return id;
    if (typeof id === "bigint") return Number.isSafeInteger(Number(id)) ? Number(id) : String(id);
    throw this.wrong("id", id, "a string or a whole number under 2^53 (put a longer one in quotes)");
  }

  wrong(name: string, value: unknown, wanted: string): QaError {
    const found = value === undefined ? "missing" : quote(value);
    return new QaError(this.#code, phrase`"${toPhrase(name)}" is ${found}; it must be ${toPhrase(wanted)}.`);
  }

  missingColumn(name: string, fields: Fields): QaError {
    const names = Object.keys(fields).slice(0, 12).map(quote).join(", ");
    return new QaError(
      this.#code,
      phrase`There is no "${toPhrase(name)}" column. The row has: ${names || "no columns"}.`,
    );
  }
}
