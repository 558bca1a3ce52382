import type { PatternReader } from "./pattern-reader.js";
import type { PatternNode } from "./syntax-tree.js";

export type Bounds = readonly [min: number, max: number];

const SIGNS: Readonly<Record<string, Bounds>> = { "?": [0, 1], "*": [0, Infinity], "+": [1, Infinity] };
const PYTHON_MAX_COUNT = 2 ** 32 - 2;

/** The characters after a `{` that could be part of a count. The `x` flag allows space anywhere in it. */
function readBraceContents(reader: PatternReader): string {
  let contents = "";
  for (reader.skipVerboseSpace(); reader.peek(/[\d,]/y); reader.skipVerboseSpace()) {
    contents += reader.take(/[\d,]+/y)?.[0];
  }
  return contents;
}

/** Reads a quantifier, if one stands here. Any other `{` is a literal. */
export function readBounds(reader: PatternReader): Bounds | undefined {
  const start = reader.position;
  const [sign] = reader.take(/[?*+{]/y) ?? [];
  if (sign !== "{") return sign === undefined ? undefined : SIGNS[sign];

  const contents = readBraceContents(reader);
  if (/^(?:\d+|\d*,\d*)$/.test(contents) && reader.take(/\}/y)) {
    const [low, high = low] = contents.split(",");
    const [min, max] = [Number(low), high === "" ? Infinity : Number(high)];
    if (Math.max(min, Number(high)) > PYTHON_MAX_COUNT) reader.invalid("a repeat count is too big");
    return min <= max ? [min, max] : reader.invalid("a repeat's minimum is over its maximum");
  }
  if (!contents.includes(",") && reader.peek(contents === "" ? /[deis]/y : /[<dis]/y)) {
    reader.unsupported("fuzzy matching (a literal brace is \\{)");
  }
  reader.position = start;
  return undefined;
}

/** Reads the mark that makes a quantifier lazy or possessive, and applies both. */
export function readRepeat(reader: PatternReader, body: PatternNode, [min, max]: Bounds): PatternNode {
  reader.skipVerboseSpace();
  const [mark] = reader.take(/[?+]/y) ?? [];
  // Python drops a repeat of exactly one, and its possessive mark with it.
  if (min === 1 && max === 1) return body;
  const repeat: PatternNode = { kind: "repeat", body, min, max, lazy: mark === "?" };
  return mark === "+" ? { kind: "atomic", body: repeat } : repeat;
}
