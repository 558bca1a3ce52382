// WordPiece: take the longest token again and again. A word that cannot be spelled so is one unknown token.
import { ABSENT } from "./pair-table";
import { countUnits, lengthAt, widthAt } from "./text";
import { addToken, moveTo, position, tokenCount } from "./tokens";
import { buildTrie, ROOT, step, tokenAt } from "./trie";

export let isWordPiece = false;
let unknownId = -1;
let maxCharacters = 0;
/** The node after `##`, from which all but a word's first token are sought. */
let afterPrefix = ROOT;

export function loadWordPiece(unknown: i32, longestWord: i32, prefix: usize, prefixBytes: usize): void {
  isWordPiece = true;
  unknownId = unknown;
  maxCharacters = longestWord;
  buildTrie();
  for (let at = prefix; at < prefix + prefixBytes && afterPrefix !== ABSENT; at += lengthAt(at)) {
    afterPrefix = step(afterPrefix, at);
  }
}

/** Adds the word's tokens, unless it is unknown and there is no token for that. */
export function encodeByLongestTokens(start: usize, end: usize): bool {
  const firstToken = tokenCount;
  if (!isTooLong(start, end) && addLongestTokens(start, end)) return true;
  moveTo(firstToken, position);
  if (unknownId >= 0) addToken(unknownId, 0, countUnits(start, end));
  return unknownId >= 0;
}

function isTooLong(start: usize, end: usize): bool {
  if (i32(end - start) <= maxCharacters) return false;
  let characters = 0;
  for (let at = start; at < end; at += lengthAt(at)) characters++;
  return characters > maxCharacters;
}

function addLongestTokens(start: usize, end: usize): bool {
  let unit = 0;
  for (let tokenStart = start; tokenStart < end; ) {
    let id = -1;
    let tokenEnd = tokenStart;
    let unitEnd = unit;
    let node = tokenStart === start ? ROOT : afterPrefix;
    for (let at = tokenStart, units = unit; at < end && node !== ABSENT; ) {
      node = inline.always(step(node, at));
      units += widthAt(at);
      at += lengthAt(at);
      if (node === ABSENT || tokenAt(node) < 0) continue;
      id = tokenAt(node);
      tokenEnd = at;
      unitEnd = units;
    }
    if (id < 0) return false;
    addToken(id, unit, unitEnd);
    tokenStart = tokenEnd;
    unit = unitEnd;
  }
  return true;
}
