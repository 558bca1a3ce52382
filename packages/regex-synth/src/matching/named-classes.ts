import { type CharSet, nativeSet } from "./character-sets.js";

const GRAPH = "[^\\p{White_Space}\\p{Cc}\\p{Cs}\\p{Cn}]";

/** Python's classes as JavaScript spells them, by their names in lower case. */
const PROPERTIES: ReadonlyMap<string, string> = new Map(
  Object.entries({
    alnum: "[\\p{Alphabetic}\\p{Nd}]",
    alpha: "\\p{Alphabetic}",
    alphabetic: "\\p{Alphabetic}",
    any: "\\p{Any}",
    ascii: "\\p{ASCII}",
    blank: "[\\t\\p{Zs}]",
    cntrl: "\\p{Cc}",
    digit: "\\p{Nd}",
    emoji: "\\p{Emoji}",
    extendedpictographic: "\\p{Extended_Pictographic}",
    graph: GRAPH,
    lower: "\\p{Lowercase}",
    lowercase: "\\p{Lowercase}",
    print: `[${GRAPH}\\p{Zs}]`,
    punct: "\\p{P}",
    space: "\\p{White_Space}",
    upper: "\\p{Uppercase}",
    uppercase: "\\p{Uppercase}",
    whitespace: "\\p{White_Space}",
    word: "[\\p{Alphabetic}\\p{M}\\p{Nd}\\p{Pc}\\p{Join_Control}]",
    xdigit: "[\\p{Nd}\\p{Hex_Digit}]",
  }),
);

/** The names that mean something else inside `[:…:]`. */
const POSIX_CLASSES: ReadonlyMap<string, string> = new Map(
  Object.entries({
    alnum: "[\\p{Alphabetic}0-9]",
    digit: "[0-9]",
    punct: "[[\\p{P}\\p{S}]--\\p{Alphabetic}]",
    xdigit: "[0-9A-Fa-f]",
  }),
);

const QUALIFIERS: ReadonlyMap<string, readonly string[]> = new Map([
  ["", ["gc", "sc"]],
  ["gc", ["gc"]],
  ["generalcategory", ["gc"]],
  ["sc", ["sc"]],
  ["script", ["sc"]],
  ["scx", ["scx"]],
  ["scriptextensions", ["scx"]],
]);

/** Python compares names without case, spaces, hyphens and underscores. */
function loose(name: string): string {
  return name.replace(/[ _-]/g, "").toLowerCase();
}

function titleCase(name: string): string {
  const words = name
    .trim()
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .split(/[ _-]+/);
  return words.map((word) => word.charAt(0).toUpperCase() + word.slice(1).toLowerCase()).join("_");
}

function isKnown(source: string): boolean {
  try {
    new RegExp(source, "v");
    return true;
  } catch {
    return false;
  }
}

/** The characters of `\p{NAME}`: a general category, a script or a common binary property. */
export function propertySet(name: string): CharSet | undefined {
  const [, qualifier = "", value] = /^(?:([\w -]+)[:=])?([\w -]+)$/.exec(name) ?? [];
  if (value === undefined) return undefined;
  const source =
    PROPERTIES.get(loose(name)) ??
    QUALIFIERS.get(loose(qualifier))
      ?.map((key) => `\\p{${key}=${titleCase(value)}}`)
      .find(isKnown);
  return source === undefined ? undefined : nativeSet(source);
}

/** The characters of `[:NAME:]`. */
export function posixSet(name: string): CharSet | undefined {
  const source = POSIX_CLASSES.get(loose(name));
  return source === undefined ? propertySet(name) : nativeSet(source);
}

/** Whether a class holds one case of the letters only, such as `\p{Lu}`. */
export function namesOneCase(name: string): boolean {
  return /(?:^|[:=])(?:l[ult]|(?:upper|lower|title)(?:case(?:letter)?)?)$/.test(loose(name));
}
