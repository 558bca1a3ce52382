// A validation set that shares no pattern with training, however it is spelt: `aa` must not meet `a{2}` there.
// Comparing every pair of patterns would take too long, so patterns are grouped by facts that all the spellings of one
// language share, and a group is never split.
import { check } from "../check.js";
import { type CharSet, NO_CHARACTER } from "../matching/character-sets.js";
import { parsePattern } from "../matching/parse-pattern.js";
import { runsOf, type Shape, shortestLength } from "../shapes/shape.js";
import { shapeOf } from "../shapes/shape-of.js";
import { Random } from "./random.js";

/**
 * Sets patterns apart for validation: a share under 1, or a count. There may be fewer, as the copies and spellings of a
 * pattern stay together. Both lists keep the order given.
 *
 * @example
 * splitPatterns(["aa", "b", "a{2}"], { validation: 1 }); // { train: ["aa", "a{2}"], validation: ["b"] }
 */
export function splitPatterns(
  patterns: readonly string[],
  options: { readonly validation: number; readonly seed?: number },
): { readonly train: string[]; readonly validation: string[] } {
  check.known(options, { validation: true, seed: true });
  const asked = check.number("validation", options.validation, 0);
  let room = asked < 1 ? Math.round(asked * patterns.length) : check.count("validation", asked, 1, patterns.length);
  const keys = patterns.map((pattern) => languageKey(shapeOf(parsePattern(pattern))));
  const sizes = new Map<string, number>();
  for (const key of keys) sizes.set(key, (sizes.get(key) ?? 0) + 1);
  const apart = new Set<string>();
  for (const [key, size] of new Random(check.count("seed", options.seed ?? 0, 0)).shuffle([...sizes])) {
    if (size > room) continue;
    apart.add(key);
    room -= size;
  }
  return {
    train: patterns.filter((_, at) => !apart.has(keys[at])),
    validation: patterns.filter((_, at) => apart.has(keys[at])),
  };
}

/** The lengths of the shortest and longest texts, the characters in any text, and those that can open one. */
function languageKey(shape: Shape): string {
  const characters = NO_CHARACTER.union(...runsOf(shape).map(({ atom }) => atom.set));
  return [shortestLength(shape), longestLength(shape), characters, openingCharacters(shape)].join(" ");
}

function longestLength(shape: Shape): number {
  let length = 0;
  for (const item of shape) {
    if (item.kind === "choice") length += Math.max(...item.options.map(longestLength));
    else length += item.max * (item.kind === "run" ? 1 : longestLength(item.body)) || 0;
  }
  return length;
}

function openingCharacters(shape: Shape): CharSet {
  let characters = NO_CHARACTER;
  for (const item of shape) {
    if (item.kind === "run") return characters.union(item.atom.set);
    characters = characters.union(...(item.kind === "group" ? [item.body] : item.options).map(openingCharacters));
    if (shortestLength([item]) > 0) break;
  }
  return characters;
}
