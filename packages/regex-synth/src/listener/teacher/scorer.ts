import type { Shape } from "../../shapes/shape.js";
import { logSum } from "../probability.js";
import { WEIGHTS } from "../weights.js";
import type { Corpus } from "./corpus.js";
import { addNegativeFeatures, type Features, NO_FEATURES, positiveFeatures } from "./features.js";
import { Parser } from "./parser.js";
import { logPrior } from "./prior.js";
import { STYLES } from "./styles.js";

/** What a shape loses for a negative that it matches. Such a shape is no answer, but one edit may make it one. */
const MISTAKE_COST = 5;

export interface ScoredShape {
  readonly shape: Shape;
  /** The logarithm of the prior times the likelihood. */
  readonly score: number;
  /** The parts of that score, for each of the `STYLES`. */
  readonly priors: readonly number[];
  readonly styleScores: readonly number[];
  readonly features: Features;
  readonly mistakes: number;
}

const NAMES = Object.keys(NO_FEATURES) as (keyof Features)[];
const STYLE_WEIGHTS = [WEIGHTS.format, WEIGHTS.exercise].map((weights) => ({
  ...weights,
  ofFeatures: NAMES.map((name) => weights[name]),
}));

function styleScoresOf(features: Features, priors: readonly number[]): number[] {
  const values = Object.values(features);
  return STYLE_WEIGHTS.map(({ bias, prior, ofFeatures }, style) => {
    let score = bias + prior * priors[style];
    for (let at = 0; at < values.length; at++) score += ofFeatures[at] * values[at];
    return score;
  });
}

export function scored({ shape, priors, features, mistakes }: Omit<ScoredShape, "score" | "styleScores">): ScoredShape {
  const styleScores = styleScoresOf(features, priors);
  const score = styleScores.reduce(logSum) - MISTAKE_COST * Math.log2(1 + mistakes);
  return { shape, score, priors, styleScores, features, mistakes };
}

/** Scores shapes by how likely a helpful teacher is to have meant them. */
export class Scorer {
  readonly parser: Parser;

  constructor(readonly corpus: Corpus) {
    this.parser = new Parser(corpus);
  }

  /** Nothing if the shape misses a positive, or is below `floor` before the negatives are read. */
  score(shape: Shape, floor = -Infinity): ScoredShape | undefined {
    const { corpus, parser } = this;
    parser.load(shape);
    const features = positiveFeatures(parser, corpus, shape);
    if (!features) return undefined;
    const priors = STYLES.map((style) => logPrior(style, shape));
    if (floor > -Infinity && Math.max(...styleScoresOf(features, priors)) < floor) return undefined;
    const mistakes = addNegativeFeatures(parser, corpus, features);
    return scored({ shape, priors, features, mistakes });
  }
}
