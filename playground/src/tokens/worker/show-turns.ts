// Words and marks for the rule of the turns: each sample beside what the whole render would have had in its place.
import type { RowView, ViewPart, ViewToken } from "@x/label-debug";
import type { ServedTurn, TokenRange, TurnComparison } from "@x/pipeline/web";
import { plural } from "../../wording.js";

export const MARK_NAME = "where the whole render differs";

const EXCERPTS = 3;
/** The tokens of an excerpt on each side of a difference, and the most that it has of the difference itself. */
const MARGIN = 6;
const LONGEST_MARK = 80;

const differs = ({ difference }: ServedTurn): boolean => difference !== undefined;

/** Nothing if the whole render is what the model is served. */
export function leadOf({ samples }: TurnComparison): [headline: string, reason: string] | undefined {
  const turns = samples.flat();
  const differing = turns.filter(differs).length;
  if (differing === 0) return undefined;
  const share = turns.length > 1 ? `${differing} of the ${plural(turns.length, "answer")}` : "the answer";
  const fault = `Rendered as one text, ${share} would not match what the model is served: see the purple marks.`;
  if (samples.length === 1) return ["This sample is not the whole render.", fault];
  const cause = "This template prints a turn differently when later turns follow it.";
  return [`One row became ${samples.length} samples.`, `${cause} ${fault} So each is trained after its own prompt.`];
}

/** A sample's view, with what differs marked, and its turns named. */
export function markTurns(view: RowView, turns: readonly ServedTurn[]): RowView {
  const tokens = view.parts.flatMap((part) => part.tokens);
  for (const { start, end } of turns.flatMap(({ difference }) => difference?.served ?? [])) {
    for (let at = start; at < end; at++) tokens[at] = { ...tokens[at], marked: true };
  }
  const [first, last] = [turns[0], turns[turns.length - 1]].map(({ message }) => message + 1);
  const which = turns.length === 1 ? `turn ${first}` : `${turns.length} answers, from turn ${first} to turn ${last}`;
  const name = `Trains ${which} as served${turns.some(differs) ? "" : ", which is how the whole render has it"}:`;
  return { ...view, parts: [{ name, tokens }] };
}

/** The same places in the whole render. */
export function excerptsOf(whole: readonly ViewToken[], turns: readonly ServedTurn[]): ViewPart[] {
  const differences = turns.flatMap(({ message, difference }) => (difference ? [{ message, ...difference }] : []));
  return differences.slice(0, EXCERPTS).map(({ message, served, whole: range }) => {
    const has = isEmpty(range) ? "lacks the marked text" : isEmpty(served) ? "adds the marked text" : "has other text";
    return { name: `At turn ${message + 1}, the whole render ${has}:`, tokens: excerptOf(whole, range) };
  });
}

const isEmpty = ({ start, end }: TokenRange): boolean => start === end;

function excerptOf(whole: readonly ViewToken[], { start, end }: TokenRange): ViewToken[] {
  const first = Math.max(0, start - MARGIN);
  return whole
    .slice(first, Math.min(end + MARGIN, start + LONGEST_MARK))
    .map((token, at) => ({ ...token, flagged: false, marked: first + at >= start && first + at < end }));
}
