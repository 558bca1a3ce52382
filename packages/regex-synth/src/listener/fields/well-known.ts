// A few fields that have a standard. They matter where a handful of values cannot show what the standard allows: three
// addresses may have no digit, and the fourth will. Each explains its values as well as their own fields do, and is
// shorter to describe. It can stand anywhere in a format, and falls to a negative example like any other reading.
import { parsePattern } from "../../matching/parse-pattern.js";
import { atomOf, CLASSES, charactersOf, codePointsOf, setOf } from "../../shapes/atom.js";
import { anyOf, choice, group, optional, run, type Shape, verbatim } from "../../shapes/shape.js";
import { shapeOf } from "../../shapes/shape-of.js";
import { ACCENTED_LATIN, casesOfAll, classOfAll } from "./alphabets.js";
import { type Cut, distinct, fieldOf, type Reading, takeFromAll } from "./field.js";
import { digits } from "./numbers.js";
import { marksOf, outlineOf } from "./tokens.js";

interface Standard {
  /** What each value must start with to be taken for it. Default: the last of the `patterns`. */
  readonly sign?: string;
  /** The first that takes all the values is the best reading. */
  readonly patterns: readonly string[];
  /** The reading that checks values too. */
  readonly ranged?: string;
}

const HOST = "(?:[0-9A-Za-z-]+\\.)+[A-Za-z]{2,}";
const PATH = "(?:/[0-9A-Za-z._%/-]*)?";
const OCTET = "(?:25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])";
const MEDIA_NAME = "[0-9A-Za-z][0-9A-Za-z.+_-]*";
const VERSION = "[0-9]+\\.[0-9]+\\.[0-9]+";
const VERSION_LABELS = "[0-9A-Za-z-]+(?:\\.[0-9A-Za-z-]+)*";
const FILE_TYPES =
  "avi|bmp|css|csv|docx?|flac|gif|gz|html?|jpe?g|js|json|md|mov|mp[34]|od[pst]|pdf|png|pptx?|py|svg|tiff?|ts|txt|wav|web[mp]|xlsx?|xml|ya?ml|zip";

function inEachCase(pattern: (hex: string) => string): string[] {
  return ["[0-9a-f]", "[0-9A-F]", "[0-9A-Fa-f]"].map(pattern);
}

const STANDARDS: Readonly<Record<string, Standard>> = {
  "mail address (RFC 5322, as commonly used)": { patterns: [`[0-9A-Za-z._%+-]+@${HOST}`] },
  "web address (RFC 3986)": {
    patterns: [`https?://${HOST}${PATH}`, `https?://[0-9A-Za-z.-]+(?::[0-9]+)?(?:[/?#][0-9A-Za-z._~%/?#&=+:@-]*)?`],
  },
  "host name (RFC 1123)": {
    sign: "(?:[0-9a-z-]+\\.)+(?:com|org|net|edu|gov|info|biz|io|dev|app|uk|de|fr|jp|cn|ru|br|nl|eu|au)(?![a-z])",
    patterns: ["(?:[0-9a-z-]+\\.)+[a-z]{2,}"],
  },
  "IPv4 address (RFC 791)": {
    sign: `${OCTET}(?:\\.${OCTET}){3}(?!\\.?[0-9])`,
    patterns: ["[0-9]{1,3}(?:\\.[0-9]{1,3}){3}"],
    ranged: `${OCTET}(?:\\.${OCTET}){3}`,
  },
  "IPv6 address in lower case (RFC 5952)": {
    sign: "(?=[0-9a-f:]*::|(?:[0-9a-f]+:){7})(?=[0-9a-f:]*[0-9a-f]{3})[0-9a-f]{0,4}(?::[0-9a-f]{0,4}){2,7}",
    patterns: ["[0-9a-f]{1,4}(?::[0-9a-f]{1,4}){7}", "[0-9a-f]{0,4}(?::[0-9a-f]{0,4}){2,7}"],
  },
  "UUID (RFC 9562)": { patterns: inEachCase((hex) => `${hex}{8}-${hex}{4}-${hex}{4}-${hex}{4}-${hex}{12}`) },
  "media type (RFC 6838)": {
    patterns: [`(?:application|audio|font|image|message|model|multipart|text|video)/${MEDIA_NAME}`],
  },
  "DOI (ISO 26324)": { patterns: ["10\\.[0-9]{4,9}/[0-9A-Za-z._;()/:-]+"] },
  "version with labels (Semantic Versioning)": {
    sign: `(?:0|[1-9][0-9]{0,2})(?:\\.(?:0|[1-9][0-9]{0,2})){2}(?<!\\d{3}\\.\\d{3})(?:-(?=[a-z])${VERSION_LABELS})?(?:\\+${VERSION_LABELS})?$`,
    patterns: [
      VERSION,
      `${VERSION}(?:-${VERSION_LABELS})?`,
      `${VERSION}(?:-${VERSION_LABELS})?(?:\\+${VERSION_LABELS})?`,
    ],
  },
  "decimal degrees (ISO 6709)": {
    sign: "-?(?:1[0-7][0-9]|[1-9]?[0-9])\\.[0-9]{5,8}(?![0-9/])",
    patterns: [
      "-?[0-9]{1,3}\\.[0-9]+",
      "-?(?:(?:1[0-7][0-9]|[1-9]?[0-9])\\.[0-9]+|180\\.0+)",
      "-?(?:[1-8]?[0-9]\\.[0-9]+|90\\.0+)",
    ],
  },
  "offset from UTC (RFC 3339)": { sign: "[+-][01][0-9]:(?:00|30|45)$", patterns: ["[+-][0-9]{2}:[0-9]{2}"] },
};

/** How much shorter a standard is to describe than its fields, once three values fit it. */
const GAIN = 3;

function compile(pattern: string): { shape: Shape; whole: RegExp } {
  return { shape: shapeOf(parsePattern(pattern)), whole: new RegExp(`^(?:${pattern})$`) };
}

function compileStandards(): { start: RegExp; forms: (ReturnType<typeof compile> & { checksRange: boolean })[] }[] {
  return Object.values(STANDARDS).map(({ sign, patterns, ranged }) => ({
    start: new RegExp(`^(?:${sign ?? patterns.at(-1)})`),
    forms: patterns.concat(ranged ?? []).map((pattern) => ({ ...compile(pattern), checksRange: pattern === ranged })),
  }));
}

let compiled: ReturnType<typeof compileStandards> | undefined;

export function* standardFields(texts: readonly string[]): Generator<Cut> {
  compiled ??= compileStandards();
  for (const { start, forms } of compiled) {
    const values = takeFromAll(texts, start);
    const fitting = values ? forms.filter(({ whole }) => values.every((value) => whole.test(value))) : [];
    if (!values || fitting.length === 0) continue;
    const score = Math.min(GAIN, 1.5 * (distinct(texts).length - 1) - 0.5);
    const readings = fitting.map(
      ({ shape, checksRange }, rank): Reading => ({ shape, score: score - 1.5 * rank, checksRange, isKnown: true }),
    );
    yield { values, field: fieldOf(readings) };
  }
}

const FILE_NAME = new RegExp(`^[\\w-]*\\.(?:${FILE_TYPES})$`);

/** A file's ending is any, or else one of those seen. Names with no outline in common may be any too. */
export function* fileNames(texts: readonly string[]): Generator<Cut> {
  const values = takeFromAll(texts, FILE_NAME);
  if (!values) return;
  const stems = values.map((value) => value.split(".")[0]);
  const hasStem = stems.some(Boolean);
  if (hasStem && (stems.includes("") || distinct(stems.map(outlineOf)).length < 2)) return;
  const start = [...(hasStem ? [run(atomOf(setOf("0-9A-Za-z_-")), 1, Infinity)] : []), ...verbatim(".")];
  const seen = distinct(values.map((value) => value.split(".")[1])).map(verbatim);
  const endings = seen.length > 1 ? [[run(CLASSES.lowerOrDigit, 1, Infinity)], [choice(seen)]] : seen;
  const readings = endings.map((ending, rank) => ({ shape: [...start, ...ending], score: 2.5 - rank, isKnown: true }));
  yield { values, field: fieldOf(readings) };
}

/** Units that come in families, so that two members bring in the others. */
const UNIT_FAMILIES = [
  "Ki Mi Gi Ti",
  "B KB MB GB TB",
  "B kB MB GB TB",
  "B KiB MiB GiB TiB",
  "ns us ms s",
  "h m s",
  "ms s m h d w",
  "px em rem % pt vh vw",
  "mm cm m km",
  "mg g kg",
  "Hz kHz MHz GHz",
  "°C °F",
].map((family) => family.split(" "));
const UNITS = distinct([...UNIT_FAMILIES.flat(), ..."‰ ° EUR USD GBP CHF kr zł Kč Ft lei".split(" ")]);
const NUMBER = /^(\p{Sc}\s?)?([-+]?)(0|[1-9]\d*)(\.\d+)?(?!\.?\d|[, ]\d{3}(?!\d))/u;
const UNIT = /^(\s?)(°?\p{L}+|[%‰°\p{Sc}])/u;

function ifSome(values: readonly string[], shape: Shape): Shape {
  return values.every(Boolean) ? shape : values.some(Boolean) ? [optional(shape)] : [];
}

/** A measure has any length, though three may happen to have two digits each. Its sign, fraction or unit shows it. */
export function* quantities(texts: readonly string[]): Generator<Cut> {
  if (!texts.every((text) => NUMBER.test(text))) return;
  const rows = texts.map((text) => [...(NUMBER.exec(text) ?? [])]);
  const [values, currencies, signs, , fractions] = rows[0].map((_, at) => rows.map((row) => row[at] ?? ""));
  if (distinct(currencies).length > 1) return;
  const places = distinct(fractions.filter(Boolean).map(({ length }) => length - 1));
  const isFixed = places.length === 1 && fractions.every(Boolean) && texts.length > 2;
  const number = [
    ...verbatim(currencies[0]),
    ...ifSome(signs, [run(atomOf(charactersOf(codePointsOf(signs.join("")))))]),
    digits(1, Infinity),
    ...ifSome(fractions, [...verbatim("."), isFixed ? digits(places[0]) : digits(1, Infinity)]),
  ];
  const tails = texts.map((text, at) => UNIT.exec(text.slice(values[at].length).replace(/^,\d+/, "")) ?? ["", "", ""]);
  const [spaces, units] = [1, 2].map((at) => tails.map((tail) => tail[at]));
  const hasUnits = units.every((unit) => UNITS.includes(unit) || /^\p{Sc}$/u.test(unit));
  const varies = (places.length > 0 && !isFixed) || distinct(signs).length > 1;
  if (!varies && !hasUnits && !currencies[0]) return;
  const isKnown = hasUnits || currencies[0] !== "";
  yield { values, field: fieldOf([{ shape: number, score: varies && texts.length > 1 ? 1.5 : 1, isKnown }]) };

  const seen = distinct(units);
  const whole = values.map((value, at) => value + tails[at][0]);
  if (!hasUnits || whole.some((value, at) => !texts[at].startsWith(value))) return;
  const family = seen.length > 1 ? UNIT_FAMILIES.find((all) => seen.every((unit) => all.includes(unit))) : undefined;
  const readings = [family ?? seen, seen].map((words, rank) => ({
    shape: [...number, ...ifSome(spaces, verbatim(spaces.find(Boolean) ?? "")), ...anyOf(words)],
    score: 1.5 - rank,
    isKnown: true,
  }));
  yield { values: whole, field: fieldOf(readings) };
}

/** Amounts of a few units that keep coming back, as in `1h30m` and `5m10s`. They may keep one order. */
export function* amounts(texts: readonly string[]): Generator<Cut> {
  const values = takeFromAll(texts, /^(?:\d+\p{L}{1,2})+(?![\p{L}\d])/u);
  if (!values) return;
  const rows = values.map((value) => value.split(/\d+/).slice(1));
  const units = distinct(rows.flat());
  if (distinct(rows.map(({ length }) => length)).length < 2 || rows.flat().length < 2 * units.length) return;
  const order = rows.reduce((a, b) => (b.length > a.length ? b : a));
  const keepsOrder = rows.every((row) => distinct(order.filter((unit) => row.includes(unit))).join() === row.join());
  const amountOf = (some: readonly string[]): Shape => [digits(1, Infinity), ...anyOf(some)];
  const ordered = keepsOrder ? [order.map((unit) => optional(amountOf([unit])))] : [];
  const shapes = [...ordered, [group(amountOf(units), 1, Infinity)]];
  yield { values, field: fieldOf(shapes.map((shape, rank) => ({ shape, score: 3 - rank, isKnown: true }))) };
}

/** Values with nothing in common, such as the settings `8080`, `debug` and `https://a.org/v1`, may be any text. */
export function* freeText(texts: readonly string[]): Generator<Cut> {
  const ends = texts.map((text) => /[;,.]$/.exec(text)?.[0]);
  const values = ends[0] && distinct(ends).length === 1 ? texts.map((text) => text.slice(0, -1)) : texts;
  const outlines = values.map(outlineOf);
  const marks = marksOf(values);
  const isMixed = outlines.some((each) => /^0[.0]*$/.test(each)) && outlines.some((each) => /^a$|^a\.a$/.test(each));
  if (!isMixed || distinct(outlines).length < 3 || /[([{<"]/.test(marks.join(""))) return;
  const isName = marks.every((mark) => "-._".includes(mark));
  if (marks.length < 2) return;
  const spaces = charactersOf(codePointsOf("\n ").filter((code) => !marks.includes(String.fromCharCode(code))));
  const set = isName ? classOfAll(values.join("")) : spaces.negate();
  yield { values, field: fieldOf([{ shape: ifSome(values, [run(atomOf(set), 1, Infinity)]), score: 1 }]) };
}

/** A given name and a family name. Either may have accents or be double-barrelled, though no example is. */
export function* personalNames(texts: readonly string[]): Generator<Cut> {
  const values = takeFromAll(texts, /^\p{Lu}\p{Ll}+(?:-\p{Lu}\p{Ll}+)?(?: \p{Lu}\p{Ll}+(?:-\p{Lu}\p{Ll}+)?){1,3}$/u);
  if (!values || values.length < 3) return;
  const columns = values.map((value) => value.split(" "));
  const counts = columns.map(({ length }) => length);
  if (distinct(counts).length > 1 || columns[0].some((word, at) => columns.every((row) => row[at] === word))) return;
  const shown = casesOfAll(values.join(""));
  const { upper, lower } = ACCENTED_LATIN.lower.isSupersetOf(shown.lower) ? ACCENTED_LATIN : shown;
  const word = [run(atomOf(upper)), run(atomOf(lower), 1, Infinity)];
  const name = [...word, optional([...verbatim("-"), ...word])];
  const shape = columns[0].flatMap((_, at) => (at === 0 ? name : [...verbatim(" "), ...name]));
  yield { values, field: fieldOf([{ shape, score: 0.5, isKnown: true }]) };
}
