import { plainest } from "../automata/alphabet.js";
import type { CharSet } from "../matching/character-sets.js";
import { CLASSES } from "../shapes/atom.js";
import type { Shape } from "../shapes/shape.js";
import type { Random } from "./random.js";

/** A bounded repeat is never written longer than this beyond its least. */
const MAX_EXTRA_REPEATS = 30;
const MAX_LENGTH = 2000;

const SYMBOLS = [..."-_.,:/@#!"].map((symbol) => symbol.charCodeAt(0));

/** Like a teacher, it favours the bounds of a repeat, and goes well past the least of an open one. */
function sampleCount(min: number, max: number, random: Random): number {
  const most = Math.min(max, min + (max === Infinity ? random.between(4, 6) : MAX_EXTRA_REPEATS));
  return random.pick([min, min, most, most, random.between(min, most)]);
}

function sampleCharacter(set: CharSet, random: Random): string {
  const kinds = [CLASSES.lower, CLASSES.upper, CLASSES.digit].map((kind) => kind.set.intersect(set));
  const symbols = SYMBOLS.filter((symbol) => set.has(symbol)).map((symbol) => ({ min: symbol, max: symbol }));
  const choices = [...kinds.map(({ ranges }) => ranges), symbols].filter((ranges) => ranges.length > 0);
  const range = random.pick(choices.length > 0 ? random.pick(choices) : plainest(set).ranges);
  return range ? String.fromCodePoint(random.between(range.min, Math.min(range.max, range.min + 25))) : "";
}

/** A text of the shape, unless it would be very long. */
export function sampleText(shape: Shape, random: Random): string {
  let text = "";
  for (const item of shape) {
    if (item.kind === "choice") {
      text += sampleText(random.pick(item.options), random);
      continue;
    }
    for (
      let left = Math.min(MAX_LENGTH, sampleCount(item.min, item.max, random));
      left > 0 && text.length < MAX_LENGTH;
      left--
    ) {
      const piece = item.kind === "run" ? sampleCharacter(item.atom.set, random) : sampleText(item.body, random);
      text += piece;
      if (piece === "" && left > 8) break;
    }
  }
  return text;
}
