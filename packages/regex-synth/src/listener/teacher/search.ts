import { characterRange } from "../../matching/character-sets.js";
import { type Atom, atomOf, CLASSES, charactersOf, EVERYTHING, kindOf, literalOf, SCRIPTS } from "../../shapes/atom.js";
import { keyOf, type Shape } from "../../shapes/shape.js";
import { beamSearch } from "./beam.js";
import { BOUNDARY, type Corpus } from "./corpus.js";
import { Editor } from "./edits.js";
import { type ScoredShape, Scorer } from "./scorer.js";
import { seeds } from "./seeds.js";
import { BUDGET } from "./settings.js";
import { STYLES } from "./styles.js";

/** Shapes this far below the best are not kept. */
const MARGIN = 16;

/** The shapes that fit a corpus, best first: those of the beams and the seeds, and what editing the best ones gives. */
export function search(corpus: Corpus): ScoredShape[] {
  const scorer = new Scorer(corpus);
  const classes = classesFor(corpus);
  const editor = new Editor(scorer, classes);
  const tried = new Set<string>();
  const unedited: ScoredShape[] = [];
  const fitting: ScoredShape[] = [];
  let best = -Infinity;

  function consider(shape: Shape): void {
    if (tried.size === tried.add(keyOf(shape)).size) return;
    const scored = scorer.score(shape, fitting.length < 30 ? -Infinity : best - MARGIN);
    if (!scored) return;
    unedited.push(scored);
    if (scored.mistakes > 0) return;
    fitting.push(scored);
    best = Math.max(best, scored.score);
  }

  for (const style of corpus.positives.length > 0 ? STYLES : []) {
    for (const shape of beamSearch(corpus, { style, classes, width: BUDGET.beamWidth })) consider(shape);
  }
  for (const shape of seeds(corpus, classes)) consider(shape);
  while (unedited.length > 0 && tried.size < BUDGET.shapesScored && scorer.parser.work < BUDGET.parserWork) {
    const next = unedited.reduce((top, { score }, at) => (score > unedited[top].score ? at : top), 0);
    for (const shape of editor.edits(unedited.splice(next, 1)[0].shape)) consider(shape);
  }
  return fitting.sort((a, b) => b.score - a.score);
}

const MAX_EXCLUDED = 4;
const { digit, lower, upper, letter, alphanumeric, word } = CLASSES;
const COMPLEMENTS = [digit, lower, upper, letter, alphanumeric].map(({ set }) => atomOf(set.negate()));
const NON_ASCII = atomOf(characterRange(0, 0x7f).negate());

/** The classes worth trying on a corpus: the named ones, and those that its symbols and scripts suggest. */
export function classesFor({ characters, owners, positives }: Corpus): Atom[] {
  const present = characters.filter((character, at) => character !== BOUNDARY && owners[at] < positives.length);
  const seen = charactersOf(present);
  const classes = [...Object.values(CLASSES), ...COMPLEMENTS];
  if (seen.has(10)) classes.push(EVERYTHING);

  const scripts = SCRIPTS.filter((script) => !script.isDisjointWith(seen));
  const [script, ...others] = scripts;
  if (script) {
    const all = script.union(...others);
    classes.push(...[...scripts, all, ...[lower, letter, alphanumeric].map(({ set }) => set.union(all))].map(atomOf));
  }
  if (present.some((character) => character > 0x7f)) classes.push(NON_ASCII);

  const symbols = seen.without(alphanumeric.set.union(...scripts));
  if (!symbols.isEmpty) {
    classes.push(...[digit, letter, alphanumeric, word].map(({ set }) => atomOf(set.union(symbols, ...scripts))));
  }
  const separators = new Set(
    characters.filter((character) => character !== BOUNDARY && kindOf(character) === "symbol"),
  );
  classes.push(...[...separators].slice(0, MAX_EXCLUDED).map((symbol) => atomOf(literalOf(symbol).set.negate())));
  const useful = classes.filter(({ set }) => seen.isEmpty || !set.isDisjointWith(seen));
  return [...new Map(useful.map((atom) => [atom.source, atom])).values()];
}
