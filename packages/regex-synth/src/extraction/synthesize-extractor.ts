// From marked spans to a pattern that finds them. The spans' own format comes from the listener for real values, and
// the delimiters that all marks share are kept. Where that also finds unmarked text, the search takes the cheapest cure: a condition on the text before or after, or
// a narrower format, for which the unmarked finds are negative examples.
//
//   from [10.0.0.7] to 10.0.0.9      The format finds both addresses, so the pattern starts with `(?<=from )`.
import { phrase, quote } from "@x/contracts";
import { check } from "../check.js";
import { type HasTime, type SearchLimits, startClock } from "../listener/budget.js";
import { distinct, type Reading } from "../listener/fields/field.js";
import { digits } from "../listener/fields/numbers.js";
import { searchFields } from "../listener/fields/search.js";
import { outlineOf } from "../listener/fields/tokens.js";
import { pickSample } from "../listener/pick-varied.js";
import { RegexError } from "../regex-error.js";
import { atomOf, charactersOf, codePointsOf } from "../shapes/atom.js";
import { backtracksExponentially } from "../shapes/backtracking.js";
import { plainer } from "../shapes/plainer.js";
import { printShape } from "../shapes/print-shape.js";
import { choice, group, optional, run, type Shape, verbatim } from "../shapes/shape.js";
import { contextsOf, guardOf, MAX_CONTEXT, type Side } from "./contexts.js";
import { delimitersOf } from "./delimiters.js";

const MAX_CHARACTERS = 1_000_000;
const MAX_TEXT_LENGTH = 20_000;
const MAX_ROUNDS = 3;
const FORMATS_TRIED = 10;
const CONTEXTS_TRIED = 8;
/** What a mere list of the spans costs. It is the last resort. */
const LIST_COST = 30;
/** What a pattern gains by keeping to the delimiters that all the marks share. */
const DELIMITED_GAIN = 6;

/** A text, and every span to find in it. A text with no spans says that nothing in it is to be found. */
export interface MarkedText {
  readonly text: string;
  /** As for `text.slice(start, end)`. */
  readonly spans: readonly (readonly [start: number, end: number])[];
}

/** What `synthesizeExtractor` found. */
export interface Extractor {
  /** To search with. Each match is a span; the text around it is only looked at. */
  readonly pattern: string;
  /** The part of `pattern` for the span itself. */
  readonly spanPattern: string;
  /**
   * Set if `pattern` keeps to delimiters that all the marks share. It finds whatever stands between them, so a text where
   * it finds something and `pattern` finds nothing may hold a value of a form that was not marked.
   */
  readonly delimited?: string;
  /** Set if it finds the marked values and no others: a list of them, and no rule. */
  readonly isList?: true;
}

interface Trial {
  readonly extractor: Extractor;
  readonly score: number;
}

/** The first place where a pattern's finds and the marks differ. */
interface Mistake {
  readonly index: number;
  readonly text: string;
  readonly isMarked: boolean;
}

/**
 * A pattern that finds the marked spans and no others. Throws `no-extractor` if it finds no such pattern.
 *
 * @example
 * const { pattern } = synthesizeExtractor([
 *   { text: "from 10.0.0.7 to 10.0.0.9", spans: [[5, 13]] },
 *   { text: "sent from 172.16.4.20", spans: [[10, 21]] },
 * ]);
 * "to 8.8.8.8 from 1.2.3.4".match(new RegExp(pattern, "gu")); // ["1.2.3.4"]
 */
export function synthesizeExtractor(texts: readonly MarkedText[], limits: SearchLimits = {}): Extractor {
  const hasTime = startClock(check.known(limits, { signal: true, timeBudget: true }));
  const marked = checkMarked(texts);
  const spans = marked.flatMap(({ text, spans }) => spans.map(([start, end]) => ({ text, start, end })));
  const values = distinct(spans.map(({ text, start, end }) => text.slice(start, end))).sort();
  const sideOf = (isLeft: boolean): Side => ({
    isLeft,
    neighbours: spans.map(({ text, start, end }) =>
      isLeft
        ? [...text.slice(Math.max(0, start - MAX_CONTEXT), start)].reverse()
        : [...text.slice(end, end + MAX_CONTEXT)],
    ),
    edges: values.map((value) => [...value].at(isLeft ? 0 : -1)).join(""),
  });
  const [left, right] = [sideOf(true), sideOf(false)];
  const afters = contextsOf(right).slice(0, CONTEXTS_TRIED);
  const delimiters = delimitersOf(left, right, values);
  const list = [choice(values.toSorted((a, b) => b.length - a.length).map(verbatim))];
  const guarded = (shape: Shape): string => guardOf(left, shape) + printShape(shape) + afters[0].source;
  const formats = formatsOf(values, marked, guarded, hasTime);

  // Digits, dates and addresses are what they look like. Any other field is whatever stands between its delimiters.
  const isStandard = formats[0]?.isKnown === true && distinct(values.map(outlineOf)).length === 1;
  const isNumber = values.every((value) => /^\d+$/.test(value));
  const isFirm = isNumber || (isStandard && !delimiters?.areKey);
  const between = delimiters?.alike && { shape: delimiters.alike, score: isFirm ? -DELIMITED_GAIN : 1 };
  if (delimiters && isNumber) formats.unshift({ shape: [digits(1, Infinity)], score: 1 });
  const shapes = formats.concat(between ?? [], { shape: list, score: (formats[0]?.score ?? 0) - LIST_COST });
  const trials = shapes
    .flatMap(({ shape, score }) => {
      const isBetween = shape === between?.shape;
      const spanPattern = printShape(isBetween ? shape : withFirmEnd(plainer(shape), right.edges));
      const trialOf = (before: string, after: string, bonus: number, isDelimited: boolean): Trial => ({
        extractor: {
          pattern: before + spanPattern + after,
          spanPattern,
          ...(isDelimited &&
            delimiters?.anything && { delimited: before + printShape(delimiters.anything) + delimiters.after }),
          ...(shape === list && { isList: true as const }),
        },
        score: score + bonus,
      });
      const befores = contextsOf(left, shape).slice(0, CONTEXTS_TRIED);
      const loose = (isBetween ? [] : befores).flatMap((before) =>
        afters.map((after) => trialOf(before.source, after.source, -before.cost - after.cost, false)),
      );
      if (!delimiters) return loose;
      const before = delimiters.before || befores[0].source;
      const after = delimiters.after || (isBetween ? "" : afters[0].source);
      // Where the delimiters also stand around unmarked text, more of what comes before them may tell the two apart.
      const longer = befores.filter(({ source }) => source.startsWith("(?<=") && source.length > before.length);
      const delimited = longer.map(({ source, cost }) => trialOf(source, after, DELIMITED_GAIN - cost, true));
      return [trialOf(before, after, DELIMITED_GAIN, true), ...delimited, ...loose];
    })
    .sort((a, b) => b.score - a.score);
  // With no extractor yet there is nothing to return early, so only an abort ends this loop.
  for (const { extractor } of trials) {
    hasTime();
    if (mistakesOf(extractor.pattern, marked).next().done) return extractor;
  }
  const [{ index, text, isMarked }] = mistakesOf(trials[0].extractor.pattern, marked);
  throw new RegexError(
    "no-extractor",
    phrase`No pattern was found for just these spans. The likeliest ${isMarked ? "misses" : "also finds"} ${quote(text)} in text ${index}. Check that every span is marked, and marked alike.`,
  );
}

/** The spans' formats. Each round adds those that take what the last one's best missed, and refuse its stray finds. */
function formatsOf(
  values: readonly string[],
  marked: readonly MarkedText[],
  patternOf: (shape: Shape) => string,
  hasTime: HasTime,
): Reading[] {
  const formats: Reading[] = [];
  const sample = [...pickSample({ positives: values, negatives: [] }).values];
  const strays: string[] = [];
  for (let round = 0; round < MAX_ROUNDS && (round === 0 || hasTime()); round++) {
    const found = searchFields(sample, strays, hasTime).filter(({ shape }) => !backtracksExponentially(shape));
    if (found.length === 0) break;
    // Scores of different samples do not compare, so each round's are taken from its own best.
    const best = found[0].score + (found[0].repairCost ?? 0);
    formats.push(...found.slice(0, FORMATS_TRIED).map((format) => ({ ...format, score: format.score - best })));
    const whole = new RegExp(`^(?:${printShape(found[0].shape)})$`, "u");
    const missed = values.filter((value) => !whole.test(value) && !sample.includes(value));
    const unmarked = [...mistakesOf(patternOf(found[0].shape), marked)].flatMap(({ text, isMarked }) =>
      isMarked || values.includes(text) ? [] : text,
    );
    if (missed.length + unmarked.length === 0) break;
    sample.push(...missed.slice(0, 4));
    strays.push(...distinct(unmarked).sort().slice(0, 8));
  }
  return formats;
}

/** Keeps a last run off the sentence's punctuation: `[a-z./]+` becomes `[a-z./]*[a-z/]`, unless a span ends in a dot. */
function withFirmEnd(shape: Shape, lastCharacters: string): Shape {
  const last = shape.at(-1);
  if (!last) return shape;
  if (last.kind === "choice")
    return shape.with(-1, choice(last.options.map((each) => withFirmEnd(each, lastCharacters))));
  if (last.kind === "group")
    return last.max === 1 ? shape.with(-1, group(withFirmEnd(last.body, lastCharacters), last.min, 1)) : shape;
  const punctuation = charactersOf(codePointsOf(" .,;:!?)'\"")).without(charactersOf(codePointsOf(lastCharacters)));
  const firm = last.atom.set.without(punctuation);
  if (last.max < Infinity || last.min > 1 || firm.isEmpty || firm.equals(last.atom.set)) return shape;
  return [...shape.slice(0, -1), optional([last]), run(atomOf(firm))];
}

function* mistakesOf(pattern: string, marked: readonly MarkedText[]): Generator<Mistake> {
  const search = new RegExp(pattern, "gu");
  for (const [index, { text, spans }] of marked.entries()) {
    const unfound = new Map(spans);
    for (const { 0: found, index: start } of text.matchAll(search)) {
      if (unfound.get(start) === start + found.length) unfound.delete(start);
      else yield { index, text: found, isMarked: false };
    }
    for (const [start, end] of unfound) yield { index, text: text.slice(start, end), isMarked: true };
  }
}

function checkMarked(texts: readonly MarkedText[]): MarkedText[] {
  const invalid = (problem: ReturnType<typeof phrase> | string): RegexError =>
    new RegexError("invalid-example", problem);
  if (!Array.isArray(texts)) throw invalid("The marked texts must be a list of { text, spans }.");
  let characters = 0;
  const marked = texts.map((given: MarkedText, index): MarkedText => {
    if (
      typeof given?.text !== "string" ||
      !Array.isArray(given.spans) ||
      given.spans.some((span) => !Array.isArray(span))
    )
      throw invalid(phrase`Marked text ${index} needs a text, and spans as a list of [start, end].`);
    const { text } = given;
    characters += text.length;
    if (text.length > MAX_TEXT_LENGTH || characters > MAX_CHARACTERS) {
      throw new RegexError(
        "limit-exceeded",
        phrase`The limit is marked texts of ${MAX_TEXT_LENGTH} characters each, and ${MAX_CHARACTERS} in all. Mark a few lines.`,
      );
    }
    const spans: MarkedText["spans"] = given.spans.toSorted(([a], [b]) => a - b);
    spans.forEach(([start, end], at) => {
      const isInside =
        Number.isInteger(start) && Number.isInteger(end) && start >= 0 && start < end && end <= text.length;
      if (!isInside || !text.slice(start, end).isWellFormed())
        throw invalid(
          phrase`Marked text ${index} has the span [${start}, ${end}], which is empty, outside it, or cuts a character.`,
        );
      if (at > 0 && start < spans[at - 1][1])
        throw invalid(phrase`Marked text ${index} has spans that overlap at ${start}.`);
    });
    return { text, spans };
  });
  if (!marked.some(({ spans }) => spans.length > 0)) throw invalid("No span is marked. Mark at least one.");
  return marked;
}
