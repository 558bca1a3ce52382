import type { CharSet } from "../matching/character-sets.js";
import { type Atom, atomOf, charactersOf, codePointsOf, literalOf } from "./atom.js";

/** A pattern as the listener sees it: one item after another. */
export type Shape = readonly Item[];
export type Item = Run | Group | Choice;

/** From `min` to `max` characters of one atom. `min` is at least 1: a run that may be absent is in an optional group. */
export interface Run {
  readonly kind: "run";
  readonly atom: Atom;
  readonly min: number;
  readonly max: number;
  /** Equal for items that are built alike. */
  readonly key: string;
}

/** An optional or repeated part. */
export interface Group {
  readonly kind: "group";
  readonly body: Shape;
  readonly min: number;
  readonly max: number;
  readonly key: string;
}

export interface Choice {
  readonly kind: "choice";
  readonly options: readonly Shape[];
  readonly key: string;
}

export function keyOf(shape: Shape): string {
  let key = "";
  for (const item of shape) key += item.key;
  return key;
}

export function run(atom: Atom, min = 1, max: number = min): Run {
  return { kind: "run", atom, min, max, key: `${atom.source}{${min},${max === Infinity ? "" : max}}` };
}

export function group(body: Shape, min: number, max: number): Group {
  return { kind: "group", body, min, max, key: `(${keyOf(body)}){${min},${max}}` };
}

export function optional(body: Shape): Group {
  return group(body, 0, 1);
}

export function choice(options: readonly Shape[]): Choice {
  return { kind: "choice", options, key: `(${options.map(keyOf).sort().join("|")})` };
}

/** The shape that matches one text alone. */
export function verbatim(text: string): Shape {
  return codePointsOf(text).map((character) => run(literalOf(character)));
}

/** The shape that matches these texts alone: a class, if each is one character. */
export function anyOf(texts: readonly string[]): Shape {
  if (texts.length === 1) return verbatim(texts[0]);
  if (texts.some(({ length }) => length !== 1)) return [choice(texts.map(verbatim))];
  return [run(atomOf(charactersOf(codePointsOf(texts.join("")))))];
}

/** Every run, from left to right. */
export function runsOf(shape: Shape, runs: Run[] = []): Run[] {
  for (const item of shape) {
    if (item.kind === "run") runs.push(item);
    else if (item.kind === "group") runsOf(item.body, runs);
    else for (const option of item.options) runsOf(option, runs);
  }
  return runs;
}

/** The shape, where a run of any text no longer takes these characters. */
export function withoutInAnyText(shape: Shape, marks: CharSet): Shape {
  return shape.map((item) => {
    if (item.kind === "choice") return choice(item.options.map((option) => withoutInAnyText(option, marks)));
    if (item.kind === "group") return group(withoutInAnyText(item.body, marks), item.min, item.max);
    return item.atom.set.has(0x10ffff) ? run(atomOf(item.atom.set.without(marks)), item.min, item.max) : item;
  });
}

export function shortestLength(shape: Shape): number {
  let length = 0;
  for (const item of shape) {
    if (item.kind === "choice") length += Math.min(...item.options.map(shortestLength));
    else length += item.min * (item.kind === "run" ? 1 : shortestLength(item.body));
  }
  return length;
}

/** How many texts a shape matches, at most. */
export function countTexts(shape: Shape): number {
  return shape.reduce((product, item) => {
    if (item.kind === "choice") return product * item.options.reduce((sum, option) => sum + countTexts(option), 0);
    if (item.max === Infinity) return Infinity;
    const each = item.kind === "run" ? item.atom.set.size : countTexts(item.body);
    let count = 0;
    for (let rounds = item.min; rounds <= item.max && count < Infinity; rounds++) count += each ** rounds;
    return product * count;
  }, 1);
}
