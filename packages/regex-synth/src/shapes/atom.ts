import {
  ANY_CHARACTER,
  type CharRange,
  type CharSet,
  characterRange,
  NO_CHARACTER,
} from "../matching/character-sets.js";
import { printSet } from "./print-set.js";

/** The set that a class such as `a-z_` holds. */
export function setOf(members: string): CharSet {
  const ranges = [...members.matchAll(/(.)(?:-(.))?/gs)];
  return NO_CHARACTER.union(ranges.map(([, min, max = min]) => ({ min: min.charCodeAt(0), max: max.charCodeAt(0) })));
}

const CLASS_SETS = {
  any: ANY_CHARACTER.without(setOf("\n")),
  word: setOf("0-9A-Za-z_"),
  alphanumeric: setOf("0-9A-Za-z"),
  letter: setOf("A-Za-z"),
  upperOrDigit: setOf("0-9A-Z"),
  lowerOrDigit: setOf("0-9a-z"),
  upper: setOf("A-Z"),
  lower: setOf("a-z"),
  hex: setOf("0-9A-Fa-f"),
  upperHex: setOf("0-9A-F"),
  lowerHex: setOf("0-9a-f"),
  digit: setOf("0-9"),
  nonZero: setOf("1-9"),
};

/** The classes that people have names for. Each comes before those that it contains. */
export type ClassName = keyof typeof CLASS_SETS;

/** The letters or digits of the widely used scripts, as ranges, since `\p{…}` is not portable. */
export const SCRIPTS: readonly CharSet[] = [
  "À-ÖØ-öø-ɏḀ-ỿ",
  "Ά-ώ",
  "Ѐ-ӿ",
  "Ա-և",
  "\u05d0-\u05ea",
  "\u0621-\u0652",
  "\u0660-\u0669",
  "\u0900-\u0963",
  "०-९",
  "\u0980-\u09ff",
  "\u0b80-\u0bff",
  "\u0e01-\u0e4e",
  "ა-ჿ",
  "ぁ-ゖ",
  "ァ-ー",
  "一-鿿",
  "가-힣",
  "０-９",
].map(setOf);

/** A literal or a class, and how a person would spell it: a named class, scripts and listed ranges, or all but those. */
export interface Atom {
  readonly source: string;
  readonly set: CharSet;
  /** The code point, if it is the only member. */
  readonly literal: number | undefined;
  readonly negated: boolean;
  readonly named: ClassName | undefined;
  readonly scripts: readonly CharSet[];
  readonly listed: readonly CharRange[];
}

const NAMED_SETS = Object.entries(CLASS_SETS) as [ClassName, CharSet][];

const MAX_REMEMBERED = 2000;
/** The searches ask for the same few classes over and over, and spelling one is slow. */
const remembered = new Map<string, Atom>();

export function atomOf(set: CharSet): Atom {
  const key = set.toString();
  if (remembered.size >= MAX_REMEMBERED) remembered.clear();
  const atom = remembered.get(key) ?? spell(set);
  remembered.set(key, atom);
  return atom;
}

function spell(set: CharSet): Atom {
  const negated = set.size > ANY_CHARACTER.size / 2 && !set.isSupersetOf(CLASS_SETS.any);
  const spelled = negated ? set.negate() : set;
  const [named, namedSet = NO_CHARACTER] = NAMED_SETS.find(([, members]) => spelled.isSupersetOf(members)) ?? [];
  const rest = spelled.without(namedSet);
  const scripts = SCRIPTS.filter((script) => rest.isSupersetOf(script));
  const listed = rest.without(NO_CHARACTER.union(...scripts)).ranges;
  const literal = set.size === 1 ? set.ranges[0].min : undefined;
  return { source: printSet(set), set, literal, negated, named, scripts, listed };
}

export const CLASSES = Object.fromEntries(NAMED_SETS.map(([name, set]) => [name, atomOf(set)])) as Readonly<
  Record<ClassName, Atom>
>;

export const EVERYTHING: Atom = atomOf(ANY_CHARACTER);

const ASCII_LITERALS = Array.from({ length: 128 }, (_, character) => atomOf(characterRange(character)));

export function literalOf(character: number): Atom {
  return ASCII_LITERALS[character] ?? atomOf(characterRange(character));
}

export function charactersOf(characters: Iterable<number>): CharSet {
  return NO_CHARACTER.union([...new Set(characters)].map((character) => ({ min: character, max: character })));
}

export function codePointsOf(text: string): number[] {
  return Array.from(text, (character) => character.codePointAt(0) ?? 0);
}

/** `other` is any character outside ASCII. */
export type CharacterKind = "digit" | "lower" | "upper" | "symbol" | "other";

export function kindOf(character: number): CharacterKind {
  if (character >= 0x30 && character <= 0x39) return "digit";
  if (character >= 0x61 && character <= 0x7a) return "lower";
  if (character >= 0x41 && character <= 0x5a) return "upper";
  return character < 0x80 ? "symbol" : "other";
}

const SCRIPT_ATOMS = SCRIPTS.map(atomOf);

/** The narrowest class that a person sees a character as a member of. Punctuation stands for itself. */
export function naturalClassOf(character: number): Atom {
  const kind = kindOf(character);
  if (kind !== "symbol" && kind !== "other") return CLASSES[kind];
  return SCRIPT_ATOMS.find(({ set }) => set.has(character)) ?? literalOf(character);
}
