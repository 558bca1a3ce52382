// Random texts of a shape, as a teacher would type them, and examples that are drawn with no listener in mind.
import { plainest } from "../automata/alphabet.js";
import type { Example } from "../example.js";
import type { CharRange } from "../matching/character-sets.js";
import { type Atom, CLASSES, charactersOf, codePointsOf } from "../shapes/atom.js";
import type { Shape } from "../shapes/shape.js";
import type { Random } from "./random.js";

/** A bounded repeat is never written longer than this beyond its least. */
const MAX_EXTRA_REPEATS = 30;
const MAX_LENGTH = 2000;

/** A text of the shape, unless it would be very long. */
export function sampleText(shape: Shape, random: Random): string {
  let text = "";
  for (const item of shape) {
    if (item.kind === "choice") {
      text += sampleText(random.pick(item.options), random);
      continue;
    }
    const count = Math.min(MAX_LENGTH, sampleCount(item.min, item.max, random));
    for (let left = count; left > 0 && text.length < MAX_LENGTH; left--) {
      const piece = item.kind === "run" ? sampleCharacter(item.atom, random) : sampleText(item.body, random);
      text += piece;
      if (piece === "" && left > 8) break;
    }
  }
  return text;
}

/** Like a teacher, it favours the bounds of a repeat, and goes well past the least of an open one. */
function sampleCount(min: number, max: number, random: Random): number {
  const most = Math.min(max, min + (max === Infinity ? random.between(4, 7) : MAX_EXTRA_REPEATS));
  return random.pick([min, min, most, most, random.between(min, most)]);
}

/** An atom's members by kind. Intersecting sets for each character took most of the time of sampling. */
const kindsByAtom = new WeakMap<Atom, (readonly CharRange[])[]>();

/** Each kind of character is as likely as another, so `[A-Z0-9]` gives as many digits as letters. */
function sampleCharacter(atom: Atom, random: Random): string {
  let kinds = kindsByAtom.get(atom);
  if (!kinds) {
    const usual = [CLASSES.lower.set, CLASSES.upper.set, CLASSES.digit.set, charactersOf(codePointsOf("-_.,:/@#!"))];
    kinds = usual.map((kind) => kind.intersect(atom.set).ranges).filter((ranges) => ranges.length > 0);
    if (kinds.length === 0) kinds = [plainest(atom.set).ranges];
    kindsByAtom.set(atom, kinds);
  }
  const range = random.pick(random.pick(kinds));
  return range ? String.fromCodePoint(random.between(range.min, Math.min(range.max, range.min + 25))) : "";
}

/** What PraX draws its negative examples from: printable ASCII without the space, the quotes and the backslash. */
const NOISE = Array.from({ length: 94 }, (_, at) => String.fromCharCode(33 + at)).filter((c) => !`"'\\`.includes(c));
const MAX_NOISE_LENGTH = 15;
const TRIES_PER_EXAMPLE = 10;

/**
 * What a literal speaker says: true examples, with no thought of what they teach. As in PraX, half are texts of the
 * pattern and half are noise. There are fewer than `count` only where the pattern leaves too few texts to find.
 */
export function literalExamples(
  shape: Shape,
  isMeant: (text: string) => boolean,
  count: number,
  random: Random,
): Example[] {
  const noise = (): string =>
    Array.from({ length: random.between(1, MAX_NOISE_LENGTH) }, () => random.pick(NOISE)).join("");
  const examples = new Map<string, Example>();
  for (let tries = count * TRIES_PER_EXAMPLE; tries > 0 && examples.size < count; tries--) {
    const text = random.next() < 0.5 ? sampleText(shape, random) : noise();
    examples.set(text, [text, isMeant(text) ? "+" : "-"]);
  }
  return [...examples.values()];
}
