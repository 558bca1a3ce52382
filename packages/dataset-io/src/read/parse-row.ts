// The second half of reading: a raw row becomes an object, with its columns spelt as the caller wants them.
import {
  isProblem,
  isWholeFloat,
  MAX_JSON_DEPTH,
  type OptionNames,
  optionChecks,
  type Phrase,
  parseExactJson,
  phrase,
  pickOptions,
  quote,
  toPhrase,
} from "@x/contracts";
import { DatasetError, type DatasetErrorCode, errorAt, reasonOf } from "../dataset-error.js";
import type { PlacedRow, Row } from "../row.js";
import { NOT_UTF8, strictText } from "./bytes/byte-stream.js";
import { columnNamer } from "./column-names.js";
import { countKeys, findRepeatedKey } from "./json/repeated-key.js";
import type { RawBatch, RawContent } from "./raw-row.js";

/** How rows are parsed. */
export interface ParseOptions {
  /**
   * Keep what Python keeps, which a chat template needs: `100.0` stays a float (a boxed `Number`), a big integer is a
   * `bigint`, and an object whose keys JavaScript would reorder is a `Map`. Default: false, for plain values.
   */
  readonly exact?: boolean;
  /** The columns that the caller reads. One that the file spells in another case or with spaces gets this spelling. */
  readonly columns?: readonly string[];
  /** Columns that hold a list or an object, and are parsed if the file has them as a string of JSON. */
  readonly jsonColumns?: readonly string[];
  /** A row that is a bare list, such as a conversation's turns, becomes this column. Default: it is a bad row. */
  readonly listColumn?: string;
}

/** What becomes of a row that cannot be parsed. */
export interface BadRowOptions {
  /** Gets each bad row's error, and reading goes on. Default: the error is thrown. */
  readonly onBadRow?: (error: DatasetError, content: RawContent) => void;
}

export const PARSE_OPTIONS: OptionNames<ParseOptions> = {
  exact: true,
  columns: true,
  jsonColumns: true,
  listColumn: true,
};

/** Makes the function that parses the rows of `readBatches`. It throws the reason alone, without the row's place. */
export function createRowParser(options: ParseOptions = {}): (content: RawContent) => Row {
  optionChecks(DatasetError).known(options, PARSE_OPTIONS);
  const { exact = false, columns = [], jsonColumns = [], listColumn } = options;
  const nameOf = columnNamer([...columns, ...jsonColumns]);

  function parseText(text: string, column?: string): unknown {
    const inColumn = (): Phrase => (column === undefined ? toPhrase("") : phrase`column ${quote(column)}: `);
    let value: unknown;
    let keyCount: number;
    try {
      value = exact ? parseExactJson(text) : JSON.parse(text);
      keyCount = countKeys(value);
      if (keyCount === Number.POSITIVE_INFINITY) {
        throw new DatasetError("limit-exceeded", `the JSON nests deeper than the limit of ${MAX_JSON_DEPTH} levels`);
      }
    } catch (cause) {
      const code = isProblem(cause, "limit-exceeded") ? "limit-exceeded" : "invalid-row";
      throw new DatasetError(code, phrase`${inColumn()}${describeBadJson(text, cause)}`, { cause });
    }
    const key = findRepeatedKey(text, keyCount);
    if (key === undefined) return value;
    const reason = phrase`${inColumn()}an object has the key ${quote(key)} twice, with different values. Keep one`;
    throw new DatasetError("invalid-row", reason);
  }

  function contentValue(content: RawContent): unknown {
    if ("phrase" in content) throw new DatasetError("invalid-row", content.phrase);
    if ("json" in content) return parseText(textOf(content.json));
    return exact || !content.isExact ? content.value : plainValue(content.value);
  }

  return (content: RawContent): Row => {
    const value = contentValue(content);
    let row = listColumn !== undefined && Array.isArray(value) ? { [listColumn]: value } : asRow(value);
    if (Object.keys(row).some((name) => nameOf(name) !== name)) row = renamed(row, nameOf);
    for (const name of jsonColumns) {
      const cell = row[name];
      if (typeof cell === "string" && /^\s*[[{]/.test(cell)) row = { ...row, [name]: parseText(cell, name) };
    }
    return row;
  };
}

/** Parses every row of the batches, and gives an error its place. */
export async function* parseBatches(
  batches: AsyncIterable<RawBatch>,
  options: ParseOptions & BadRowOptions,
): AsyncGenerator<PlacedRow> {
  const parseRow = createRowParser(pickOptions<ParseOptions>(options, PARSE_OPTIONS));
  for await (const { file, rows } of batches) {
    for (const { row, line, content } of rows) {
      let value: Row;
      try {
        value = parseRow(content);
      } catch (cause) {
        if (!isProblem<DatasetErrorCode>(cause)) throw cause;
        const error = errorAt({ file, row, ...(line !== undefined && { line }) }, cause.code, cause.phrase, cause);
        if (!options.onBadRow) throw error;
        options.onBadRow(error, content);
        continue;
      }
      yield line === undefined ? { file, row, value } : { file, row, line, value };
    }
  }
}

function textOf(json: Uint8Array | string): string {
  const text = typeof json === "string" ? json : strictText(json);
  if (text === undefined) throw new DatasetError("invalid-encoding", NOT_UTF8);
  // Files that were joined with `cat` have a byte order mark in the middle.
  return text.startsWith("\ufeff") ? text.slice(1) : text;
}

function describeBadJson(text: string, cause: unknown): Phrase {
  const reason = isProblem(cause) ? cause.phrase : phrase`invalid JSON: ${reasonOf(cause)}`;
  if (!/^\s*[[{]+\s*'/.test(text)) return reason;
  return phrase`${reason}. It looks like Python's repr: write it with json.dumps`;
}

/** An exact value as `JSON.parse` would give it. */
function plainValue(value: unknown): unknown {
  if (typeof value === "bigint" || isWholeFloat(value)) return Number(value);
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.every((item) => typeof item === "number") ? value : value.map(plainValue);
  const entries: [string, unknown][] = value instanceof Map ? [...value] : Object.entries(value);
  return Object.fromEntries(entries.map(([key, item]) => [key, plainValue(item)]));
}

function asRow(value: unknown): Row {
  if (value instanceof Map) return Object.fromEntries(value);
  if (typeof value === "object" && value !== null && !Array.isArray(value) && !isWholeFloat(value)) return value as Row;
  const found = typeof value === "string" ? "a string" : quote(value);
  throw new DatasetError("invalid-row", phrase`a row must be a JSON object, but this is ${found}`);
}

/** A column that already has the wanted name keeps it. Two that only resemble it are ambiguous. */
function renamed(row: Row, nameOf: (name: string) => string): Row {
  const origins = new Map<string, string>();
  for (const name of Object.keys(row)) {
    const wanted = Object.hasOwn(row, nameOf(name)) ? name : nameOf(name);
    const rival = origins.get(wanted);
    if (rival !== undefined) {
      const reason = phrase`both ${quote(rival)} and ${quote(name)} could be the column ${quote(wanted)}. Rename one`;
      throw new DatasetError("invalid-row", reason);
    }
    origins.set(wanted, name);
  }
  return Object.fromEntries(Array.from(origins, ([wanted, name]) => [wanted, row[name]]));
}
