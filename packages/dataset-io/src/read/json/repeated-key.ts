// A JSON parser keeps the last of two values under one key, and the first is lost.
import { isEscaped, isWholeFloat, MAX_JSON_DEPTH } from "@x/contracts";

const [QUOTE, SPACE] = [0x22, 0x20];

/** A key that some object in the text has twice, with different values. `keyCount` is that of its parsed value. */
export function findRepeatedKey(text: string, keyCount: number): string | undefined {
  // Counting is several times as fast as reading the text again, and settles nearly every row.
  if (countKeyEnds(text) === keyCount) return undefined;
  const open: { values: Map<string, string>; key?: string; start: number }[] = [];
  let lastText = "";
  const marks = /["{}[\]:,]/g;
  for (let mark = marks.exec(text); mark; mark = marks.exec(text)) {
    const [{ 0: character, index: at }, inner] = [mark, open[open.length - 1]];
    if (character === '"') {
      let end = text.indexOf('"', at + 1);
      while (isEscaped(text, end)) end = text.indexOf('"', end + 1);
      marks.lastIndex = end + 1;
      lastText = text.slice(at, end + 1);
    } else if (character === "{" || character === "[") open.push({ values: new Map(), start: at });
    else if (character === ":") Object.assign(inner, { key: JSON.parse(lastText), start: at + 1 });
    else {
      if (inner.key !== undefined) {
        const spelling = text.slice(inner.start, at).trim();
        if ((inner.values.get(inner.key) ?? spelling) !== spelling) return inner.key;
        inner.values.set(inner.key, spelling);
      }
      if (character !== ",") open.pop();
    }
  }
  return undefined;
}

/** The colons that follow a quote. It is too many only if a string starts with a colon. */
function countKeyEnds(text: string): number {
  let count = 0;
  for (let colon = text.indexOf(":"); colon >= 0; colon = text.indexOf(":", colon + 1)) {
    let before = colon - 1;
    while (text.charCodeAt(before) <= SPACE) before--;
    if (text.charCodeAt(before) === QUOTE && !isEscaped(text, before)) count++;
  }
  return count;
}

/** The keys of all the objects in a value. It is infinite if they nest too deep, so that one walk serves both checks. */
export function countKeys(value: unknown, depth = 0): number {
  if (typeof value !== "object" || value === null || isWholeFloat(value)) return 0;
  if (depth === MAX_JSON_DEPTH) return Number.POSITIVE_INFINITY;
  let count = 0;
  if (Array.isArray(value)) {
    for (let at = 0; at < value.length; at++)
      if (typeof value[at] === "object") count += countKeys(value[at], depth + 1);
  } else if (value instanceof Map) for (const item of value.values()) count += 1 + countKeys(item, depth + 1);
  else for (const key in value) count += 1 + countKeys((value as Record<string, unknown>)[key], depth + 1);
  return count;
}
