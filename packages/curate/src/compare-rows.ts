// Whether two rows teach the same. It is not enough that most of their words agree, since two questions on one passage
// do that too. What counts is where they differ, and how.
import {
  changesFigure,
  countMarked,
  type Edit,
  findEdits,
  isMisspelling,
  isReplacement,
  SPOILT_NEIGHBOURS,
  sizeOf,
  weighRewordings,
} from "./edits.js";
import { ANSWER, SYSTEM, type TurnWords, turnsOf } from "./shingles.js";
import { ASKED, countWords, FIGURE, findLastSentence, hasMark, OPENS, type Words, weigh } from "./words.js";

export const LEAST_SIMILARITY = 0.8;
/** Two rows do not come to the same answer of this many words by chance, as they may to a name or a label. */
const TELLING_ANSWER = 12;
/** Under the same answer of this many words, another system message has made no difference. */
const LONG_ANSWER = 40;
/** A sentence of this many words can lose or gain one, and say the same. */
const LONG_SENTENCE = 20;
/** Before a short answer, another word may be the whole point, as "he" for "they". So it counts as this many. */
const WORD_THAT_MAY_MATTER = 16;
/** With this many words in place of others, a prompt asks something else. */
const OTHER_REQUEST = 3;

function countAnswerWords(turns: readonly TurnWords[]): number {
  return turns.reduce((sum, { role, words }) => sum + (role === ANSWER ? countWords(words) : 0), 0);
}

/** The turns that are compared. Before a short answer, the system message may hold the very text that is judged. */
export function comparedTurns(row: Int32Array): TurnWords[] {
  const turns = turnsOf(row);
  const skipsSystem = turns[0]?.role === SYSTEM && countAnswerWords(turns) >= LONG_ANSWER;
  return skipsSystem ? turns.slice(1) : turns;
}

/** Two rows that differ only by slips, as far as the two alone can show. */
export interface Likeness {
  readonly turns: readonly TurnWords[];
  readonly otherTurns: readonly TurnWords[];
  /** For each turn. */
  readonly edits: readonly (readonly Edit[])[];
  readonly similarity: number;
  readonly hasShortAnswer: boolean;
}

export function compareRows(turns: readonly TurnWords[], otherTurns: readonly TurnWords[]): Likeness | undefined {
  if (turns.length !== otherTurns.length || turns.some(({ role }, at) => role !== otherTurns[at].role)) return;
  const answerWords = countAnswerWords(turns);
  const hasShortAnswer = answerWords < TELLING_ANSWER && turns.some(({ role }) => role === ANSWER);
  const edits: Edit[][] = [];
  let [length, spoilt] = [0, 0];
  // The last answer goes first, since most rows that only look alike differ there.
  for (let at = turns.length - 1; at >= 0; at--) {
    const [{ role, words }, { words: others }] = [turns[at], otherTurns[at]];
    edits[at] = findEdits(words, others);
    const isAlike =
      role === ANSWER ? isSameAnswer(words, others, edits[at]) : isSamePrompt(words, others, edits[at], hasShortAnswer);
    if (!isAlike) return;
    length += Math.max(countWords(words), countWords(others));
    for (const edit of edits[at]) spoilt += countSpoilt(words, others, edit, hasShortAnswer);
  }
  // The division comes last, so that exactly four words in five is not under 0.8.
  const likeness = { turns, otherTurns, edits, hasShortAnswer, similarity: (length - spoilt) / length };
  return likeness.similarity >= LEAST_SIMILARITY && !answerFollowsPrompt(likeness) ? likeness : undefined;
}

function countSpoilt(words: Words, others: Words, edit: Edit, hasShortAnswer: boolean): number {
  if (hasShortAnswer && isReplacement(edit) && !isMisspelling(words, others, edit)) {
    return WORD_THAT_MAY_MATTER * weigh(words, edit.from, edit.to);
  }
  return (
    sizeOf(edit) + Math.min(edit.from, SPOILT_NEIGHBOURS) + Math.min(countWords(words) - edit.to, SPOILT_NEIGHBOURS)
  );
}

/** A short answer may gain a word, but "The right answer is A" is not "The right answer is B". */
function isSameAnswer(words: Words, others: Words, edits: readonly Edit[]): boolean {
  const length = Math.max(countWords(words), countWords(others));
  const spoilt = edits.reduce((sum, edit) => sum + sizeOf(edit) + (isReplacement(edit) ? 2 * SPOILT_NEIGHBOURS : 0), 0);
  return length - spoilt >= LEAST_SIMILARITY * length;
}

function isSamePrompt(words: Words, others: Words, edits: readonly Edit[], hasShortAnswer: boolean): boolean {
  const kept = edits.reduce((sum, { from, to }) => sum - (to - from), countWords(words));
  if (edits.length > 0 && 2 * kept <= Math.min(countWords(words), countWords(others))) return false;
  const changes = edits.filter((edit) => !isHarmless(words, others, edit));
  for (const edit of changes) {
    if (changesFigure(words, others, edit)) return false;
    const isWrapping = !isReplacement(edit) && (edit.from === 0 || edit.to === countWords(words));
    const addsFact = !isWrapping && sizeOf(edit) > OTHER_REQUEST;
    if (hasShortAnswer && (addsFact || changesRequest(words, others, edit))) return false;
  }
  return weighRewordings(words, others, changes).every(
    ([own, theirs]) => own === 0 || theirs === 0 || Math.max(own, theirs) < OTHER_REQUEST,
  );
}

/** A typo, or a short sentence such as "Thank you." added at the end. */
function isHarmless(words: Words, others: Words, edit: Edit): boolean {
  if (isReplacement(edit)) return isMisspelling(words, others, edit);
  const [longer, from, to] = edit.to > edit.from ? [words, edit.from, edit.to] : [others, edit.otherFrom, edit.otherTo];
  const isClosing = to === countWords(longer) && to - from <= OTHER_REQUEST && hasMark(longer, from, OPENS);
  return isClosing && countMarked(longer, from, to, ASKED | FIGURE) === 0;
}

/** Whether it lies in a question, or in the last sentence, where a request is made without a question mark. */
function changesRequest(words: Words, others: Words, edit: Edit): boolean {
  const { from, to, otherFrom, otherTo } = edit;
  if (countMarked(words, from, to, ASKED) + countMarked(others, otherFrom, otherTo, ASKED) > 0) return true;
  const start = findLastSentence(words);
  const isInLast = to > start && otherTo > findLastSentence(others);
  return isInLast && (isReplacement(edit) || countWords(words) - start < LONG_SENTENCE);
}

/** A change in the prompt is no slip if the answer changes with it, as when "cats" becomes "dogs" in both. */
function answerFollowsPrompt({ turns, edits, hasShortAnswer }: Likeness): boolean {
  const [inPrompts, inAnswers] = [new Set<number>(), new Set<number>()];
  let [promptEdits, answerEdits] = [0, 0];
  for (const [at, { role, words }] of turns.entries()) {
    if (role === ANSWER) answerEdits += edits[at].length;
    else promptEdits += edits[at].length;
    for (const { from, to } of edits[at].filter(isReplacement)) {
      for (let word = from; word < to; word++) (role === ANSWER ? inAnswers : inPrompts).add(words[2 * word]);
    }
  }
  if (hasShortAnswer) return promptEdits > 0 && answerEdits > 0;
  return [...inPrompts].some((word) => inAnswers.has(word));
}

/**
 * Whether two rows are still alike without the text that a third row has too. Under one rubric, "apple" in place of
 * "pear" is all that either has to say. A slip inside the shared text does not count: one of the two has it right.
 */
export function isAlikeBeyond(likeness: Likeness, third: readonly TurnWords[]): boolean {
  const { turns, otherTurns, edits, hasShortAnswer } = likeness;
  let [ownWords, spoilt, fillsBlank] = [0, 0, false];
  for (const [at, { role, words }] of turns.entries()) {
    const shared = third[at]?.words ?? words.subarray(0, 0);
    const own = markOwnWords(words, shared);
    for (const isOwn of own) ownWords += isOwn;
    if (edits[at].length === 0) continue;
    const theirs = markOwnWords(otherTurns[at].words, shared);
    for (const edit of edits[at]) {
      if (!touches(own, edit.from, edit.to) || !touches(theirs, edit.otherFrom, edit.otherTo)) continue;
      if (isHarmless(words, otherTurns[at].words, edit)) spoilt += Number(isReplacement(edit));
      else
        spoilt += isReplacement(edit) ? countSpoilt(words, otherTurns[at].words, edit, hasShortAnswer) : sizeOf(edit);
      fillsBlank ||= role !== ANSWER && isReplacement(edit);
    }
  }
  // A third row that is a copy itself shows nothing, unless all three fill one blank of the prompt in their own ways.
  if (ownWords <= OTHER_REQUEST && !fillsBlank) return true;
  return ownWords - spoilt >= LEAST_SIMILARITY * ownWords;
}

function markOwnWords(words: Words, shared: Words): Uint8Array {
  const isOwn = new Uint8Array(countWords(words));
  for (const { from, to } of findEdits(words, shared)) isOwn.fill(1, from, to);
  return isOwn;
}

function touches(isOwn: Uint8Array, from: number, to: number): boolean {
  return from === to ? isOwn[from - 1] === 1 || isOwn[from] === 1 : isOwn.subarray(from, to).includes(1);
}
