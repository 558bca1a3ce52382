import type { RowSource } from "../rows/read-row.js";
import type { RowView, ViewToken } from "../view/row-view.js";
import type { CheckName, Severity } from "./checks.js";
import type { LengthStatistics } from "./lengths.js";

/** Where a row stands in the audited dataset. */
export interface RowPlace {
  readonly row: number;
  readonly file?: string;
}

/** The audit's result in a sentence or two. */
export interface Verdict {
  /** `unchecked`: no error was found, but checks that could find one did not run. */
  readonly level: "error" | "unchecked" | "warning" | "good";
  readonly text: string;
}

/** One check that failed. */
export interface Finding {
  readonly check: CheckName;
  readonly severity: Severity;
  /** How many rows have the fault; 0 for a fault of the tokenizer. */
  readonly count: number;
  /** The first 1,000 of them, counted from 0. */
  readonly rows: readonly number[];
  /** The file of each of `rows`, where files were named. */
  readonly files?: readonly string[];
  /** Where each of `rows` came from, if the rows say so. In a pack, it is the source of the example at fault. */
  readonly sources?: readonly (RowSource | null)[];
  /** More about each of `rows`, such as `repeats row 3`, from the checks that know more. */
  readonly details?: readonly string[];
  readonly problem: string;
  /** What the template has in the fault's place, such as the ways in which its prompts end. */
  readonly expected?: readonly string[];
  readonly cause: string;
  readonly fix: string;
  /** The tokens around the first fault. */
  readonly excerpt: readonly ViewToken[];
  /** The first few rows, or stretches of long ones, with the fault flagged. */
  readonly views: readonly RowView[];
}

/** What an audit found, as plain data. */
export interface AuditReport {
  readonly verdict: Verdict;
  readonly rows: number;
  /** How many rows have at least one error. */
  readonly errorRows: number;
  /** Without padding. */
  readonly tokens: number;
  readonly trainedTokens: number;
  /** Errors first. */
  readonly findings: readonly Finding[];
  /** The checks that could not run, or not on every row. */
  readonly skipped: readonly { readonly check: CheckName; readonly reason: string }[];
  readonly lengths: LengthStatistics;
  /** The first few rows that have no finding. */
  readonly cleanViews: readonly RowView[];
}
