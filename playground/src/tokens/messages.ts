// What the page and its worker say to each other. A worker holds one model, and works on one task at a time: some rows
// with some settings. Each answer names its task, so that a late one is never shown under another input.
import type { Phrase } from "@x/contracts";
import type { CheckName, Verdict } from "@x/label-debug";
import type { Job, Settings } from "./controls.js";
import type { LoadedModel, ModelSource } from "./model-source.js";

export interface Task {
  readonly file: File;
  readonly settings: Settings;
  /** The file's one row has a reply to parse. Any other file's own rows say which job it is for. */
  readonly isReply: boolean;
}

/** A place in the rows. Without `from`, a long row opens on its fault. */
export interface Spot {
  readonly row: number;
  readonly check?: CheckName;
  /** The first token to draw. */
  readonly from?: number;
}

export type Request =
  | { readonly type: "load"; readonly source: ModelSource }
  | ({ readonly type: "open"; readonly task: number } & Task)
  | { readonly type: "show"; readonly task: number; readonly spot: Spot };

export interface Note {
  readonly phrase: Phrase;
  readonly isError?: boolean;
  /** The job whose options it names, and the audit's check that it comes from. */
  readonly job?: Job;
  readonly check?: CheckName;
  /** Every row that it is about, and for duplicates the earlier row that each repeats. */
  readonly rows?: readonly number[];
  readonly repeats?: readonly number[];
}

export interface ShownReply {
  readonly finishReason: string;
  readonly reasoning?: string;
  readonly content?: string;
  readonly calls: readonly { readonly name: string; readonly json: string }[];
  /** The message and its finish reason, as the command writes them. */
  readonly json: string;
}

export interface ShownRow {
  readonly notes: readonly Note[];
  readonly html?: string;
  /** Which tokens are drawn, of a row that has too many to draw at once. */
  readonly stretch?: { readonly from: number; readonly size: number; readonly total: number };
  /** Why the samples are not the whole render: a headline and its reason. */
  readonly lead?: readonly [string, string];
  readonly wholeHtml?: string;
  /** The row as it was read. */
  readonly source?: string;
  readonly reply?: ShownReply;
}

export interface Audit {
  /** None where the file or the settings ended the run. */
  readonly rows?: { readonly read: number; readonly rejected: number; readonly dropped: number };
  /** None where no row could be audited. */
  readonly verdict?: Verdict;
  /** Lines about the whole file, such as what splitting rows costs. */
  readonly facts: readonly string[];
  /** Refusals, findings and notices, one for each cause. */
  readonly notes: readonly Note[];
  /** The report's page, unless no row could be audited. */
  readonly page?: string;
}

export type ModelAnswer =
  | { readonly type: "loading"; readonly text: string; readonly share?: number }
  | ({ readonly type: "loaded"; readonly vocabSize: number; readonly notes: readonly Note[] } & Omit<
      LoadedModel,
      "source"
    >)
  | { readonly type: "load-failed"; readonly phrase: Phrase };

export type TaskAnswer = { readonly task: number } & (
  | { readonly type: "opened"; readonly job: Job; readonly isLog: boolean }
  | { readonly type: "row"; readonly spot: Spot; readonly shown: ShownRow }
  | { readonly type: "auditing"; readonly rows: number }
  | { readonly type: "audit"; readonly audit: Audit }
);
