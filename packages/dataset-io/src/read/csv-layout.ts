import type { Options } from "csv-parse";
import { columnNamer } from "./column-names.js";

const DELIMITERS = [",", "\t", ";", "|"];
const RECORDS_EXAMINED = 20;

/** Where a table's header is, and what separates its cells. */
export interface CsvLayout {
  readonly delimiter: string;
  /** The number of records, such as a title, above the header. Blank ones do not count. */
  readonly preamble: number;
  /** The header has a space after each delimiter, so such spaces are layout in the rows too. */
  readonly skipsSpaces?: boolean;
}

export const CSV_SYNTAX: Options = {
  relax_column_count: true,
  relax_quotes: true,
  record_delimiter: ["\r\n", "\n", "\r"],
};

export function isBlankRecord(cells: readonly string[]): boolean {
  return cells.every((cell) => cell.trim() === "");
}

/** Tries each delimiter on the file's start, and takes the one under which a header best fits the rows below it. */
export async function findLayout(head: Buffer, path: string, wanted: readonly string[]): Promise<CsvLayout> {
  const { parse } = await import("csv-parse/sync");
  const stated = /^"?sep=(.)"?\r?\n/i.exec(head.toString("latin1", 0, 16))?.[1];
  const usual = /\.tsv(\.gz)?$/i.test(path) ? "\t" : ",";
  const nameOf = columnNamer(wanted);
  const isWanted = (cell: string): boolean => wanted.includes(nameOf(cell));

  const candidates = (stated ? [stated] : [usual, ...DELIMITERS]).flatMap((delimiter) => {
    const parsed: string[][] = parse(head, {
      ...CSV_SYNTAX,
      delimiter,
      ltrim: true,
      skip_records_with_error: true,
      to: 10 * RECORDS_EXAMINED,
    });
    const records = parsed.filter((cells) => !isBlankRecord(cells)).slice(0, RECORDS_EXAMINED);
    return records.flatMap((cells, preamble) => {
      const names = cells.filter((cell) => cell.trim());
      const below = records.slice(preamble + 1);
      const fit = below.length === 0 ? 1 : below.filter(({ length }) => length === cells.length).length / below.length;
      const looksLikeHeader =
        names.length > 1 && names.every((name) => name.length <= 64 && !name.includes("\n")) && fit >= 0.5;
      if ((stated && preamble === 0) || !(looksLikeHeader || names.some(isWanted))) return [];
      // A line may be passed over only if it cannot be a row of the table.
      const isRow = (above: readonly string[]): boolean =>
        above.length === cells.length && above.filter((cell) => cell.trim()).length > 1;
      if (records.slice(stated ? 1 : 0, preamble).some(isRow) && !names.some(isWanted)) return [];
      const skipsSpaces = cells.length > 1 && head.includes(cells.join(`${delimiter} `));
      return [{ delimiter, preamble, skipsSpaces, rank: [Number(names.some(isWanted)), -preamble, fit, names.length] }];
    });
  });
  candidates.sort((first, second) => first.rank.reduce((order, value, at) => order || second.rank[at] - value, 0));
  return candidates[0] ?? { delimiter: stated ?? usual, preamble: stated ? 1 : 0 };
}
