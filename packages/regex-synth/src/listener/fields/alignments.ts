// Where the next part may end in all the texts at once. Punctuation brings texts into step, so a part ends at the first
// or one of the last of some mark; and a part that only some texts have is told by how it starts or ends.
import { distinct } from "./field.js";
import { ALPHANUMERIC, HIDDEN, literally, marksOf, outlineOf, searchFor, TOKEN } from "./tokens.js";

const MAX_MARKS = 6;
const WORD_OR_SYMBOL = new RegExp(`[${ALPHANUMERIC}]+|.${HIDDEN}*`, "gsu");

/** For each text, the length of the part. */
export type Ends = readonly number[];

function placesOf(mark: string, text: string): number[] {
  const places: number[] = [];
  for (let at = text.indexOf(mark); at >= 0; at = text.indexOf(mark, at + 1)) places.push(at);
  return places;
}

function* commonEnds(texts: readonly string[], marks: readonly string[]): Generator<Ends> {
  yield texts.map(({ length }) => length);
  for (const mark of marks) {
    const places = texts.map((text) => placesOf(mark, text));
    yield places.map((own, at) => own.find((place) => place > 0) ?? texts[at].length);
    const fewest = Math.min(...places.map(({ length }) => length));
    yield places.map((own, at) => own.at(-1) ?? texts[at].length);
    for (let count = 2; count <= Math.min(fewest, 4); count++) yield places.map((own) => own[own.length - count]);
    // Some texts have more of the mark, as with `www.` or `Dr. `.
    yield places.map((own) => (own.length > fewest ? own[own.length - fewest - 1] + mark.length : 0));
    for (const item of ["\\p{Nd}+", `[${ALPHANUMERIC}]+`]) {
      const list = searchFor(`^(?:${item})?(?:${literally(mark)}${item})*`);
      yield texts.map((text) => list.exec(text)?.[0].length ?? 0);
    }
  }
  for (const token of [TOKEN, WORD_OR_SYMBOL]) {
    const rows = texts.map((text) => text.match(token) ?? []);
    for (let count = 1; count <= 4; count++) yield rows.map((row) => row.slice(0, count).join("").length);
    yield rows.map((row) => row.slice(0, -1).join("").length);
  }
}

/** The texts have their brackets' contents hidden. */
export function alignmentsOf(texts: readonly string[]): Ends[] {
  const found = new Map<string, Ends>();
  const add = (ends: Ends): unknown => ends.some(Boolean) && found.set(ends.join(), ends);
  for (const ends of commonEnds(texts, marksOf(texts).slice(0, MAX_MARKS))) add(ends);
  const common = [...found.values()].filter((ends) => ends.every((end, at) => end > 0 || texts[at] === ""));
  const outlines = texts.map(outlineOf);
  const firsts = outlines.map((outline) => outline.slice(0, 1));
  const startings = [firsts];
  if (distinct(firsts.filter(Boolean)).length === 1) startings.push(outlines.map((outline) => outline.slice(0, 2)));
  for (const starts of startings) {
    const kinds = distinct(starts);
    for (const kind of kinds.length > 1 && kinds.length < 6 ? kinds : [])
      for (const ends of common) add(ends.map((end, at) => (starts[at] === kind ? end : 0)));
  }
  // Signs, as in `^1.2` and `~3.4`.
  add(firsts.map((first) => (/^[^0Aa]/.test(first) ? 1 : 0)));
  return [...found.values()];
}
