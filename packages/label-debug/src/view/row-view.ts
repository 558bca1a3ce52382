import type { CheckName } from "../audit/checks.js";
import type { RowSource } from "../rows/read-row.js";

/**
 * What a token is to the trainer. `odd` is a label that is neither -100 nor the token's id, a label on padding, or an
 * id outside the vocabulary. `plain` has no label, and the label of `tagged` is a class. The last three belong to question-answering features.
 */
export type TokenKind =
  "masked" | "trained" | "odd" | "padding" | "plain" | "tagged" | "question" | "context" | "answer";

/** One token of a view. */
export interface ViewToken {
  readonly id: number;
  readonly label?: number;
  /** The text that this token completes: empty for all but the last token of a character that takes several. */
  readonly text: string;
  readonly kind: TokenKind;
  /** A control token, as opposed to text that only spells one. */
  readonly special: boolean;
  /** It stands for part of a picture, or frames one. */
  readonly picture?: boolean;
  /** An audit found a fault here. */
  readonly flagged?: boolean;
  /** The caller points at it, for a reason of its own. Only `viewsToHtml` draws that. */
  readonly marked?: boolean;
}

/** A stretch of a row: all of it, or such as the prompt, one side of a pair, or one packed example. */
export interface ViewPart {
  readonly name?: string;
  /** Where the example came from, in a pack that says so. */
  readonly source?: RowSource;
  readonly tokens: readonly ViewToken[];
}

/** A row's tokens, as plain data. */
export interface RowView {
  readonly title?: string;
  readonly parts: readonly ViewPart[];
  /** Where the row came from, if it says so. */
  readonly source?: RowSource;
  /** A name for each of the row's pictures, such as its path. */
  readonly pictures?: readonly string[];
  /** The checks that the row fails, in an auditor's view. Their tokens are `flagged`. */
  readonly faults?: readonly CheckName[];
  /** The counts of the whole sequence, where `parts` holds only a stretch of it. `trained` needs labels. */
  readonly size?: { readonly tokens: number; readonly trained?: number };
}
