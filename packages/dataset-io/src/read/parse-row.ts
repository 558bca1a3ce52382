import { isUtf8 } from "node:buffer";
import { DatasetError, reasonOf } from "../dataset-error.js";
import type { Row } from "../row.js";
import { columnNamer } from "./column-names.js";
import { MAX_DEPTH } from "./limits.js";
import type { RawContent } from "./raw-row.js";

/** How rows are parsed. */
export interface ParseOptions {
  /** Default: `JSON.parse`. Objects may come back as a `Map`. */
  readonly parse?: (text: string) => unknown;
  /** The columns that the caller reads. One that the file spells in another case or with spaces gets this spelling. */
  readonly columns?: readonly string[];
  /** Columns that hold a list or an object, and are parsed if the file has them as a string of JSON. */
  readonly jsonColumns?: readonly string[];
}

export const NOT_UTF8 = "the text is not UTF-8. Name the file's encoding with --encoding, such as windows-1252";

/** Makes the function that parses the rows of `readBatches`. It throws the reason alone, without the row's place. */
export function createRowParser(options: ParseOptions = {}): (content: RawContent) => Row {
  const { parse = JSON.parse, columns = [], jsonColumns = [] } = options;
  const nameOf = columnNamer([...columns, ...jsonColumns]);

  function parseText(text: string, what: string): unknown {
    let value: unknown;
    try {
      value = parse(text);
    } catch (error) {
      const reason = reasonOf(error);
      const hint = /^\s*[[{]+\s*'/.test(text) ? ". It looks like Python's repr: write it with json.dumps" : "";
      const lead = error instanceof SyntaxError ? "invalid JSON: " : "";
      throw new DatasetError("invalid-row", `${what}${lead}${reason}${hint}`, { cause: error });
    }
    if (nestsDeeperThan(MAX_DEPTH, value)) {
      throw new DatasetError("limit-exceeded", `${what}the JSON nests deeper than the limit of ${MAX_DEPTH} levels`);
    }
    return value;
  }

  return (content: RawContent): Row => {
    if ("fault" in content) throw new DatasetError("invalid-row", content.fault);
    let row = asRow("value" in content ? content.value : parseText(strictText(content.json), ""));
    const names = Object.keys(row);
    if (names.some((name) => nameOf(name) !== name)) row = renamed(row, nameOf);
    for (const name of jsonColumns) {
      const value = row[name];
      if (typeof value === "string" && /^\s*[[{]/.test(value)) {
        row = { ...row, [name]: parseText(value, `column "${name}": `) };
      }
    }
    return row;
  };
}

/** A row as its file has it, for keeping one that was rejected. Bytes that are not UTF-8 come as base64. */
export function describeRaw(content: RawContent): { text: string } | { base64: string } {
  if ("fault" in content) return { text: content.text };
  if ("value" in content) return { text: JSON.stringify(content.value) };
  if (typeof content.json === "string") return { text: content.json };
  const bytes = asBuffer(content.json);
  return isUtf8(bytes) ? { text: bytes.toString().trimEnd() } : { base64: bytes.toString("base64") };
}

function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

function strictText(json: Uint8Array | string): string {
  if (typeof json === "string") return json;
  if (!isUtf8(json)) throw new DatasetError("invalid-encoding", NOT_UTF8);
  const text = asBuffer(json).toString();
  // Files that were joined with `cat` have a byte order mark in the middle.
  return text.startsWith("\ufeff") ? text.slice(1) : text;
}

function asRow(value: unknown): Row {
  if (value instanceof Map) return Object.fromEntries(value);
  if (isPlainObject(value)) return value;
  const kind = Array.isArray(value) ? "a list" : typeof value === "string" ? "a string" : JSON.stringify(Number(value));
  const found = value === null || typeof value === "boolean" ? value : kind;
  throw new DatasetError("invalid-row", `a row must be a JSON object, but this is ${found}`);
}

export function isPlainObject(value: unknown): value is Row {
  if (typeof value !== "object" || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

/** A column that already has the wanted name keeps it. Two that only resemble it are ambiguous. */
function renamed(row: Row, nameOf: (name: string) => string): Row {
  const origins = new Map<string, string>();
  for (const name of Object.keys(row)) {
    const wanted = Object.hasOwn(row, nameOf(name)) ? name : nameOf(name);
    const rival = origins.get(wanted);
    if (rival !== undefined) {
      throw new DatasetError(
        "invalid-row",
        `both "${rival}" and "${name}" could be the column "${wanted}". Rename one`,
      );
    }
    origins.set(wanted, name);
  }
  return Object.fromEntries(Array.from(origins, ([wanted, name]) => [wanted, row[name]]));
}

function nestsDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (levels === 0) return true;
  const children = Array.isArray(value) ? value : value instanceof Map ? [...value.values()] : Object.values(value);
  for (let at = 0; at < children.length; at++) {
    if (typeof children[at] === "object" && nestsDeeperThan(levels - 1, children[at])) return true;
  }
  return false;
}
