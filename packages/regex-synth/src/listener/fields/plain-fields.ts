// The fields that hold no others: punctuation, fixed text and runs. Each takes the longest value that it can from the
// start of each text, so there are few ways to cut.
import { atomOf, charactersOf, codePointsOf } from "../../shapes/atom.js";
import { run, verbatim } from "../../shapes/shape.js";
import { COSTS } from "./costs.js";
import { type Cut, distinct, fieldOf, lazyField, type ReadValues, takeFromAll, urnScore } from "./field.js";
import { commonPrefix } from "./runs.js";
import { ALPHANUMERIC, HIDDEN, LETTER, withBracketsHidden } from "./tokens.js";

const SYMBOL = new RegExp(`^[^${ALPHANUMERIC}]`, "u");
const WORD = new RegExp(`^[${ALPHANUMERIC}]+`, "u");
const RUNS = [
  "\\p{Nd}+",
  "\\p{Lu}+",
  "\\p{Ll}+",
  "\\p{Lu}\\p{Ll}+",
  `[${LETTER}]+`,
  `[0-9A-Fa-f]+(?![${ALPHANUMERIC}])`,
  "[\\p{Nd}\\p{Lu}]+",
  `[${ALPHANUMERIC}]+`,
  `[${ALPHANUMERIC}_]+`,
  `[${ALPHANUMERIC}_-]+`,
  `[${ALPHANUMERIC}_.'+-]+`,
  `[${ALPHANUMERIC}+/]+`,
  "\\S+",
  "[^]+",
].map((source) => new RegExp(`^${source}`, "u"));

export function* plainFields(texts: readonly string[], readRun: ReadValues): Generator<Cut> {
  const symbols = takeFromAll(texts, SYMBOL);
  if (symbols && !texts.every((text) => /^[([{<"]/.test(text) && withBracketsHidden(text)[1] === HIDDEN)) {
    const set = charactersOf(codePointsOf(symbols.join("")));
    const choices = set.size === 1 ? 0 : urnScore(symbols, () => 1 / set.size) - COSTS.symbolClass;
    const score = choices - COSTS.symbol * set.size - (set.size > 1 && symbols.includes(" ") ? COSTS.symbolClass : 0);
    yield { values: symbols, field: lazyField(score, () => [{ shape: [run(atomOf(set))], score }]) };
  }
  const found = new Set<string>();
  for (const start of RUNS) {
    const values = takeFromAll(texts, start);
    if (values && found.size < found.add(values.map(({ length }) => length).join()).size)
      yield { values, field: readRun(values) };
  }
  // Fixed text may end within a word, as the `0x` of `0xff` does.
  const prefix = WORD.exec(commonPrefix(texts))?.[0] ?? "";
  if (distinct(texts).length < 2 || prefix.length < 2 || !/\p{L}$/u.test(prefix)) return;
  const score = Math.min(0.3 * prefix.length * (texts.length - 1) - 4, -1);
  yield { values: texts.map(() => prefix), field: fieldOf([{ shape: verbatim(prefix), score }]) };
}
