// Two sources of random patterns. The mixed grammar has formats with separators beside PraX-like exercises. PraX's own
// is the concatenation template of StructuredRegex (Ye et al., 2020), spelt as PraX's models read and write it.
import { type Atom, atomOf, CLASSES, charactersOf, literalOf } from "../shapes/atom.js";
import { printShape } from "../shapes/print-shape.js";
import { choice, group, type Item, optional, type Run, run, type Shape } from "../shapes/shape.js";
import type { Random } from "./random.js";

export const GRAMMARS = {
  mixed: (random: Random): string => printShape(mixedShape(random)),
  prax: praxPattern,
} as const;

function mixedShape(random: Random): Shape {
  const separator = run(literalOf(random.pick([..."-.,:_/;"]).charCodeAt(0)));
  const fields = Array.from({ length: random.between(2, 4) }, () => mixedRun(random));
  const kind = random.next();
  if (kind < 0.1) return [fields[0], group([separator, fields[0]], 0, Infinity)];
  if (kind < 0.35) return fields.flatMap((field, at) => (at === 0 ? [field] : [separator, field]));
  const vary = (field: Run): Item =>
    random.pick([field, field, field, field, optional([field]), choice([[field], [mixedRun(random)]])]);
  const fixed = random.between(0, fields.length - 1);
  return fields.map((field, at) => (at === fixed ? field : vary(field)));
}

function mixedRun(random: Random): Run {
  const min = random.pick([1, 1, 1, 2, 2, 3, 4]);
  return run(mixedAtom(random), min, random.pick([min, min, min + 1, min + 2, Infinity]));
}

function mixedAtom(random: Random): Atom {
  const { digit, lower, upper, letter, alphanumeric } = CLASSES;
  const { min, max } = random.pick([digit, lower, upper]).set.ranges[0];
  const kind = random.next();
  if (kind < 0.6) return random.pick([digit, digit, lower, upper, letter, alphanumeric]);
  return atomOf(charactersOf(Array.from({ length: kind < 0.9 ? 1 : 2 }, () => random.between(min, max))));
}

const LOWER = "abcdefghijklmnopqrstuvwxyz";
const SYMBOLS = "-,;._+:!@#$%&^*=";
const MEMBERS = {
  "0-9": "0123456789",
  "a-z": LOWER,
  "A-Z": LOWER.toUpperCase(),
  "A-Za-z": LOWER + LOWER.toUpperCase(),
};

/** Two to six fields in a row, of which some recur and some are optional: `(7{1,3}[A-Z]{3})?[A-Za-z]{2,3}`. */
function praxPattern(random: Random): string {
  const count = random.pick([2, 2, 2, 3, 3, 3, 4, 4, 5, 5, 6, 6]);
  const fields: string[] = [];
  while (fields.length < count) {
    const recurs = fields.length >= 2 && random.next() < 0.2;
    fields.push(recurs ? fields[fields.length - 2] : praxField(random));
  }
  if (count > 2 && random.next() < 0.11) {
    const start = random.between(0, count - 2);
    return fields.toSpliced(start, 2, `(${fields[start]}${fields[start + 1]})?`).join("");
  }
  const required = random.between(0, count - 1);
  return fields.map((field, at) => (at !== required && random.next() < 0.5 / count ? `(${field})?` : field)).join("");
}

function praxField(random: Random): string {
  const members = random.pick([...Object.values(MEMBERS), SYMBOLS]);
  const word = (length: number): string =>
    Array.from({ length }, () => random.pick([...members]).replace(/[.+$^*]/, "\\$&")).join("");
  const either = (option: () => string): string => {
    const [first, second] = [option(), option()];
    return first === second ? either(option) : `(${first}|${second})`;
  };
  const kind = random.next();
  if (kind < 0.055) return word(1);
  if (kind < 0.11) return either(() => word(1));
  if (kind < 0.165) return either(() => word(random.between(2, 3)));
  const bounds = praxBounds(random);
  if (kind < 0.193) return either(() => praxAtom(random) + bounds);
  if (kind < 0.207) return either(() => praxAtom(random)) + bounds;
  return praxAtom(random) + bounds;
}

function praxAtom(random: Random): string {
  const [range, members] = random.pick(Object.entries(MEMBERS));
  if (random.next() < 0.2) return random.pick([...members]);
  return random.next() < 0.075 ? `[^${range}]` : `[${range}]`;
}

function praxBounds(random: Random): string {
  const [kind, least] = [random.next(), random.between(1, 3)];
  if (kind < 0.4) return `{${random.between(1, 4)}}`;
  return kind < 0.8 ? `{${least},${random.between(least + 1, 4)}}` : `{${least},}`;
}
