import { type CharacterKind, kindOf } from "../../shapes/atom.js";
import type { Run, Shape } from "../../shapes/shape.js";
import { logSum } from "../probability.js";
import type { Corpus } from "./corpus.js";
import { Parser } from "./parser.js";
import { logPrior } from "./prior.js";
import { SLIPS, UNSHOWN, WEIGHTS } from "./settings.js";
import { STYLES, type Style } from "./styles.js";

/** What a shape loses for each negative that it matches. Such a shape is no answer, but one edit may make it one. */
const MISTAKE_COST = 5;

export interface ScoredShape {
  readonly shape: Shape;
  /** The logarithm of the prior times the likelihood. */
  readonly score: number;
  readonly mistakes: number;
}

/** How surely the positives show each thing that a teacher would show about a run, from 0 to 1. */
interface Shown {
  readonly run: Run;
  min: number;
  max: number;
  kinds: number;
}

const KIND_BITS: Readonly<Record<CharacterKind, number>> = { digit: 1, lower: 2, upper: 4, symbol: 8, other: 0 };
const PARTS: Readonly<Record<string, number>> = {
  letter: 6,
  alphanumeric: 7,
  word: 15,
  upperOrDigit: 5,
  lowerOrDigit: 3,
  hex: 7,
  upperHex: 5,
  lowerHex: 3,
};

/** Scores shapes by how likely a helpful teacher is to have meant them. */
export class Scorer {
  readonly parser: Parser;
  private readonly kindBits: number[];

  constructor(readonly corpus: Corpus) {
    this.parser = new Parser(corpus);
    this.kindBits = corpus.characters.map((character) => KIND_BITS[kindOf(character)]);
  }

  /** Nothing if the shape misses a positive, or cannot reach `floor`. */
  score(shape: Shape, floor = -Infinity): ScoredShape | undefined {
    const { corpus, parser, kindBits } = this;
    parser.load(shape);
    const { steps } = parser;
    const shown: Shown[] = [];
    const ways: number[][] = [];
    const slots = steps.map(({ run, next }, step) => {
      if (!run) {
        ways[step] = next.map(() => 0);
        return undefined;
      }
      return shown.find((each) => each.run.key === run.key) ?? shown[shown.push({ run, min: 0, max: 0, kinds: 0 }) - 1];
    });
    const visit = (step: number, from: number, to: number, share: number): void => {
      const slot = slots[step];
      if (!slot) {
        ways[step][to] += share;
        return;
      }
      const { min, max } = slot.run;
      if (to - from === min) slot.min += share;
      if (max === Infinity ? to - from > Math.max(4, min + 1) : to - from === max) slot.max += share;
      if (share > 0.15) for (let at = from; at < to; at++) slot.kinds |= kindBits[at];
    };
    let evidence = 0;
    for (let text = 0; text < corpus.positives.length; text++) {
      const likelihood = parser.likelihood(text, visit);
      if (likelihood === 0) return undefined;
      evidence += Math.log(likelihood) * corpus.weight;
    }
    const missing = (share: number): number => Math.max(0, 1 - share / UNSHOWN.enoughShare);
    let [mins, maxes, opens] = [0, 0, 0];
    for (const { run, min, max, kinds } of shown) {
      if (run.min < run.max) {
        mins += missing(min);
        if (run.max === Infinity) opens += missing(max);
        else maxes += missing(max);
      }
      if (!run.atom.negated && (PARTS[run.atom.named ?? ""] ?? 0) & ~kinds) evidence -= UNSHOWN.partOfClass;
    }
    ways.forEach((shares, step) => {
      if (steps[step].taught) for (const share of shares) evidence -= UNSHOWN.branch * missing(share);
    });
    const under = (style: Style, costs: Record<"least" | "most" | "openEnd", number>): number =>
      logPrior(style, shape) - costs.least * mins - costs.most * maxes - costs.openEnd * opens;
    let score = evidence + logSum(under(STYLES[0], UNSHOWN.format), under(STYLES[1], UNSHOWN.exercise));
    let mistakes = 0;
    const weight = WEIGHTS.negatives / (1 + WEIGHTS.dependence * 2 * (corpus.negatives.length - 1));
    for (let text = corpus.positives.length; text < corpus.starts.length && score >= floor; text++) {
      const nearness = parser.nearness(text);
      if (nearness === Infinity) score += weight * Math.log(SLIPS.none) - MISTAKE_COST / ++mistakes;
      else score += weight * Math.log(Math.max(SLIPS.none, nearness));
    }
    return score >= floor ? { shape, score, mistakes } : undefined;
  }
}
