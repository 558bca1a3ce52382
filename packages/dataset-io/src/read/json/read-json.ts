// A JSON file may hold a row on each line, one array of rows, indented objects one after another, or documents with
// rows inside. Its content says which, whatever its name.
import type { Row } from "../../row.js";
import { type ByteStream, HEAD_BYTES, lenientText, withHead } from "../bytes/byte-stream.js";
import { createRowParser, type ParseOptions } from "../parse-row.js";
import type { RawRow } from "../raw-row.js";
import {
  DocumentSplitter,
  type JsonSplitter,
  LineSplitter,
  lineOfSyntaxError,
  ValueSplitter,
} from "./json-splitters.js";

/** Gives the rows inside a document, or nothing if the value is a row itself. */
export type Expand = (document: Row) => Iterable<unknown> | undefined;

interface JsonOptions extends Pick<ParseOptions, "listColumn"> {
  readonly file: string;
  readonly extension: string;
  readonly maxRowBytes: number;
  readonly expand?: Expand;
}

const [LINE_FEED, CARRIAGE_RETURN] = [0x0a, 0x0d];
/** How far the end of the first line is looked for, when the head does not have it. */
const LONG_HEAD_BYTES = 8 * 2 ** 20;
const DOCUMENT_OPENING = /^[^[]{1,4096}"data"\s*:\s*\[/i;
const LIST_OF_TURNS = /^\[\s*\{\s*"(role|content|from|value)"/;

export async function* readJson(text: ByteStream, options: JsonOptions): AsyncGenerator<readonly RawRow[]> {
  const hasLongLine = text.head.length === HEAD_BYTES && firstTwoLines(lenientText(text.head)).length < 2;
  const { head, chunks } = hasLongLine ? await withHead(text.chunks, LONG_HEAD_BYTES) : text;
  const splitter = chooseSplitter(head, options);
  const expandAll = options.expand ? createExpander(options.expand) : (rows: RawRow[]): RawRow[] => rows;
  try {
    for await (const chunk of chunks) {
      splitter.push(chunk);
      yield expandAll(splitter.takeRows());
    }
    splitter.end();
  } catch (error) {
    // The rows before a fault come first, so that the first error in the file is the one reported.
    yield expandAll(splitter.takeRows());
    throw error;
  }
  yield expandAll(splitter.takeRows());
}

function chooseSplitter(head: Uint8Array, options: JsonOptions): JsonSplitter {
  const text = lenientText(head);
  const lineEnd = text.trim().includes("\r") && !text.trim().includes("\n") ? CARRIAGE_RETURN : LINE_FEED;
  const settings = { ...options, lineEnd };
  const [first = "", second] = firstTwoLines(text);
  const opening = options.expand && documentOpening(text, options.expand);
  const hasWholeFirstLine = second !== undefined && first.endsWith("}") && second.startsWith("{");
  if (opening && !hasWholeFirstLine) return new DocumentSplitter(settings, opening);
  return hasRowsOnLines(first, second, options) ? new LineSplitter(settings) : new ValueSplitter(settings);
}

/** Without blank lines, and trimmed. */
function firstTwoLines(text: string): string[] {
  const lines: string[] = [];
  for (const [line] of text.matchAll(/\S[^\r\n]*/g)) if (lines.push(line.trimEnd()) === 2) break;
  return lines;
}

function hasRowsOnLines(first: string, second: string | undefined, { listColumn, extension }: JsonOptions): boolean {
  if (first.startsWith("[")) {
    if (listColumn === undefined) return false;
    // Alone in its file, a list could as well be the array of rows.
    if (second === undefined) return extension !== "json" && LIST_OF_TURNS.test(first);
    return first.endsWith("]") && /^[[{]/.test(second);
  }
  if (!first.startsWith("{") || second === undefined) return true;
  // An object that goes on in the next line goes on with a key, or with the first element of a list.
  return !first.endsWith("[") && (second.startsWith("{") || (first.endsWith("}") && !second.startsWith("}")));
}

/** `{"version": "2", "data": [`, if the file starts with a document whose rows are all in that list. */
function documentOpening(text: string, expand: Expand): Uint8Array | undefined {
  const [opening] = DOCUMENT_OPENING.exec(text) ?? [];
  if (opening === undefined || opening.includes("\ufffd")) return undefined;
  const empty = tryParsing({ json: `${opening}]}` });
  return empty && expand(empty) ? new TextEncoder().encode(opening) : undefined;
}

const parseRow = createRowParser();

function tryParsing(content: RawRow["content"]): Row | undefined {
  try {
    return parseRow(content);
  } catch {
    return undefined;
  }
}

/**
 * Replaces each document by its rows, and numbers those. The first value says whether the file holds documents, so that
 * a file of plain rows is not parsed here.
 */
function createExpander(expand: Expand): (rows: readonly RawRow[]) => RawRow[] {
  let holdsDocuments: boolean | undefined;
  let count = 0;
  return (rows) =>
    rows.flatMap((raw): RawRow[] => {
      if (holdsDocuments === false) return [{ ...raw, row: count++ }];
      const { content, line = 1 } = raw;
      const document = tryParsing(content);
      if (!document) {
        // It stays a row, to be reported like any other, but at the line of its fault: a document can be long.
        const json = "json" in content && typeof content.json !== "string" ? content.json : undefined;
        return [{ row: count++, line: (json && lineOfSyntaxError(json, line)) ?? line, content }];
      }
      const values = expand(document);
      holdsDocuments ??= values !== undefined;
      if (!values) return [{ ...raw, row: count++ }];
      return Array.from(values, (value) => ({ row: count++, content: { value } }));
    });
}
