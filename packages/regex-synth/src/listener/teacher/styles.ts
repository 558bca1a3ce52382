import type { CharRange } from "../../matching/character-sets.js";
import { type Atom, type CharacterKind, type ClassName, kindOf } from "../../shapes/atom.js";
import { tail } from "../probability.js";

/** A way of writing patterns, as the probabilities of a grammar's rules. The listener's prior is a mixture of two. */
export interface Style {
  readonly share: number;
  /** That a run has this atom and these bounds is the product of these two. */
  readonly atom: (atom: Atom) => number;
  readonly bounds: (atom: Atom, min: number, max: number) => number;
  /** That a letter of fixed text follows another, for each letter. */
  readonly spelling: number;
  /** That a run is a copy of an earlier one. */
  readonly copy: number;
  /** That an item is of this kind, and not a run. */
  readonly optional: number;
  readonly loop: number;
  readonly list: number;
  readonly choice: number;
  /** That a group or an option goes on after an item. */
  readonly longerGroup: number;
  /** That a pattern has this many runs. */
  readonly size: (runs: number) => number;
}

const KIND_SIZES: Readonly<Record<CharacterKind, number>> = { digit: 10, lower: 26, upper: 26, symbol: 14, other: 100 };

function isSymbol(atom: Atom): boolean {
  return atom.literal !== undefined && kindOf(atom.literal) === "symbol";
}

const FORMAT_CLASSES: Readonly<Record<ClassName, number>> = {
  digit: 0.25,
  letter: 0.07,
  upper: 0.06,
  lower: 0.025,
  alphanumeric: 0.035,
  upperOrDigit: 0.02,
  lowerOrDigit: 0.006,
  word: 0.012,
  hex: 0.004,
  upperHex: 0.004,
  lowerHex: 0.004,
  nonZero: 0.012,
  any: 0.03,
};

function formatCharacter(character: number): number {
  const kind = kindOf(character);
  if (kind !== "symbol") return 0.05 / KIND_SIZES[kind];
  const symbol = String.fromCharCode(character);
  return "-. ".includes(symbol) ? 0.14 : ",/:_+@;".includes(symbol) ? 0.04 : 0.012;
}

/** That a class lists these characters. Those of one kind tend to come together. */
function formatListing(listed: readonly CharRange[]): number {
  let probability = 1;
  let count = 0;
  let previous: CharacterKind | undefined;
  for (const { min, max } of listed) {
    const kind = kindOf(min);
    if (kind !== "symbol" && max > min + 1)
      probability *= ("01Aa".includes(String.fromCharCode(min)) ? 0.1 : 0.005) / 8;
    else {
      for (let character = min; character <= Math.min(max, min + 40); character++) {
        const alone = kind === previous && kind !== "symbol" ? 0.8 / KIND_SIZES[kind] : formatCharacter(character);
        probability *= Math.min(0.6, alone * 0.6 * ++count);
        previous = kind;
      }
    }
  }
  return probability;
}

function formatAtom({ literal, negated, named, scripts, listed }: Atom): number {
  if (literal !== undefined) return 0.36 * formatCharacter(literal);
  const base = named ? FORMAT_CLASSES[named] : negated ? 0.2 : scripts.length > 0 ? 0.1 : 0.12;
  const extras = listed.length === 0 ? 1 : formatListing(listed) * (named === "digit" ? 0.1 : named ? 0.6 : 1);
  return Math.max(1e-100, base * extras * 0.3 ** scripts.length * (negated ? (named ? 0.01 : 0.1) : 1));
}

/** How often each sort of atom stands once, with an open repeat, and with a counted one. */
const REPEATS = {
  literal: { once: 0.96, open: 0.015, counted: 0.025 },
  list: { once: 0.8, open: 0.12, counted: 0.08 },
  wide: { once: 0.08, open: 0.75, counted: 0.17 },
  named: { once: 0.18, open: 0.34, counted: 0.48 },
} as const;

function formatBounds(atom: Atom, min: number, max: number): number {
  const { literal, list, wide, named } = REPEATS;
  const { once, open, counted } =
    atom.literal !== undefined ? literal : isList(atom) ? list : isWide(atom) ? wide : named;
  if (max === 1) return once;
  if (max === Infinity) return open * (min === 1 ? 0.95 : 0.05 * tail(min - 1, 3));
  if (min === max) return counted * 0.62 * tail(min - 1, 4);
  return counted * (min === 1 ? 0.25 * tail(max - 1, 3) : 0.13 * tail(min - 1, 4) * tail(max - min, 2));
}

function isList({ named, negated, scripts }: Atom): boolean {
  return named === "nonZero" || (!named && !negated && scripts.length === 0);
}

function isWide({ named, negated, listed }: Atom): boolean {
  return negated || named === "any" || named === "word" || (listed.length > 0 && kindOf(listed[0].min) === "symbol");
}

/** Patterns that validate real data: fields, separators, fixed text, decimals and lists. */
const FORMAT: Style = {
  share: 0.5,
  atom: formatAtom,
  bounds: formatBounds,
  spelling: 0.025,
  copy: 0.15,
  optional: 0.12,
  loop: 0.012,
  list: 0.04,
  choice: 0.02,
  longerGroup: 0.45,
  size: (runs) => (runs === 0 ? 0.001 : 0.2 * 0.82 ** runs),
};

const EXERCISE_CLASSES: Partial<Record<ClassName, number>> = {
  digit: 0.15,
  lower: 0.15,
  upper: 0.15,
  letter: 0.15,
  alphanumeric: 0.001,
};
const UNUSUAL = 1e-3;

function exerciseAtom(atom: Atom): number {
  const { set, literal, negated, named, scripts, listed } = atom;
  if (literal !== undefined) return (isSymbol(atom) ? 0.03 : 0.13) / KIND_SIZES[kindOf(literal)];
  const plain = named && listed.length + scripts.length === 0 && EXERCISE_CLASSES[named];
  if (plain) return negated ? plain * 0.05 : plain;
  const kind = kindOf(set.ranges[0]?.min ?? 0);
  const isPair = set.size === 2 && kind === kindOf(set.ranges[set.ranges.length - 1].max);
  if (!isPair) return UNUSUAL * formatAtom(atom);
  return (kind === "lower" || kind === "upper" ? 0.04 : 0.03) / KIND_SIZES[kind] ** 2 + UNUSUAL * formatAtom(atom);
}

function exerciseBounds(atom: Atom, min: number, max: number): number {
  const once = isSymbol(atom) || atom.set.size === 2 ? 0.96 : atom.literal === undefined ? 0.06 : 0.15;
  if (max === 1) return once;
  if (max === Infinity ? min > 3 : max > 4) return UNUSUAL * formatBounds(atom, min, max);
  return (1 - once) * (max === Infinity ? 0.11 : min === max ? 0.08 : 0.43 / 3 / (4 - min));
}

const EXERCISE_SIZES = [1e-4, 0.01, 0.3, 0.4, 0.2, 0.06];

/** Patterns as exercises set them, after StructuredRegex's grammar: a few runs, of classes or letters, counted to 4. */
const EXERCISE: Style = {
  share: 0.5,
  atom: exerciseAtom,
  bounds: exerciseBounds,
  spelling: 0,
  copy: 0.08,
  optional: 0.11,
  loop: 1e-5,
  list: 0.015,
  choice: 0.015,
  longerGroup: 0.2,
  size: (runs) => EXERCISE_SIZES[runs] ?? 0.06 * 0.25 ** (runs - 5),
};

export const STYLES: readonly Style[] = [FORMAT, EXERCISE];
