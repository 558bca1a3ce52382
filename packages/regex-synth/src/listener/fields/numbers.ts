// Numbers as people write them: within a range, in groups of three, or split in two parts of a fixed total length.
import { characterRange } from "../../matching/character-sets.js";
import { atomOf, CLASSES } from "../../shapes/atom.js";
import { choice, group, optional, type Run, run, type Shape, verbatim } from "../../shapes/shape.js";
import { tail } from "../probability.js";
import { COSTS } from "./costs.js";
import { type Cut, distinct, fieldOf, type Reading, sum, takeFromAll, urnScore } from "./field.js";

const { digit, nonZero } = CLASSES;

/** The ranges that people know by heart, widest first: a negative example then picks the widest that leaves it out. */
const RANGES = [
  [1900, 2099],
  [0, 65535],
  [0, 255],
  [0, 180],
  [0, 100],
  [0, 90],
  [0, 59],
  [0, 32],
  [1, 31],
  [0, 23],
  [1, 12],
  [1, 10],
] as const;

export function digits(min: number, max: number = min): Run {
  return run(digit, min, max);
}

function digitBetween(low: number, high: number): Run {
  return run(atomOf(characterRange(0x30 + low, 0x30 + high)));
}

/** The numerals from `low` to `high`, of one width: `00` to `23` is `[01][0-9]` or `2[0-3]`. */
function sameWidthOptions(low: string, high: string): Shape[] {
  if (low === "") return [[]];
  const [first, last] = [Number(low[0]), Number(high[0])];
  const after = (head: number, from: string, to: string): Shape[] =>
    sameWidthOptions(from, to).map((rest) => [digitBetween(head, head), ...rest]);
  if (first === last) return after(first, low.slice(1), high.slice(1));
  const [zeros, nines] = ["0", "9"].map((filler) => filler.repeat(low.length - 1));
  const [from, to] = [low.endsWith(zeros) ? first : first + 1, high.endsWith(nines) ? last : last - 1];
  return [
    ...(from > first ? after(first, low.slice(1), nines) : []),
    ...(from <= to ? [[digitBetween(from, to), ...(zeros ? [digits(zeros.length)] : [])]] : []),
    ...(to < last ? after(last, zeros, high.slice(1)) : []),
  ];
}

/** Whether a number is filled with zeros to the width of the largest. */
export type Padding = "always" | "never" | "either";

export function rangeShape(low: number, high: number, padding: Padding): Shape {
  const widest = String(high).length;
  const optionsOfWidth = (width: number): Shape[] => {
    const [from, to] = [width === 1 ? low : Math.max(low, 10 ** (width - 1)), Math.min(high, 10 ** width - 1)];
    return from <= to ? sameWidthOptions(String(from), String(to)) : [];
  };
  const options =
    padding === "never" ? optionsOfWidth(widest) : sameWidthOptions(String(low).padStart(widest, "0"), String(high));
  for (let width = widest - 1; width > 0 && padding !== "always"; width--) {
    if (width === 2 && low === 0) return [choice([...options, [optional([run(nonZero)]), digits(1)]])];
    options.push(...optionsOfWidth(width));
  }
  return options.length === 1 ? options[0] : [choice(options)];
}

/** Padding that the values do not show either way is `unshown`. */
export function paddingOf(values: readonly string[], width: number, unshown: Padding): Padding {
  const isPadded = values.some((value) => /^0./.test(value));
  const isBare = values.some((value) => value.length < width);
  if (isPadded) return isBare ? "either" : "always";
  return isBare ? "never" : unshown;
}

/** Readings of a run of digits as a number in a range. `open` is the score of the best reading as mere digits. */
export function rangeReadings(values: readonly string[], open: number): Reading[] {
  const longest = Math.max(...values.map(({ length }) => length));
  if (longest > 5) return [];
  const [least, most] = [Math.min(...values.map(Number)), Math.max(...values.map(Number))];
  // `07` is in no range of three digits, since its padding shows the width.
  const spare = values.some((value) => /^0./.test(value)) ? [0] : [0, 1];
  const readings: Reading[] = RANGES.filter(
    ([low, high]) => low <= least && most <= high && spare.includes(String(high).length - longest),
  ).map(([low, high], rank) => ({
    shape: rangeShape(low, high, paddingOf(values, String(high).length, "never")),
    score: open - 3.3 - 0.05 * rank,
    justBeyond: String(high + 1),
  }));
  if (least < most && String(most).length === longest) {
    const padding = paddingOf(values, longest, "never");
    for (const low of distinct([Math.min(least, 1), least]))
      readings.push({ shape: rangeShape(low, most, padding), score: open - 4.5 - readings.length / 100 });
  }
  return readings;
}

/** Many small numbers, none over 255, are bytes: 241 is far likelier as one of 256 values than as three digits. */
export function byteReadings(values: readonly string[]): Reading[] {
  const [least, most] = [Math.min(...values.map(Number)), Math.max(...values.map(Number))];
  if (values.length < 6 || least >= 100 || most < 100 || most > 255 || values.some((value) => /^0./.test(value)))
    return [];
  const score = sum(values.map(({ length }) => length * Math.LN10 - Math.log(256))) - 4;
  return [
    { shape: [digits(1, 3)], score },
    { shape: rangeShape(0, 255, "never"), score: score - 1.5, checksRange: true },
  ];
}

/** `1,299`, `12 450 000`, and India's `5,85,888`. */
export function* groupedNumbers(texts: readonly string[]): Generator<Cut> {
  const marks = texts.flatMap((text) => /^\d{1,3}([,.'’_ \xa0\u2009\u202f])\d\d/.exec(text)?.[1] ?? []);
  for (const mark of distinct(marks)) {
    const thousand = [...verbatim(mark), digits(3)];
    const lakhs = optional([group([...verbatim(mark), digits(2)], 0, Infinity), ...thousand]);
    const styles: [groups: string, shape: Shape, cost: number][] = [
      [`(?:[${mark}]\\d{3})+`, [group(thousand, 0, Infinity)], 3],
      [`(?:[${mark}]\\d{2})*[${mark}]\\d{3}`, [lakhs], 5],
    ];
    for (const [groups, rest, cost] of styles) {
      const values = takeFromAll(texts, new RegExp(`^(?:[1-9]\\d{0,2}${groups}(?!\\d)|\\d+)`));
      if (!values?.some((value) => value.includes(mark)) || values.some((value) => /^0./.test(value))) continue;
      const lengths = values.map((value) => value.replaceAll(mark, "").length);
      // With one length throughout, as in `123.456.789`, the groups are those of a code.
      if (values.length > 2 && distinct(lengths).length === 1) continue;
      const score = urnScore(lengths, (length) => tail(length, 4)) - cost;
      const either = (first: Shape): Shape => [choice([[digits(4, Infinity)], [...first, ...rest]])];
      const [loose, strict] = [[digits(1, 3)], [run(nonZero), optional([digits(1, 2)])]];
      const isAlwaysGrouped = !values.some((value) => /\d{4}/.test(value));
      const readings = [
        { shape: either(loose), score: score - 1.5 },
        { shape: [...loose, ...rest], score: isAlwaysGrouped ? score : -Infinity },
        {
          shape: [choice([verbatim("0"), [...strict, ...rest]])],
          score: isAlwaysGrouped ? score - 2.5 : -Infinity,
        },
      ];
      yield { values, field: fieldOf(readings.filter((reading) => reading.score > -Infinity)) };
    }
  }
}

/** Two numbers that share a fixed count of digits, as area code and subscriber do: `30-123456`, `4101-2345`. */
export function* splitNumbers(texts: readonly string[]): Generator<Cut> {
  const values = takeFromAll(texts, /^\d+[- /]\d+/);
  if (
    !values ||
    values.length < 3 ||
    distinct(values.map((value) => value.length + value.replace(/\d/g, ""))).length > 1
  )
    return;
  const total = values[0].length - 1;
  const splits = values.map((value) => value.search(/\D/));
  if (total < 5 || total > 12 || distinct(splits).length === 1) return;
  const mark = verbatim(values[0][splits[0]]);
  const options = Array.from({ length: total - 1 }, (_, at) => [digits(at + 1), ...mark, digits(total - at - 1)]);
  yield {
    values,
    field: fieldOf([{ shape: [choice(options)], score: urnScore(splits, () => 1 / total) - COSTS.splitNumber }]),
  };
}
