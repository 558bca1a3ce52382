/** The label of a token that is left out of the loss. */
export const IGNORED = -100;

/** One input of a model: a plain row has one, and a preference pair has two. */
export interface Sequence {
  /** What it is in a row that has several, such as `chosen`. */
  readonly name?: string;
  readonly ids: Int32Array;
  readonly labels?: Int32Array;
  readonly attentionMask?: Int32Array;
  /** Where each example of a packed row begins, after the first. */
  readonly boundaries: readonly number[];
  /** Where the prompt ends, in a row that keeps it in a column of its own. */
  readonly promptLength?: number;
  /** Says which column is not as long as the ids. Nothing that depends on positions can be trusted then. */
  readonly mismatch?: string;
}

/** Tokens from `start` up to, but not including, `end`. */
export interface TokenRange {
  readonly start: number;
  readonly end: number;
}

/** The examples that are packed in a range of a sequence; the range itself when nothing is packed. */
export function splitExamples({ boundaries }: Sequence, { start, end }: TokenRange): TokenRange[] {
  const edges = [start, ...boundaries.filter((at) => at > start && at < end), end];
  return edges.slice(1).map((edge, index) => ({ start: edges[index], end: edge }));
}
