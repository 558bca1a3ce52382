import { type Atom, atomOf, charactersOf, literalOf } from "../shapes/atom.js";
import type { Frontier } from "./frontier.js";
import type { Lesson } from "./lesson.js";
import { BOUNDARY } from "./typist.js";

const MAX_LITERALS = 6;
const MAX_SET_SIZE = 4;

/** Proposes the literals and small sets that could be read next. */
export class NextAtoms {
  private readonly sets = new Map<string, Atom>();

  constructor(private readonly lesson: Lesson) {}

  at(frontier: Frontier): Atom[] {
    const { characters, owners } = this.lesson;
    const votes = new Map<number, number>();
    const next: number[][] = [];
    for (const at of frontier.keys()) {
      if (characters[at] === BOUNDARY) continue;
      next[owners[at]] ??= [];
      next[owners[at]].push(at);
    }
    const live = next.filter(Boolean);
    for (const places of live) {
      for (const character of new Set(places.map((at) => characters[at]))) {
        votes.set(character, (votes.get(character) ?? 0) + 1);
      }
    }
    const common = [...votes]
      .sort((a, b) => b[1] - a[1])
      .map(([character]) => character)
      .slice(0, MAX_LITERALS);
    const sets = [
      live.map((places) => characters[Math.max(...places)]),
      live.map(
        (places) => characters[places.reduce((a, b) => ((frontier.get(a) ?? 0) >= (frontier.get(b) ?? 0) ? a : b))],
      ),
    ];
    // A pair: a common character, and one that all the other texts have.
    for (const first of common.slice(0, 2)) {
      const rest = live.filter((places) => !places.some((at) => characters[at] === first));
      const seconds = rest[0]
        ?.map((at) => characters[at])
        .filter((second) => rest.every((places) => places.some((at) => characters[at] === second)));
      for (const second of seconds?.slice(-2) ?? []) sets.push([first, second]);
    }
    const atoms = new Set(common.map(literalOf));
    for (const set of sets) {
      const members = [...new Set(set)].sort();
      if (members.length < 2 || members.length > MAX_SET_SIZE) continue;
      const atom = this.sets.get(members.join()) ?? atomOf(charactersOf(members));
      this.sets.set(members.join(), atom);
      atoms.add(atom);
    }
    return [...atoms];
  }
}
