import { phrase } from "../phrase.js";
import { BaseError } from "../problems.js";
import { type JsonErrorClass, type JsonValue, jsonObject, MAX_JSON_DEPTH, WholeFloat } from "./json-value.js";

/** Python's own limit, which keeps the quadratic conversion of digits quick. */
const MAX_INTEGER_DIGITS = 4300;

const NUMBER = /-?(?:0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?/y;
const WORDS: readonly (readonly [string, JsonValue])[] = [
  ["true", true],
  ["false", false],
  ["null", null],
  ["NaN", Number.NaN],
  ["Infinity", Number.POSITIVE_INFINITY],
  ["-Infinity", Number.NEGATIVE_INFINITY],
];

/** Reads JSON values from any place in a text, as Python's `json` module does. */
export class JsonReader {
  readonly #text: string;
  readonly #Failure: JsonErrorClass;
  position: number;

  constructor(text: string, position = 0, Failure: JsonErrorClass = BaseError) {
    this.#Failure = Failure;
    this.#text = text;
    this.position = position;
  }

  /** Reads one value, and the white space on both sides of it. */
  readValue(depth = 0): JsonValue {
    this.#skipSpace();
    const value = this.#readBareValue(depth);
    this.#skipSpace();
    return value;
  }

  expectEnd(): void {
    if (this.position < this.#text.length) this.#fail("the end of the text");
  }

  #readBareValue(depth: number): JsonValue {
    const first = this.#text[this.position];
    if (first === '"') return this.#readString();
    if (first !== "[" && first !== "{") return this.#readNumber() ?? this.#readWord();
    if (depth >= MAX_JSON_DEPTH) {
      throw new this.#Failure("limit-exceeded", `JSON is nested more than ${MAX_JSON_DEPTH} levels deep`);
    }
    if (first === "[") return this.#readItems("]", () => this.readValue(depth + 1));
    return jsonObject(this.#readItems("}", () => this.#readEntry(depth + 1)));
  }

  #readItems<Item>(close: string, readItem: () => Item): Item[] {
    const items: Item[] = [];
    this.position++;
    if (this.#take(close)) return items;
    do items.push(readItem());
    while (this.#take(","));
    if (!this.#take(close)) this.#fail(`"," or "${close}"`);
    return items;
  }

  #readEntry(depth: number): [string, JsonValue] {
    this.#skipSpace();
    if (this.#text[this.position] !== '"') this.#fail("a key in double quotes");
    const key = this.#readString();
    if (!this.#take(":")) this.#fail('":"');
    return [key, this.readValue(depth)];
  }

  #readString(): string {
    const text = this.#text;
    const start = this.position;
    let hasEscape = false;
    while (text.charCodeAt(++this.position) !== 0x22) {
      const code = text.charCodeAt(this.position);
      if (!(code >= 0x20)) this.#fail("a closing quote");
      if (code === 0x5c) {
        hasEscape = true;
        this.position++;
      }
    }
    const end = ++this.position;
    if (!hasEscape) return text.slice(start + 1, end - 1);
    try {
      return JSON.parse(text.slice(start, end)) as string;
    } catch {
      throw new this.#Failure(
        "invalid-json",
        phrase`invalid JSON: a bad escape in the string at character ${start + 1}`,
      );
    }
  }

  #readNumber(): JsonValue | undefined {
    NUMBER.lastIndex = this.position;
    const match = NUMBER.exec(this.#text);
    if (!match) return undefined;
    const [literal, fraction, exponent] = match;
    this.position += literal.length;
    const value = Number(literal);
    if (fraction || exponent) return Number.isSafeInteger(value) ? new WholeFloat(value) : value;
    // Adding zero turns -0, which no int can be, into 0.
    if (Number.isSafeInteger(value)) return value + 0;
    if (literal.length > MAX_INTEGER_DIGITS) {
      throw new this.#Failure("limit-exceeded", `a JSON integer has more than ${MAX_INTEGER_DIGITS} digits`);
    }
    return BigInt(literal);
  }

  #readWord(): JsonValue {
    const [word, value] = WORDS.find(([word]) => this.#text.startsWith(word, this.position)) ?? this.#fail("a value");
    this.position += word.length;
    return value;
  }

  #take(character: string): boolean {
    this.#skipSpace();
    if (this.#text[this.position] !== character) return false;
    this.position++;
    return true;
  }

  #skipSpace(): void {
    for (; ; this.position++) {
      const code = this.#text.charCodeAt(this.position);
      if (code !== 0x20 && code !== 0x0a && code !== 0x0d && code !== 0x09) return;
    }
  }

  #fail(expected: string): never {
    const rest = this.#text.slice(this.position, this.position + 12);
    const found = rest ? `found ${JSON.stringify(rest)} at character ${this.position + 1}` : "the text ends";
    throw new this.#Failure("invalid-json", phrase`invalid JSON: expected ${expected}, but ${found}`);
  }
}
