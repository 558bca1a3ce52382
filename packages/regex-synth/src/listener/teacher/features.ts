// What the listener notices about a pattern and its examples. Each is a number, and a pattern's score is their weighted
// sum. The likelihood is the theory; the rest correct it where people do not behave as the theory says.
import { type Atom, type CharacterKind, kindOf } from "../../shapes/atom.js";
import { type Run, runsOf, type Shape } from "../../shapes/shape.js";
import type { Corpus } from "./corpus.js";
import type { Parser } from "./parser.js";
import { lengthProbability, SLIPS } from "./settings.js";

export const NO_FEATURES = {
  /** The log likelihood of the positives, and the part of it that is due to lengths. */
  likelihood: 0,
  lengths: 0,
  /** What it gains from the other ways to type. Only the search's best shapes have it. */
  typists: 0,
  /** Bounds, kinds of character and branches that a good teacher would have shown, and no positive does. */
  unshownLeast: 0,
  unshownMost: 0,
  unshownOpenEnd: 0,
  unshownLongRun: 0,
  unshownKind: 0,
  unshownBranch: 0,
  /** Runs that may vary in length, and never do. */
  steadyLengths: 0,
  /** Classes that show just one character, or two; and those that show their last: `z`, `Z` or `9`. */
  classesOfOne: 0,
  classesOfTwo: 0,
  classEnds: 0,
  /** Fixed characters that people also type when any would do: `a`, `A`, `0` and `1`. */
  likelyFillers: 0,
  /** Counts of the grammar's rules, which correct the prior. */
  literals: 0,
  classes: 0,
  smallSets: 0,
  negatedClasses: 0,
  mixedClasses: 0,
  singles: 0,
  exactCounts: 0,
  openCounts: 0,
  countsFromOne: 0,
  optionals: 0,
  choices: 0,
  loops: 0,
  /** Runs with a range of lengths inside a loop, whose many items make the range look surer than it is. */
  boundsInLoops: 0,
  /** Neighbouring runs that share characters, so that the examples cannot show their border. */
  overlaps: 0,
  /** The log of how well a slip explains each negative; those that are off by one; those that no slip explains. */
  nearness: 0,
  offByOne: 0,
  farMisses: 0,
  /** Runs with a range of lengths, where no negative is off by one to back it. */
  unbackedBounds: 0,
};

export type Features = typeof NO_FEATURES;

/** A part counts as shown once this share of one example's parses use it. */
const ENOUGH_SHARE = 2 / 3;
const KIND_BITS: Readonly<Record<CharacterKind, number>> = { digit: 1, lower: 2, upper: 4, symbol: 8, other: 0 };
const KINDS_OF_CLASS: Readonly<Record<string, number>> = {
  letter: 6,
  alphanumeric: 7,
  word: 15,
  upperOrDigit: 5,
  lowerOrDigit: 3,
  hex: 7,
  upperHex: 5,
  lowerHex: 3,
};
const FILLERS = new Set([0x61, 0x41, 0x30, 0x31]);

/** What the positives show of a run. The first four are shares of parses. */
interface Shown {
  readonly run: Run;
  least: number;
  most: number;
  pastLeast: number;
  long: number;
  kinds: number;
  hasEnd: boolean;
  /** The first three distinct characters. */
  readonly characters: number[];
}

function missing(share: number): number {
  return Math.max(0, 1 - share / ENOUGH_SHARE);
}

function countRun(features: Features, { atom, min, max }: Run): void {
  if (atom.literal !== undefined) {
    features.literals++;
    if (FILLERS.has(atom.literal)) features.likelyFillers++;
  } else if (atom.set.size <= 4) features.smallSets++;
  else if (atom.negated) features.negatedClasses++;
  else if (["digit", "lower", "upper", "letter"].includes(atom.named ?? "") && atom.listed.length === 0)
    features.classes++;
  else features.mixedClasses++;
  if (max === 1) features.singles++;
  else if (min === max) features.exactCounts++;
  else if (max === Infinity) features.openCounts++;
  else features.unbackedBounds++;
  if (min === 1 && max > 1) features.countsFromOne++;
}

/** Returns the last atom, for the overlap with what follows. */
function countRules(features: Features, shape: Shape, before?: Atom): Atom | undefined {
  let last = before;
  for (const item of shape) {
    if (item.kind === "run") {
      countRun(features, item);
      if (last && !last.set.isDisjointWith(item.atom.set)) features.overlaps++;
      last = item.atom;
    } else if (item.kind === "group") {
      features[item.max === 1 ? "optionals" : "loops"]++;
      if (item.max > 1)
        features.boundsInLoops += runsOf(item.body).filter(({ min, max }) => min < max && max < Infinity).length;
      last = countRules(features, item.body, last);
    } else {
      features.choices++;
      for (const option of item.options) countRules(features, option, last);
      last = undefined;
    }
  }
  return last;
}

function countUnshown(features: Features, shown: Shown): void {
  const { atom, min, max } = shown.run;
  if (min < max) {
    features.unshownLeast += missing(shown.least);
    if (max < Infinity) features.unshownMost += missing(shown.most);
    else {
      features.unshownOpenEnd += missing(shown.most);
      features.unshownLongRun += missing(shown.long);
    }
    features.steadyLengths += missing(shown.pastLeast);
  }
  if (atom.set.size <= 4) return;
  if (atom.negated ? !(shown.kinds & KIND_BITS.symbol) : (KINDS_OF_CLASS[atom.named ?? ""] ?? 0) & ~shown.kinds)
    features.unshownKind++;
  if (shown.characters.length === 1) features.classesOfOne++;
  if (shown.characters.length === 2) features.classesOfTwo++;
  if (shown.hasEnd) features.classEnds++;
}

/** The features of the shape that the parser holds, but for the negatives'. Nothing if it misses a positive. */
export function positiveFeatures(parser: Parser, corpus: Corpus, shape: Shape): Features | undefined {
  const features = { ...NO_FEATURES };
  const { steps } = parser;
  const allShown: Shown[] = [];
  const ways = steps.map(({ run, next }) => (run ? undefined : next.map(() => 0)));
  const shownAt = steps.map(({ run }) => {
    const known = run && allShown.find((each) => each.run.key === run.key);
    if (known || !run) return known;
    return allShown[
      allShown.push({ run, least: 0, most: 0, pastLeast: 0, long: 0, kinds: 0, hasEnd: false, characters: [] }) - 1
    ];
  });
  const visit = (step: number, from: number, to: number, share: number): void => {
    const shown = shownAt[step];
    if (!shown) {
      (ways[step] ?? [])[to] += share;
      return;
    }
    const { min, max } = shown.run;
    const length = to - from;
    if (length === min) shown.least += share;
    else shown.pastLeast += share;
    if (max === Infinity ? length > Math.max(4, min + 1) : length === max) shown.most += share;
    if (length > 6) shown.long += share;
    if (share <= 0.15) return;
    if (min < max) features.lengths += share * corpus.weight * Math.log(lengthProbability(length, min, max));
    for (let at = shown.run.atom.set.size > 4 ? from : to; at < to; at++) {
      const character = corpus.characters[at];
      shown.kinds |= KIND_BITS[kindOf(character)];
      shown.hasEnd ||= character === 0x7a || character === 0x5a || character === 0x39;
      if (shown.characters.length < 3 && !shown.characters.includes(character)) shown.characters.push(character);
    }
  };
  for (let text = 0; text < corpus.positives.length; text++) {
    const likelihood = parser.likelihood(text, visit);
    if (likelihood === 0) return undefined;
    features.likelihood += Math.log(likelihood) * corpus.weight;
  }
  for (const shown of allShown) countUnshown(features, shown);
  ways.forEach((shares, step) => {
    if (steps[step].taught) for (const share of shares ?? []) features.unshownBranch += missing(share);
  });
  countRules(features, shape);
  return features;
}

/** Adds the negatives' features, and returns how many of them the parser's shape matches. */
export function addNegativeFeatures(parser: Parser, corpus: Corpus, features: Features): number {
  let mistakes = 0;
  for (let text = corpus.positives.length; text < corpus.starts.length; text++) {
    const found = parser.nearness(text);
    if (found === Infinity) mistakes++;
    const nearness = found === Infinity ? SLIPS.none : Math.max(SLIPS.none, found);
    features.nearness += corpus.negativeWeight * Math.log(nearness);
    if (nearness === 1) features.offByOne += corpus.negativeWeight;
    if (nearness === SLIPS.none) features.farMisses += corpus.negativeWeight;
  }
  if (features.offByOne > 0) features.unbackedBounds = 0;
  return mistakes;
}
