// Nearly every byte-level model splits its text by one of three patterns. These scanners find the same pieces several
// times as fast as a regular expression.
import type { AlignedText } from "../text/aligned-text.js";
import { isLowSurrogate, pointAt } from "../text/code-points.js";
import { ASSIGNED, CharacterTable } from "../text/unicode.js";
import type { Pattern } from "./pattern.js";
import { GPT2_PATTERN, GPT4_PATTERN, QWEN2_PATTERN } from "./split-patterns.js";

const [OTHER, LETTER, NUMBER, SPACE, END] = [0, 1, 2, 3, 4];
const [BLANK, APOSTROPHE, LINE_FEED, RETURN] = [0x20, 0x27, 0x0a, 0x0d];

const KINDS = new CharacterTable((point) => {
  const character = String.fromCodePoint(point);
  if (!ASSIGNED.of(point)) return OTHER;
  if (/\p{L}/u.test(character)) return LETTER;
  if (/\p{N}/u.test(character)) return NUMBER;
  return /\p{White_Space}/u.test(character) ? SPACE : OTHER;
});

const ASCII_KINDS = new Uint8Array(0x80).map((_, point) => KINDS.of(point));

/** Serves all but long texts, whose buffers are not kept. */
const KIND_BUFFER = new Uint8Array(1 << 16);

/** The kind of each unit, and then `END`, which stops every run without a bounds check. */
function classify({ units }: AlignedText, start: number, end: number): Uint8Array {
  const kinds = end < KIND_BUFFER.length ? KIND_BUFFER : new Uint8Array(end + 1);
  const asciiKinds = ASCII_KINDS;
  for (let at = start; at < end; at++) {
    if (units[at] < 0x80) {
      kinds[at] = asciiKinds[units[at]];
      continue;
    }
    const point = pointAt(units, at);
    kinds[at] = KINDS.of(point);
    if (point > 0xffff) kinds[at + 1] = kinds[at++];
  }
  kinds[end] = END;
  return kinds;
}

function endOfRun(kinds: Uint8Array, start: number): number {
  const kind = kinds[start];
  let at = start + 1;
  while (kinds[at] === kind) at++;
  return at;
}

/** `\s+(?!\S)|\s+`: a run leaves its last space to the word that follows. */
function endOfSpaces(start: number, runEnd: number, end: number): number {
  return runEnd < end && runEnd - start > 1 ? runEnd - 1 : runEnd;
}

function contractionLength(contraction: RegExp, text: AlignedText, at: number, end: number): number {
  const { units } = text;
  const following = String.fromCharCode(at + 1 < end ? units[at + 1] : 0, at + 2 < end ? units[at + 2] : 0);
  const match = contraction.exec(following);
  return match ? 1 + match[0].length : 0;
}

function isLineBreak(unit: number): boolean {
  return unit === LINE_FEED || unit === RETURN;
}

/** `'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+` */
export const scanLikeGpt2: Pattern = (text, start, end, pieces) => {
  const { units } = text;
  const kinds = classify(text, start, end);
  for (let at = start; at < end; ) {
    let next = units[at] === APOSTROPHE ? at + contractionLength(/^(?:[stmd]|re|ve|ll)/, text, at, end) : at;
    if (next === at) {
      const first = units[at] === BLANK && kinds[at + 1] < SPACE ? at + 1 : at;
      next = endOfRun(kinds, first);
      if (kinds[first] === SPACE) next = endOfSpaces(at, next, end);
    }
    pieces.add(at, next);
    at = next;
  }
};

function scanLikeGpt4(maxDigits: number): Pattern {
  return (text, start, end, pieces) => {
    const { units } = text;
    const kinds = classify(text, start, end);
    for (let at = start; at < end; ) {
      let next = units[at] === APOSTROPHE ? at + contractionLength(/^(?:[stmd]|re|ve|ll)/iu, text, at, end) : at;
      if (next === at) next = endOfGpt4Piece(units, kinds, at, end, maxDigits);
      pieces.add(at, next);
      at = next;
    }
  };
}

function endOfGpt4Piece(units: Uint16Array, kinds: Uint8Array, at: number, end: number, maxDigits: number): number {
  const kind = kinds[at];
  if (kind === LETTER) return endOfRun(kinds, at);
  let next = (units[at] & 0xfc00) === 0xd800 ? at + 2 : at + 1;
  if (kind === NUMBER) {
    for (let digits = 1; digits < maxDigits && kinds[next] === NUMBER; digits++) {
      next += next + 1 < end && isLowSurrogate(units[next + 1]) ? 2 : 1;
    }
    return next;
  }
  if (kinds[next] === LETTER && !isLineBreak(units[at])) return endOfRun(kinds, next);
  if (kind === OTHER || (units[at] === BLANK && kinds[next] === OTHER)) {
    next = endOfRun(kinds, kind === OTHER ? at : next);
    while (next < end && isLineBreak(units[next])) next++;
    return next;
  }
  next = endOfRun(kinds, at);
  for (let last = next - 1; last >= at; last--) if (isLineBreak(units[last])) return last + 1;
  return endOfSpaces(at, next, end);
}

/** Scanners by the pattern that they stand for. Their matches cover the whole text. */
export const SCANNERS: ReadonlyMap<unknown, Pattern> = new Map([
  [GPT2_PATTERN, scanLikeGpt2],
  [QWEN2_PATTERN, scanLikeGpt4(1)],
  [GPT4_PATTERN, scanLikeGpt4(3)],
]);
