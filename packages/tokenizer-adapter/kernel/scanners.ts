// The split patterns, written out by hand. Each function gives the end of the word that starts at `at`, exactly as
// the pattern above it would in a text that stops at `end`. They run only on what the cache does not hold.
import {
  BERT_SCANNER,
  CODER_SCANNER,
  DEEPSEEK_SCANNER,
  GPT2_SCANNER,
  GPT4_SCANNER,
  HAN,
  KIMI_SCANNER,
  LETTER,
  LOWER,
  METASPACE_SCANNER,
  NO_SCANNER,
  NUMBER,
  O200K_SCANNER,
  OTHER,
  PUNCTUATION,
  SPACE,
  SYMBOL,
  TEKKEN_SCANNER,
  UPPER,
} from "../src/engine/kernel/protocol";
import { CLASSES } from "./memory";
import { APOSTROPHE, BLANK, byteAt, characterBefore, classesAt, lengthAt, pointAt } from "./text";

const SLASH: u32 = 0x2f;
const LONG_S = 0x17f;
/** Setting this bit makes an ASCII letter small. */
const SMALL: u32 = 0x20;
const LETTER_OR_MARK = UPPER | LOWER;
/** A bit beyond those of the classes. */
const ASIAN = 256;

export let scanner = NO_SCANNER;
let maxDigits = 1;

export function chooseScanner(kind: i32, digitsInAWord: i32): void {
  scanner = kind;
  maxDigits = digitsInAWord;
}

export function endOfWord(at: usize, end: usize): usize {
  switch (scanner) {
    case BERT_SCANNER:
      return endOfBertWord(at, end);
    case METASPACE_SCANNER:
      return endOfMarkedWord(at, end);
    case GPT2_SCANNER:
      return endOfGpt2Word(at, end);
    case GPT4_SCANNER:
      return endOfGpt4Word(at, end);
    case O200K_SCANNER:
    case TEKKEN_SCANNER:
      return endOfCasedWord(at, end);
    case KIMI_SCANNER:
      return classesAt(at, end) & HAN ? endOfRun(at, end, HAN) : endOfCasedWord(at, end);
    case DEEPSEEK_SCANNER:
      return endOfDeepSeekWord(at, end);
    case CODER_SCANNER:
      return endOfCoderWord(at, end);
    default:
      return end;
  }
}

/** The end of the characters from `start` on that have one of these classes. */
export function endOfRun(start: usize, end: usize, classes: i32): usize {
  let at = start;
  // Most runs are of ASCII, which needs no decoding.
  while (at < end && byteAt(at) < 0x80 && i32(load<u8>(byteAt(at), CLASSES)) & classes) at++;
  while (inline.always(classesAt(at, end)) & classes) at += lengthAt(at);
  return at;
}

/** White space, which is dropped later, and then one punctuation mark or a run of anything else. */
function endOfBertWord(start: usize, end: usize): usize {
  let at = inline.always(endOfRun(start, end, SPACE));
  if (classesAt(at, end) & PUNCTUATION) return at + lengthAt(at);
  while (at < end && !(inline.always(classesAt(at, end)) & (SPACE | PUNCTUATION))) at += lengthAt(at);
  return at;
}

/** Each `▁`, which is a blank here, starts a word. */
function endOfMarkedWord(start: usize, end: usize): usize {
  let at = start + lengthAt(start);
  while (at < end && byteAt(at) !== BLANK) at++;
  return at;
}

/** `'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+` */
function endOfGpt2Word(at: usize, end: usize): usize {
  const contraction = endOfContraction(at, end, false);
  if (contraction > at) return contraction;
  const first = afterBlank(at);
  const kind = classesAt(first, end) & (LETTER | NUMBER | OTHER);
  return kind ? endOfRun(first, end, kind) : leaveLastSpace(at, endOfRun(at, end, SPACE), end);
}

/** `(?i:'s|…)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|`, and then as `endOfSpaces`. */
function endOfGpt4Word(at: usize, end: usize): usize {
  const contraction = endOfContraction(at, end, true);
  if (contraction > at) return contraction;
  const classes = classesAt(at, end);
  if (classes & NUMBER) return endOfDigits(at, end);
  const second = at + lengthAt(at);
  const lettersEnd = isLineBreak(at) ? second : endOfRun(second, end, LETTER);
  return classes & LETTER || lettersEnd > second ? lettersEnd : endOfSymbolsOrSpaces(at, end, false);
}

/**
 * `[^\r\n\p{L}\p{N}]?UPPER*LOWER+|[^\r\n\p{L}\p{N}]?UPPER+LOWER*|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|`, and then as
 * `endOfSpaces`. Letters take a contraction with them, except in Mistral's Tekken. Kimi's symbols take no slash.
 */
function endOfCasedWord(at: usize, end: usize): usize {
  const classes = classesAt(at, end);
  if (classes & NUMBER) return endOfDigits(at, end);
  const first = classes & LETTER || isLineBreak(at) ? at : at + lengthAt(at);
  let wordEnd = endOfSmallLetters(first, end);
  // A mark can be the character before the letters, or the first of them.
  if (wordEnd === 0 && first > at) wordEnd = endOfSmallLetters(at, end);
  if (wordEnd === 0 && classesAt(first, end) & UPPER) wordEnd = endOfRun(first, end, UPPER);
  if (wordEnd === 0) return endOfSymbolsOrSpaces(at, end, scanner !== KIMI_SCANNER);
  return scanner === TEKKEN_SCANNER ? wordEnd : endOfContraction(wordEnd, end, true);
}

/** `UPPER*LOWER+`, or 0. Where no small letter follows, the capitals give back up to their last caseless letter. */
function endOfSmallLetters(start: usize, end: usize): usize {
  let at = endOfRun(start, end, UPPER);
  if (classesAt(at, end) & LOWER) return endOfRun(at, end, LOWER);
  while (at > start && !(classesAt(characterBefore(at), end) & LOWER)) at = characterBefore(at);
  return at > start ? at : 0;
}

/** DeepSeek first sets apart groups of digits and runs of Chinese or Japanese. No word leaves such a section. */
export function endOfSection(start: usize, end: usize): usize {
  if (scanner !== DEEPSEEK_SCANNER) return end;
  if (classesAt(start, end) & NUMBER) return endOfDigits(start, end);
  const kind = isHanOrKana(start);
  let at = start;
  while (at < end && isHanOrKana(at) === kind && !(classesAt(at, end) & NUMBER)) at += lengthAt(at);
  return at;
}

function isHanOrKana(at: usize): bool {
  const point = pointAt(at);
  return (point >= 0x4e00 && point <= 0x9fa5) || (point >= 0x3040 && point <= 0x30ff);
}

/** DeepSeek's pattern matches no digit or control character. What lies between two matches is a word too. */
function endOfDeepSeekWord(start: usize, end: usize): usize {
  const matchEnd = endOfDeepSeekMatch(start, end);
  if (matchEnd > start) return matchEnd;
  let at = start + lengthAt(start);
  while (at < end && endOfDeepSeekMatch(at, end) === at) at += lengthAt(at);
  return at;
}

/** `[!-/:-@[-`{-~][A-Za-z]+|[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+| ?[\p{P}\p{S}]+[\r\n]*|`, then as `endOfSpaces`. */
function endOfDeepSeekMatch(at: usize, end: usize): usize {
  const classes = classesAt(at, end);
  let next = at + lengthAt(at);
  if (classes & SYMBOL && byteAt(at) < 0x80) {
    while (next < end && (byteAt(next) | SMALL) - 0x61 < 26) next++;
    if (next > at + 1) return next;
  } else if (!(classes & SYMBOL) && !isLineBreak(at)) {
    const lettersEnd = endOfRun(next, end, LETTER_OR_MARK);
    if (classes & LETTER_OR_MARK || lettersEnd > next) return lettersEnd;
  }
  const first = afterBlank(at);
  if (classesAt(first, end) & SYMBOL) return endOfLineBreaks(endOfRun(first, end, SYMBOL), end, false);
  return classes & SPACE ? endOfSpaces(at, end) : at;
}

/**
 * DeepSeek Coder's five patterns in turn set apart each line break, `\s?\p{L}+`, `\s?\p{P}+`, runs of Asian characters
 * and each digit. So a word is a run of one group, with the space before it if that is letters or punctuation.
 */
function endOfCoderWord(start: usize, end: usize): usize {
  const second = start + lengthAt(start);
  if (coderGroupAt(start, end) < 0) return second;
  let at = leadsCoderWord(start, end) ? second : start;
  const group = coderGroupAt(at, end);
  if (at > start && group & ASIAN) return second;
  while (coderGroupAt(at, end) === group && !leadsCoderWord(at, end)) at += lengthAt(at);
  return at;
}

/** -1 for a character that stands alone, and at the end. */
function coderGroupAt(at: usize, end: usize): i32 {
  const classes = classesAt(at, end);
  if (classes === 0 || classes & NUMBER || isLineBreak(at)) return -1;
  const point = pointAt(at);
  const isAsian = ((point >= 0x800 && point <= 0x9fa5) || (point >= 0xac00 && point <= 0xd7ff)) && !(classes & SPACE);
  return (classes & (LETTER | PUNCTUATION)) | (isAsian ? ASIAN : 0);
}

function leadsCoderWord(at: usize, end: usize): bool {
  return (classesAt(at, end) & SPACE) !== 0 && (classesAt(at + lengthAt(at), end) & (LETTER | PUNCTUATION)) !== 0;
}

/** `'s|'t|'re|'ve|'m|'ll|'d`, or `at` if there is none. Without regard to case, `ſ` is an `s`. */
function endOfContraction(at: usize, end: usize, ignoresCase: bool): usize {
  if (at + 1 >= end || byteAt(at) !== APOSTROPHE) return at;
  if (ignoresCase && pointAt(at + 1) === LONG_S) return at + 3;
  const fold: u32 = ignoresCase ? SMALL : 0;
  const first = byteAt(at + 1) | fold;
  if (first === 0x73 || first === 0x74 || first === 0x6d || first === 0x64) return at + 2;
  const pair = at + 2 < end ? (first << 8) | byteAt(at + 2) | fold : 0;
  return pair === 0x7265 || pair === 0x7665 || pair === 0x6c6c ? at + 3 : at;
}

function endOfDigits(start: usize, end: usize): usize {
  let at = start;
  for (let digits = 0; digits < maxDigits && classesAt(at, end) & NUMBER; digits++) at += lengthAt(at);
  return at;
}

function endOfSymbolsOrSpaces(at: usize, end: usize, takesSlashes: bool): usize {
  const first = afterBlank(at);
  if (!(classesAt(first, end) & OTHER)) return endOfSpaces(at, end);
  return endOfLineBreaks(endOfRun(first, end, OTHER), end, takesSlashes);
}

function endOfLineBreaks(start: usize, end: usize, takesSlashes: bool): usize {
  let at = start;
  while (at < end && (isLineBreak(at) || (takesSlashes && byteAt(at) === SLASH))) at++;
  return at;
}

/** `\s*[\r\n]+|\s+(?!\S)|\s+` */
function endOfSpaces(start: usize, end: usize): usize {
  const runEnd = endOfRun(start, end, SPACE);
  for (let at = runEnd; at > start; at--) if (isLineBreak(at - 1)) return at;
  return leaveLastSpace(start, runEnd, end);
}

/** `\s+(?!\S)|\s+`: a run leaves its last space to the word that follows. */
function leaveLastSpace(start: usize, runEnd: usize, end: usize): usize {
  const last = characterBefore(runEnd);
  return runEnd < end && last > start ? last : runEnd;
}

function afterBlank(at: usize): usize {
  return at + usize(byteAt(at) === BLANK);
}

function isLineBreak(at: usize): bool {
  return byteAt(at) === 0x0a || byteAt(at) === 0x0d;
}
