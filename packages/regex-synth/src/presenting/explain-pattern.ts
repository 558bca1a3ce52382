// A pattern for someone who does not read patterns: in words, and by the texts at its edges.
import { plainest } from "../automata/alphabet.js";
import { distinct } from "../listener/fields/field.js";
import { compileMatcher } from "../matching/consistent.js";
import { parsePattern } from "../matching/parse-pattern.js";
import { RegexError } from "../regex-error.js";
import type { Atom, ClassName } from "../shapes/atom.js";
import { countTexts, type Item, keyOf, type Shape } from "../shapes/shape.js";
import { shapeOf } from "../shapes/shape-of.js";

const MAX_MATCHES = 3;
const MAX_REJECTS = 5;
const MAX_LISTED = 12;
const MAX_NUMBERS = 70_000;
const MAX_TEXT_LENGTH = 2000;
const MAX_EDITS = 200;

/** What `explainPattern` says. */
export interface Explanation {
  /** In plain English, such as `4 digits, then "-", then 2 digits`. */
  readonly reading: string;
  /** Texts at the edges of what the pattern matches whole. */
  readonly matches: readonly string[];
  /** Texts just beyond those edges. */
  readonly rejects: readonly string[];
}

/** `(s)` is the plural's ending. */
const CLASS_NAMES: Readonly<Record<ClassName, string>> = {
  any: "character(s) other than a line break",
  word: "letter(s), digit(s) or underscore(s)",
  alphanumeric: "letter(s) or digit(s)",
  letter: "letter(s)",
  upperOrDigit: "capital letter(s) or digit(s)",
  lowerOrDigit: "small letter(s) or digit(s)",
  upper: "capital letter(s)",
  lower: "small letter(s)",
  hex: "hexadecimal digit(s)",
  upperHex: "upper-case hexadecimal digit(s)",
  lowerHex: "lower-case hexadecimal digit(s)",
  digit: "digit(s)",
  nonZero: "digit(s) from 1 to 9",
};

function quoted(text: string): string {
  return text === " " ? "a space" : JSON.stringify(text);
}

function oneOf(options: readonly string[]): string {
  return options.length < 2 ? options.join("") : `${options.slice(0, -1).join(", ")} or ${options.at(-1)}`;
}

function describeClass({ set, named, negated, scripts, listed }: Atom): string {
  if (set.isAll) return "character(s) of any kind";
  const ranges = [...scripts.flatMap(({ ranges }) => ranges), ...listed];
  const others = ranges.slice(0, MAX_LISTED).flatMap(({ min, max }) => {
    const [first, last] = [min, max].map((code) => quoted(String.fromCodePoint(code)));
    return max > min + 1 ? `${first} to ${last}` : distinct([first, last]);
  });
  const members = oneOf([
    ...(named ? [CLASS_NAMES[named]] : []),
    ...others,
    ...(ranges.length > MAX_LISTED ? ["others"] : []),
  ]);
  if (negated) return `character(s) other than ${members.replaceAll("(s)", "s")}`;
  return named ? members : `of ${members}`;
}

function describeCount(min: number, max: number): string {
  if (max === Infinity) return min === 0 ? "any number of" : `${min} or more`;
  return min === max ? String(min) : `${min} ${max === min + 1 ? "or" : "to"} ${max}`;
}

function textsOf(shape: Shape): string[] {
  const after = (starts: readonly string[], ends: readonly string[]): string[] =>
    starts.flatMap((start) => ends.map((end) => start + end));
  return shape.reduce(
    (starts, item) => {
      if (item.kind === "choice") return after(starts, item.options.flatMap(textsOf));
      const each =
        item.kind === "run"
          ? Array.from(item.atom.set.characters(), (code) => String.fromCodePoint(code))
          : textsOf(item.body);
      const rounds = [starts];
      while (rounds.length <= item.max) rounds.push(after(rounds[rounds.length - 1], each));
      return rounds.slice(item.min).flat();
    },
    [""],
  );
}

/** The first and last numeral of a choice that spells a range of numbers, such as `[01][0-9]|2[0-3]`. */
function rangeOf(item: Item): [low: string, high: string] | undefined {
  if (item.kind !== "choice" || !(countTexts([item]) <= MAX_NUMBERS)) return undefined;
  const texts = textsOf([item]).sort((a, b) => Number(a) - Number(b));
  const [low, high] = [texts[0], texts[texts.length - 1]];
  const isRange =
    texts.every((text) => /^\d+$/.test(text)) && distinct(texts.map(Number)).length === Number(high) - Number(low) + 1;
  return isRange && texts.length > 4 ? [low, high] : undefined;
}

function fixedTextOf(item: Item): string | undefined {
  const isFixed = item.kind === "run" && item.atom.literal !== undefined && item.min === item.max && item.max <= 3;
  return isFixed ? textsOf([item])[0] : undefined;
}

function describeItem(item: Item): string {
  if (item.kind === "run") {
    const { atom, min, max } = item;
    const what = atom.literal === undefined ? describeClass(atom) : `of ${quoted(String.fromCodePoint(atom.literal))}`;
    return `${describeCount(min, max)} ${what.replaceAll("(s)", max > 1 ? "s" : "")}`;
  }
  if (item.kind === "choice") {
    const range = rangeOf(item);
    return range ? `a number from ${range[0]} to ${range[1]}` : `either ${oneOf(item.options.map(describePart))}`;
  }
  const part = describePart(item.body);
  if (item.max === 1) return `optionally ${part}`;
  return `${part} ${describeCount(item.min, item.max)} times`;
}

function stepsOf(shape: Shape): string[] {
  const steps: string[] = [];
  for (let at = 0; at < shape.length; ) {
    let fixed = "";
    while (at < shape.length && fixedTextOf(shape[at]) !== undefined) fixed += fixedTextOf(shape[at++]);
    if (fixed) steps.push(quoted(fixed));
    else steps.push(describeItem(shape[at++]));
  }
  return steps.length > 0 ? steps : ["nothing"];
}

function describePart(shape: Shape): string {
  const steps = stepsOf(shape);
  return steps.length > 1 || shape[0]?.kind === "group" ? `(${steps.join(", then ")})` : steps[0];
}

/** Which end of each count, class and choice a text takes. */
type Edge = "least" | "most";

function write(shape: Shape, edge: Edge): string {
  return shape.map((item) => writeItem(item, edge)).join("");
}

function writeItem(item: Item, edge: Edge, count?: number): string {
  const at = edge === "least" ? 0 : -1;
  if (item.kind === "choice") return rangeOf(item)?.at(at) ?? write(item.options.at(at) ?? [], edge);
  const times =
    count ??
    (edge === "least"
      ? item.min
      : Math.min(
          item.max,
          item.min + (item.kind === "run" && item.max < Infinity ? 100 : item.kind === "run" ? 5 : 2),
        ));
  const range = item.kind === "run" ? plainest(item.atom.set).ranges.at(at) : undefined;
  const each =
    item.kind === "group"
      ? write(item.body, edge)
      : range
        ? String.fromCodePoint(at === 0 ? range.min : range.max)
        : "";
  if (each.length * times > MAX_TEXT_LENGTH) {
    throw new RegexError(
      "limit-exceeded",
      `The limit is a pattern whose parts have ${MAX_TEXT_LENGTH} characters each.`,
    );
  }
  return each.repeat(times);
}

/** Texts with one part a step beyond its edge: a count, a range, or a character in the other case. */
function* overstepped(shape: Shape, edge: Edge): Generator<string> {
  const seen = new Set<string>();
  const parts = shape.map((item) => writeItem(item, edge));
  // Fixed text comes last, since its edge is the least news.
  const order = [...shape.entries()].sort(([, a], [, b]) => Number(!!fixedTextOf(a)) - Number(!!fixedTextOf(b)));
  for (const [at, item] of order) {
    if (seen.size === seen.add(keyOf([item])).size) continue;
    const range = rangeOf(item);
    const changes: string[] = [];
    if (range && edge === "most") changes.push(String(Number(range[1]) + 1));
    else if (item.kind === "choice") changes.push([...parts[at]].slice(1).join(""));
    else if (edge === "least" && item.min > 0) changes.push(writeItem(item, edge, item.min - 1));
    else if (edge === "most" && item.max < Infinity) changes.push(writeItem(item, edge, item.max + 1));
    else if (item.kind === "group") changes.push(...[...overstepped(item.body, edge)].slice(0, 1));
    else if (/\p{L}/u.test(parts[at])) changes.push(otherCase(parts[at]));
    else changes.push(`${parts[at]}x`);
    for (const change of changes) yield parts.with(at, change).join("");
  }
}

function otherCase(text: string): string {
  return text === text.toUpperCase() ? text.toLowerCase() : text.toUpperCase();
}

/**
 * A pattern in plain English, with a few texts on each side of its edges. Every text is checked against the pattern.
 *
 * @example
 * explainPattern("[A-Z]{2,3}-[0-9]+").reading; // '2 or 3 capital letters, then "-", then 1 or more digits'
 */
export function explainPattern(pattern: string): Explanation {
  let conditions = 0;
  const shape = shapeOf(parsePattern(pattern), () => conditions++);
  const isMatch = compileMatcher(pattern);
  const [least, most] = [write(shape, "least"), write(shape, "most")];
  const mixed = shape.map((item, at) => writeItem(item, at < shape.length / 2 ? "most" : "least")).join("");
  const [under, over] = (["least", "most"] as const).map((edge) => {
    const texts: string[] = [];
    for (const text of overstepped(shape, edge)) if (texts.push(text) === MAX_EDITS) break;
    return texts;
  });
  const beyond = Array.from({ length: Math.max(under.length, over.length) }, (_, at) => [
    over[at] ?? [],
    under[at] ?? [],
  ]).flat(2);
  return {
    reading: stepsOf(shape).join(", then ") + (conditions > 0 ? "; with lookarounds or references besides" : ""),
    matches: distinct([least, most, mixed]).filter(isMatch).slice(0, MAX_MATCHES),
    rejects: distinct([...beyond, `${most} `, ""])
      .filter((text) => !isMatch(text))
      .slice(0, MAX_REJECTS),
  };
}
