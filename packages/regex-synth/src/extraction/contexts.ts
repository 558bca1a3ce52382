// What may be asked of the text beside a span. Each condition is a lookaround of fixed width, which Python's `re` needs.
import { classOfAll, kindOfCharacter } from "../listener/fields/alphabets.js";
import { distinct } from "../listener/fields/field.js";
import { type CharSet, characterRange, NO_CHARACTER } from "../matching/character-sets.js";
import { CLASSES, charactersOf, codePointsOf, setOf } from "../shapes/atom.js";
import { printSet } from "../shapes/print-set.js";
import { runsOf, type Shape } from "../shapes/shape.js";

export const MAX_CONTEXT = 32;
const MAX_KEYWORDS = 3;
const COSTS = { keyword: 1.5, punctuation: 2.5, lineEdge: 2.5, perClass: 1, keywords: 4, noGuard: 3 } as const;

export interface Context {
  readonly source: string;
  readonly cost: number;
}

/** One side of all the spans. */
export interface Side {
  readonly isLeft: boolean;
  /** For each span, the characters beside it, nearest first. */
  readonly neighbours: readonly (readonly string[])[];
  /** The spans' own characters on this side. */
  readonly edges: string;
}

/** `sets` are nearest first. */
export function look({ isLeft }: Side, sign: "=" | "!", sets: readonly CharSet[]): string {
  return `(?${isLeft ? "<" : ""}${sign}${(isLeft ? sets.toReversed() : sets).map(printSet).join("")})`;
}

function startsWith(characters: readonly string[], sets: readonly CharSet[]): boolean {
  return sets.every((set, at) => at < characters.length && set.has(characters[at].codePointAt(0) ?? 0));
}

function isWordCharacter(character: string | undefined): boolean {
  return character !== undefined && kindOfCharacter(character) !== "symbol";
}

/**
 * A span is a whole value: `2024` is not found in `12024`, `2024-05` or `3.2024`, unless a marked one stands like that.
 * Nor does it start inside a run or a list that its shape starts with, or a search would read a long one again and again.
 */
export function guardOf(side: Side, shape: Shape = []): string {
  const edges = [...side.edges].filter(isWordCharacter).join("");
  const lead = runsOf(shape)
    .slice(0, 2)
    .find(({ max }) => max === Infinity)?.atom.set;
  if (edges === "" && !lead) return "";
  // Scripts without capitals often have no spaces either, so their letters may touch a value.
  const word = CLASSES.alphanumeric.set.union(classOfAll(edges.replace(/[^\p{Lu}\p{Ll}\p{Nd}]/gu, "")));
  const digit = CLASSES.digit.set;
  const isUnseen = (sets: readonly CharSet[]): boolean => !side.neighbours.some((beside) => startsWith(beside, sets));
  const plain = [word.union(setOf("_")), word, digit].find((set) => isUnseen([set])) ?? NO_CHARACTER;
  const touching = lead && isUnseen([lead]) ? plain.union(lead) : plain;
  const joined = (marks: CharSet, beyond: CharSet): CharSet[] => [
    charactersOf([...marks.without(touching).characters()].filter((mark) => isUnseen([characterRange(mark), beyond]))),
    beyond,
  ];
  const looped = shape.flatMap((item) => (item.kind === "group" && item.max === Infinity ? runsOf(item.body) : []));
  const joiners = setOf("-./@").union(charactersOf(looped.flatMap(({ atom }) => atom.literal ?? [])).without(word));
  const ofNumbers = /\d/.test(edges) ? setOf(",:").without(joiners) : NO_CHARACTER;
  const guards = [[touching], joined(joiners, word), joined(ofNumbers, digit)];
  return guards.flatMap((sets) => (sets[0].isEmpty ? [] : look(side, "!", sets))).join("");
}

/** What all the spans have beside them, up to each end of a word: `src=`, or a digit and a space. */
function* sharedContexts(side: Side): Generator<Context> {
  const sets: CharSet[] = [];
  let [classes, hasKeyword] = [0, false];
  for (let at = 0; side.neighbours.every((beside) => at < beside.length); at++) {
    const column = distinct(side.neighbours.map((beside) => beside[at]));
    if (column.some((character) => character.length > 1)) return;
    // A digit that every text shares is more likely chance than a rule.
    const isFixed = column.length === 1 && kindOfCharacter(column[0]) !== "digit";
    sets.push(isFixed ? characterRange(column[0].charCodeAt(0)) : classOfAll(column.join("")));
    if (!isFixed && (++classes > 3 || distinct(column.map(isWordCharacter)).length > 1)) return;
    hasKeyword ||= isFixed && classes === 0 && isWordCharacter(column[0]);
    const isCased = /[\p{Lu}\p{Ll}]/u.test(column[0]);
    if (isFixed && isCased && side.neighbours.every((beside) => isWordCharacter(beside[at + 1]))) continue;
    const cost = COSTS[hasKeyword ? "keyword" : "punctuation"] + COSTS.perClass * classes + 0.02 * at;
    yield { source: look(side, "=", sets), cost };
  }
}

/** One of a few words that keep coming back, such as `from ` and `src=`. */
function* keywordContexts(side: Side): Generator<Context> {
  const keywords = side.neighbours.map((beside) => /^\P{L}{0,3}[\p{L}]+/u.exec(beside.join(""))?.[0] ?? "");
  const words = distinct(keywords).sort();
  if (words.includes("") || words.length < 2 || words.length > Math.min(MAX_KEYWORDS, keywords.length - 1)) return;
  const looks = words.map((word) =>
    look(
      side,
      "=",
      codePointsOf(word).map((code) => characterRange(code)),
    ),
  );
  yield { source: `(?:${looks.join("|")})`, cost: COSTS.keywords };
}

/** The conditions that hold beside every span, cheapest first. The cheapest only keeps a value whole. */
export function contextsOf(side: Side, shape?: Shape): Context[] {
  const guards = guardOf(side, shape);
  const contexts = [{ source: guards, cost: 0 }, ...sharedContexts(side), ...keywordContexts(side)];
  if (side.neighbours.every(([nearest = "\n"]) => "\r\n".includes(nearest)))
    contexts.push({ source: look(side, "!", [setOf("\r\n").negate()]), cost: COSTS.lineEdge });
  if (guards) contexts.push({ source: "", cost: COSTS.noGuard });
  return contexts.sort((a, b) => a.cost - b.cost);
}
