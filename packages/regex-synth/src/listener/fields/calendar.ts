// Dates and times, as orders of parts with whatever separators the examples use. Knowing that `4` is a day says that
// `29` may come too, and which numbers to refuse once a negative example shows that values matter.
import { choice, type Shape, verbatim } from "../../shapes/shape.js";
import { type Cut, distinct, fieldOf, type Reading } from "./field.js";
import { digits, type Padding, paddingOf, rangeShape } from "./numbers.js";

const MONTHS = "January February March April May June July August September October November December".split(" ");
const WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(" ");

function spellingsOf(words: readonly string[]): string[][] {
  return [[...words], words.map((word) => word.toUpperCase()), words.map((word) => word.toLowerCase())];
}

function withShortForms(names: readonly string[]): string[][] {
  return [names.map((name) => name.slice(0, 3)), names].flatMap(spellingsOf);
}

const MONTH_NAMES = withShortForms(MONTHS);
/** Sets of words that are known whole, so that one member brings in the others. */
const WORD_SETS = [
  ...MONTH_NAMES,
  ...withShortForms(WEEKDAYS),
  ...spellingsOf(["AM", "PM"]),
  ...spellingsOf(["True", "False"]),
  ["st", "nd", "rd", "th"],
];

function wordsHolding(values: readonly string[], sets: readonly string[][]): Shape | undefined {
  const words = sets.find((set) => values.every((value) => set.includes(value)));
  return words && [choice(words.map(verbatim))];
}

export function* knownWords(texts: readonly string[]): Generator<Cut> {
  const values = texts.map((text) => /^[A-Za-z]*/.exec(text)?.[0] ?? "");
  const shape = wordsHolding(values, WORD_SETS);
  if (shape) yield { values, field: fieldOf([{ shape, score: 2, isKnown: true }]) };
}

/** By their letters in `strftime`, with `b` for a month's name. */
const PARTS = {
  Y: { low: 1000, high: 2999 },
  y: { low: 0, high: 99 },
  m: { low: 1, high: 12 },
  d: { low: 1, high: 31 },
  H: { low: 0, high: 23 },
  I: { low: 1, high: 12 },
  M: { low: 0, high: 59 },
  S: { low: 0, high: 59 },
} as const;
type Part = keyof typeof PARTS | "b";

/** Each order of parts, what may stand between them, and how much its fitting says. */
const ORDERS: readonly (readonly [orders: string, separator: string, gain: number])[] = [
  ["Ymd dmY mdY", "[^\\dA-Za-z]{1,2}", 3],
  ["dbY bdY Ybd dby", "[^\\dA-Za-z]{0,2}", 4],
  ["dmy mdy ymd", "[-/.]", 1.5],
  ["IMS HMS", "[:時分时]", 3],
  ["IM HM", "[:時时h]", 2],
  ["HMS HM", "\\.", -0.1],
  ["db bd", "[- ]", 3],
  ["Ym mY my md dm", "[-/年月]", 0.3],
  ["Ymd YmdHMS HMS HM dmY", "", -0.1],
];

function partSource(part: Part, isCompact: boolean): string {
  if (part === "b") return "([A-Za-z]{3,9})";
  if (part === "d" && !isCompact) return "((?<=[a-z] ) \\d|\\d\\d?)";
  return part === "Y" ? "(\\d{4})" : isCompact || "yMS".includes(part) ? "(\\d\\d)" : "(\\d\\d?)";
}

const LAYOUTS = ORDERS.flatMap(([orders, separator, gain]) =>
  orders.split(" ").map((order, rank) => {
    const parts = [...order] as Part[];
    const source = parts.map((part) => partSource(part, separator === "")).join(`(${separator})`);
    const end = parts[0] === "I" ? "(?= ?[AaPp]\\.?[Mm])" : "(?!\\d)";
    return { parts, start: new RegExp(`^${source}${end}`), gain: gain - 0.01 * rank, isCompact: separator === "" };
  }),
);

/** A part as mere digits, and as its range; nothing if a value is outside it. */
function partShapes(part: Part, values: readonly string[], padding: Padding): [Shape, Shape] | undefined {
  if (part === "b") {
    const names = wordsHolding(values, MONTH_NAMES);
    return names && [names, names];
  }
  const { low, high } = PARTS[part];
  if (values.some((value) => Number(value) < low || Number(value) > high)) return undefined;
  if (part === "Y") return [[digits(4)], [digits(4)]];
  if (values.some((value) => value.startsWith(" "))) {
    // System logs fill a day with a space.
    const filled = (wide: Shape): Shape => [choice([[...verbatim(" "), ...rangeShape(1, 9, "never")], wide])];
    return [filled([digits(2)]), filled(rangeShape(10, high, "never"))];
  }
  const own = "yMS".includes(part) ? "always" : paddingOf(values, 2, padding);
  return [[digits(own === "always" ? 2 : 1, 2)], rangeShape(low, high, own)];
}

export function* datesAndTimes(texts: readonly string[]): Generator<Cut> {
  for (const { parts, start, gain, isCompact } of LAYOUTS) {
    if (!texts.every((text) => start.test(text))) continue;
    const rows = texts.map((text) => [...(start.exec(text) ?? [])]);
    const [values, ...columns] = rows[0].map((_, at) => rows.map((row) => row[at]));
    // A day is padded as its month is. With no sign either way, a date in numbers is padded and one in words may not be.
    const paddable = parts.flatMap((part, at) => ("mdHI".includes(part) ? columns[2 * at] : []));
    const padding = paddingOf(paddable, 2, isCompact || /^[-\d:/.]+$/.test(values[0]) ? "always" : "either");
    const shapes = columns.map((column, at): [Shape, Shape] | undefined => {
      if (at % 2 === 0) return partShapes(parts[at / 2], column, padding);
      return distinct(column).length === 1 ? [verbatim(column[0]), verbatim(column[0])] : undefined;
    });
    if (shapes.includes(undefined)) continue;
    const readings = [false, true].map(
      (checksRange): Reading => ({
        shape: shapes.flatMap((pair) => pair?.[Number(checksRange)] ?? []),
        score: checksRange ? gain - 1.5 : gain,
        checksRange,
        isKnown: gain > 1,
      }),
    );
    yield { values, field: fieldOf(readings) };
  }
}
