// The delimiters that all the marks share: brackets, `pid=`, `Setting up `, the start of a line. Five marked values
// seldom show all that a field may hold, but its delimiters say where it is.
import { classOfAll } from "../listener/fields/alphabets.js";
import { distinct } from "../listener/fields/field.js";
import { isWord } from "../listener/fields/tokens.js";
import { atomOf, charactersOf, codePointsOf, setOf } from "../shapes/atom.js";
import { optional, run, type Shape } from "../shapes/shape.js";
import { look, type Side } from "./contexts.js";

/** Fewer marks share their neighbours by chance. */
const MIN_MARKS = 3;
const PAIRS = ["()", "[]", "{}", "<>", '""', "''"];
/** Punctuation, then one word or two, and the space that shows them to be whole. */
const KEYWORD = /^[^\p{L}\p{N}]*[\p{L}_]+(?:[ -][\p{L}_]+)?(?![\p{L}\p{N}_\0]) ?/u;
/** Up to a second space, since padding varies. */
const PUNCTUATION = /^(?:(?! {2})[^\p{L}\p{N}\0])*/u;

export interface Delimiters {
  /** Lookarounds. That of a side which shares nothing is empty. */
  readonly before: string;
  readonly after: string;
  /** They name the field, as `host=` does. */
  readonly areKey: boolean;
  /** Whatever stands between them, and the same if it starts as the marked values do. */
  readonly anything: Shape | undefined;
  readonly alike: Shape | undefined;
}

/** What all the spans have on one side, nearest first. A last `\0` says that a word goes on past it in some. */
function sharedText({ neighbours }: Side): string {
  const isShared = (character: string, at: number): boolean =>
    character.length === 1 && !"\r\n".includes(character) && neighbours.every((beside) => beside[at] === character);
  const differs = neighbours[0].findIndex((character, at) => !isShared(character, at));
  const length = differs < 0 ? neighbours[0].length : differs;
  const goesOn = neighbours.some((beside) => isWord(beside[length] ?? " "));
  return neighbours[0].slice(0, length).join("") + (goesOn ? "\0" : "");
}

export function delimitersOf(left: Side, right: Side, values: readonly string[]): Delimiters | undefined {
  const shared = [left, right].map(sharedText);
  const [opening, closing] = shared.map((text) => PUNCTUATION.exec(text)?.[0] ?? "");
  const [key, unit] = shared.map((text) => KEYWORD.exec(text)?.[0]);
  const isPair = PAIRS.includes(opening[0] + closing[0]);
  const startsLine = left.neighbours.every(([nearest = "\n"]) => "\r\n".includes(nearest));
  if (left.neighbours.length < MIN_MARKS - Number(isPair)) return undefined;
  const isKeyed = key !== undefined && opening.trim() !== "";
  const isSetting = isKeyed && !isPair && /^ ?[=:]/.test(opening);
  const before = isPair ? opening.trimEnd() : (key ?? opening);
  // A word in capitals after a value, such as `HTTPS`, is more often the next value.
  const isEnough =
    isPair || isKeyed || startsLine || (key !== undefined && key.length > 6 && !/\p{Ll}/u.test(unit ?? ""));
  const after = isEnough ? closing.trimEnd() : (unit?.trimEnd() ?? closing.trimEnd());
  if (!startsLine && before.trim() + after === "") return undefined;

  const text = values.join("");
  // A full stop or a colon that ends a word may also stand inside one, as in `python3.11.`.
  const endsWord = !text.includes(" ") && right.neighbours.every(([, next = " "]) => /\s/.test(next));
  const ends = /^[.:]/.test(after) && endsWord ? [" "] : distinct(right.neighbours.map(([nearest = "\n"]) => nearest));
  const stops = [
    ...ends,
    "\r",
    "\n",
    ...[" ", before[0] ?? " "].filter((mark) => !text.includes(mark) && !isWord(mark)),
  ];
  const isBounded = (startsLine || before !== "") && ends.every((mark) => !isWord(mark) && !text.includes(mark));
  const inside = charactersOf(codePointsOf(stops.join(""))).negate();
  const anything = [run(atomOf(inside), 1, Infinity)];
  const firsts = classOfAll(left.edges + (left.edges.toUpperCase() + left.edges.toLowerCase()));
  // After a mere word, a number still starts with a digit: `size 12` is a size, and `size of` is none.
  const isFree = !isPair && (isSetting || (key !== undefined && /\p{L}{2}/u.test(text)));
  const lookAt = (side: Side, marks: string): string =>
    marks &&
    look(
      side,
      "=",
      codePointsOf(marks).map((code) => charactersOf([code])),
    );
  return {
    before: startsLine ? look(left, "!", [setOf("\r\n").negate()]) : lookAt(left, before),
    after: lookAt(right, after),
    areKey: isSetting,
    anything: isBounded ? anything : undefined,
    alike: !isBounded ? undefined : isFree ? anything : [run(atomOf(firsts.intersect(inside))), optional(anything)],
  };
}
