// The listener for examples that a teacher made up. It builds shapes run by run (`beam.ts`), adds some that a
// beam is slow to find (`seeds.ts`), and then keeps editing whichever is best (`edits.ts`). `scorer.ts` judges them all.
import { choice, group, keyOf, type Shape } from "../../shapes/shape.js";
import type { HasTime } from "../budget.js";
import { beamSearch } from "./beam.js";
import { classesFor } from "./classes.js";
import { Corpus } from "./corpus.js";
import { Editor } from "./edits.js";
import { type ScoredShape, type Scorer, scored } from "./scorer.js";
import { seeds } from "./seeds.js";
import { BUDGET } from "./settings.js";
import { STYLES } from "./styles.js";
import { typistMixture } from "./typists.js";

/** Shapes this far below the best are not kept. */
const MARGIN = 16;

function mirrored(shape: Shape): Shape {
  return shape.toReversed().map((item) => {
    if (item.kind === "run") return item;
    return item.kind === "group" ? group(mirrored(item.body), item.min, item.max) : choice(item.options.map(mirrored));
  });
}

/** The shapes that fit the scorer's corpus, best first. */
export function search(scorer: Scorer, hasTime: HasTime): ScoredShape[] {
  const { corpus } = scorer;
  const classes = classesFor(corpus);
  const editor = new Editor(scorer, classes);
  const tried = new Set<string>();
  const unedited: ScoredShape[] = [];
  const fitting: ScoredShape[] = [];
  let best = -Infinity;

  function consider(shape: Shape): void {
    if (tried.size === tried.add(keyOf(shape)).size) return;
    const found = scorer.score(shape, fitting.length < 30 ? -Infinity : best - MARGIN);
    if (!found) return;
    unedited.push(found);
    if (found.mistakes > 0) return;
    fitting.push(found);
    best = Math.max(best, found.score);
  }

  const [format, exercise] = STYLES;
  // A prefix that reads too much early on can crowd out the right one. From the other end, other prefixes do.
  const mirror = new Corpus(
    corpus.positives.map((text) => [...text].reverse().join("")),
    [],
  );
  if (corpus.positives.length > 0) {
    beamSearch(corpus, { style: format, classes, width: BUDGET.formatBeam, hasTime }).forEach(consider);
    beamSearch(corpus, { style: exercise, classes, width: BUDGET.exerciseBeam, hasTime }).forEach(consider);
    beamSearch(mirror, { style: exercise, classes, width: BUDGET.mirrorBeam, hasTime }).map(mirrored).forEach(consider);
  }
  for (const shape of seeds(corpus, classes, hasTime)) consider(shape);
  while (
    unedited.length > 0 &&
    tried.size < BUDGET.shapesScored &&
    scorer.parser.work < BUDGET.parserWork &&
    hasTime()
  ) {
    const next = unedited.reduce((top, { score }, at) => (score > unedited[top].score ? at : top), 0);
    for (const shape of editor.edits(unedited.splice(next, 1)[0].shape)) consider(shape);
  }
  const gainOf = typistMixture(corpus);
  return fitting
    .sort((a, b) => b.score - a.score)
    .filter((_, rank) => rank < BUDGET.shapesKept && (rank === 0 || hasTime()))
    .map((found) => {
      const typists = gainOf(found.shape, found.features.likelihood);
      return scored({ ...found, features: { ...found.features, typists } });
    })
    .sort((a, b) => b.score - a.score);
}
