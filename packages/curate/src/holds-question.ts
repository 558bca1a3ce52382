// Whether a row holds a question. The shorter the question, the more exactly it must stand there, and by itself.
import {
  changesFigure,
  countMarked,
  findEdits,
  isMisspelling,
  isReplacement,
  SPOILT_NEIGHBOURS,
  sizeOf,
  weighRewordings,
} from "./edits.js";
import { type Question, RUN_WORDS, STANDS_AMONG_SENTENCES } from "./questions.js";
import { ANSWER, type TurnWords } from "./shingles.js";
import {
  ASKED,
  countWords,
  FIGURE,
  findLastSentence,
  hasMark,
  isSameWord,
  listRuns,
  OPENS,
  sliceWords,
  type Words,
  weigh,
} from "./words.js";

// What a question of at least so many words may do.
const SHARES_A_SENTENCE = 8;
const STANDS_ANYWHERE = 13;
const HAS_SLIPS = 20;

/** Room for labels such as "Question:" and "Answer:". */
const LABEL_WORDS = 3;
/** With this many words in place of others, something else is asked. */
const OTHER_QUESTION = 4;
const MOST_SPOILT = 0.25;
const MOST_CUT_OFF = 0.4;

/** A question that is one of a kind may be reworded a little. One from a template would then be another. */
export function holdsQuestion(turns: readonly TurnWords[], { pieces, isOneOfAKind }: Question): boolean {
  const size = pieces.reduce((sum, piece) => sum + weigh(piece), 0);
  return pieces.every((piece) =>
    turns.some(({ role, words }) => {
      if (role === ANSWER && size < SHARES_A_SENTENCE) return false;
      if (holdsExactly(words, piece, size)) return true;
      return weigh(piece) >= SHARES_A_SENTENCE && holdsNearly(words, piece, size, isOneOfAKind);
    }),
  );
}

function holdsExactly(text: Words, piece: Words, questionSize: number): boolean {
  const [length, textLength] = [countWords(piece), countWords(text)];
  if (questionSize < STANDS_AMONG_SENTENCES && textLength > length + LABEL_WORDS) return false;
  const size = weigh(piece);
  const edgesNeeded = size >= STANDS_ANYWHERE ? 0 : size >= SHARES_A_SENTENCE ? 1 : 2;
  const runs = listRuns(text, length);
  const wanted = listRuns(piece, length)[length - 1];
  for (let last = runs.indexOf(wanted, length - 1); last >= 0; last = runs.indexOf(wanted, last + 1)) {
    const [from, to] = [last + 1 - length, last + 1];
    const [opens, closes] = [hasMark(text, from, OPENS), to === textLength || hasMark(text, to, OPENS)];
    if (Number(opens) + Number(closes) < edgesNeeded) continue;
    // "2+3" is not a part of "2+3+4".
    if (!opens && hasMark(text, from - 1, FIGURE) && hasMark(text, from, FIGURE)) continue;
    if (!closes && hasMark(text, to - 1, FIGURE) && hasMark(text, to, FIGURE)) continue;
    let same = 0;
    while (same < length && isSameWord(piece, same, text, from + same)) same++;
    if (same === length) return true;
  }
  return false;
}

function holdsNearly(turn: Words, piece: Words, questionSize: number, isOneOfAKind: boolean): boolean {
  const text = findStretch(turn, piece);
  if (!text) return false;
  const length = countWords(piece);
  const all = findEdits(piece, text);
  const edits = all.filter((edit) => !isMisspelling(piece, text, edit));
  if (edits.length === 0) return all.length > 0 && all.length <= length / SHARES_A_SENTENCE;
  if (!isOneOfAKind || questionSize < HAS_SLIPS) return false;
  let [spoilt, cutOff, askedLost] = [0, 0, 0];
  for (const edit of edits) {
    const asked = countMarked(piece, edit.from, edit.to, ASKED);
    const isInRequest = asked > 0 || edit.to > findLastSentence(piece);
    if (changesFigure(piece, text, edit) || (isInRequest && isReplacement(edit))) return false;
    askedLost += asked;
    const isCut = edit.otherFrom === edit.otherTo && (edit.from === 0 || edit.to === length);
    if (isCut) cutOff += sizeOf(edit);
    else spoilt += sizeOf(edit) + 2 * SPOILT_NEIGHBOURS;
  }
  // A passage without its question is not the question.
  if (askedLost > 1) return false;
  if (weighRewordings(piece, text, edits).some(([lost, put]) => lost >= OTHER_QUESTION && put > 0)) return false;
  return spoilt <= MOST_SPOILT * (weigh(piece) - cutOff) && cutOff <= MOST_CUT_OFF * length;
}

/** The stretch of a turn where most of the piece's runs of words lie in their order. */
function findStretch(turn: Words, piece: Words): Words | undefined {
  const length = countWords(piece);
  const places = new Map<number, number>();
  for (const [at, run] of listRuns(piece, RUN_WORDS).entries()) {
    // A run that the piece repeats does not tell the place.
    if (at >= RUN_WORDS - 1) places.set(run, places.has(run) ? -1 : at);
  }
  // For each shared run, where it says that the piece starts.
  const starts: number[] = [];
  const votes = new Map<number, number>();
  for (const [at, run] of listRuns(turn, RUN_WORDS).entries()) {
    const place = places.get(run) ?? -1;
    if (place < 0) continue;
    starts.push(at - place);
    votes.set(at - place, (votes.get(at - place) ?? 0) + 1);
  }
  if (starts.length === 0) return undefined;
  const [best] = [...votes].reduce((one, other) => (other[1] > one[1] ? other : one));
  const near = starts.filter((start) => Math.abs(start - best) <= MOST_SPOILT * length);
  return sliceWords(turn, Math.max(0, near[0]), near[near.length - 1] + length);
}
