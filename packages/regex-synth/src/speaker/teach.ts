// The speaker. It keeps the rivals that a listener might take for the pattern, each with a weight, and a pool of texts.
// It says the text that rules out the most weight, drops the rivals that no longer fit, and goes on. The first rivals
// are the patterns one change away. Soon it also asks the listener what it would answer, and teaches against that.
import { phrase, quote } from "@x/contracts";
import { alphabetOf, asciiAlphabetOf } from "../automata/alphabet.js";
import { automatonOf } from "../automata/compare-patterns.js";
import { differences } from "../automata/differences.js";
import { check } from "../check.js";
import type { Example } from "../example.js";
import { tryAutomaton } from "../listener/languages.js";
import { sortExamples } from "../listener/sort-examples.js";
import { synthesize } from "../listener/synthesize.js";
import { characterRange } from "../matching/character-sets.js";
import { compileMatcher } from "../matching/consistent.js";
import { parsePattern } from "../matching/parse-pattern.js";
import { RegexError } from "../regex-error.js";
import { printShape } from "../shapes/print-shape.js";
import { runsOf, type Shape, shortestLength } from "../shapes/shape.js";
import { shapeOf } from "../shapes/shape-of.js";
import { Random } from "./random.js";
import { rivalsOf } from "./rivals.js";
import { sampleText } from "./sample-text.js";

const MAX_PATTERN_LENGTH = 1000;
const MAX_TEXT_LENGTH = 500;
const MAX_NEAR_RIVALS = 150;
const OWN_SAMPLES = 40;
const SAMPLES_PER_RIVAL = 3;
/** A guess of the listener's weighs its share of the belief, up to 1. One that it has not thought of matters less. */
const NEAR_RIVAL_WEIGHT = 0.02;
/** With fewer examples than this, the listener's guesses say little. */
const EXAMPLES_BEFORE_ASKING = 3;
/** The listener may never think of the pattern, and each question costs a search. */
const MAX_QUESTIONS = 25;
const NOTHING = "[^\\s\\S]";

/** Options of `teach` and `nextExample`. */
export interface TeachOptions {
  /** The examples that the listener has seen so far. */
  readonly given?: readonly Example[];
  /** Further patterns that the listener may have in mind, such as a model's guesses. */
  readonly rivals?: readonly string[];
  /** The most examples to give. Default: 6. */
  readonly count?: number;
  /** Default: 0. */
  readonly seed?: number;
  /** Ask `synthesize` what it would answer, and teach against that. It costs a search each time. Default: true. */
  readonly askListener?: boolean;
}

const EXAMPLE_NAMES = { given: true, rivals: true, seed: true, askListener: true } as const;

/**
 * The examples that best convey a pattern, most informative first. There are fewer than `count` if they leave no rival,
 * and the listener would answer with the pattern.
 *
 * @example
 * teach("a{2,3}", { count: 2 }); // two of "aa" +, "aaa" +, "a" - and "aaaa" -
 */
export function teach(pattern: string, options: TeachOptions = {}): Example[] {
  const { given = [], askListener = true } = check.known(options, { ...EXAMPLE_NAMES, count: true });
  const count = check.count("count", options.count ?? 6, 1, 1000);
  const random = new Random(check.count("seed", options.seed ?? 0, 0));
  const shape = teachableShape(pattern);
  const pool = new TextPool(pattern, shape, random);
  pool.checkGiven(given);

  const told = [...given];
  const near = random.shuffle([...rivalsOf(shape)]).slice(0, MAX_NEAR_RIVALS);
  let rivals = [
    ...(options.rivals ?? []).map((rival) => pool.rival(rival, 1, { isNamed: true })),
    ...near.map((rival) => pool.rival(printShape(rival), NEAR_RIVAL_WEIGHT, { shape: rival })),
  ];
  let questions = askListener ? MAX_QUESTIONS : 0;

  while (told.length < given.length + count) {
    rivals = rivals.filter(({ matches }) => told.every(([text, label]) => matches(text) === (label === "+")));
    // Searching for a text is slow, so a near rival waits for one until the sampled texts have nothing more to say.
    const canWait = rivals.some((rival) => pool.rulesOut(rival));
    rivals = rivals.filter((rival) => (canWait && !rival.isNamed) || pool.canRuleOut(rival));
    // A listener can start from nothing but a match.
    const needsMatch = pool.hasMatch && !told.some(([, label]) => label === "+");
    const asks = !needsMatch && (told.length >= EXAMPLES_BEFORE_ASKING || rivals.length === 0) && questions-- > 0;
    const guesses = (asks ? synthesize(told) : []).map((guess) => pool.rival(guess.pattern, guess.score));
    const wrongGuesses = guesses.filter((guess) => pool.canRuleOut(guess));
    const isMisread = guesses.length > 0 && wrongGuesses[0] === guesses[0];
    if (rivals.length === 0 && !needsMatch && !isMisread) break;
    // A listener builds its guesses from matches, and a near miss only rules some out. So a best guess that is too
    // narrow gets a match, however many other guesses a near miss would rule out.
    const isTooNarrow = isMisread && pool.lacksMatch(guesses[0]);
    const lead = isTooNarrow ? [{ ...guesses[0], weight: 1 }] : [];
    told.push(pool.mostInformative([...lead, ...rivals, ...wrongGuesses], needsMatch || isTooNarrow));
  }
  return told.slice(given.length);
}

/** The most informative example of a pattern after those `given`; nothing if they leave no rival. */
export function nextExample(pattern: string, options: Omit<TeachOptions, "count"> = {}): Example | undefined {
  return teach(pattern, { ...check.known(options, EXAMPLE_NAMES), count: 1 })[0];
}

export function teachableShape(pattern: string): Shape {
  const shape = shapeOf(parsePattern(pattern));
  if (pattern.length <= MAX_PATTERN_LENGTH && shortestLength(shape) <= MAX_TEXT_LENGTH) return shape;
  throw new RegexError(
    "limit-exceeded",
    `The limit is a pattern of ${MAX_PATTERN_LENGTH} characters whose shortest text has ${MAX_TEXT_LENGTH}.`,
  );
}

interface Rival {
  readonly pattern: string;
  readonly weight: number;
  readonly matches: (text: string) => boolean;
  /** The caller named it, so it is ruled out even if that takes a character that nobody would type. */
  readonly isNamed: boolean;
  /** Its row of the consistency matrix, as far as it is known: whether each text of the pool rules it out. */
  readonly ruledOutBy: boolean[];
}

/** The texts that the speaker may say, each with its true label. */
class TextPool {
  readonly #pattern: string;
  readonly #random: Random;
  readonly #isMeant: (text: string) => boolean;
  /** Every class of the pattern has printable ASCII, so examples keep to it: `\d` is not taught with Arabic digits. */
  readonly #keepsToAscii: boolean;
  readonly #examples: Example[] = [];
  readonly #texts = new Set<string>();

  constructor(pattern: string, shape: Shape, random: Random) {
    this.#pattern = pattern;
    this.#random = random;
    this.#isMeant = compileMatcher(pattern);
    this.#keepsToAscii = runsOf(shape).every(({ atom }) => !atom.set.isDisjointWith(characterRange(0x20, 0x7e)));
    this.#sample(shape, OWN_SAMPLES);
    // Sampling ignores lookarounds, so it may find no match at all.
    if (!this.hasMatch) this.#add(differences(automatonOf(pattern), automatonOf(NOTHING)).next().value);
  }

  get hasMatch(): boolean {
    return this.#examples.some(([, label]) => label === "+");
  }

  checkGiven(given: readonly Example[]): void {
    sortExamples(given);
    const wrong = given.findIndex(([text, label]) => this.#isMeant(text) !== (label === "+"));
    if (wrong < 0) return;
    const message = phrase`The pattern gets example ${wrong} wrong: ${quote(given[wrong][0])} with ${given[wrong][1]}.`;
    throw new RegexError("contradictory-examples", message);
  }

  /** Makes a rival, and adds some of its texts: those that the pattern does not match are near misses. */
  rival(pattern: string, weight: number, known: { shape?: Shape; isNamed?: boolean } = {}): Rival {
    this.#sample(known.shape ?? shapeOf(parsePattern(pattern)), SAMPLES_PER_RIVAL);
    return { pattern, weight, matches: compileMatcher(pattern), isNamed: !!known.isNamed, ruledOutBy: [] };
  }

  rulesOut(rival: Rival): boolean {
    return this.#rowOf(rival).includes(true);
  }

  lacksMatch(rival: Rival): boolean {
    return this.#rowOf(rival).some((isRuledOut, at) => isRuledOut && this.#examples[at][1] === "+");
  }

  /** Where no sampled text tells a rival from the pattern, a shortest one is searched for: ten `a`s for `a{1,9}`. */
  canRuleOut(rival: Rival): boolean {
    if (this.rulesOut(rival)) return true;
    const witness = tryAutomaton(() => {
      const [meant, other] = [automatonOf(this.#pattern), automatonOf(rival.pattern)];
      const sets = [...meant.sets, ...other.sets];
      const alphabet = this.#keepsToAscii && !rival.isNamed ? asciiAlphabetOf(sets) : alphabetOf(sets);
      return differences(meant, other, alphabet).next().value;
    });
    this.#add(witness);
    return this.rulesOut(rival);
  }

  /** The example that rules out the most weight. Of equals, the shortest. */
  mostInformative(rivals: readonly Rival[], mustMatch: boolean): Example {
    const rows = rivals.map((rival) => this.#rowOf(rival));
    const scores = this.#examples.map(([text, label], at) => {
      const ruledOut = rivals.reduce((sum, { weight }, rival) => sum + (rows[rival][at] ? weight : 0), 0);
      if (mustMatch) return label === "+" ? ruledOut - 1e-9 * text.length : -Infinity;
      return ruledOut > 0 ? ruledOut - 1e-9 * text.length : -Infinity;
    });
    return this.#examples[scores.indexOf(Math.max(...scores))];
  }

  #rowOf({ matches, ruledOutBy }: Rival): readonly boolean[] {
    for (const [text, label] of this.#examples.slice(ruledOutBy.length)) {
      ruledOutBy.push(matches(text) !== (label === "+"));
    }
    return ruledOutBy;
  }

  #sample(shape: Shape, count: number): void {
    for (let made = 0; made < count; made++) this.#add(sampleText(shape, this.#random));
  }

  #add(text: string | undefined): void {
    if (text === undefined || this.#texts.has(text)) return;
    this.#texts.add(text);
    this.#examples.push([text, this.#isMeant(text) ? "+" : "-"]);
  }
}
