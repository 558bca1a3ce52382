import { type Atom, type CharacterKind, CLASSES, codePointsOf, kindOf, naturalClassOf } from "../../shapes/atom.js";
import { EVIDENCE, TYPING, type Typing } from "./settings.js";

/** Ends each text where texts are laid end to end. */
export const BOUNDARY = -1;
const LONGEST_CONTEXT = 3;
const KIND_SHARES: Readonly<Record<CharacterKind, number>> = {
  digit: 0.25,
  lower: 0.35,
  upper: 0.25,
  symbol: 0.14,
  other: 0.01,
};
const KINDS = Object.keys(KIND_SHARES) as CharacterKind[];
/** A script is taken to have this many letters in common use. */
const SCRIPT_SIZE = 60;

/** The probability of a character among those of its kind, when a person picks one freely. */
function pickProbability(character: number, { picksFirst }: Typing): number {
  const kind = kindOf(character);
  if (kind === "symbol") return 1 / 33;
  if (kind === "other") return 1 / (4 * SCRIPT_SIZE);
  const isFavourite = kind === "digit" ? character <= 0x31 : (character | 0x20) === 0x61;
  const favour = isFavourite ? picksFirst / (kind === "digit" ? 2 : 1) : 0;
  return favour + (1 - picksFirst) / CLASSES[kind].set.size;
}

/** How much of each kind of character an atom holds, by `pickProbability`. */
function coverageOf({ set }: Atom, typing: Typing): Record<CharacterKind, number> {
  const coverage = { digit: 0, lower: 0, upper: 0, symbol: 0, other: 0 };
  for (const { min, max } of set.ranges) {
    for (let character = min; character <= Math.min(max, 0x7f); character++) {
      if (character >= 0x20 || set.size < 100) coverage[kindOf(character)] += pickProbability(character, typing);
    }
    if (max > 0x7f)
      coverage.other +=
        Math.min(max - Math.max(min, 0x80) + 1, max > 0xffff && max > min + 99 ? 1e3 : SCRIPT_SIZE) / (4 * SCRIPT_SIZE);
  }
  coverage.other = Math.min(1, coverage.other);
  return coverage;
}

/** The probabilities of the characters of a text under an atom, with 0 for one that it does not hold. */
export interface Emissions {
  /** As the first character of a run. */
  readonly opening: Float64Array;
  readonly following: Float64Array;
}

/**
 * A model of a person who types examples. They repeat a key (`aaa`), go on to the next (`abc`), and copy from an earlier
 * example, so such characters say little about how narrow the class is.
 */
class TypingModel {
  /** At each place, the character that came after the same context in an earlier text, and the trust in it. */
  private readonly copied: number[] = [];
  private readonly trust: number[] = [];

  constructor(
    private readonly characters: readonly number[],
    private readonly typing: Typing,
  ) {
    const followers = new Map<string, number>();
    let start = 0;
    const contextsAt = (at: number): string[] =>
      Array.from(
        { length: Math.min(LONGEST_CONTEXT, at - start + 1) },
        (_, length) =>
          (at - length - 1 < start ? "^" : "") + characters.slice(Math.max(start, at - length - 1), at).join(),
      );
    let learnt: [string, number][] = [];
    characters.forEach((character, at) => {
      const contexts = contextsAt(at);
      const longest = contexts.findLastIndex((context) => followers.has(context));
      this.copied.push(followers.get(contexts[longest]) ?? BOUNDARY);
      this.trust.push((typing.copiesEarlierExample * (longest + 1)) / contexts.length);
      for (const context of contexts) learnt.push([context, character]);
      if (character !== BOUNDARY) return;
      for (const [context, follower] of learnt) followers.set(context, follower);
      learnt = [];
      start = at + 1;
    });
  }

  emissions(atom: Atom): Emissions {
    const { characters, copied, trust, typing } = this;
    const coverage = coverageOf(atom, typing);
    const anyKind = KINDS.reduce((sum, kind) => sum + KIND_SHARES[kind] * coverage[kind], 0);
    const holds = (character: number): boolean =>
      character === atom.literal || (atom.literal === undefined && atom.set.has(character));
    const opening = new Float64Array(characters.length);
    const following = new Float64Array(characters.length);
    characters.forEach((character, at) => {
      if (!holds(character)) return;
      const kind = kindOf(character);
      const pick = pickProbability(character, typing);
      const copyHit = copied[at] === character ? trust[at] : 0;
      const copyMass = holds(copied[at]) ? trust[at] : 0;
      // Habits act within the class: a free pick is any of its members.
      const fresh = (KIND_SHARES[kind] * pick) / anyKind;
      opening[at] = copyHit + (1 - copyMass) * fresh;
      const previous = characters[at - 1] ?? BOUNDARY;
      if (!holds(previous)) return;
      const next = holds(previous + 1) ? typing.takesNextKey : 0;
      const alike = kindOf(previous) === kind ? pick / coverage[kind] : 0;
      const habit = character === previous ? typing.repeatsKey : character === previous + 1 ? next : 0;
      const typed =
        habit + (1 - typing.repeatsKey - next) * (typing.staysInKind * alike + (1 - typing.staysInKind) * fresh);
      following[at] = copyHit + (1 - copyMass) * typed;
    });
    return { opening, following };
  }
}

/** A text longer than this weighs no more than one of this length. */
const FULL_WEIGHT_LENGTH = 40;

/** The examples that the search reads, laid end to end with the positives first, so that a place is one number. */
export class Corpus {
  readonly characters: readonly number[];
  /** For each text, its first place and the place of its `BOUNDARY`. */
  readonly starts: number[] = [];
  readonly ends: number[] = [];
  /** For each place, its text. */
  readonly owners: number[] = [];
  /** The weight of each example's evidence. People's examples are not independent, so more of them weigh less each. */
  readonly weight: number;
  readonly negativeWeight: number;
  /** For each place, its index in the frontier that is being built, if it is there. */
  readonly frontierIndex: Int32Array;
  /** The log likelihood of the positives under their natural classes, which `gains` are relative to. */
  logBaseline = 0;
  private readonly typing: TypingModel;
  private readonly baseline: number[] = [];
  private readonly cache = new Map<string, Emissions>();

  constructor(
    readonly positives: readonly string[],
    readonly negatives: readonly string[],
    typing: Typing = TYPING,
  ) {
    this.characters = [...positives, ...negatives].flatMap((text, index) => {
      const characters = [...codePointsOf(text), BOUNDARY];
      this.starts.push(this.owners.length);
      for (const _ of characters) this.owners.push(index);
      this.ends.push(this.owners.length - 1);
      return characters;
    });
    this.weight = 1 / (1 + EVIDENCE.dependence * Math.max(0, positives.length - 1));
    this.negativeWeight = 1 / (1 + 2 * EVIDENCE.dependence * Math.max(0, negatives.length - 1));
    this.frontierIndex = new Int32Array(this.characters.length);
    this.typing = new TypingModel(this.characters, typing);
    const natural = new Map<string, Emissions>();
    this.characters.forEach((character, at) => {
      if (character === BOUNDARY) return;
      const atom = naturalClassOf(character);
      const emissions = natural.get(atom.source) ?? this.typing.emissions(atom);
      natural.set(atom.source, emissions);
      this.baseline[at] = emissions.following[at] || emissions.opening[at];
      if (this.owners[at] < positives.length) this.logBaseline += this.powerAt(at) * Math.log(this.baseline[at]);
    });
  }

  private powerAt(at: number): number {
    const owner = this.owners[at];
    return EVIDENCE.characters * Math.min(1, FULL_WEIGHT_LENGTH / (this.ends[owner] - this.starts[owner]));
  }

  /** How much better an atom explains each character than its natural class does; 0 where it does not match. */
  gains(atom: Atom): Emissions {
    let gains = this.cache.get(atom.source);
    if (!gains) {
      gains = this.typing.emissions(atom);
      const { opening, following } = gains;
      for (let at = 0; at < opening.length; at++) {
        if (opening[at] === 0) continue;
        const power = this.powerAt(at);
        opening[at] = (opening[at] / this.baseline[at]) ** power;
        following[at] = (following[at] / this.baseline[at]) ** power;
      }
      this.cache.set(atom.source, gains);
    }
    return gains;
  }
}
