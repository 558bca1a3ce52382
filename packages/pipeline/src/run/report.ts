// Accounting. Each batch keeps a tally of what became of its rows, and the tallies add up to the report.
import { type Notice, notice, type Phrase, type Problem } from "@x/contracts";
import type { RowPlace } from "@x/dataset-io";
import type { RowContext } from "./mapping.js";

/** One cause and the rows that it is about. The message and the place are those of the first. */
export interface RowNotice extends Notice {
  readonly rows: number;
}

/** What a job did. */
export interface Report {
  /** Every row that was read is written, rejected as bad, or dropped on purpose. */
  readonly rows: {
    readonly read: number;
    readonly written: number;
    readonly rejected: number;
    readonly dropped: number;
  };
  /** The rows in the output. One row may give several, and a pack holds several. */
  readonly rowsOut: number;
  /** The job's own statistics, such as `tokens`. One that is 0 may be missing. */
  readonly counts: Readonly<Record<string, number>>;
  /** Why rows were rejected, commonest first. */
  readonly rejected: readonly RowNotice[];
  /** Why rows were dropped, commonest first. */
  readonly dropped: readonly RowNotice[];
  /** Those about the whole run, and then those about rows, which have `rows`. */
  readonly notices: readonly (Notice & Partial<RowNotice>)[];
}

/** Rows by cause. A cause is a code, a wording less its changing values, and a subject. */
export type Causes = Map<string, { readonly first: Notice; rows: number }>;

/** What became of some rows, as plain data that can come from another thread. */
export interface Tally {
  /** The input rows that gave any output. */
  written: number;
  readonly rejected: Causes;
  readonly dropped: Causes;
  readonly warnings: Causes;
  readonly counts: Map<string, number>;
}

/** Subjects come from the data, so their number needs a bound. */
const MAX_CAUSES = 1000;
const OTHER_CAUSES = notice("other", "other reasons");
const NO_OUTPUT = notice("no-output", "it gives no output");

export function emptyTally(): Tally {
  return { written: 0, rejected: new Map(), dropped: new Map(), warnings: new Map(), counts: new Map() };
}

export const causeOf = ({ code, phrase, subject = "" }: Notice): string => `${code}\n${phrase.gist}\n${subject}`;

export function addCause(causes: Causes, found: Notice, place: Notice["place"], rows = 1): void {
  const first = causes.size < MAX_CAUSES || causes.has(causeOf(found)) ? found : OTHER_CAUSES;
  const known = causes.get(causeOf(first));
  if (known) known.rows += rows;
  else causes.set(causeOf(first), { first: { ...first, place }, rows });
}

export function addCount({ counts }: Tally, name: string, amount: number): void {
  counts.set(name, (counts.get(name) ?? 0) + amount);
}

export function addTally(total: Tally, part: Tally): void {
  total.written += part.written;
  for (const kind of ["rejected", "dropped", "warnings"] as const) {
    for (const { first, rows } of part[kind].values()) addCause(total[kind], first, first.place, rows);
  }
  for (const [name, amount] of part.counts) addCount(total, name, amount);
}

/** Holds what a job says about one row until the row is known to be good. */
export class RowNotes implements RowContext {
  readonly place: RowPlace;
  /** Why the row is dropped, should it give no output. */
  dropReason: Notice = NO_OUTPUT;
  readonly counts: [string, number][] = [];
  private warnings: Map<string, Notice> | undefined;

  constructor(place: RowPlace) {
    this.place = place;
  }

  readonly count = (name: string, amount = 1): void => {
    this.counts.push([name, amount]);
  };

  readonly warn = (warning: Notice): void => {
    this.warnings ??= new Map();
    if (!this.warnings.has(causeOf(warning))) this.warnings.set(causeOf(warning), warning);
  };

  readonly drop = (code: string, reason: string | Phrase): [] => {
    this.dropReason = notice(code, reason);
    return [];
  };

  /** Drops the row if the error says that it is sound but not to be trained, as a cut answer is. */
  dropsFor({ code, phrase }: Problem): boolean {
    if (code === "unfit-row") this.drop(code, phrase);
    return code === "unfit-row";
  }

  /** One for each cause. */
  get notices(): Iterable<Notice> {
    return this.warnings?.values() ?? [];
  }

  addTo(tally: Tally, isWritten: boolean): void {
    if (isWritten) tally.written++;
    else addCause(tally.dropped, this.dropReason, this.place);
    for (const [name, amount] of this.counts) addCount(tally, name, amount);
    for (const warning of this.notices) addCause(tally.warnings, warning, this.place);
  }
}

export function countRows({ written, ...tally }: Tally): Report["rows"] {
  const [rejected, dropped] = [tally.rejected, tally.dropped].map((causes) =>
    [...causes.values()].reduce((sum, { rows }) => sum + rows, 0),
  );
  return { read: written + rejected + dropped, written, rejected, dropped };
}

/** What a report needs of its run. */
interface Reporter {
  readonly notices: readonly Notice[];
  worded(notice: Notice): Notice;
}

export function toReport(tally: Tally, rowsOut: number, run: Reporter): Report {
  function commonestFirst(causes: Causes): RowNotice[] {
    return Array.from(causes.values(), ({ first, rows }) => ({ ...run.worded(first), rows })).sort(
      (a, b) => b.rows - a.rows,
    );
  }
  return {
    rows: countRows(tally),
    rowsOut,
    counts: Object.fromEntries(tally.counts),
    rejected: commonestFirst(tally.rejected),
    dropped: commonestFirst(tally.dropped),
    notices: [...run.notices, ...commonestFirst(tally.warnings)],
  };
}

/** The text of the `summary` file. */
export function summaryJson({ rows, rowsOut, counts, notices }: Report): string {
  const { read, written, rejected, dropped } = rows;
  const warnings = Object.fromEntries(notices.flatMap(({ message, rows }) => (rows ? [[message, rows]] : [])));
  const summary = { rows_in: read, written, rejected, dropped, rows_out: rowsOut, counts, warnings };
  return `${JSON.stringify(summary, null, 2)}\n`;
}
