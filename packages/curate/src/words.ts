// Text as a comparison sees it: words in one case and one Unicode form, without spacing or punctuation. An operator or
// an emoji is a word, and so is each character of a script that is written without spaces.
//
//   "Don't ask 東京: 2+3?"  →  DONT ASK 東 京 2 + 3
//
// A word is two numbers: a hash, and then 28 bits more above four that say what kind of word it is. Those 28 are a
// second hash of its digits, and say which letters it has an odd count of, by which a typo is known.
import { mix } from "./hashing.js";

/** Two numbers for each word. */
export type Words = Int32Array;

/** It is the first of a sentence or a line, or follows a colon. */
export const OPENS = 1;
/** A number or a symbol. Another one in its place makes another problem, and is no slip of the pen. */
export const FIGURE = 2;
/** Its sentence ends in a question mark. */
export const ASKED = 4;
/** One character of a script without spaces, which says less than a word. */
const CHARACTER = 8;
const MARK_BITS = 4;

export const countWords = (words: Words): number => words.length >> 1;
export const sliceWords = (words: Words, from: number, to: number): Words => words.subarray(2 * from, 2 * to);
export const hasMark = (words: Words, at: number, mark: number): boolean => (words[2 * at + 1] & mark) !== 0;

export function isSameWord(words: Words, at: number, others: Words, otherAt: number): boolean {
  return words[2 * at] === others[2 * otherAt] && (words[2 * at + 1] ^ others[2 * otherAt + 1]) >> MARK_BITS === 0;
}

/** Whether two words have the same letters but for one, which only a longer word can afford. */
export function isTypo(words: Words, at: number, others: Words, otherAt: number): boolean {
  const [own, theirs] = [words[2 * at + 1], others[2 * otherAt + 1]];
  if ((own | theirs) & (FIGURE | CHARACTER)) return false;
  const [letters, otherLetters] = [countBits(own >>> MARK_BITS), countBits(theirs >>> MARK_BITS)];
  const differing = countBits((own ^ theirs) >>> MARK_BITS);
  if (differing === 2) return letters === otherLetters && letters >= 6;
  return differing === 0 || (differing === 1 && Math.max(letters, otherLetters) >= 4);
}

function countBits(bits: number): number {
  return bits === 0 ? 0 : 1 + countBits(bits & (bits - 1));
}

/** Where the last sentence starts. */
export function findLastSentence(words: Words): number {
  let at = countWords(words) - 1;
  while (at > 0 && !hasMark(words, at, OPENS)) at--;
  return at;
}

/** How much some words say, in words of English. */
export function weigh(words: Words, from = 0, to: number = countWords(words)): number {
  let weight = 0;
  for (let at = from; at < to; at++) weight += hasMark(words, at, CHARACTER) ? 0.5 : 1;
  return weight;
}

/** 53 bits that stand for some words, after the words that `before` stands for. */
export function keyOf(words: Words, before = 0): number {
  let [low, high] = [before | 0, (before / 2 ** 32) | 0];
  for (let at = 0; at < words.length; at += 2) {
    low = mix(low + words[at]);
    high = mix(high + (words[at + 1] >> MARK_BITS)) ^ low;
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}

/** Writes from `start` on, for each word, a hash of the `width` words that end with it, or of as many as there are. */
export function hashRuns(words: Words, width: number, runs: Int32Array, start = 0): Int32Array {
  const base = 0x9e3779b1 | 0;
  let leaving = 1;
  for (let at = 0; at < width; at++) leaving = Math.imul(leaving, base);
  for (let at = 0, hash = 0, count = countWords(words); at < count; at++) {
    hash = (Math.imul(hash, base) + words[2 * at]) | 0;
    if (at >= width) hash = (hash - Math.imul(words[2 * (at - width)], leaving)) | 0;
    runs[start + at] = hash;
  }
  return runs;
}

export const listRuns = (words: Words, width: number): Int32Array =>
  hashRuns(words, width, new Int32Array(countWords(words)));

// The kinds of character. The first two make up ordinary words.
const LETTER = 1;
const DIGIT = 2;
const SPACE = 3;
const UNSPACED = 4;
const SYMBOL = 5;
/** Such as an accent: it belongs to the word before it, even in a script without spaces. */
const ACCENT = 6;
/** Such as a soft hyphen. */
const INVISIBLE = 7;
const STOP = 8;
const QUESTION_MARK = 9;
/** Punctuation whose kind depends on its neighbours. */
const AMBIGUOUS = 10;

const KIND_PATTERNS: readonly (readonly [number, RegExp])[] = [
  [INVISIBLE, /\p{Default_Ignorable_Code_Point}/u],
  [ACCENT, /\p{M}/u],
  [AMBIGUOUS, /[-*%&,.:'’()[\]{}]/],
  [QUESTION_MARK, /[?؟]/],
  [STOP, /[\n\r!。।"“”「」]/],
  [DIGIT, /\p{N}/u],
  [SYMBOL, /(?![|~])[/^\p{Sm}\p{So}]/u],
  [SPACE, /\P{L}/u],
  [UNSPACED, /[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}]/u],
  [LETTER, /\p{L}/u],
];

/** The marks of "don't" and "1,000", which do not end a word. */
const INSIDE_WORD = /(?<=\p{L})['’](?=\p{L})|(?<=\d),(?=\d{3}(?!\d))/uy;
/** Signs and brackets that are part of a formula, unlike those of "**bold**", "well-known" and "(see below)". */
const IN_FORMULA = new RegExp(
  [
    /(?<=[\w)] {1,3})[-*](?= {1,3}[\w(])/, // a - b
    /(?<=[\w)])\*(?=[\w(])/, // a*b
    /(?<=\d)[%&](?=\d)|(?<=\d )[%&](?= \d)/, // 7 % 3
    /(?<![a-z]{2}|-)-(?=\d)/, // -5
    /(?<=\b[a-z\d]|\))-(?=[a-z]\b|\()/, // x-y
    /\((?=-?(?:\d{1,20}|[a-z]) {0,3}[-+*/^])|(?<=[-+*/^] {0,3}(?:\d{1,20}|[a-z]))\)/, // (2+3)
    /(?<!\S)[()[\]{}](?!\S)|[()[\]{}](?= {0,3}[()[\]{}])|(?<=[()[\]{}] {0,3})[()[\]{}]/, // ( a ) and [()]
  ]
    .map(({ source }) => source)
    .join("|"),
  "iy",
);

function kindInContext(text: string, at: number, code: number): number {
  const character = String.fromCharCode(code);
  const next = at + 1 < text.length ? text.charCodeAt(at + 1) : 32;
  if (character === ".") return next >= 48 && next <= 122 ? SPACE : STOP;
  if (character === ":") return next >= 48 && next <= 57 ? SPACE : STOP;
  const joins = character === "," || character === "'" || character === "’";
  if (joins && next === 32) return SPACE;
  const pattern = joins ? INSIDE_WORD : IN_FORMULA;
  pattern.lastIndex = at;
  return pattern.test(text) ? (joins ? INVISIBLE : SYMBOL) : SPACE;
}

/** In upper case "ß" meets "SS", and both of Greek's small sigmas meet. Turkish "İ" is what "i" becomes there. */
function fold(text: string): string {
  return text.normalize("NFKC").toUpperCase().replaceAll("İ", "I").replaceAll("−", "-");
}

/** Set for a character that cannot be folded by itself. */
const NEEDS_FOLDING = 16;
/**
 * For each code point that has been met, since patterns are far slower. From the top: its folded form, five bits that
 * number it among 28 letters, and five for its kind.
 */
let characters: Int32Array | undefined;

function describe(codePoint: number): number {
  const character = String.fromCodePoint(codePoint);
  const folded = fold(character);
  // Accents and the parts of a Korean syllable join the character before them, and formulas are known in plain forms.
  const joins = /[\p{M}\u1100-\u11ff]/u.test(folded) || (folded !== character && /[-*()[\]{}\d]/.test(folded));
  const isSimple = folded.length === 1 && !joins;
  const [kind] = KIND_PATTERNS.find(([, pattern]) => pattern.test(isSimple ? folded : character)) ?? [SPACE];
  const form = isSimple ? folded.charCodeAt(0) : codePoint;
  return (form << 10) | ((form % 28) << 5) | (isSimple ? 0 : NEEDS_FOLDING) | kind;
}

/** Room for the words of most texts, so that they need no array of their own. */
const SCRATCH = new Int32Array(2 ** 15);

/** A text's words. The next call overwrites them. */
export function peekWords(text: string): Words {
  return scan(text, false) ?? (scan(fold(text), true) as Words);
}

export function readWords(text: string): Words {
  return peekWords(text).slice();
}

/** Gives up on a text that needs folding as a whole, which few do. */
function scan(text: string, isFolded: boolean): Words | undefined {
  characters ??= new Int32Array(0x110000);
  const [table, length] = [characters, text.length];
  let words = SCRATCH;
  let end = 0;
  let sentenceStart = 0;
  // The word in hand, and the kind of its last character.
  let low = 0;
  let high = 0;
  let letters = 0;
  let marks = 0;
  let open = SPACE;
  for (let at = 0; at <= length; at++) {
    let code = 32;
    // Nearly all characters are plain letters in an ordinary word, and take only this loop.
    for (; at < length; at++) {
      const unit = text.charCodeAt(at);
      const plain = table[unit];
      if ((plain & 31) !== LETTER || open > SPACE) {
        code = unit >= 0xd800 ? (text.codePointAt(at) as number) : unit;
        break;
      }
      low = Math.imul(low ^ (low >>> 15) ^ plain, 0x9e3779b1);
      letters ^= 1 << (plain >> 5);
      open = LETTER;
    }
    if (table[code] === 0) table[code] = describe(code);
    const entry = table[code];
    if (entry & NEEDS_FOLDING && !isFolded) return undefined;
    if (code > 0xffff) at++;
    const kind = (entry & 15) === AMBIGUOUS ? kindInContext(text, at, entry >> 10) : entry & 15;
    if (kind === INVISIBLE || (kind === ACCENT && open === SPACE)) continue;
    if (open !== SPACE && kind !== ACCENT && (kind > DIGIT || open > DIGIT)) {
      if (end === words.length) words = doubled(words);
      words[end] = mix(low);
      words[end + 1] = ((letters ^ high) << MARK_BITS) | marks | (end === sentenceStart ? OPENS : 0);
      end += 2;
      low = high = letters = marks = 0;
      open = SPACE;
    }
    if (kind === QUESTION_MARK) for (let word = sentenceStart; word < end; word += 2) words[word + 1] |= ASKED;
    if (kind >= STOP) sentenceStart = end;
    if (kind >= STOP || kind === SPACE) continue;
    if (kind === DIGIT || kind === SYMBOL) marks |= FIGURE;
    if (kind === UNSPACED) marks |= CHARACTER;
    if (kind !== ACCENT) open = kind === DIGIT ? LETTER : kind;
    low = Math.imul(low ^ (low >>> 15) ^ (entry & ~NEEDS_FOLDING), 0x9e3779b1);
    if (kind === DIGIT) high = mix(high + (entry >> 10));
    else letters ^= 1 << (entry >> 5);
  }
  return words.subarray(0, end);
}

export function doubled(words: Int32Array): Int32Array<ArrayBuffer> {
  const larger = new Int32Array(2 * words.length);
  larger.set(words);
  return larger;
}
