// What a result says of a row that it did not refuse.
import { type Notice, notice, option, type Phrase, phrase, toPhrase } from "@x/contracts";
import { ChatError } from "../chat-error.js";

/** One thing to say: briefly for `warnings`, and with its remedy for `notices`. */
export interface Remark {
  readonly warning: string;
  readonly notice: Notice;
  /** Whether the model never sees a part of the row. */
  readonly isLoss: boolean;
}

/** What was left out or changed. */
export interface Remarks {
  /** Each kind has one wording, so it can be counted. */
  readonly warnings: readonly string[];
  /** The same as data, with the remedies. */
  readonly notices: readonly Notice[];
}

export function remark(code: string, warning: string, remedy?: Phrase, subject?: string): Remark {
  const message = remedy ? phrase`${toPhrase(warning)}. ${remedy}` : warning;
  return { warning, notice: notice(code, message, { subject }), isLoss: false };
}

export function loss(code: string, warning: string, remedy?: Phrase, subject?: string): Remark {
  return { ...remark(code, warning, remedy, subject), isLoss: true };
}

const NONE: Remarks = { warnings: Object.freeze([]), notices: Object.freeze([]) };

/** Says each thing once, or under `strict` refuses the row for its first loss. */
export function report(remarks: readonly Remark[], strict: boolean | undefined): Remarks {
  if (remarks.length === 0) return NONE;
  const lost = strict && remarks.find(({ isLoss }) => isLoss);
  if (lost)
    throw new ChatError("content-dropped", phrase`${option("strict")} allows no loss, but ${lost.notice.phrase}`);
  const distinct = new Map(remarks.map((one) => [one.warning, one.notice]));
  return { warnings: [...distinct.keys()], notices: [...distinct.values()] };
}
