// A value as models write one: JSON, Python's literals, or either with bare keys and a tag for a quote.
import { isProblem, type JsonValue, jsonObject, MAX_JSON_DEPTH } from "@x/contracts";
import { parseJson } from "./json.js";

const SPACE = /\s*/y;
const BARE_KEY = /[^\s:,"'{}[\]][^\n:,"{}[\]]*/y;
const SCALAR = /[\w.+-]+/y;
const NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/;
const ESCAPE = /\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|U(000[\da-fA-F]{5}|0010[\da-fA-F]{4})|(.))/gs;
const ESCAPED: Readonly<Record<string, string>> = {
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  "/": "/",
  "\\": "\\",
  '"': '"',
  "'": "'",
};
const WORDS: Readonly<Record<string, JsonValue>> = {
  true: true,
  True: true,
  false: false,
  False: false,
  null: null,
  None: null,
};

/**
 * The value that a whole text spells; nothing if it spells none. Between two of `quote`, a string has no escapes.
 * An unknown escape is refused: in `"C:\new\dir"` it shows that the others are not meant as escapes either.
 */
export function parseLiteral(text: string, quote?: string): JsonValue | undefined {
  let at = 0;

  function scan(pattern: RegExp): string {
    pattern.lastIndex = at;
    const found = pattern.exec(text)?.[0] ?? "";
    at += found.length;
    return found;
  }

  function take(sign: string): boolean {
    scan(SPACE);
    if (!text.startsWith(sign, at)) return false;
    at += sign.length;
    return true;
  }

  function startsString(): boolean {
    scan(SPACE);
    return text[at] === '"' || text[at] === "'" || (quote !== undefined && text.startsWith(quote, at));
  }

  function readString(): string | undefined {
    if (quote !== undefined && take(quote)) {
      const [start, end] = [at, text.indexOf(quote, at)];
      at = end + quote.length;
      return end < 0 ? undefined : text.slice(start, end);
    }
    const start = at++;
    while (at < text.length && text[at] !== text[start]) at += text[at] === "\\" ? 2 : 1;
    return at < text.length ? withoutEscapes(text.slice(start + 1, at++)) : undefined;
  }

  function readItems<Item>(closer: string, readItem: () => Item | undefined): Item[] | undefined {
    const items: Item[] = [];
    while (!take(closer)) {
      const item = readItem();
      if (item === undefined) return undefined;
      items.push(item);
      if (!take(",")) return take(closer) ? items : undefined;
    }
    return items;
  }

  function readEntry(depth: number): [string, JsonValue] | undefined {
    const key = startsString() ? readString() : scan(BARE_KEY).trimEnd() || undefined;
    const value = key !== undefined && take(":") ? readValue(depth) : undefined;
    return key === undefined || value === undefined ? undefined : [key, value];
  }

  function readValue(depth: number): JsonValue | undefined {
    if (depth > MAX_JSON_DEPTH) return undefined;
    if (startsString()) return readString();
    if (take("[")) return readItems("]", () => readValue(depth + 1));
    if (!take("{")) return readScalar(scan(SCALAR));
    const entries = readItems("}", () => readEntry(depth + 1));
    // Of a key that comes twice, either value may be meant.
    return entries && new Set(entries.map(([key]) => key)).size === entries.length ? jsonObject(entries) : undefined;
  }

  const value = readValue(0);
  scan(SPACE);
  return at === text.length ? value : undefined;
}

function readScalar(word: string): JsonValue | undefined {
  if (Object.hasOwn(WORDS, word)) return WORDS[word];
  try {
    return NUMBER.test(word) ? parseJson(word) : undefined;
  } catch (error) {
    if (isProblem(error, "limit-exceeded")) return undefined;
    throw error;
  }
}

function withoutEscapes(text: string): string | undefined {
  if (!text.includes("\\")) return text;
  let isKnown = true;
  const plain = text.replace(ESCAPE, (_, byte?: string, unit?: string, point?: string, sign: string = ""): string => {
    const digits = byte ?? unit ?? point;
    if (digits !== undefined) return String.fromCodePoint(Number.parseInt(digits, 16));
    isKnown &&= sign in ESCAPED;
    return ESCAPED[sign];
  });
  return isKnown ? plain : undefined;
}
