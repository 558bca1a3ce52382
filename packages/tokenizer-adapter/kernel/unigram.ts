// Unigram: the tokens whose scores have the highest sum, by Viterbi's algorithm. Places are bytes of the word.
import { read, SCRATCH, SCRATCH_COLUMN, write } from "./memory";
import { byteAt, countUnits, lengthAt } from "./text";
import { addToken, moveTo, position, tokenCount } from "./tokens";
import { buildTrie, NO_NODE, root, step, tokenAt } from "./trie";

// For each prefix of the word: the last token on the best way to it, where that starts, and the way's score.
const LAST_IDS = SCRATCH;
const LAST_STARTS = SCRATCH + SCRATCH_COLUMN;
const BEST_SCORES = SCRATCH + 2 * SCRATCH_COLUMN;
/** The ends of the chosen tokens, last first. */
const PATH = SCRATCH + 4 * SCRATCH_COLUMN;
/** `sentencepiece` brings a sum back to zero beyond this, to keep its precision. */
const LARGEST_SUM: f64 = 100_000;
const UNREACHED: f64 = -Infinity;

let scores: usize = 0;
let unknownId = -1;
let unknownScore: f64 = 0;
let refersUnknown = false;
/** SentencePiece's: the token of each byte, if it spells an unknown character so. */
let byteIds: usize = 0;
let isSinglePrecision = false;
/** The score of the text before the word, where a long text comes in stretches, and that of the last word's end. */
let firstScore: f64 = 0;
let lastScore: f64 = 0;

export function loadUnigram(scoresAddress: usize, unknown: i32, scoreOfUnknown: f64, fallsBackToBytes: bool): bool {
  scores = scoresAddress;
  // An allocation leaves a cache line to spare before the next.
  store<f64>(scores - 8, UNREACHED);
  unknownId = unknown;
  unknownScore = scoreOfUnknown;
  refersUnknown = unknown < 0 || fallsBackToBytes;
  return buildTrie();
}

/** SentencePiece's own model may sum in single precision, and gives each unknown character its own bytes. */
export function followSentencePiece(byteIdsAddress: usize, roundsSums: bool): void {
  byteIds = byteIdsAddress;
  isSinglePrecision = roundsSums;
}

/** Sums are rounded, so which of two close paths wins depends on all the text before them. */
export function carryScore(goesOn: bool): void {
  firstScore = goesOn ? lastScore : 0;
}

/** Adds the word's tokens, unless it has an unknown character that needs more than the unknown token. */
export function encodeByBestPath(start: usize, end: usize): bool {
  const length = i32(end - start);
  for (let place = 1; place <= length; place += 2) v128.store(8 * usize(place), f64x2.splat(UNREACHED), BEST_SCORES);
  store<f64>(BEST_SCORES, firstScore);
  findBestPaths(start, length);
  lastScore = scoreAt(length);
  let steps = 0;
  for (let place = length; place > 0; place = read(LAST_STARTS, place)) write(PATH, steps++, place);
  const firstToken = tokenCount;
  for (let at = start, unit = 0; steps > 0; ) {
    const id = read(LAST_IDS, read(PATH, --steps));
    if (id === unknownId && refersUnknown) {
      moveTo(firstToken, position);
      return false;
    }
    const isSpelledInBytes = id === unknownId && byteIds !== 0;
    while (id === unknownId && !isSpelledInBytes && steps > 0 && read(LAST_IDS, read(PATH, steps - 1)) === id) steps--;
    const tokenEnd = start + usize(read(PATH, steps));
    const unitEnd = unit + inline.always(countUnits(at, tokenEnd));
    if (isSpelledInBytes) for (; at < tokenEnd; at++) addToken(read(byteIds, byteAt(at)), unit, unitEnd);
    else addToken(id, unit, unitEnd);
    at = tokenEnd;
    unit = unitEnd;
  }
  return true;
}

function findBestPaths(start: usize, length: i32): void {
  let frontier = 0;
  for (let place = 0, next = 0; place < length; place = next) {
    next = place + i32(lengthAt(start + usize(place)));
    if (isSinglePrecision && abs(scoreAt(place)) > LARGEST_SUM) rebase(place, frontier);
    const before = scoreAt(place);
    let isKnown = 0;
    for (let reached = place, node = root; reached < length; ) {
      node = inline.always(step(node, start + usize(reached++)));
      if (node === NO_NODE) break;
      // Where no token ends, the score before the first is read, which is `UNREACHED`. That saves a branch.
      const id = tokenAt(node);
      inline.always(offer(place, reached, id, before + load<f64>(scores + 8 * usize(id))));
      frontier = max(frontier, reached);
      isKnown |= i32(id >= 0) & i32(reached === next);
    }
    if (!isKnown) offer(place, next, unknownId, before + unknownScore);
  }
}

function scoreAt(place: i32): f64 {
  return load<f64>(8 * usize(place), BEST_SCORES);
}

function rebase(place: i32, frontier: i32): void {
  const base = scoreAt(place);
  for (let at = place; at <= max(place, frontier); at++) {
    store<f64>(8 * usize(at), f64(f32(scoreAt(at) - base)), BEST_SCORES);
  }
}

/** It does not branch on the score, so the search goes on while that is fetched. */
function offer(start: i32, end: i32, id: i32, sum: f64): void {
  const total = isSinglePrecision ? f64(f32(sum)) : sum;
  const isBetter = total > scoreAt(end);
  store<u64>(
    8 * usize(end),
    select(reinterpret<u64>(total), load<u64>(8 * usize(end), BEST_SCORES), isBetter),
    BEST_SCORES,
  );
  write(LAST_IDS, end, select(id, read(LAST_IDS, end), isBetter));
  write(LAST_STARTS, end, select(start, read(LAST_STARTS, end), isBetter));
}
