// Whether turns share a sample depends on whether two renders start alike. A stand-in's pieces of data are unlike each other
// and the template's text, but a row's need not be, so an inspection is told where data made the difference.
import { isInspected, noteInitial, noteReading } from "../jinja/values/inspection.js";
import type { TracedText } from "../templates/origin.js";

/** Whether two renders agree in their first `length` characters. */
export function startAlike(one: TracedText, other: TracedText, length: number): boolean {
  const areAlike = one.text.slice(0, length) === other.text.slice(0, length);
  if (!areAlike && isInspected()) noteDifference(one, other);
  return areAlike;
}

function noteDifference(one: TracedText, other: TracedText): void {
  let at = 0;
  while (one.text[at] === other.text[at]) at++;
  if (at === one.text.length || at === other.text.length) return;
  const [ours, theirs] = [dataBefore(one, at), dataBefore(other, at)];
  if (ours === "" && theirs === undefined) noteInitial(other.text[at]);
  else if (theirs === "" && ours === undefined) noteInitial(one.text[at]);
  else if (ours !== undefined || theirs !== undefined) noteReading();
}

/** What a piece of data has before its character at `at`; nothing if that is white space, or the template's own. */
function dataBefore({ text, marks }: TracedText, at: number): string | undefined {
  const mark = text[at].trim() === "" ? undefined : marks.find(({ start, end }) => start <= at && at < end);
  return mark && text.slice(mark.start, at).trimStart();
}
