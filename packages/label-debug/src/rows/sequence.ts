import type { Phrase } from "@x/contracts";

/** One input of a model: a plain row has one, and a preference pair has two. */
export interface Sequence {
  /** What it is in a row that has several, such as `chosen`. */
  readonly name?: string;
  readonly ids: Int32Array;
  readonly labels?: Int32Array;
  /** The labels are classes, as in token classification, and not tokens to predict. */
  readonly hasClasses?: boolean;
  readonly attentionMask?: Int32Array;
  /** Where each example of a packed row begins, after the first. */
  readonly boundaries: readonly number[];
  /** Where the prompt ends, in a row that keeps it in a column of its own. */
  readonly promptLength?: number;
  /** Says which column is not as long as the ids. Nothing that depends on positions can be trusted then. */
  readonly mismatch?: Phrase;
  /** 1 at each token that a view is to mark as a fault. */
  readonly flagged?: Uint8Array;
}

/** Tokens from `start` up to, but not including, `end`. */
export interface TokenRange {
  readonly start: number;
  readonly end: number;
}
