// Parquet and Arrow have more types than JSON. Each reader maps its schema to the converters here, so that a value comes
// out alike from both, and as Python holds it: a float stays a float, and an integer keeps all its digits.
import {
  isIndexKey,
  isProblem,
  type JsonValue,
  jsonObject,
  type Phrase,
  parseExactJson,
  phrase,
  quote,
  stringifyExactJson,
  WholeFloat,
} from "@x/contracts";
import { DatasetError, errorAt } from "../../dataset-error.js";
import { faultyRow, type RawContent } from "../raw-row.js";

/** Takes a value that is not null, as the format's library gives it. */
export type Convert = (value: unknown) => JsonValue;

export type Field = readonly [name: string, convert: Convert];

/** How many digits of a second a unit of time has: 0, 3, 6 or 9. */
export type Precision = number;

const SECONDS_IN_DAY = 86_400n;

function orNull(convert: Convert, value: unknown): JsonValue {
  return value === null || value === undefined ? null : convert(value);
}

export const same: Convert = (value) => value as JsonValue;

export const integer: Convert = (value) => {
  const number = Number(value);
  return Number.isSafeInteger(number) ? number : (value as bigint);
};

export const float: Convert = (value) => (Number.isSafeInteger(value) ? new WholeFloat(value as number) : same(value));

export const jsonText: Convert = (value) => parseExactJson(value as string);

/**
 * A number where a float has the same digits, and else the digits as text, since rounding would change the value.
 *
 *     1999 at scale 2 is 19.99;   12345678901234567891 at scale 2 is "123456789012345678.91"
 */
export function decimal(scale: number): Convert {
  return (value) => {
    const unscaled = BigInt(value as bigint | number);
    if (scale <= 0) return integer(unscaled * 10n ** BigInt(-scale));
    const digits = String(unscaled < 0n ? -unscaled : unscaled).padStart(scale + 1, "0");
    const text = `${unscaled < 0n ? "-" : ""}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
    const significant = digits.replace(/^0+|0+$/g, "") || "0";
    const floatDigits = Number(text)
      .toExponential()
      .replace(/e.*|\D/g, "");
    return floatDigits === significant ? float(Number(text)) : text;
  };
}

/** `2024-01-31`, from milliseconds since 1970. */
export const date: Convert = (value) => isoTime(Number(value)).split("T")[0];

/** `2024-01-31T09:30:00.000Z`, with more digits only where they are not zero. */
export function timestamp(precision: Precision): Convert {
  const perSecond = 10n ** BigInt(precision);
  return (value) => {
    const count = BigInt(value as bigint | number);
    const fraction = ((count % perSecond) + perSecond) % perSecond;
    const digits = String(fraction)
      .padStart(precision, "0")
      .padEnd(9, "0")
      .replace(/(000){1,2}$/, "");
    return `${isoTime(Number((count - fraction) / perSecond) * 1000).split(".")[0]}.${digits}Z`;
  };
}

/** `09:30:00.000`. */
export function timeOfDay(precision: Precision): Convert {
  const asTimestamp = timestamp(precision);
  const perDay = SECONDS_IN_DAY * 10n ** BigInt(precision);
  return (value) => String(asTimestamp(BigInt(value as bigint | number) % perDay)).slice("1970-01-01T".length, -1);
}

function isoTime(milliseconds: number): string {
  const time = new Date(milliseconds);
  if (!Number.isNaN(time.getTime())) return time.toISOString();
  throw new DatasetError("invalid-row", "a date is more than 270,000 years away");
}

export function unreadableType(type: string): Convert {
  return () => {
    throw new DatasetError("invalid-row", `the type ${type} is not read. Drop the column, or cast it to text`);
  };
}

export function list(item: Convert): Convert {
  return (value) => {
    const items = value as ArrayLike<unknown>;
    const converted = new Array<JsonValue>(items.length);
    for (let at = 0; at < items.length; at++) converted[at] = orNull(item, items[at]);
    return converted;
  };
}

/** For a field of the type null, which no row has given a value. */
export const alwaysNull: Convert = () => null;

/**
 * A struct has the keys of every row's, with null for those that this row lacks, so null fields are left out. But a
 * field that is null in all rows is no other row's key. It stays in a value that has all the others.
 */
export function struct(fields: readonly Field[]): Convert {
  const build = fields.some(([name]) => isIndexKey(name)) ? jsonObject : Object.fromEntries;
  return (value) => {
    const entries: [string, JsonValue][] = [];
    let [isPadded, hasNull] = [false, false];
    for (const [name, convert] of fields) {
      const field = (value as Readonly<Record<string, unknown>>)[name];
      hasNull ||= convert === alwaysNull;
      if (convert === alwaysNull || (field !== null && field !== undefined)) entries.push([name, convert(field)]);
      else isPadded = true;
    }
    return build(isPadded && hasNull ? entries.filter(([, field]) => field !== null) : entries);
  };
}

/** From a list of `[key, value]`. A key that is not text is spelt as JSON. */
export function map(key: Convert, item: Convert): Convert {
  const nameOf = (value: JsonValue): string => (typeof value === "string" ? value : stringifyExactJson(value));
  return (value) =>
    jsonObject((value as readonly unknown[][]).map((pair) => [nameOf(orNull(key, pair[0])), orNull(item, pair[1])]));
}

/** One row of a table. A cell that cannot be read makes it a bad row, which keeps the other cells. */
export function tableRow(columns: readonly Field[], cellAt: (column: number) => unknown): RawContent {
  const entries: [string, JsonValue][] = [];
  let fault: Phrase | undefined;
  for (const [at, [name, convert]] of columns.entries()) {
    try {
      entries.push([name, orNull(convert, cellAt(at))]);
    } catch (error) {
      if (!isProblem(error)) throw error;
      fault ??= phrase`column ${quote(name)}: ${error.phrase}`;
    }
  }
  const value = Object.fromEntries(entries);
  return fault ? faultyRow(stringifyExactJson(value), fault) : { value, isExact: true };
}

/** With two of one name, a row could hold only one. */
export function refuseRepeatedNames(columns: readonly Field[], file: string): void {
  const seen = new Set<string>();
  for (const [name] of columns) {
    if (seen.has(name))
      throw errorAt({ file }, "invalid-file", phrase`the table has the column ${quote(name)} twice. Rename one`);
    seen.add(name);
  }
}
