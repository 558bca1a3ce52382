// The kernel's output: ids, offsets and word ids, which the host copies out after each window.
import { IDS, OFFSETS, WORD_IDS, write } from "./memory";

export let tokenCount = 0;
/** Where the word that is being encoded starts in the host's text, in UTF-16 units. */
export let position = 0;
let wordIndex = 0;
/** One of `IDS_ONLY`, `WITH_OFFSETS` and `WITH_WORD_IDS`. */
export let detail = 0;

export function beginTokens(firstWord: i32, wantedDetail: i32): void {
  tokenCount = 0;
  wordIndex = firstWord;
  detail = wantedDetail;
}

export function countTokens(): i32 {
  return tokenCount;
}

export function currentWord(): i32 {
  return wordIndex;
}

export function moveTo(newTokenCount: i32, newPosition: i32): void {
  tokenCount = newTokenCount;
  position = newPosition;
}

/** `start` and `end` count UTF-16 units from the start of the word. */
export function addToken(id: i32, start: i32, end: i32): void {
  write(IDS, tokenCount, id);
  write(OFFSETS, 2 * tokenCount, position + start);
  write(OFFSETS, 2 * tokenCount + 1, position + end);
  tokenCount++;
}

/** Gives the current word's index to the tokens from `firstToken` on. */
export function markWord(firstToken: i32): void {
  for (let token = firstToken; token < tokenCount; token++) write(WORD_IDS, token, wordIndex);
}

export function nextWord(): void {
  wordIndex++;
}
