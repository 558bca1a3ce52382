// Nothing in a CSV file says what separates its cells, or which line is the header: spreadsheets put titles above it.
// Each delimiter is tried on the file's start, and the line that best fits the rows below it wins.
import { lenientText } from "../bytes/byte-stream.js";
import { columnNamer } from "../column-names.js";
import { cellName, scanRecord } from "./csv-records.js";

const DELIMITERS = [",", "\t", ";", "|"];
const RECORDS_EXAMINED = 20;
const LONGEST_NAME = 64;
const IDENTIFIER = /^[a-z_][a-z\d_.-]*$/;

export interface HeaderPlace {
  readonly delimiter: string;
  /** The number of records, such as a title, above the header. Blank ones do not count. */
  readonly preamble: number;
}

interface Candidate extends HeaderPlace {
  /** Compared from the left; the higher wins. */
  readonly rank: readonly number[];
}

/** Nothing if the text is no table. A file whose name says that it is one always has a header. */
export function findHeader(head: Uint8Array, extension: string, wanted: readonly string[]): HeaderPlace | undefined {
  const stated = /^"?sep=([\t -~])"?\r?\n/i.exec(lenientText(head.subarray(0, 16)))?.[1];
  const usual = extension === "tsv" ? "\t" : ",";
  const isNamedTable = stated !== undefined || extension === "csv" || extension === "tsv";
  const nameOf = columnNamer(wanted);
  const isWanted = (cell: string): boolean => wanted.includes(nameOf(cell));
  const first = stated ? 1 : 0;

  const candidates = (stated ? [stated] : [usual, ...DELIMITERS]).flatMap((delimiter) => {
    const records = firstRecords(head, delimiter);
    return records.flatMap((cells, preamble): Candidate[] => {
      const names = cells.filter(Boolean);
      const fit = shareThatFits(cells, records.slice(preamble + 1));
      const hasWanted = names.some(isWanted);
      // Names such as `question,answer` are no title, however badly the rows fit them.
      const isPlainlyHeader = names.length > 1 && names.every((name) => IDENTIFIER.test(name));
      const mayBeHeader = names.length > 1 && fit >= 0.5 && names.every(isNamedTable ? isShort : isNoSentence);
      // A line may be passed over only if it cannot be a row of the table.
      const hidesRow = records
        .slice(first, preamble)
        .some((above) => above.length === cells.length && above.filter(Boolean).length > 1);
      if (preamble < first || !(hasWanted || ((isPlainlyHeader || mayBeHeader) && !hidesRow))) return [];
      // In prose, some line further down always has a comma between two words.
      if (!isNamedTable && !hasWanted && preamble > 0 && !(isPlainlyHeader && fit === 1)) return [];
      return [{ delimiter, preamble, rank: [Number(hasWanted), -preamble, fit, names.length] }];
    });
  });
  candidates.sort((a, b) => a.rank.reduce((order, value, at) => order || b.rank[at] - value, 0));
  if (candidates.length > 0) return candidates[0];

  const hasOneColumn = IDENTIFIER.test(firstRecords(head, usual)[0]?.join() ?? "");
  return isNamedTable || hasOneColumn ? { delimiter: stated ?? usual, preamble: first } : undefined;
}

function firstRecords(head: Uint8Array, delimiter: string): string[][] {
  const records: string[][] = [];
  for (let at = 0; at < head.length && records.length < RECORDS_EXAMINED; ) {
    const record = scanRecord(head, at, { delimiter, isPadded: true }, true);
    if (typeof record === "string") break;
    const cells = record.cells.map(cellName);
    if (cells.some(Boolean)) records.push(cells);
    at = record.end;
  }
  return records;
}

/** A row fits if it has the header's cells, and nothing but empty ones after them. */
function shareThatFits(header: readonly string[], rows: readonly (readonly string[])[]): number {
  const named = header.findLastIndex(Boolean) + 1;
  const fitting = rows.filter((cells) => cells.length >= named && !cells.slice(header.length).some(Boolean));
  return rows.length === 0 ? 1 : fitting.length / rows.length;
}

function isShort(name: string): boolean {
  return name.length <= LONGEST_NAME && !name.includes("\n");
}

function isNoSentence(name: string): boolean {
  return isShort(name) && name.split(" ").length <= 3 && !/[.!?。]$/.test(name);
}
