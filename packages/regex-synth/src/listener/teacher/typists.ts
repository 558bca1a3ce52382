// People type examples in their own ways. From one who writes `AAAA1aaa`, a column of `a`s says little; from one who
// writes `XKQP1mtz`, it says that the `a` is fixed. The search assumes an average typist, and its best shapes are then
// scored again under several, each weighed by how well it explains the examples.
import type { Shape } from "../../shapes/shape.js";
import { logSum } from "../probability.js";
import { Corpus } from "./corpus.js";
import { Parser } from "./parser.js";
import { TYPING, type Typing } from "./settings.js";

const OTHER_TYPISTS: Readonly<Record<string, Partial<Typing>>> = {
  holdsKeys: { repeatsKey: 0.65, takesNextKey: 0.05, copiesEarlierExample: 0.65, picksFirst: 0.6 },
  picksAtRandom: {
    repeatsKey: 0.04,
    takesNextKey: 0.04,
    copiesEarlierExample: 0.08,
    picksFirst: 0.08,
    staysInKind: 0.4,
  },
  recitesAlphabet: { repeatsKey: 0.05, takesNextKey: 0.55, copiesEarlierExample: 0.55 },
  editsCopies: { repeatsKey: 0.06, takesNextKey: 0.06, copiesEarlierExample: 0.8, picksFirst: 0.15, staysInKind: 0.4 },
};

/** Gives a function for how much a shape's log likelihood under the average typist gains under the mixture. */
export function typistMixture(average: Corpus): (shape: Shape, likelihood: number) => number {
  const others = Object.values(OTHER_TYPISTS).map((habits) => {
    const corpus = new Corpus(average.positives, [], { ...TYPING, ...habits });
    return { parser: new Parser(corpus), headStart: corpus.logBaseline - average.logBaseline };
  });
  return (shape, likelihood) =>
    others.reduce((gain, { parser, headStart }) => {
      parser.load(shape);
      const own = average.positives.reduce((sum, _, text) => sum + Math.log(parser.likelihood(text)), headStart);
      return logSum(gain, own * average.weight - likelihood);
    }, 0);
}
