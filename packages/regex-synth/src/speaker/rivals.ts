// The patterns that a listener might take for the meant one. Each differs from it in one place: `[a-z]{2,3}` has the
// rivals `[a-z]{2,4}`, `[a-z]{2,}`, `[A-Za-z]{2,3}` and `(?:[a-z]{2,3})?`, among others.
import { type Atom, atomOf, CLASSES, naturalClassOf } from "../shapes/atom.js";
import { choice, group, type Item, optional, run, type Shape } from "../shapes/shape.js";

const { digit, lower, upper, letter, alphanumeric, any } = CLASSES;

function otherBounds(min: number, max: number, least: number): [number, number][] {
  const mosts = max === Infinity ? [min, min + 1, min + 2, min + 3] : [max - 1, max + 1, Infinity];
  const bounds: [number, number][] = [
    [min - 1, max],
    [min + 1, max],
    ...mosts.map((most): [number, number] => [min, most]),
  ];
  return bounds.filter(([from, to]) => from >= least && from <= to && to > 0);
}

/** The classes that hold this one or lie within it, and each of its few members alone. */
function otherAtoms({ set, literal }: Atom): Atom[] {
  const related = [digit, lower, upper, letter, alphanumeric, any].filter(
    (other) => other.set.isSupersetOf(set) || other.set.isSubsetOf(set),
  );
  const members =
    set.size <= 4 ? [...set.characters()].map((member) => atomOf(set.intersect({ min: member, max: member }))) : [];
  return [...related, ...members, ...(literal === undefined ? [] : [naturalClassOf(literal)])].filter(
    (other) => !other.set.equals(set),
  );
}

function* changesOf(item: Item): Generator<Shape> {
  if (item.kind === "run") {
    yield [optional([item])];
    for (const [min, max] of otherBounds(item.min, item.max, 1)) yield [run(item.atom, min, max)];
    for (const atom of otherAtoms(item.atom)) yield [run(atom, item.min, item.max)];
  } else if (item.kind === "group") {
    yield [];
    for (const [min, max] of otherBounds(item.min, item.max, 0)) yield [group(item.body, min, max)];
    for (const body of rivalsOf(item.body)) yield [group(body, item.min, item.max)];
  } else {
    for (const [at, option] of item.options.entries()) {
      yield [choice(item.options.toSpliced(at, 1))];
      for (const changed of rivalsOf(option)) yield [choice(item.options.with(at, changed))];
    }
  }
}

export function* rivalsOf(shape: Shape): Generator<Shape> {
  for (const [at, item] of shape.entries()) for (const items of changesOf(item)) yield shape.toSpliced(at, 1, ...items);
}
