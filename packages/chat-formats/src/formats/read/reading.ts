import type { Role } from "../../conversation.js";
import type { Warn } from "../dataset-format.js";

/** Who a turn is from. A `function_call` turn is the assistant's, and its text is the calls as JSON. */
export type Sender = Role | "function_call";

/** What every reader needs besides the row. */
export interface Reading {
  /** The user's own role names, by plain name. */
  readonly roles?: ReadonlyMap<string, Sender>;
  /** The user's own names for a turn's keys, by plain name. */
  readonly turnKeys?: ReadonlyMap<string, string>;
  readonly warn: Warn;
}
