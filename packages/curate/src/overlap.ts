// Decontamination: which evaluation question does a row hold?
//
// Each question is filed under its anchors: runs of its words that no other question has. A row that has half of a
// question's anchors is then compared with it word by word. So text that questions share leads to none of them, and the
// index needs only a few numbers for each.
import { check } from "./curate-error.js";
import { KeyIndex, type RoughCounts } from "./hashing.js";
import { holdsQuestion } from "./holds-question.js";
import { type Question, RUN_WORDS, readQuestion, SharedText, spellingsOf } from "./questions.js";
import { type RowText, shingles, turnsOf } from "./shingles.js";
import { countWords, doubled, hashRuns, listRuns, type Words } from "./words.js";

/** Takes a row or its `shingles`. Gives the number of a question that it holds, or `undefined` if it holds none. */
export type OverlapFinder = (row: RowText | Int32Array) => number | undefined;

/** A question in one spelling. */
interface Entry {
  readonly question: number;
  readonly spelling: number;
  readonly anchorCount: number;
}

const MOST_ANCHORS = 16;
const WIDEST_ANCHOR = 64;
/** Some questions are candidates for many rows, so the latest are kept as words. */
const KEPT_QUESTIONS = 4096;

/**
 * Indexes evaluation questions. Case, spacing, punctuation and another instruction around a question do not hide it. A
 * question with no word is ignored.
 *
 * @example
 * const findOverlap = createOverlapFinder(["What is 2+2?"]);
 * findOverlap("Tell me: WHAT is 2 + 2"); // 0
 */
export function createOverlapFinder(questions: readonly string[]): OverlapFinder {
  if (!Array.isArray(questions) || questions.some((question) => typeof question !== "string")) {
    check.fail("questions", questions, "a list of texts");
  }
  const shared = new SharedText(questions);
  const { entries, index, entryOfAnchor, widths } = indexQuestions(questions, shared);
  // Nearly every run of a row is no anchor, which one bit tells without a walk through the index.
  const mask = 2 ** (36 - Math.clz32(index.keys.length | 1023)) - 1;
  const isAnchor = new Int32Array((mask >>> 5) + 1);
  for (const key of index.keys) isAnchor[(key & mask) >>> 5] |= 1 << key;
  const lastHitBy = new Float64Array(entryOfAnchor.length);
  let [calls, runs] = [0, new Int32Array(0)];

  const kept = new Map<Entry, Question>();
  function recall(entry: Entry): Question {
    if (kept.size > KEPT_QUESTIONS) kept.clear();
    if (!kept.has(entry)) {
      const text = questions[entry.question];
      kept.set(entry, shared.takeOff(readQuestion(spellingsOf(text)[entry.spelling]), readQuestion(text)));
    }
    return kept.get(entry) as Question;
  }

  return (row) => {
    const turns = turnsOf(ArrayBuffer.isView(row) ? row : shingles(row));
    const hits = new Map<number, number>();
    calls++;
    for (const { words } of turns) {
      const count = countWords(words);
      if (count > runs.length) runs = new Int32Array(2 * count);
      for (const width of widths) {
        hashRuns(words, width, runs);
        for (let at = width - 1; at < count; at++) {
          if ((isAnchor[(runs[at] & mask) >>> 5] & (1 << runs[at])) === 0) continue;
          for (let slot = index.start(runs[at]); slot < index.end(runs[at]); slot++) {
            const anchor = index.places[slot];
            if (index.keys[anchor] !== runs[at] || lastHitBy[anchor] === calls) continue;
            lastHitBy[anchor] = calls;
            hits.set(entryOfAnchor[anchor], (hits.get(entryOfAnchor[anchor]) ?? 0) + 1);
          }
        }
      }
    }
    for (const [at, hitCount] of hits) {
      const entry = entries[at];
      if (2 * hitCount < entry.anchorCount) continue;
      const question = recall(entry);
      if (!holdsQuestion(turns, question)) continue;
      const isOther = turns.some(({ words }) => shared.isOtherFilling(words, question));
      if (!isOther || holdsQuestion(turns, { ...question, pieces: [question.whole] })) return entry.question;
    }
    return undefined;
  };
}

interface QuestionIndex {
  readonly entries: readonly Entry[];
  readonly index: KeyIndex;
  readonly entryOfAnchor: Int32Array;
  /** The numbers of words that anchors have. */
  readonly widths: readonly number[];
}

function indexQuestions(questions: readonly string[], shared: SharedText): QuestionIndex {
  const entries: Entry[] = [];
  let [keys, keyCount] = [new Int32Array(1024), 0];
  const widths = new Set<number>();
  for (const question of shared.distinct) {
    const written = readQuestion(questions[question]);
    for (const [spelling, text] of spellingsOf(questions[question]).entries()) {
      const { pieces } = shared.takeOff(spelling === 0 ? written : readQuestion(text), written);
      const { anchors, width } = chooseAnchors(pieces, shared.runCounts);
      if (keyCount + anchors.length > keys.length) keys = doubled(keys);
      keys.set(anchors, keyCount);
      keyCount += anchors.length;
      widths.add(width);
      entries.push({ question, spelling, anchorCount: anchors.length });
    }
  }
  const entryOfAnchor = new Int32Array(keyCount);
  for (let entry = 0, at = 0; entry < entries.length; at += entries[entry++].anchorCount) {
    entryOfAnchor.fill(entry, at, at + entries[entry].anchorCount);
  }
  return { entries, index: new KeyIndex(keys.subarray(0, keyCount)), entryOfAnchor, widths: [...widths] };
}

function chooseAnchors(pieces: readonly Words[], runCounts: RoughCounts): { anchors: number[]; width: number } {
  const rare: number[] = [];
  let rarest = { count: Number.POSITIVE_INFINITY, piece: pieces[0], last: 0 };
  for (const piece of pieces) {
    const runs = listRuns(piece, RUN_WORDS);
    // Anchors do not overlap, so that one slip spoils one of them.
    for (let last = RUN_WORDS - 1; last < runs.length; last++) {
      const count = runCounts.get(runs[last]);
      if (count < rarest.count) rarest = { count, piece, last };
      if (count > 1) continue;
      rare.push(runs[last]);
      last += RUN_WORDS - 1;
    }
  }
  if (rare.length > 0) {
    const step = Math.ceil(rare.length / MOST_ANCHORS);
    return { anchors: rare.filter((_, at) => at % step === 0), width: RUN_WORDS };
  }
  // Common runs, such as those of a list of digits, are rare together. Each width costs a pass over every row.
  const { piece, last } = rarest;
  const length = countWords(piece);
  const width = length < 2 * RUN_WORDS ? length : Math.min(WIDEST_ANCHOR, 2 ** (31 - Math.clz32(length)));
  return { anchors: [listRuns(piece, width)[Math.max(last, width - 1)]], width };
}
