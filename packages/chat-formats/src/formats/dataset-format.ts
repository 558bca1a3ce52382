import type { JsonValue } from "@x/contracts";
import type { Conversation } from "../conversation.js";

/** One row of a dataset: its values by column name. */
export type DatasetRow = Readonly<Record<string, JsonValue>>;

/** Notes something that a row loses. Keep the text the same from row to row, so that it can be counted. */
export type Warn = (warning: string) => void;

/**
 * A format of your own, for the `formats` option. It needs `read`, `write` or both.
 *
 * @example
 * const faq: DatasetFormat = {
 *   name: "faq",
 *   columns: ["q", "a"],
 *   read: ({ q, a }) => ({ messages: [{ role: "user", content: `${q}` }, { role: "assistant", content: `${a}` }] }),
 * };
 */
export interface DatasetFormat {
  /** What `from` and `to` call it. It replaces a built-in format of the same name. */
  readonly name: string;
  /** The columns that `read` is given, in this spelling. The others pass through. */
  readonly columns: readonly string[];
  /** Whether a row is in this format. Default: when it has all of `columns`. */
  readonly detect?: (row: DatasetRow) => boolean;
  readonly read?: (row: DatasetRow, warn: Warn) => Conversation;
  /** Gives the format's own columns. The KTO label and the other columns are added to them. */
  readonly write?: (conversation: Conversation, warn: Warn) => DatasetRow;
}
