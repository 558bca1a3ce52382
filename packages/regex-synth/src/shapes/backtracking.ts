// A backtracking engine takes exponential time when a loop can read one text in two ways: `(?:[a-z]+-?)+` reads `ab`
// in one round or in two, so it reads n letters in 2^n ways, and tries them all before it refuses `abc…!`.
import { type CharSet, NO_CHARACTER } from "../matching/character-sets.js";
import { type Shape, shortestLength } from "./shape.js";

/** A group that may repeat more often than this counts as a loop. */
const MAX_ROUNDS = 4;
/** A run's counts past this are taken as open, which can only find more ambiguity. */
const MAX_WRITTEN_OUT = 40;

/** One character of a pattern, and each way to go on from it (Glushkov's construction). */
interface Position {
  readonly id: number;
  readonly set: CharSet;
  readonly next: Position[];
}

/** Whether two paths lead from a loop's start back to it, over the same text. */
function isAmbiguous(body: Shape): boolean {
  if (shortestLength(body) === 0) return true;
  let id = 0;

  /** Returns the ways into `shape`, given the ways out of it. */
  function link(shape: Shape, after: readonly Position[]): readonly Position[] {
    return shape.reduceRight((next, item) => {
      if (item.kind === "choice") return item.options.flatMap((option) => link(option, next));
      const once = (then: readonly Position[]): readonly Position[] =>
        item.kind === "run" ? [{ id: id++, set: item.atom.set, next: [...then] }] : link(item.body, then);
      let first = next;
      if (item.max > MAX_WRITTEN_OUT) first = [...loop(once, next), ...(item.min === 0 ? next : [])];
      else for (let count = item.min; count < item.max; count++) first = once(first).concat(next);
      const required = item.max > MAX_WRITTEN_OUT ? Math.min(item.min, MAX_WRITTEN_OUT) - 1 : item.min;
      for (let count = 0; count < required; count++) first = once(first);
      return first;
    }, after);
  }

  /** One round or more. `again` holds the place of the way back, which is known only once the round is built. */
  function loop(
    once: (then: readonly Position[]) => readonly Position[],
    exits: readonly Position[],
  ): readonly Position[] {
    const again: Position = { id: -1, set: NO_CHARACTER, next: [] };
    const first = once([again, ...exits]);
    again.next.push(...first);
    return first;
  }

  const waysOf = (ways: readonly Position[]): Position[] =>
    ways.flatMap((way) => (way.id < 0 ? waysOf(way.next) : way));
  const start = loop((then) => link(body, then), []);
  // Every position of the loop leads to every other, so it is enough that two paths part and meet again.
  const pending: [readonly Position[], readonly Position[]][] = [[start, start]];
  const seen = new Set<string>();
  for (const [left, right] of pending) {
    const [ones, others] = [waysOf(left), waysOf(right)];
    for (const [at, one] of ones.entries()) {
      for (const [otherAt, other] of others.entries()) {
        if (one === other && (left !== right || at !== otherAt)) return true;
        if (!one.set.isDisjointWith(other.set) && seen.size < seen.add(`${one.id} ${other.id}`).size)
          pending.push([one.next, other.next]);
      }
    }
  }
  return false;
}

export function backtracksExponentially(shape: Shape): boolean {
  return shape.some((item) => {
    if (item.kind === "run") return false;
    if (item.kind === "choice") return item.options.some(backtracksExponentially);
    return backtracksExponentially(item.body) || (item.max > MAX_ROUNDS && isAmbiguous(item.body));
  });
}
