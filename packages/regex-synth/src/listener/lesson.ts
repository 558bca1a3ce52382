import { type Atom, codePointsOf, naturalClassOf } from "../shapes/atom.js";
import { WEIGHTS } from "./settings.js";
import { BOUNDARY, type Keystrokes, Typist } from "./typist.js";

/** A text longer than this weighs no more than one of this length. */
const FULL_WEIGHT_LENGTH = 40;

/** The examples that the search reads, laid end to end with the positives first, so that a place is one number. */
export class Lesson {
  readonly characters: readonly number[];
  /** For each text, its first place and the place of its `BOUNDARY`. */
  readonly starts: number[] = [];
  readonly ends: number[] = [];
  /** For each place, its text. */
  readonly owners: number[] = [];
  /** The weight of each example's evidence. People's examples are not independent, so more of them weigh less each. */
  readonly weight: number;
  /** For each place, its index in the frontier that is being built, if it is there. */
  readonly frontierIndex: Int32Array;
  private readonly typist: Typist;
  private readonly baseline: number[] = [];
  private readonly cache = new Map<string, Keystrokes>();

  constructor(
    readonly positives: readonly string[],
    readonly negatives: readonly string[],
  ) {
    this.characters = [...positives, ...negatives].flatMap((text, index) => {
      const characters = [...codePointsOf(text), BOUNDARY];
      this.starts.push(this.owners.length);
      for (const _ of characters) this.owners.push(index);
      this.ends.push(this.owners.length - 1);
      return characters;
    });
    this.weight = 1 / (1 + WEIGHTS.dependence * Math.max(0, positives.length - 1));
    this.frontierIndex = new Int32Array(this.characters.length);
    this.typist = new Typist(this.characters);
    const natural = new Map<string, Keystrokes>();
    this.characters.forEach((character, at) => {
      if (character === BOUNDARY) return;
      const atom = naturalClassOf(character);
      const keystrokes = natural.get(atom.source) ?? this.typist.keystrokes(atom);
      natural.set(atom.source, keystrokes);
      this.baseline[at] = keystrokes.following[at] || keystrokes.opening[at];
    });
  }

  /** How much better an atom explains each character than its natural class does; 0 where it does not match. */
  gains(atom: Atom): Keystrokes {
    let gains = this.cache.get(atom.source);
    if (!gains) {
      gains = this.typist.keystrokes(atom);
      const { opening, following } = gains;
      for (let at = 0; at < opening.length; at++) {
        if (opening[at] === 0) continue;
        const owner = this.owners[at];
        const power = WEIGHTS.characters * Math.min(1, FULL_WEIGHT_LENGTH / (this.ends[owner] - this.starts[owner]));
        opening[at] = (opening[at] / this.baseline[at]) ** power;
        following[at] = (following[at] / this.baseline[at]) ** power;
      }
      this.cache.set(atom.source, gains);
    }
    return gains;
  }
}
