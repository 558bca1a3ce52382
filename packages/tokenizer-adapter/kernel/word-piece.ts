// WordPiece: take the longest token again and again. A word that cannot be spelled so is one unknown token.
import { countUnits, lengthAt } from "./text";
import { addToken, moveTo, position, tokenCount } from "./tokens";
import { buildTrie, NO_NODE, root, step, tokenAt } from "./trie";

export let isWordPiece = false;
let unknownId = -1;
let maxCharacters = 0;
/** The node after `##`, from which all but a word's first token are sought. */
let afterPrefix = NO_NODE;

export function loadWordPiece(unknown: i32, longestWord: i32, prefix: usize, prefixBytes: usize): bool {
  isWordPiece = true;
  unknownId = unknown;
  maxCharacters = longestWord;
  if (!buildTrie()) return false;
  afterPrefix = root;
  for (let at = prefix; at < prefix + prefixBytes && afterPrefix !== NO_NODE; at++) afterPrefix = step(afterPrefix, at);
  return true;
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
    let node = tokenStart === start ? root : afterPrefix;
    for (let at = tokenStart; at < end && node !== NO_NODE; ) {
      node = inline.always(step(node, at++));
      if (node === NO_NODE) break;
      tokenEnd = select(at, tokenEnd, tokenAt(node) >= 0);
      id = select(tokenAt(node), id, tokenAt(node) >= 0);
    }
    if (id < 0) return false;
    const unitEnd = unit + countUnits(tokenStart, tokenEnd);
    addToken(id, unit, unitEnd);
    tokenStart = tokenEnd;
    unit = unitEnd;
  }
  return true;
}
