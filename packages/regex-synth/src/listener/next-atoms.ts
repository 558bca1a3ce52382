import { type Atom, atomOf, charactersOf, literalOf } from "../shapes/atom.js";
import type { Frontier } from "./frontier.js";
import type { Lesson } from "./lesson.js";
import { BOUNDARY } from "./typist.js";

const MAX_LITERALS = 6;
const MAX_SET_SIZE = 4;

/** What could be read next in one positive. */
interface Outlook {
  readonly characters: number[];
  farthestPlace: number;
  likeliestPlace: number;
  likelihood: number;
}

/** Proposes the literals and small sets that could be read next. */
export class NextAtoms {
  private readonly sets = new Map<string, Atom>();

  constructor(private readonly lesson: Lesson) {}

  at(frontier: Frontier): Atom[] {
    const outlooks = this.outlooksOf(frontier);
    const votes = new Map<number, number>();
    for (const { characters } of outlooks) {
      for (const character of new Set(characters)) votes.set(character, (votes.get(character) ?? 0) + 1);
    }
    const common = [...votes]
      .sort((a, b) => b[1] - a[1])
      .slice(0, MAX_LITERALS)
      .map((vote) => vote[0]);
    const sets = [
      outlooks.map(({ farthestPlace }) => this.lesson.characters[farthestPlace]),
      outlooks.map(({ likeliestPlace }) => this.lesson.characters[likeliestPlace]),
    ];
    // A pair: a common character, and one that all the other texts have.
    for (const first of common.slice(0, 2)) {
      const rest = outlooks.filter(({ characters }) => !characters.includes(first));
      const seconds = rest[0]?.characters.filter((second) =>
        rest.every(({ characters }) => characters.includes(second)),
      );
      for (const second of seconds?.slice(-2) ?? []) sets.push([first, second]);
    }
    const atoms = new Set(common.map(literalOf));
    for (const set of sets) {
      const members = [...new Set(set)];
      if (members.length < 2 || members.length > MAX_SET_SIZE) continue;
      const key = members.sort((a, b) => a - b).join();
      const atom = this.sets.get(key) ?? atomOf(charactersOf(members));
      this.sets.set(key, atom);
      atoms.add(atom);
    }
    return [...atoms];
  }

  /** One for each positive that has more to read. */
  private outlooksOf({ places, likelihoods }: Frontier): Outlook[] {
    const { characters, owners } = this.lesson;
    const outlooks: Outlook[] = [];
    places.forEach((at, index) => {
      if (characters[at] === BOUNDARY) return;
      outlooks[owners[at]] ??= {
        characters: [],
        farthestPlace: at,
        likeliestPlace: at,
        likelihood: likelihoods[index],
      };
      const outlook = outlooks[owners[at]];
      outlook.characters.push(characters[at]);
      outlook.farthestPlace = Math.max(outlook.farthestPlace, at);
      if (likelihoods[index] <= outlook.likelihood) return;
      outlook.likeliestPlace = at;
      outlook.likelihood = likelihoods[index];
    });
    return outlooks.filter(Boolean);
  }
}
