// What the page and its worker say to each other. A worker holds one model, and works on one job at a time: some rows
// with some settings. Each reply names its job, so that a late one is never shown under another input.
import type { Phrase } from "@x/contracts";
import type { Verdict } from "@x/label-debug";
import type { Settings } from "./controls.js";
import type { ModelSource } from "./model-source.js";

export type Request =
  | { readonly type: "load"; readonly source: ModelSource; readonly settings: Settings }
  | { readonly type: "open"; readonly job: number; readonly file: File; readonly settings: Settings }
  | { readonly type: "show"; readonly job: number; readonly row: number };

export interface Note {
  readonly phrase: Phrase;
  readonly isError?: boolean;
  /** The first few rows that it is about, and how many there are in all. */
  readonly rows?: readonly number[];
  readonly count?: number;
}

export interface ShownRow {
  readonly html: string;
  readonly notes: readonly Note[];
  /** The row as it was read. */
  readonly source?: string;
  readonly isTokenized?: boolean;
}

export interface Audit {
  readonly rows: number;
  readonly refusedRows: number;
  /** None where no row could be audited. */
  readonly verdict?: Verdict;
  /** Refusals, findings and notices, one for each cause. */
  readonly notes: readonly Note[];
  /** The report's page, unless no row could be audited. */
  readonly page?: string;
}

export type Reply =
  | { readonly type: "loading"; readonly text: string; readonly share?: number }
  | { readonly type: "loaded"; readonly vocabSize: number; readonly notes: readonly Note[] }
  | { readonly type: "load-failed"; readonly phrase: Phrase }
  | { readonly type: "row"; readonly job: number; readonly row: number; readonly shown: ShownRow }
  | { readonly type: "auditing"; readonly job: number; readonly rows: number }
  | { readonly type: "audit"; readonly job: number; readonly audit: Audit };
