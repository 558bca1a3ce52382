import { type Atom, kindOf } from "../../shapes/atom.js";
import type { Choice, Group, Run, Shape } from "../../shapes/shape.js";
import { tail } from "../probability.js";
import type { Style } from "./styles.js";

/** That a copy of an earlier run is followed by a copy of the one after it. */
const COPY_GOES_ON = 0.5;

function isSame(run: Run, atom: Atom, min: number, max: number): boolean {
  return run.min === min && run.max === max && (run.atom === atom || run.atom.source === atom.source);
}

function isFixedLetter(atom: Atom, max: number): boolean {
  return atom.literal !== undefined && max <= 2 && kindOf(atom.literal) !== "symbol";
}

/** The probability of a run after the `earlier` ones. `atomProbability` is the style's, which a caller may reuse. */
export function runProbability(
  style: Style,
  earlier: readonly Run[],
  atom: Atom,
  min: number,
  max: number,
  atomProbability: number = style.atom(atom),
): number {
  let fresh = atomProbability * style.bounds(atom, min, max);
  if (earlier.length === 0) return fresh;
  const last = earlier[earlier.length - 1];
  if (min === max && isFixedLetter(atom, max) && isFixedLetter(last.atom, last.max)) fresh += style.spelling ** max;
  let copies = 0;
  let sequel: Run | undefined;
  for (let at = 0; at < earlier.length - 1; at++) {
    const run = earlier[at];
    if (isSame(run, atom, min, max)) copies++;
    if (isSame(run, last.atom, last.min, last.max)) sequel = earlier[at + 1];
  }
  const probability =
    earlier.length < 2 ? fresh : (1 - style.copy) * fresh + (style.copy * copies) / (earlier.length - 1);
  if (!sequel) return probability;
  return (1 - COPY_GOES_ON) * probability + (isSame(sequel, atom, min, max) ? COPY_GOES_ON : 0);
}

function countProbability({ min, max }: Group): number {
  if (max === Infinity) return min === 0 ? 0.6 : 0.2 * tail(min, 0.1);
  return min === max ? 0.14 * tail(min, 3) : 0.06 * tail(min + 1, 1) * tail(max - min, 3);
}

/** How many items at the end of a loop's body repeat the items before the loop, as the field does in `F(?:,F)*`. */
function fieldLength(shape: Shape, at: number, body: Shape): number {
  let length = 0;
  while (length < Math.min(at, body.length - 1) && shape[at - 1 - length].key === body[body.length - 1 - length].key) {
    length++;
  }
  return length;
}

/** The logarithm of the probability that a style writes these items. Adds their runs to `earlier`. */
export function itemsLogPrior(style: Style, shape: Shape, earlier: Run[]): number {
  let sum = 0;
  for (let at = 0; at < shape.length; at++) {
    const item = shape[at];
    if (item.kind === "run") {
      sum += Math.log(runProbability(style, earlier, item.atom, item.min, item.max));
      earlier.push(item);
    } else if (item.kind === "choice") sum += choiceLogPrior(style, item, earlier);
    else if (item.max === 1) sum += Math.log(style.optional) + partLogPrior(style, item.body, earlier);
    else {
      const field = fieldLength(shape, at, item.body);
      sum += Math.log((field > 0 ? style.list : style.loop) * countProbability(item));
      sum += partLogPrior(style, item.body.slice(0, item.body.length - field), earlier);
    }
  }
  return sum;
}

function partLogPrior(style: Style, part: Shape, earlier: Run[]): number {
  const length = Math.log(1 - style.longerGroup) + (part.length - 1) * Math.log(style.longerGroup);
  return length + itemsLogPrior(style, part, earlier);
}

function isWord(option: Shape): boolean {
  return option.every((item) => item.kind === "run" && item.atom.literal !== undefined && item.max === 1);
}

function choiceLogPrior(style: Style, { options }: Choice, earlier: Run[]): number {
  let sum = Math.log(style.choice) + (options.length - 2) * Math.log(0.3);
  const [[first, more], [second, further]] = options;
  if (options.length === 2 && first?.kind === "run" && second?.kind === "run" && !more && !further) {
    // Two runs with the same bounds, as in `(?:a+|b+)`, pay for them once.
    if (first.min === second.min && first.max === second.max && first.max > 1) {
      return sum + itemsLogPrior(style, [first], earlier) + Math.log(style.atom(second.atom));
    }
  }
  if (style.spelling > 0 && options.every(isWord)) return sum + options.flat().length * Math.log(style.spelling);
  for (const option of options) sum += partLogPrior(style, option, earlier);
  return sum + (style.spelling > 0 ? 0 : Math.log(0.02));
}

/** The logarithm of the probability that a pattern is written in a style, and is this one. */
export function logPrior(style: Style, shape: Shape): number {
  const earlier: Run[] = [];
  return itemsLogPrior(style, shape, earlier) + Math.log(style.share * style.size(earlier.length));
}
