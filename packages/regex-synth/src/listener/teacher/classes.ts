import { characterRange } from "../../matching/character-sets.js";
import { type Atom, atomOf, CLASSES, charactersOf, EVERYTHING, kindOf, literalOf, SCRIPTS } from "../../shapes/atom.js";
import { BOUNDARY, type Corpus } from "./corpus.js";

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
