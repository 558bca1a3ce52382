import type { Group, Item, Run, Shape } from "../../shapes/shape.js";
import type { Corpus } from "./corpus.js";
import { againProbability, lengthProbability } from "./settings.js";

/** The places that the start of a pattern can reach in the positives, with the likelihood of the text before each. */
export class Frontier {
  readonly places: number[] = [];
  readonly likelihoods: number[] = [];

  /** Frontiers share the corpus's `frontierIndex`, so each must be finished before the next is added to. */
  add({ frontierIndex }: Corpus, at: number, likelihood: number): void {
    const index = frontierIndex[at];
    if (index < this.places.length && this.places[index] === at) this.likelihoods[index] += likelihood;
    else {
      frontierIndex[at] = this.places.push(at) - 1;
      this.likelihoods.push(likelihood);
    }
  }
}

/** One way through a group or a choice. */
interface Way {
  readonly frontier: Frontier;
  readonly chance: number;
}

export function startOf(corpus: Corpus): Frontier {
  const start = new Frontier();
  for (const text of corpus.positives.keys()) start.add(corpus, corpus.starts[text], 1);
  return start;
}

function sumOf(corpus: Corpus, ways: readonly Way[]): Frontier {
  const sum = new Frontier();
  for (const { frontier, chance } of ways) {
    const { places, likelihoods } = frontier;
    for (let index = 0; index < places.length; index++) sum.add(corpus, places[index], chance * likelihoods[index]);
  }
  return sum;
}

function afterRun(corpus: Corpus, { places, likelihoods }: Frontier, { atom, min, max }: Run): Frontier {
  const { opening, following } = corpus.gains(atom);
  const reached = new Frontier();
  for (let index = 0; index < places.length; index++) {
    const at = places[index];
    let gain = likelihoods[index] * opening[at];
    for (let length = 1; gain > 0 && length <= max; gain *= following[at + length++]) {
      if (length >= min) reached.add(corpus, at + length, gain * lengthProbability(length, min, max));
    }
  }
  return reached;
}

function afterGroup(corpus: Corpus, frontier: Frontier, { body, min, max }: Group): Frontier {
  const ways: Way[] = [];
  let inside = frontier;
  let chance = 1;
  for (let count = 0; inside.places.length > 0; count++) {
    const again = againProbability(count, min, max);
    if (again < 1) ways.push({ frontier: inside, chance: chance * (1 - again) });
    chance *= again;
    if (chance === 0) break;
    inside = afterShape(corpus, inside, body);
  }
  return sumOf(corpus, ways);
}

/** The frontier after one more item. The body of a loop must not match the empty text. */
export function afterItem(corpus: Corpus, frontier: Frontier, item: Item): Frontier {
  if (item.kind === "run") return afterRun(corpus, frontier, item);
  if (item.kind === "group") return afterGroup(corpus, frontier, item);
  const chance = 1 / item.options.length;
  const ways = item.options.map((option) => ({ frontier: afterShape(corpus, frontier, option), chance }));
  return sumOf(corpus, ways);
}

export function afterShape(corpus: Corpus, frontier: Frontier, shape: Shape): Frontier {
  return shape.reduce((reached, item) => afterItem(corpus, reached, item), frontier);
}

/** For each positive: its likelihood so far, that times the characters read, and the part of it that has read all. */
export interface Tally {
  readonly mass: number[];
  readonly moment: number[];
  readonly finished: number[];
}

export function tallyOf(corpus: Corpus, { places, likelihoods }: Frontier, factor = 1): Tally {
  const zeros = (): number[] => corpus.positives.map(() => 0);
  const tally = { mass: zeros(), moment: zeros(), finished: zeros() };
  for (let index = 0; index < places.length; index++) {
    const at = places[index];
    const text = corpus.owners[at];
    const likelihood = factor * likelihoods[index];
    tally.mass[text] += likelihood;
    tally.moment[text] += likelihood * (at - corpus.starts[text]);
    if (at === corpus.ends[text]) tally.finished[text] += likelihood;
  }
  return tally;
}
