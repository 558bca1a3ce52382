// What an evaluation question asks by itself. Sentences that other questions have too, such as an instruction or a
// passage, are taken off, and the stretches that are left are its pieces.
//
//   "Solve this. Ann has 3 goats and buys 2. How many has she? Answer:"  →  "Ann has … has she"
import { RoughCounts } from "./hashing.js";
import {
  ASKED,
  countWords,
  hasMark,
  keyOf,
  listRuns,
  OPENS,
  readWords,
  sliceWords,
  type Words,
  weigh,
} from "./words.js";

export const RUN_WORDS = 4;
/** A shorter question, such as "Why?", must be all that a row asks. */
export const STANDS_AMONG_SENTENCES = 3;
/** The counts are rough, so some rare runs pass for common. */
const ONE_OF_A_KIND = 0.6;
/** So many words do not meet by chance, and need no passage to say what they are about. */
const SELF_CONTAINED = 13;
/** A sentence in this many questions, or in half of them, is an instruction. One in fewer is a passage. */
const MANY_QUESTIONS = 20;
/** Choices come in any order and under any letters, so a question of this many words is known without them. */
const TELLING_STEM = 20;
const CHOICES = /\?\s{1,9}(?:[a-z ]{1,20}:\s{1,9})?\(?A[.):]\s[^\n]{1,500}?\s{1,9}\(?B[.):]\s/i;

function sentencesOf(words: Words): Words[] {
  const sentences: Words[] = [];
  for (let from = 0, to = 1; to <= countWords(words); to++) {
    if (to < countWords(words) && !hasMark(words, to, OPENS)) continue;
    sentences.push(sliceWords(words, from, to));
    from = to;
  }
  return sentences;
}

export function readQuestion(text: string): Words {
  const choices = text.search(CHOICES);
  const stem = choices > 0 ? readWords(text.slice(0, choices + 1)) : undefined;
  return stem && weigh(stem) >= TELLING_STEM ? stem : readWords(text);
}

/** A text, and what it becomes where the punctuation inside words is deleted or turned into spaces. */
export function spellingsOf(text: string): string[] {
  const deleted = text.replace(/[-./](?=\p{L})(?<=\p{L}.)/gu, "");
  const spaced = text.replace(/['’/](?=\p{L})(?<=\p{L}.)/gu, " ");
  return [...new Set([text, deleted, spaced])];
}

/** What a row must hold. */
export interface Question {
  readonly pieces: readonly Words[];
  /** Whether most runs of words in its own sentences are in no other question. If not, it comes from a template. */
  readonly isOneOfAKind: boolean;
  /** All its words, with nothing taken off. */
  readonly whole: Words;
  /** The keys of its sentences, those that are taken off too. */
  readonly sentenceKeys: readonly number[];
}

/** What the questions of an evaluation set have in common. */
export class SharedText {
  /** The number of each question that has words and repeats no earlier one. */
  readonly distinct: readonly number[];
  readonly runCounts: RoughCounts;
  private readonly sentenceCounts = new Map<number, number>();
  private readonly many: number;

  constructor(questions: readonly string[]) {
    this.runCounts = new RoughCounts(questions.reduce((sum, { length }) => sum + length, 0));
    const sentences: number[] = [];
    const distinct = new Map<number, number>();
    for (const [question, text] of questions.entries()) {
      const words = readQuestion(text);
      const key = keyOf(words);
      if (words.length === 0 || distinct.has(key)) continue;
      distinct.set(key, question);
      for (const run of new Set(listRuns(words, RUN_WORDS).subarray(RUN_WORDS - 1))) this.runCounts.add(run);
      for (const sentence of new Set(sentencesOf(words).map((each) => keyOf(each)))) sentences.push(sentence);
    }
    const keys = new Float64Array(sentences).sort();
    for (let at = 1; at < keys.length; at++) {
      if (keys[at] === keys[at - 1]) this.sentenceCounts.set(keys[at], (this.sentenceCounts.get(keys[at]) ?? 1) + 1);
    }
    this.distinct = [...distinct.values()];
    this.many = Math.max(2, Math.min(MANY_QUESTIONS, distinct.size / 2));
  }

  /** Takes the shared sentences off one spelling of a question, whose words as it is written are `written`. */
  takeOff(words: Words, written: Words): Question {
    const sentences = sentencesOf(words);
    const [counts, sentenceKeys]: number[][] = [[], []];
    let [ownSize, runs, rareRuns] = [0, 0, 0];
    for (const sentence of words === written ? sentences : sentencesOf(written)) {
      sentenceKeys.push(keyOf(sentence));
      counts.push(this.sentenceCounts.get(sentenceKeys[counts.length]) ?? 1);
      if (counts.at(-1) !== 1) continue;
      ownSize += weigh(sentence);
      for (const run of listRuns(sentence, RUN_WORDS).subarray(RUN_WORDS - 1)) {
        runs++;
        if (this.runCounts.get(run) === 1) rareRuns++;
      }
    }
    const isOneOfAKind = rareRuns >= ONE_OF_A_KIND * runs && runs > 0;
    if (counts.length !== sentences.length) return { pieces: [words], whole: words, isOneOfAKind, sentenceKeys };

    const isInstruction = counts.map((count) => count >= this.many);
    // What is asked about a story is needed, though other stories end in the same question.
    const firstOwn = counts.indexOf(1);
    const isAskedOfIt = (at: number): boolean => at > firstOwn && hasMark(sentences[at], 0, ASKED);
    const isNeeded = counts.map((count, at) =>
      isOneOfAKind && ownSize >= SELF_CONTAINED && !isAskedOfIt(at) ? count === 1 : !isInstruction[at],
    );
    let [first, last] = [isNeeded.indexOf(true), isNeeded.lastIndexOf(true)];
    // With next to nothing of its own, such as one word to judge, a question is known only by its instruction.
    const size = sentences.reduce((sum, sentence, at) => sum + (isNeeded[at] ? weigh(sentence) : 0), 0);
    const needsInstruction = size < STANDS_AMONG_SENTENCES;
    if (needsInstruction) [first, last] = first > 0 ? [0, last] : [0, counts.length];

    const pieces: Words[] = [];
    let [from, to] = [0, 0];
    for (const [at, sentence] of sentences.entries()) {
      const next = to + countWords(sentence);
      // In a template, a common sentence between two others is one of the things that make this question.
      if (at < first || at > last || (isInstruction[at] && isOneOfAKind)) {
        if (to > from) pieces.push(sliceWords(words, from, to));
        from = next;
      }
      to = next;
    }
    if (to > from) pieces.push(sliceWords(words, from, to));
    return { pieces, whole: words, isOneOfAKind, sentenceKeys };
  }

  /** Whether a turn fills the question's template another way: with a sentence that only other questions have. */
  isOtherFilling(turn: Words, { isOneOfAKind, sentenceKeys }: Question): boolean {
    if (isOneOfAKind || !sentenceKeys.some((key) => this.sentenceCounts.has(key))) return false;
    const keys = sentencesOf(turn).flatMap((sentence) => (countWords(sentence) < RUN_WORDS ? [] : keyOf(sentence)));
    const isOwn = (key: number): boolean => sentenceKeys.includes(key);
    return keys.some(isOwn) && keys.some((key) => this.sentenceCounts.has(key) && !isOwn(key));
  }
}
