// Reads CSV or TSV. Every cell stays text, as it was typed. A row that does not fit the header is a bad row, since
// reading it would put cells under the wrong names.
import { phrase, quote } from "@x/contracts";
import { errorAt } from "../../dataset-error.js";
import { type ByteStream, joinBytes, lenientText, NOT_UTF8, strictText } from "../bytes/byte-stream.js";
import { faultyRow, type RawContent, type RawRow, rowTooLarge } from "../raw-row.js";
import { type CsvCell, cellName, cellValue, MAX_CELLS, type Padding, paddingOf, scanRecord } from "./csv-records.js";
import { findHeader } from "./find-header.js";

interface CsvOptions {
  readonly file: string;
  readonly extension: string;
  readonly maxRowBytes: number;
  /** Names that mark a line as the header. */
  readonly wanted: readonly string[];
  /** The columns of a TSV file that has no header. */
  readonly names?: readonly string[];
}

interface Header {
  readonly names: readonly string[];
  readonly paddings: readonly Padding[];
  readonly delimiter: string;
}

const LINE_END = /\r\n?|\n/g;
const PLAIN_TEXT =
  'the file is plain text, with no rows or columns. Save it as JSON Lines, such as {"text": "…"} on each line, or as CSV with a header';
const OPEN_QUOTE =
  "a double quote opens a cell here, and none closes it. Put the whole cell in double quotes, and double those inside it";
const SWALLOWED_ROWS =
  "a double quote opens a cell that goes on over lines which look like rows of their own. Save the table as CSV or JSON Lines, where this cannot be misread";

export async function* readCsv(text: ByteStream, options: CsvOptions): AsyncGenerator<readonly RawRow[]> {
  const { file, maxRowBytes, names } = options;
  const found = names ? { delimiter: "\t", preamble: 0 } : findHeader(text.head, options.extension, options.wanted);
  if (!found) throw errorAt({ file }, "unsupported-format", PLAIN_TEXT);
  const { delimiter } = found;
  let header: Header | undefined = names && { names, paddings: names.map(paddingOf), delimiter };
  let isPadded = !header;
  let row = header ? 0 : -1 - found.preamble;
  let line = 1;

  /** Reads the whole records, and returns the bytes after them. */
  function* readRecords(bytes: Uint8Array, isLast: boolean): Generator<RawRow[], Uint8Array> {
    const rows: RawRow[] = [];
    let at = 0;
    try {
      while (at < bytes.length) {
        const record = scanRecord(bytes, at, { delimiter, isPadded }, isLast);
        const end = typeof record === "string" ? bytes.length : record.end;
        const place = { file, line };
        if (record === "open-quote") throw errorAt(place, "invalid-file", OPEN_QUOTE);
        if (record === "too-many-cells") throw errorAt(place, "limit-exceeded", `the row has over ${MAX_CELLS} cells`);
        if (end - at > maxRowBytes) throw rowTooLarge(place, maxRowBytes);
        if (record === "unfinished") break;

        const recordText = lenientText(bytes.subarray(at, end));
        if (record.cells.some((cell) => cellName(cell) !== "")) {
          if (header) rows.push({ row, line, content: readRow(record.cells, recordText, header) });
          else if (row === -1) {
            header = readHeader(record.cells, delimiter, place);
            isPadded = header.paddings.some(({ before, after }) => before + after > 0);
          }
          row++;
        }
        line += recordText.match(LINE_END)?.length ?? 0;
        at = end;
      }
    } finally {
      // The rows before a fault come first, so that the first error in the file is the one reported.
      yield rows;
    }
    return bytes.subarray(at);
  }

  // An unfinished record is scanned again from its start, but only when its bytes have doubled, which keeps time linear.
  let held: Uint8Array[] = [];
  let missing = 0;
  for await (const chunk of text.chunks) {
    held.push(chunk);
    missing -= chunk.length;
    if (missing > 0) continue;
    held = [yield* readRecords(joinBytes(held), false)];
    missing = held[0].length;
  }
  yield* readRecords(joinBytes(held), true);
}

function readHeader(cells: readonly CsvCell[], delimiter: string, place: { file: string; line: number }): Header {
  if (cells.some(({ bytes }) => strictText(bytes) === undefined)) throw errorAt(place, "invalid-encoding", NOT_UTF8);
  const names = cells.map(cellName);
  const sorted = names.filter(Boolean).sort();
  const repeated = sorted.find((name, at) => name === sorted[at + 1]);
  if (repeated !== undefined) {
    throw errorAt(place, "invalid-file", phrase`the header has the column ${quote(repeated)} twice. Rename one`);
  }
  return { names, paddings: cells.map(({ bytes }) => paddingOf(lenientText(bytes))), delimiter };
}

function readRow(cells: readonly CsvCell[], recordText: string, { names, paddings, delimiter }: Header): RawContent {
  const text = recordText.replace(/\r?\n$|\r$/, "");
  const values: string[] = [];
  for (const [at, { bytes, isQuoted }] of cells.entries()) {
    const cell = strictText(bytes);
    // One character for each byte, so that the rejected row can be restored.
    if (cell === undefined) return faultyRow(cells.map(asLatin1).join(delimiter), NOT_UTF8);
    values.push(cellValue(cell, isQuoted, paddings[at]));
  }

  const named = names.findLastIndex(Boolean) + 1;
  const counts = phrase`the row has ${values.length} cells, but the header has ${named}`;
  if (values.length < named) return faultyRow(text, counts);
  if (values.slice(names.length).some((value) => value.trim())) {
    return faultyRow(text, phrase`${counts}. Put a cell that holds ${quote(delimiter)} in double quotes`);
  }
  if (delimiter === "\t" && isSeveralRows(text, named)) return faultyRow(text, SWALLOWED_ROWS);
  const entries = names.flatMap((name, at) => (name || values[at] ? [[name || `column_${at + 1}`, values[at]]] : []));
  return { value: Object.fromEntries(entries) };
}

function asLatin1({ bytes }: CsvCell): string {
  return Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
}

/**
 * Most TSV has no quoting, so a quotation mark in one row and an inch mark in a later one can pass for one quoted cell.
 *
 *     Q1 ⇥ "To be, he began
 *     Q2 ⇥ He is 6 feet 2"
 */
function isSeveralRows(text: string, cellCount: number): boolean {
  const lines = text.split(LINE_END).filter(Boolean);
  const isRow = (cells: readonly string[]): boolean => cells.length === cellCount && cells[0].trim() !== "";
  return cellCount > 1 && lines.length > 1 && !text.includes('""') && lines.every((line) => isRow(line.split("\t")));
}
