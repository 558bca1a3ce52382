// `JSON.parse` interns every short string, which for a list of words costs more than all their tokenizing. So that list is
// left as bytes, and only the rest of the row is parsed:
//
//     {"tokens": ["Rome", "fell"], "ner_tags": [5, 0]}    is parsed as    {"tokens": PLACEHOLDER, "ner_tags": [5, 0]}
//
// A row that is in any way unusual is parsed whole.
import { isUtf8 } from "node:buffer";
import type { RawContent, Row } from "@x/dataset-io";
import type { Utf8Words } from "@x/tokenizer-adapter";

const [SPACE, QUOTE, COMMA, COLON, OPEN_LIST, BACKSLASH, CLOSE_LIST] = Buffer.from(' ",:[\\]');
/** No file holds it, so where it comes back, the list was that very column's, and not part of some other value. */
const PLACEHOLDER = 2 ** 52 + Math.floor(Math.random() * 2 ** 51);
/** The space keeps what follows the list from becoming a part of the number. */
const PLACEHOLDER_JSON = Buffer.from(`${PLACEHOLDER} `);
const LONGEST_ROW = 2 ** 16;

const rest = new Uint8Array(LONGEST_ROW + PLACEHOLDER_JSON.length);
const unescaped = Buffer.alloc(LONGEST_ROW);
const bounds = new Int32Array(LONGEST_ROW);

/** A row's list of words. It is good until the next row is parsed. */
export class JsonWords implements Utf8Words {
  constructor(
    readonly bytes: Uint8Array,
    readonly bounds: Int32Array,
  ) {}

  get length(): number {
    return this.bounds.length / 2;
  }
}

type RowParser = (content: RawContent) => Row;

/** A parser that gives `JsonWords` in this column where it can. */
export function withJsonWords(parse: RowParser, column: string): RowParser {
  const key = Buffer.from(JSON.stringify(column));

  function parseAround(json: Uint8Array): Row | undefined {
    const start = findList(json, key);
    const list = start < 0 ? undefined : scanList(json, start);
    if (!list) return undefined;
    rest.set(json.subarray(0, start));
    rest.set(PLACEHOLDER_JSON, start);
    rest.set(json.subarray(list.end), start + PLACEHOLDER_JSON.length);
    const row = parse({ json: rest.subarray(0, json.length - (list.end - start) + PLACEHOLDER_JSON.length) });
    if (row[column] !== PLACEHOLDER) return undefined;
    row[column] = list.words;
    return row;
  }

  return (content) => {
    if (!("json" in content) || typeof content.json === "string" || content.json.length > LONGEST_ROW)
      return parse(content);
    try {
      return parseAround(content.json) ?? parse(content);
    } catch {
      // The error must be about the row as it is in the file.
      return parse(content);
    }
  };
}

/** Where the first list that follows this key starts, or -1. */
function findList(json: Uint8Array, key: Uint8Array): number {
  for (let at = json.indexOf(QUOTE); at >= 0; at = json.indexOf(QUOTE, at + 1)) {
    let same = 0;
    while (same < key.length && json[at + same] === key[same]) same++;
    if (same < key.length || json[at + same] !== COLON) continue;
    const start = afterSpaces(json, at + same + 1);
    return json[start] === OPEN_LIST ? start : -1;
  }
  return -1;
}

/** Nothing unless the list is one or more valid strings. */
function scanList(json: Uint8Array, start: number): { words: JsonWords; end: number } | undefined {
  let bytes = json;
  let size = 0;
  let allBits = 0;
  let at = start;
  do {
    at = afterSpaces(json, at + 1);
    if (json[at] !== QUOTE) return undefined;
    const first = ++at;
    let hasEscape = false;
    for (let byte = json[at]; byte !== QUOTE; byte = json[++at]) {
      if (!(byte >= SPACE)) return undefined;
      allBits |= byte;
      if (byte !== BACKSLASH) continue;
      hasEscape = true;
      at++;
    }
    bounds[size++] = first;
    bounds[size++] = at;
    if (hasEscape) {
      if (bytes === json) unescaped.set(json);
      bytes = unescaped;
      // A word is shorter without its escapes, so it fits in its own place.
      const word: string = JSON.parse(unescaped.toString("utf8", first - 1, at + 1));
      if (!word.isWellFormed()) return undefined;
      bounds[size - 1] = first + unescaped.write(word, first);
    }
    at = afterSpaces(json, at + 1);
  } while (json[at] === COMMA);
  if (json[at] !== CLOSE_LIST || (allBits >= 0x80 && !isUtf8(json))) return undefined;
  return { words: new JsonWords(bytes === json ? json : bytes.subarray(0, at), bounds.subarray(0, size)), end: at + 1 };
}

function afterSpaces(json: Uint8Array, from: number): number {
  let at = from;
  while (json[at] === SPACE) at++;
  return at;
}
