import { type Atom, atomOf, charactersOf, literalOf } from "../../shapes/atom.js";
import { BOUNDARY, type Corpus } from "./corpus.js";
import type { Frontier } from "./frontier.js";

const MAX_LITERALS = 6;
const MAX_SET_SIZE = 4;

/** What could be read next in one positive. */
interface Lookahead {
  readonly characters: number[];
  farthestPlace: number;
  likeliestPlace: number;
  likelihood: number;
}

/** Proposes the literals and small sets that could be read next. */
export class NextAtoms {
  private readonly sets = new Map<string, Atom>();

  constructor(private readonly corpus: Corpus) {}

  at(frontier: Frontier): Atom[] {
    const lookaheads = this.lookaheadsOf(frontier);
    const votes = new Map<number, number>();
    for (const { characters } of lookaheads) {
      for (const character of new Set(characters)) votes.set(character, (votes.get(character) ?? 0) + 1);
    }
    const common = [...votes]
      .sort((a, b) => b[1] - a[1])
      .slice(0, MAX_LITERALS)
      .map((vote) => vote[0]);
    const sets = [
      lookaheads.map(({ farthestPlace }) => this.corpus.characters[farthestPlace]),
      lookaheads.map(({ likeliestPlace }) => this.corpus.characters[likeliestPlace]),
    ];
    // A pair: a common character, and one that all the other texts have.
    for (const first of common.slice(0, 2)) {
      const rest = lookaheads.filter(({ characters }) => !characters.includes(first));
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
  private lookaheadsOf({ places, likelihoods }: Frontier): Lookahead[] {
    const { characters, owners } = this.corpus;
    const lookaheads: Lookahead[] = [];
    places.forEach((at, index) => {
      if (characters[at] === BOUNDARY) return;
      lookaheads[owners[at]] ??= {
        characters: [],
        farthestPlace: at,
        likeliestPlace: at,
        likelihood: likelihoods[index],
      };
      const lookahead = lookaheads[owners[at]];
      lookahead.characters.push(characters[at]);
      lookahead.farthestPlace = Math.max(lookahead.farthestPlace, at);
      if (likelihoods[index] <= lookahead.likelihood) return;
      lookahead.likeliestPlace = at;
      lookahead.likelihood = likelihoods[index];
    });
    return lookaheads.filter(Boolean);
  }
}
