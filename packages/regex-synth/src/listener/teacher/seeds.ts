import { type Atom, codePointsOf, naturalClassOf } from "../../shapes/atom.js";
import { choice, group, optional, run, type Shape, shortestLength, verbatim } from "../../shapes/shape.js";
import type { HasTime } from "../budget.js";
import { pickVaried } from "../pick-varied.js";
import { beamSearch } from "./beam.js";
import { classesFor } from "./classes.js";
import { Corpus } from "./corpus.js";
import { STYLES } from "./styles.js";

const MAX_SEPARATORS = 2;
const PART_EXAMPLES = 8;

/** The best few shapes for some parts of the positives. */
function shapesFor(parts: readonly string[], count: number, hasTime: HasTime): Shape[] {
  const corpus = new Corpus(pickVaried([...new Set(parts)], PART_EXAMPLES), []);
  const classes = classesFor(corpus);
  return STYLES.flatMap((style) => beamSearch(corpus, { style, classes, width: 2, hasTime }).slice(0, count));
}

/** Lists, `F(?:,F)*`, whose field is learnt from all the fields at once. */
function* lists(positives: readonly string[], hasTime: HasTime): Generator<Shape> {
  const separators = new Set(
    positives.flatMap((text) => text.match(/ ?[^\p{L}\p{N}\p{M} ] ?| |[^\p{L}\p{N}\p{M}]/gu) ?? []),
  );
  const splits = [...separators]
    .map((separator) => {
      const fields = positives.map((text) => text.split(separator));
      const counts = fields.map(({ length }) => length - 1);
      return { separator, fields: fields.flat(), low: Math.min(...counts), high: Math.max(...counts) };
    })
    .filter(({ fields, low, high }) => !fields.includes("") && (high > 1 || low < high))
    .sort((a, b) => b.fields.length - a.fields.length);
  for (const { separator, fields, low, high } of splits.slice(0, MAX_SEPARATORS)) {
    for (const field of shapesFor(fields, 4, hasTime)) {
      if (shortestLength(field) === 0) continue;
      for (const [min, max] of [
        [0, Infinity],
        [low, Infinity],
        [low, high],
      ]) {
        yield [...field, group([...verbatim(separator), ...field], min, max)];
      }
    }
  }
}

/** Shapes that a search from left to right is slow to find, or that it needs no search to find. */
export function* seeds({ positives }: Corpus, classes: readonly Atom[], hasTime: HasTime): Generator<Shape> {
  for (const atom of classes) {
    yield [run(atom, 1, Infinity)];
    if (positives.includes("")) yield [optional([run(atom, 1, Infinity)])];
  }
  if (positives.length === 0) return;
  const atoms = codePointsOf(positives[0]).map(naturalClassOf);
  yield atoms.filter((atom, at) => atom.source !== atoms[at - 1]?.source).map((atom) => run(atom, 1, Infinity));
  yield positives.length === 1 ? verbatim(positives[0]) : [choice(positives.map(verbatim))];
  yield* lists(positives, hasTime);
}
