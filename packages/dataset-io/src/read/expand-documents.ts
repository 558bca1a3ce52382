import type { Row } from "../row.js";
import { createRowParser } from "./parse-row.js";
import type { RawRow, ReadStep } from "./raw-row.js";

/** Gives the rows inside a document, or nothing if the value is a row itself. */
export type Expand = (document: Row) => Iterable<unknown> | undefined;

/**
 * Replaces each document by its rows, and numbers those. The first value says whether the file holds documents, so that
 * a file of plain rows is not parsed here.
 */
export async function* expandDocuments(steps: AsyncIterable<ReadStep>, expand: Expand): AsyncGenerator<ReadStep> {
  const parseRow = createRowParser();
  let holdsDocuments: boolean | undefined;
  let count = 0;

  for await (const step of steps) {
    const rows: RawRow[] = [];
    for (const raw of step.rows) {
      if (holdsDocuments === false) {
        rows.push({ ...raw, row: count++ });
        continue;
      }
      let document: Row | undefined;
      try {
        document = parseRow(raw.content);
      } catch {
        // What does not parse stays a row, to be reported with its place like any other.
      }
      const values = document && expand(document);
      if (document) holdsDocuments ??= values !== undefined;
      if (!values) rows.push({ ...raw, row: count++ });
      else for (const value of values) rows.push({ row: count++, content: { value } });
    }
    yield { rows, progress: step.progress };
  }
}
