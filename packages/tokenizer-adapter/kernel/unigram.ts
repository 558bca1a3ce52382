// Unigram: the tokens whose scores have the highest sum, by Viterbi's algorithm. Places are UTF-16 units of the word.
import { WINDOW_UNITS } from "../src/engine/kernel/protocol";
import { read, SCRATCH, SCRATCH_COLUMN, write } from "./memory";
import { ABSENT } from "./pair-table";
import { countUnits, lengthAt, widthAt } from "./text";
import { addToken, moveTo, position, tokenCount } from "./tokens";
import { buildTrie, ROOT, step, tokenAt } from "./trie";

// For each prefix of the word: the last token on the best way to it, where that starts, and the way's score.
const LAST_IDS = SCRATCH;
const LAST_STARTS = SCRATCH + SCRATCH_COLUMN;
const BEST_SCORES = SCRATCH + 2 * SCRATCH_COLUMN;
/** The ends of the chosen tokens, last first. */
const PATH = SCRATCH + 4 * SCRATCH_COLUMN;
/** A place that no word reaches. */
const DISCARDED = WINDOW_UNITS + 1;

let scores: usize = 0;
let unknownId = -1;
let unknownScore: f64 = 0;
let refersUnknown = false;

export function loadUnigram(scoresAddress: usize, unknown: i32, scoreOfUnknown: f64, fallsBackToBytes: bool): void {
  scores = scoresAddress;
  unknownId = unknown;
  unknownScore = scoreOfUnknown;
  refersUnknown = unknown < 0 || fallsBackToBytes;
  buildTrie();
}

/** Adds the word's tokens, unless it has an unknown character that needs more than the unknown token. */
export function encodeByBestPath(start: usize, end: usize): bool {
  const length = countUnits(start, end);
  for (let place = 1; place <= length; place++) write(LAST_STARTS, place, -1);
  findBestPaths(start, end);
  let steps = 0;
  for (let place = length; place > 0; place = read(LAST_STARTS, place)) write(PATH, steps++, place);
  const firstToken = tokenCount;
  for (let place = 0; steps > 0; place = read(PATH, steps)) {
    const id = read(LAST_IDS, read(PATH, --steps));
    if (id === unknownId && refersUnknown) {
      moveTo(firstToken, position);
      return false;
    }
    while (id === unknownId && steps > 0 && read(LAST_IDS, read(PATH, steps - 1)) === unknownId) steps--;
    addToken(id, place, read(PATH, steps));
  }
  return true;
}

function findBestPaths(start: usize, end: usize): void {
  for (let from = start, place = 0; from < end; from += lengthAt(from)) {
    const nextPlace = place + widthAt(from);
    let isKnown = false;
    for (let at = from, reached = place, node = ROOT; at < end; at += lengthAt(at)) {
      node = inline.always(step(node, at));
      if (node === ABSENT) break;
      reached += widthAt(at);
      const id = tokenAt(node);
      if (id < 0) continue;
      offer(place, reached, id, load<f64>(scores + 8 * usize(id)));
      if (at === from) isKnown = true;
    }
    if (!isKnown) offer(place, nextPlace, unknownId, unknownScore);
    place = nextPlace;
  }
}

/** It does not branch on the score, so the search goes on while that is fetched. */
function offer(start: i32, end: i32, id: i32, score: f64): void {
  const total = score + load<f64>(8 * usize(start), BEST_SCORES);
  const isBetter = i32(read(LAST_STARTS, end) < 0) | i32(total > load<f64>(8 * usize(end), BEST_SCORES));
  const place = select(end, DISCARDED, isBetter);
  store<f64>(8 * usize(place), total, BEST_SCORES);
  write(LAST_IDS, place, id);
  write(LAST_STARTS, place, start);
}
