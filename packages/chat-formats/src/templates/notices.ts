// What a result says of a row that it did not refuse.
import { type Notice, notice, option, type Phrase, phrase, toPhrase } from "@x/contracts";
import { ChatError } from "../chat-error.js";

export function note(code: string, what: string, remedy?: Phrase, subject?: string): Notice {
  return notice(code, remedy ? phrase`${toPhrase(what)}. ${remedy}` : what, { subject });
}

/** A notice that the model never sees a part of the row. */
export function loss(code: string, what: string, remedy?: Phrase, subject?: string): Notice {
  return { ...note(code, what, remedy, subject), isLoss: true };
}

/** Says each thing once, or under `strict` refuses the row for its first loss. */
export function reportNotices(notices: readonly Notice[], strict: boolean | undefined): readonly Notice[] {
  if (notices.length === 0) return notices;
  const lost = strict && notices.find(({ isLoss }) => isLoss);
  if (lost) throw new ChatError("content-dropped", phrase`${option("strict")} allows no loss, but ${lost.phrase}`);
  return [...new Map(notices.map((one) => [one.message, one])).values()];
}
