// Cuts CSV into records and cells. Libraries offer a strict mode, which refuses the stray quotes that typed files and
// most TSV have, or a relaxed one, in which a stray quote swallows the rows below it. The rule here is between them: a
// cell is quoted only if its closing quote also ends it.
//
//     "a, b",c        two cells: a, b   and   c
//     "Hi" I said,c   two cells: "Hi" I said   and   c
//     "Hi,c ⏎ 6" ft   the quote is open at the end of its line, so the file is refused
import { lenientText } from "../bytes/byte-stream.js";

const [LINE_FEED, CARRIAGE_RETURN, SPACE, QUOTE] = new TextEncoder().encode('\n\r "');

/** Far more than any table has. Without a limit, a line of commas would take 100 bytes of memory for each. */
export const MAX_CELLS = 100_000;

export interface CsvDialect {
  readonly delimiter: string;
  /** Whether spaces may stand outside a cell's quotes. */
  readonly isPadded: boolean;
}

export interface CsvCell {
  /** With any quotes and padding. */
  readonly bytes: Uint8Array;
  readonly isQuoted: boolean;
}

export interface CsvRecord {
  readonly cells: readonly CsvCell[];
  /** Where the next record starts. */
  readonly end: number;
}

/** Why there is no record: more bytes are needed, or the file cannot be read on from here. */
export type NoRecord = "unfinished" | "open-quote" | "too-many-cells";

/** The record at `start`. `isLast` says that no bytes follow these. */
export function scanRecord(
  bytes: Uint8Array,
  start: number,
  dialect: CsvDialect,
  isLast: boolean,
): CsvRecord | NoRecord {
  const delimiter = dialect.delimiter.charCodeAt(0);
  const endsCell = (at: number): boolean => at >= bytes.length || bytes[at] === delimiter || isLineEnd(bytes[at]);
  const skipPadding = (from: number): number => {
    let at = from;
    if (dialect.isPadded) while (bytes[at] === SPACE) at++;
    return at;
  };

  const cells: CsvCell[] = [];
  for (let cellStart = start; cells.length < MAX_CELLS; ) {
    let at = skipPadding(cellStart);
    let isQuoted = false;
    if (bytes[at] === QUOTE) {
      const closing = closingQuote(bytes, at + 1);
      if (closing < 0) return isLast ? "open-quote" : "unfinished";
      const after = skipPadding(closing + 1);
      isQuoted = endsCell(after);
      if (!isQuoted && bytes.subarray(at, closing).some(isLineEnd)) return "open-quote";
      at = after;
    }
    while (!endsCell(at)) at++;
    cells.push({ bytes: bytes.subarray(cellStart, at), isQuoted });
    // One more byte tells a CR from a CRLF.
    if (at + 1 >= bytes.length && !isLast) return "unfinished";
    if (bytes[at] !== delimiter) {
      return { cells, end: at + (bytes[at] === CARRIAGE_RETURN && bytes[at + 1] === LINE_FEED ? 2 : 1) };
    }
    cellStart = at + 1;
  }
  return "too-many-cells";
}

function isLineEnd(byte: number): boolean {
  return byte === LINE_FEED || byte === CARRIAGE_RETURN;
}

/** The first quote that is not doubled, or -1. */
function closingQuote(bytes: Uint8Array, from: number): number {
  let at = bytes.indexOf(QUOTE, from);
  while (at >= 0 && bytes[at + 1] === QUOTE) at = bytes.indexOf(QUOTE, at + 2);
  return at;
}

/** How many spaces stand before and after a cell's text. */
export interface Padding {
  readonly before: number;
  readonly after: number;
}

export function paddingOf(text: string): Padding {
  let before = 0;
  while (text[before] === " ") before++;
  let after = 0;
  while (before + after < text.length && text[text.length - 1 - after] === " ") after++;
  return { before, after };
}

/**
 * A cell's value. It is never trimmed, but as many spaces as the header has there belong to the separator.
 *
 *     question, answer      the header has one space before "answer"
 *     Next?,     return x   so this answer keeps four of its five
 */
export function cellValue(text: string, isQuoted: boolean, header?: Padding): string {
  if (isQuoted) return text.trim().slice(1, -1).replaceAll('""', '"');
  if (!header || header.before + header.after === 0) return text;
  const own = paddingOf(text);
  const start = Math.min(own.before, header.before);
  const trailing = own.before === text.length ? text.length - start : own.after;
  return text.slice(start, text.length - Math.min(trailing, header.after));
}

/** A cell as a name: without quotes or spaces around it. */
export function cellName({ bytes, isQuoted }: CsvCell): string {
  return cellValue(lenientText(bytes), isQuoted).trim();
}
