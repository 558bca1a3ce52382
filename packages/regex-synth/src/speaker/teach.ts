import { automatonOf } from "../automata/compare-patterns.js";
import { differences } from "../automata/differences.js";
import { checkCount } from "../check-count.js";
import type { Example } from "../example.js";
import { sortExamples } from "../listener/sort-examples.js";
import { compileMatcher } from "../matching/consistent.js";
import { parsePattern } from "../matching/parse-pattern.js";
import { RegexError } from "../regex-error.js";
import { printShape } from "../shapes/print-shape.js";
import { type Shape, shortestLength } from "../shapes/shape.js";
import { shapeOf } from "../shapes/shape-of.js";
import { Random } from "./random.js";
import { rivalsOf } from "./rivals.js";
import { sampleText } from "./sample-text.js";

const MAX_PATTERN_LENGTH = 1000;
const MAX_TEXT_LENGTH = 500;
const MAX_RIVALS = 150;
const OWN_SAMPLES = 40;
const SAMPLES_PER_RIVAL = 3;

/** Options of `teach` and `nextExample`. */
export interface TeachOptions {
  /** The examples that the listener has seen so far. */
  readonly given?: readonly Example[];
  /** Further patterns that the listener may have in mind, such as its current guesses. */
  readonly rivals?: readonly string[];
  /** The most examples to give. Default: 6. */
  readonly count?: number;
  /** Default: 0. */
  readonly seed?: number;
}

type Matcher = (text: string) => boolean;

/**
 * The examples that best convey a pattern, most informative first. There are fewer than `count` if they leave no rival.
 *
 * @example
 * teach("a{2,3}", { count: 2 }); // two of "aa" +, "aaa" +, "a" - and "aaaa" -
 */
export function teach(pattern: string, options: TeachOptions = {}): Example[] {
  const { given = [], count = 6, seed = 0 } = options;
  checkCount("count", count, 1, 1000);
  const random = new Random(checkCount("seed", seed, 0));
  const isMeant = compileMatcher(pattern);
  const shape = shapeOf(parsePattern(pattern));
  if (pattern.length > MAX_PATTERN_LENGTH || shortestLength(shape) > MAX_TEXT_LENGTH) {
    throw new RegexError(
      "limit-exceeded",
      `The limit is a pattern of ${MAX_PATTERN_LENGTH} characters whose shortest text has ${MAX_TEXT_LENGTH}.`,
    );
  }
  sortExamples(given);
  const wrong = given.findIndex(([text, label]) => isMeant(text) !== (label === "+"));
  if (wrong >= 0)
    throw new RegexError(
      "contradictory-examples",
      `The pattern gets example ${wrong} wrong: ${JSON.stringify(given[wrong])}.`,
    );

  const rivals = [
    shape,
    ...(options.rivals ?? []).map((rival) => shapeOf(parsePattern(rival))),
    ...pickRivals(shape, random),
  ];
  const samples = rivals.flatMap((rival, at) =>
    Array.from({ length: at === 0 ? OWN_SAMPLES : SAMPLES_PER_RIVAL }, () => sampleText(rival, random)),
  );
  const seen = new Set(given.map(([text]) => text));
  const texts = [...new Set([...samples, ...(samples.some(isMeant) ? [] : shortestMatches(pattern))])].filter(
    (text) => !seen.has(text),
  );
  const hypotheses = rivals
    .map((rival): Matcher => compileMatcher(printShape(rival)))
    .filter((matches) => given.every(([text, label]) => matches(text) === (label === "+")));
  const labels = texts.map(isMeant);
  // The consistency matrix: for each rival that some text can rule out, whether each text's label fits it.
  let matrix = hypotheses
    .map((matches) => texts.map((text, at) => matches(text) === labels[at]))
    .filter((row) => row.includes(false));

  const examples: Example[] = [];
  const hasPositive = (): boolean => [...given, ...examples].some(([, label]) => label === "+");
  while (examples.length < count && (matrix.length > 0 || (!hasPositive() && labels.includes(true)))) {
    // A listener can start from nothing but a match.
    const at = mostInformative(matrix, texts, hasPositive() || !labels.includes(true) ? undefined : labels);
    examples.push([texts[at], labels[at] ? "+" : "-"]);
    matrix = matrix.filter((row) => row[at]);
  }
  return examples;
}

/** The most informative example of a pattern after those `given`; nothing if they leave no rival. */
export function nextExample(pattern: string, options: Omit<TeachOptions, "count"> = {}): Example | undefined {
  return teach(pattern, { ...options, count: 1 })[0];
}

/**
 * Rational speech acts: a literal listener spreads its belief over all that fit, and a speaker says each true example
 * as often as that listener would then be right. The choice is the example after which a listener who reasons about
 * such a speaker believes most in the meant pattern. `allowed` says which texts may be chosen.
 */
function mostInformative(
  matrix: readonly (readonly boolean[])[],
  texts: readonly string[],
  allowed?: readonly boolean[],
): number {
  const fitting = texts.map((_, at) => matrix.reduce((sum, row) => sum + Number(row[at]), 1));
  const literal = (at: number, fits: boolean): number => 1 / (fits ? fitting[at] : matrix.length + 1 - fitting[at]);
  const totalOf = (row?: readonly boolean[]): number =>
    texts.reduce((sum, _, at) => sum + literal(at, row?.[at] ?? true), 0);
  const totals = matrix.map(totalOf);
  const own = 1 / totalOf();
  const scores = texts.map((text, at) => {
    if (allowed?.[at] === false || (matrix.length > 0 && !allowed && fitting[at] > matrix.length)) return -Infinity;
    const others = matrix.reduce((sum, row, rival) => sum + (row[at] ? 1 / totals[rival] : 0), 0);
    return Math.log(own / (own + others)) - 1e-3 * text.length;
  });
  return scores.indexOf(Math.max(...scores));
}

function pickRivals(shape: Shape, random: Random): Shape[] {
  const kept: Shape[] = [];
  let count = 0;
  for (const rival of rivalsOf(shape)) {
    const at = count < MAX_RIVALS ? count : random.between(0, count);
    if (at < MAX_RIVALS) kept[at] = rival;
    count++;
  }
  return kept;
}

/** Sampling ignores lookarounds, so it may find no match at all. */
function shortestMatches(pattern: string): string[] {
  const { value } = differences(automatonOf(pattern), automatonOf("[^\\s\\S]")).next();
  return value === undefined ? [] : [value];
}
