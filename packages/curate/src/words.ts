// Text as a comparison sees it: words of letters and digits, in one case and one Unicode form, with nothing between.
// In a script that is written without spaces, each character is a word.
//
//   "Don't ask 東京!"  →  letters "dontask東京", starts [0, 3, 4, 7, 8, 9]

/** A text's words, end to end. */
export interface Words {
  /** UTF-16 units. */
  readonly letters: Uint16Array;
  /** Where each word starts in `letters`, and then where the last one ends. */
  readonly starts: Int32Array;
}

const UNKNOWN = 0;
const SEPARATOR = 1;
const LETTER = 2;
const WORD_BY_ITSELF = 3;
/** Such as an accent: it belongs to the word before it, even in a script without spaces. */
const MARK = 4;
/** Such as a soft hyphen. */
const INVISIBLE = 5;

const UNSPACED = /[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}]/u;

/** The kind of each code point, filled in as they are met, since a table is many times as fast as a pattern. */
let kinds: Uint8Array | undefined;

function classify(codePoint: number): number {
  const character = String.fromCodePoint(codePoint);
  if (/\p{Default_Ignorable_Code_Point}/u.test(character)) return INVISIBLE;
  if (/\p{M}/u.test(character)) return MARK;
  if (!/[\p{L}\p{N}]/u.test(character)) return SEPARATOR;
  return UNSPACED.test(character) ? WORD_BY_ITSELF : LETTER;
}

export function readWords(text: string): Words {
  // In upper case "ß" meets "SS", and both of Greek's small sigmas meet. Turkish "İ" is what "i" becomes there.
  const folded = text.normalize("NFKC").toUpperCase().replaceAll("İ", "I");
  const letters = new Uint16Array(folded.length);
  const starts = new Int32Array(folded.length + 1);
  let [letterCount, wordCount, before] = [0, 0, SEPARATOR];
  kinds ??= new Uint8Array(0x110000);
  for (let at = 0; at < folded.length; at++) {
    const codePoint = folded.codePointAt(at) as number;
    if (kinds[codePoint] === UNKNOWN) kinds[codePoint] = classify(codePoint);
    const kind = kinds[codePoint];
    if (kind === SEPARATOR) before = SEPARATOR;
    if (kind === SEPARATOR || kind === INVISIBLE || (kind === MARK && before === SEPARATOR)) {
      if (codePoint > 0xffff) at++;
      continue;
    }
    if (kind === WORD_BY_ITSELF || (kind === LETTER && before !== LETTER)) starts[wordCount++] = letterCount;
    if (kind !== MARK) before = kind;
    letters[letterCount++] = folded.charCodeAt(at);
    if (codePoint > 0xffff) letters[letterCount++] = folded.charCodeAt(++at);
  }
  starts[wordCount] = letterCount;
  return { letters: letters.subarray(0, letterCount), starts: starts.subarray(0, wordCount + 1) };
}
