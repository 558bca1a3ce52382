// Lines up two lists of words, as `diff` does with lines, in linear time.
import { countWords, FIGURE, hasMark, isSameWord, isTypo, type Words, weigh } from "./words.js";

/** The words from `from` up to `to` stand where the other list has those from `otherFrom` up to `otherTo`. */
export interface Edit {
  readonly from: number;
  readonly to: number;
  readonly otherFrom: number;
  readonly otherTo: number;
}

/** So many equal words in a row show that the lists are in step again. */
const IN_STEP = 3;
/** A gap with more pairs of words than this is one edit. */
const MOST_PAIRS = 1024;
/** An edit spoils the runs of five words that reach into it, from two words on each side. */
export const SPOILT_NEIGHBOURS = 2;

export function findEdits(words: Words, others: Words): Edit[] {
  let [end, otherEnd] = [countWords(words), countWords(others)];
  while (end > 0 && otherEnd > 0 && isSameWord(words, end - 1, others, otherEnd - 1)) {
    end--;
    otherEnd--;
  }
  const edits: Edit[] = [];
  for (let at = 0, otherAt = 0; at < end || otherAt < otherEnd; ) {
    if (at < end && otherAt < otherEnd && isSameWord(words, at, others, otherAt)) {
      at++;
      otherAt++;
      continue;
    }
    const gap = findGap(words, others, { from: at, to: end, otherFrom: otherAt, otherTo: otherEnd });
    splitGap(words, others, gap, edits);
    [at, otherAt] = [gap.to, gap.otherTo];
  }
  return edits;
}

/** The start of `rest`, up to the nearest place where the lists are in step. */
function findGap(words: Words, others: Words, rest: Edit): Edit {
  const { from, to, otherFrom, otherTo } = rest;
  const [seen, otherSeen] = [new Map<number, number>(), new Map<number, number>()];
  // Two bits are dropped so that the engine keeps the key as a small integer.
  const runAt = (list: Words, at: number): number =>
    (list[2 * at] + Math.imul(list[2 * at + 2], 31) + Math.imul(list[2 * at + 4], 961)) >> 2;
  for (let at = from, otherAt = otherFrom; at + IN_STEP <= to || otherAt + IN_STEP <= otherTo; at++, otherAt++) {
    if (at + IN_STEP <= to) {
      const run = runAt(words, at);
      const met = otherSeen.get(run);
      if (met !== undefined && isSameWord(words, at, others, met)) return { from, to: at, otherFrom, otherTo: met };
      if (!seen.has(run)) seen.set(run, at);
    }
    if (otherAt + IN_STEP <= otherTo) {
      const run = runAt(others, otherAt);
      const met = seen.get(run);
      if (met !== undefined && isSameWord(words, met, others, otherAt)) {
        return { from, to: met, otherFrom, otherTo: otherAt };
      }
      if (!otherSeen.has(run)) otherSeen.set(run, otherAt);
    }
  }
  return rest;
}

const COMMON = new Uint8Array(2 * MOST_PAIRS + 2);

/** Adds the edits that lie between the gap's longest common subsequence. */
function splitGap(words: Words, others: Words, gap: Edit, edits: Edit[]): void {
  const [height, width] = [gap.to - gap.from, gap.otherTo - gap.otherFrom];
  if (height * width <= 1 || height * width > MOST_PAIRS) return void edits.push(gap);
  const isSame = (down: number, across: number): boolean =>
    isSameWord(words, gap.from + down, others, gap.otherFrom + across);
  const common = (down: number, across: number): number =>
    down < height && across < width ? COMMON[down * width + across] : 0;
  for (let down = height - 1; down >= 0; down--) {
    for (let across = width - 1; across >= 0; across--) {
      COMMON[down * width + across] = isSame(down, across)
        ? common(down + 1, across + 1) + 1
        : Math.max(common(down + 1, across), common(down, across + 1));
    }
  }
  let { from, otherFrom } = gap;
  function close(to: number, otherTo: number): void {
    if (to > from || otherTo > otherFrom) edits.push({ from, to, otherFrom, otherTo });
    [from, otherFrom] = [to + 1, otherTo + 1];
  }
  for (let down = 0, across = 0; down < height && across < width; ) {
    if (isSame(down, across)) close(gap.from + down++, gap.otherFrom + across++);
    else if (common(down + 1, across) >= common(down, across + 1)) down++;
    else across++;
  }
  close(gap.to, gap.otherTo);
}

/** Whether both lists have words there. Otherwise one of them only adds some. */
export const isReplacement = (edit: Edit): boolean => edit.to > edit.from && edit.otherTo > edit.otherFrom;

/** Whether it only spells one word another way. */
export function isMisspelling(words: Words, others: Words, { from, to, otherFrom, otherTo }: Edit): boolean {
  return to - from === 1 && otherTo - otherFrom === 1 && isTypo(words, from, others, otherFrom);
}

export const sizeOf = (edit: Edit): number => Math.max(edit.to - edit.from, edit.otherTo - edit.otherFrom);

export function countMarked(words: Words, from: number, to: number, mark: number): number {
  let count = 0;
  for (let at = from; at < to; at++) if (hasMark(words, at, mark)) count++;
  return count;
}

/** Whether a number or a symbol gives way to another, or a sign is all that is added. */
export function changesFigure(words: Words, others: Words, edit: Edit): boolean {
  const { from, to, otherFrom, otherTo } = edit;
  const [own, theirs] = [countMarked(words, from, to, FIGURE), countMarked(others, otherFrom, otherTo, FIGURE)];
  if (isReplacement(edit)) return own > 0 && theirs > 0;
  const isInFormula = (from > 0 && hasMark(words, from - 1, FIGURE)) || hasMark(words, to, FIGURE);
  return isInFormula && own + theirs === sizeOf(edit);
}

/** Edits that lie close together are one rewording. For each, how much it takes from one list and from the other. */
export function weighRewordings(words: Words, others: Words, edits: readonly Edit[]): [number, number][] {
  const rewordings: [number, number][] = [];
  for (const [at, { from, to, otherFrom, otherTo }] of edits.entries()) {
    if (at === 0 || from - edits[at - 1].to >= IN_STEP) rewordings.push([0, 0]);
    const last = rewordings[rewordings.length - 1];
    last[0] += weigh(words, from, to);
    last[1] += weigh(others, otherFrom, otherTo);
  }
  return rewordings;
}
