import { QaError, quote } from "../qa-error.js";
import { isRecord, withPlainNames } from "./cells.js";
import type { TidyExample } from "./example.js";
import { readExample } from "./read-example.js";

/** The lists that lead from a SQuAD document down to its questions. */
const LEVELS = ["data", "paragraphs", "qas"];

/**
 * The questions of a SQuAD document, article or paragraph as flat rows, each with its `context`; `undefined` for any
 * other value. Nothing is checked, so that one bad question costs one row: a malformed part comes back as a row that
 * `readExample` refuses.
 */
export function splitSquad(value: unknown): unknown[] | undefined {
  if (!isRecord(value)) return undefined;
  const fields = withPlainNames(value);
  const level = LEVELS.findIndex((name) => Array.isArray(fields[name]));
  if (level < 0 || fields.question !== undefined) return undefined;
  const rows: unknown[] = [];
  collect(fields, level, rows);
  return rows;
}

function collect(part: unknown, level: number, rows: unknown[]): void {
  const fields = isRecord(part) ? withPlainNames(part) : {};
  const children = fields[LEVELS[level]];
  if (!Array.isArray(children)) {
    rows.push(part);
    return;
  }
  for (const child of children) {
    // `data` also holds flat rows, in the files that transformers' example scripts read.
    if (level < LEVELS.length - 1) collect(child, level + 1, rows);
    else rows.push(isRecord(child) ? { context: fields.context, ...child } : child);
  }
}

/** The rows of a parsed SQuAD file, or of a list of its parts or of flat rows. */
export function flatRows(dataset: unknown): unknown[] {
  const rows = Array.isArray(dataset) ? dataset.flatMap((item) => splitSquad(item) ?? [item]) : splitSquad(dataset);
  if (rows) return rows;
  const wanted = 'a parsed SQuAD file, which has a "data" list, or a list of rows';
  throw new QaError("invalid-example", `The dataset is ${quote(dataset)}; it must be ${wanted}.`);
}

/** The examples of a parsed SQuAD 1.1 or 2.0 file, or of a list of rows, in order. */
export function readExamples(dataset: unknown): TidyExample[] {
  return flatRows(dataset).map(readExample);
}
