import type { Atom } from "../../shapes/atom.js";
import { choice, group, type Item, optional, type Run, run, type Shape, shortestLength } from "../../shapes/shape.js";
import type { HasTime } from "../budget.js";
import type { Corpus } from "./corpus.js";
import { afterItem, afterShape, Frontier, startOf, type Tally, tallyOf } from "./frontier.js";
import { NextAtoms } from "./next-atoms.js";
import { itemsLogPrior, runProbability } from "./prior.js";
import { type Fit, RunTable } from "./run-table.js";
import { againProbability, BUDGET } from "./settings.js";
import type { Style } from "./styles.js";

const ENTER = againProbability(0, 0, 1);
/** Prefixes this far below the best of their stage are dropped. */
const MARGIN = 9;

/** The start of a pattern, and the frontier after it. */
interface Prefix {
  readonly shape: Shape;
  readonly parent: Prefix | undefined;
  readonly frontier: Frontier;
}

/** A prefix that is not built yet: `parent` and one more item. */
interface Proposal {
  readonly score: number;
  readonly parent: Prefix;
  readonly item: () => Item;
}

/** A place for a new run: after a prefix, or inside its last item. */
interface Slot {
  readonly parent: Prefix;
  readonly factor: number;
  readonly others: Tally;
  readonly logPrior: number;
  readonly wrap: (run: Run) => Item;
}

export interface BeamOptions {
  readonly style: Style;
  readonly classes: readonly Atom[];
  readonly width: number;
  readonly hasTime: HasTime;
}

/**
 * Shapes that match every positive, built from left to right. Prefixes compete only with those that have read about as
 * much of the positives, since reading less always costs less.
 */
export function beamSearch(corpus: Corpus, { style, classes, width, hasTime }: BeamOptions): Shape[] {
  const total = corpus.positives.reduce((sum, _, text) => sum + corpus.ends[text] - corpus.starts[text], 0);
  const stageSize = Math.max(0.7 * corpus.positives.length, total / 24);
  const stages: TopK<Proposal>[] = [];
  const complete = new TopK<Proposal>(BUDGET.beamResults);
  const runTable = new RunTable(corpus);
  const nextAtoms = new NextAtoms(corpus);
  const nobody = tallyOf(corpus, new Frontier());
  const perRun = Math.log(0.75);
  const atoms = classes.filter(
    (atom) => style.atom(atom) > (style.spelling > 0 ? 1e-4 : 2e-3) || (atom.listed.length > 0 && style.spelling > 0),
  );
  let stage = 0;

  function offer(fit: Fit, logPrior: number, parent: Prefix, item: () => Item): void {
    const whole = logPrior + corpus.weight * fit.whole;
    if (whole > complete.floor) complete.add({ score: whole, parent, item });
    const index = Math.max(stage + 1, Math.round(fit.progress / stageSize));
    stages[index] ??= new TopK(3 * width);
    const score = logPrior + corpus.weight * fit.partial;
    if (score > stages[index].floor) stages[index].add({ score, parent, item });
  }

  /** Below this probability, no run of the measured atom in this slot can make any shortlist. */
  function leastProbability({ factor, others, logPrior }: Slot): number {
    if (!runTable.rescues(others)) return Infinity;
    const { partial, whole, progress } = runTable.ceilingWith(factor, others);
    let needed = whole === -Infinity ? Infinity : complete.floor - corpus.weight * whole;
    for (let index = Math.max(stage + 1, Math.round(progress / stageSize)); index > stage; index--) {
      needed = Math.min(needed, (stages[index]?.floor ?? -Infinity) - corpus.weight * partial);
    }
    return Math.exp(needed - logPrior);
  }

  function fill(frontier: Frontier, earlier: readonly Run[], slots: readonly Slot[]): void {
    const needs = slots.map(() => Infinity);
    for (const atom of [...atoms, ...nextAtoms.at(frontier)]) {
      runTable.measure(frontier, atom);
      let least = Infinity;
      for (let index = 0; index < slots.length; index++) {
        needs[index] = leastProbability(slots[index]);
        least = Math.min(least, needs[index]);
      }
      if (least > 1) continue;
      const atomProbability = style.atom(atom);
      for (const bounds of runTable.bounds()) {
        const { min, max } = bounds;
        const probability = runProbability(style, earlier, atom, min, max, atomProbability);
        if (probability < least || (probability < 1e-7 && max > 1)) continue;
        const logProbability = Math.log(probability);
        runTable.useBounds(bounds);
        for (let index = 0; index < slots.length; index++) {
          if (probability < needs[index]) continue;
          const { parent, factor, others, logPrior, wrap } = slots[index];
          const fit = runTable.fitWith(factor, others);
          if (fit) offer(fit, logPrior + logProbability, parent, () => wrap(run(atom, min, max)));
        }
      }
    }
  }

  function tryLoop(parent: Prefix, item: Item): void {
    const { mass, moment, finished } = tallyOf(corpus, afterItem(corpus, parent.frontier, item));
    if (mass.includes(0)) return;
    const logProduct = (values: number[]): number => values.reduce((sum, value) => sum + Math.log(value), 0);
    const progress = moment.reduce((sum, value, text) => sum + value / mass[text], 0);
    const earlier: Run[] = [];
    const logPrior = itemsLogPrior(style, [...parent.shape, item], earlier) + perRun * earlier.length;
    offer({ partial: logProduct(mass), whole: logProduct(finished), progress }, logPrior, parent, () => item);
  }

  function expand(prefix: Prefix): void {
    const { shape, parent, frontier } = prefix;
    const earlier: Run[] = [];
    const logPrior = itemsLogPrior(style, shape, earlier) + perRun * (earlier.length + 1);
    fill(frontier, earlier, [
      { parent: prefix, factor: 1, others: nobody, logPrior, wrap: (next) => next },
      {
        parent: prefix,
        factor: ENTER,
        others: tallyOf(corpus, frontier, 1 - ENTER),
        logPrior: logPrior + Math.log(style.optional * (1 - style.longerGroup)),
        wrap: (next) => optional([next]),
      },
    ]);
    const last = shape.at(-1);
    if (!parent || !last) return;
    const longer = logPrior + Math.log(style.longerGroup);
    if (last.kind === "group" && last.max === 1) {
      const inside = afterShape(corpus, parent.frontier, last.body);
      const skipped = tallyOf(corpus, parent.frontier, 1 - ENTER);
      fill(inside, earlier, [
        { parent, factor: ENTER, others: skipped, logPrior: longer, wrap: (next) => optional([...last.body, next]) },
      ]);
      const others = tallyOf(corpus, inside, 0.5);
      const asChoice = logPrior + Math.log(style.choice / style.optional);
      if (others.mass.includes(0))
        fill(parent.frontier, earlier, [
          { parent, factor: 0.5, others, logPrior: asChoice, wrap: (next) => choice([last.body, [next]]) },
        ]);
      if (last.body.length > 1) tryLoop(parent, group(last.body, 0, Infinity));
    } else if (last.kind === "choice") {
      const [first, second] = last.options;
      const others = tallyOf(corpus, afterShape(corpus, parent.frontier, first), 0.5);
      fill(afterShape(corpus, parent.frontier, second), earlier, [
        { parent, factor: 0.5, others, logPrior: longer, wrap: (next) => choice([first, [...second, next]]) },
      ]);
      tryLoop(parent, group([last], 1, Infinity));
    }
    if (style.loop < 1e-3) return;
    for (let start = parent.parent, length = 2; start && length <= 4; start = start.parent, length++) {
      const body = shape.slice(-length);
      if (shortestLength(body) > 0 && afterShape(corpus, frontier, body).places.length > 0)
        tryLoop(start, group(body, 1, Infinity));
    }
  }

  expand({ shape: [], parent: undefined, frontier: startOf(corpus) });
  const visited = new Set<number>();
  for (stage = 1; stage < Math.min(stages.length, total / stageSize + 3) && runTable.work < BUDGET.beamWork; stage++) {
    if (!hasTime()) break;
    const proposals = stages[stage]?.entries ?? [];
    let expanded = 0;
    for (const { score, parent, item } of proposals) {
      if (expanded === width || score < proposals[0].score - MARGIN) break;
      const last = item();
      const frontier = afterItem(corpus, parent.frontier, last);
      // Prefixes that reach the same places have the same future, and edits recover the ones left out.
      let signature = last.kind === "run" ? 0 : last.key.length;
      for (const at of frontier.places) signature = (signature + Math.imul(at + 1, 0x9e3779b1) * (at + 7)) | 0;
      if (visited.size === visited.add(signature).size) continue;
      expanded++;
      expand({ shape: [...parent.shape, last], parent, frontier });
    }
  }
  return complete.entries.map(({ parent, item }) => [...parent.shape, item()]);
}

/** Keeps the best `size` of many entries. */
class TopK<Entry extends { readonly score: number }> {
  /** An entry that scores no more than this will not be kept, so it need not be built. */
  floor = -Infinity;
  /** Best first. */
  readonly entries: Entry[] = [];

  constructor(private readonly size: number) {}

  /** The entry must score more than `floor`. */
  add(entry: Entry): void {
    const { entries, size } = this;
    let at = Math.min(entries.length, size - 1);
    for (; at > 0 && entries[at - 1].score < entry.score; at--) entries[at] = entries[at - 1];
    entries[at] = entry;
    if (entries.length === size) this.floor = entries[size - 1].score;
  }
}
