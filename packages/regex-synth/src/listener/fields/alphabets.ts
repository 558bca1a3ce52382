// The class that a character stands for, in any script: `ж` for the small Cyrillic letters, `७` for Devanagari digits.
// Classes are ranges and not `\p{…}`, which Python's `re` does not read.

import { type CharSet, characterRange, NO_CHARACTER } from "../../matching/character-sets.js";
import { charactersOf, kindOf, setOf } from "../../shapes/atom.js";

/** `caseless` is a letter or a mark of a script that has no capitals. */
export type Kind = "digit" | "upper" | "lower" | "caseless" | "symbol";

export function kindOfCharacter(character: string): Kind {
  const plain = kindOf(character.charCodeAt(0));
  if (plain !== "other") return plain;
  if (/\p{Nd}/u.test(character)) return "digit";
  if (/\p{Lu}/u.test(character)) return "upper";
  if (/\p{Ll}/u.test(character)) return "lower";
  return /[\p{L}\p{M}]/u.test(character) ? "caseless" : "symbol";
}

interface Alphabet {
  readonly upper: CharSet;
  readonly lower: CharSet;
}

/** Where capitals and small letters alternate (`ĀāĂă`), both classes take the whole stretch, to stay readable. */
const CASED: readonly Alphabet[] = [
  ["A-Z", "a-z"],
  ["A-ZÀ-ÖØ-ÞĀ-ɏ", "a-zß-öø-ɏ"],
  ["A-ZÀ-ÖØ-ÞĀ-ɏḀ-ỿ", "a-zß-öø-ɏḀ-ỿ"],
  ["ΆΈ-Ϋ", "ΐά-ώ"],
  ["Ѐ-Я", "а-џ"],
  ["Ѐ-ЯѠ-ӿ", "а-ӿ"],
  ["Ա-Ֆ", "ա-և"],
].map(([upper, lower]) => ({ upper: setOf(upper), lower: setOf(lower) }));

/** Latin letters with accents, which a name may have even if no example does. */
export const ACCENTED_LATIN: Alphabet = CASED[1];

/** The scripts that are not one block of 128 code points, or whose block holds digits and punctuation too. */
const CASELESS: readonly CharSet[] = [
  "\u0300-\u036f",
  "\u05d0-\u05ea",
  "\u0621-\u065f\u066e-\u06d3",
  "\u0900-\u0963",
  "\u0e01-\u0e4e",
  "ა-ჿ",
  "\u1200-\u135a",
  "々一-鿿",
  "ァ-ー",
  "々ぁ-ゖァ-ー一-鿿",
  "가-힣",
].map(setOf);

function alphabetOf(code: number): Alphabet | undefined {
  return CASED.find(({ upper, lower }) => upper.has(code) || lower.has(code));
}

function classOf(character: string): CharSet {
  const code = character.codePointAt(0) ?? 0;
  const kind = kindOfCharacter(character);
  // Past the basic plane a class has to be spelt letter by letter.
  if (kind === "symbol" || code > 0xffff) return characterRange(code);
  if (kind === "digit") {
    const zero = (code & ~15) + (kindOfCharacter(String.fromCharCode(code & ~15)) === "digit" ? 0 : 6);
    return characterRange(zero, zero + 9).union(characterRange(code));
  }
  const cased = kind === "caseless" ? undefined : alphabetOf(code)?.[kind];
  return cased?.has(code)
    ? cased
    : (CASELESS.find((script) => script.has(code)) ?? characterRange(Math.max(0xa0, code & ~127), code | 127));
}

/** The union of the classes of a text's characters. */
export function classOfAll(text: string): CharSet {
  return NO_CHARACTER.union(...[...new Set(text)].map(classOf));
}

/** The capitals and small letters of the alphabets that a text uses, though it may show only one case of them. */
export function casesOfAll(text: string): Alphabet {
  const [upper, lower] = [text.toUpperCase(), text.toLowerCase()].map((changed, isLower) =>
    classOfAll((text + changed).replace(isLower ? /\P{Ll}/gu : /\P{Lu}/gu, "")),
  );
  return { upper, lower };
}

/** A class without the letters of the other case that `CASED` lets in. */
export function strictCase(set: CharSet, kind: Kind): CharSet {
  return charactersOf([...set.characters()].filter((code) => kindOfCharacter(String.fromCodePoint(code)) === kind));
}
