import {
  isJsonArray,
  isJsonObject,
  isWholeFloat,
  type JsonObject,
  type JsonValue,
  jsonEntries,
  WholeFloat,
} from "@x/contracts";
import { fail, nested, spend } from "../budget.js";
import { characters, countCharacters, isText, plain, type Source, type Text, traced } from "./text.js";

/** All that a template can hold. None of it leads to a JavaScript object's properties. Numbers are as in `JsonValue`. */
export type Value =
  null | boolean | PyNumber | Text | Undefined | readonly Value[] | Sequence | Dict | Attributes | Callable;

export type PyNumber = number | bigint | WholeFloat;
export type Keywords = ReadonlyMap<string, Value>;
export type Callable = (args: readonly Value[], keywords: Keywords) => Value;

export const NO_KEYWORDS: Keywords = new Map();

/** What is missing. It prints as nothing and is false; nearly anything else fails, with the reason. */
export class Undefined {
  constructor(readonly reason: string) {}
}

/** The iterables that are not lists. A generator can be read only once. */
export class Sequence {
  constructor(
    readonly kind: "tuple" | "range" | "generator" | "dict_items" | "dict_keys" | "dict_values",
    public items: readonly Value[],
  ) {}
}

/** An object with attributes: a namespace, a loop or a cycler. */
export abstract class Attributes {
  abstract readonly kind: string;
  abstract get(name: string): Value | undefined;
}

export class Namespace extends Attributes {
  readonly kind = "Namespace";

  constructor(readonly fields: Map<Key, Value>) {
    super();
  }

  get(name: string): Value | undefined {
    return this.fields.get(name);
  }
}

export type Key = string | number | bigint | boolean | null;

/** One that is made from JSON is converted only when it is looked into, as most tools are only printed whole. */
export class Dict {
  /** Its text under `tojson` with no options. A row is rendered several times. */
  dumped: Text | undefined = undefined;

  constructor(
    private converted: ReadonlyMap<Key, Value> | undefined,
    readonly json?: JsonObject,
    readonly source?: Source,
  ) {}

  get fields(): ReadonlyMap<Key, Value> {
    this.converted ??= new Map(jsonEntries(this.json ?? {}).map(([key, value]) => [key, fromJson(value, this.source)]));
    return this.converted;
  }

  keys(): Value[] {
    return Array.from(this.fields.keys(), (key) => (typeof key === "string" ? traced(key, this.source) : key));
  }

  pairs(): Sequence[] {
    const values = [...this.fields.values()];
    return this.keys().map((key, at) => tuple([key, values[at]]));
  }
}

export function fromJson(json: JsonValue, source?: Source): Value {
  if (typeof json === "string") return traced(json, source);
  if (isJsonArray(json)) return nested(() => json.map((item) => fromJson(item ?? null, source)));
  return isJsonObject(json) ? new Dict(undefined, json, source) : json;
}

export function tuple(items: readonly Value[]): Sequence {
  return new Sequence("tuple", items);
}

export function generator(items: readonly Value[]): Sequence {
  return new Sequence("generator", items);
}

export function isList(value: Value | undefined): value is readonly Value[] {
  return Array.isArray(value);
}

/** Booleans count, as they do in Python. */
export function isNumber(value: Value): value is PyNumber | boolean {
  return typeof value === "number" || typeof value === "boolean" || typeof value === "bigint" || isWholeFloat(value);
}

export function isFloat(value: Value): boolean {
  return isWholeFloat(value) || (typeof value === "number" && !Number.isSafeInteger(value));
}

export function numberOf(value: PyNumber | boolean): number {
  return isWholeFloat(value) ? value.valueOf() : Number(value);
}

export function makeFloat(value: number): PyNumber {
  return Number.isSafeInteger(value) ? new WholeFloat(value) : value;
}

export function makeInteger(value: bigint): PyNumber {
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

export function typeName(value: Value): string {
  if (isText(value)) return "str";
  if (isNumber(value)) return typeof value === "boolean" ? "bool" : isFloat(value) ? "float" : "int";
  if (value instanceof Sequence || value instanceof Attributes) return value.kind;
  if (value instanceof Undefined) return "Undefined";
  return value === null ? "NoneType" : isList(value) ? "list" : value instanceof Dict ? "dict" : "function";
}

/** Fails for a value of the wrong type; for a missing one, with the reason that it is missing. */
export function failFor(value: Value, expected: string): never {
  return fail(value instanceof Undefined ? value.reason : `expected ${expected}, but got a ${typeName(value)}`);
}

export function asInteger(value: Value): number {
  return isNumber(value) && !isFloat(value) ? Number(value) : failFor(value, "an int");
}

export function asText(value: Value): Text {
  return isText(value) ? value : failFor(value, "a str");
}

/** What a dict files a value under. `undefined` is a key that no dict has. */
export function keyOf(value: Value): Key | undefined {
  if (isText(value)) return plain(value);
  if (isWholeFloat(value)) return value.valueOf();
  if (isList(value) || value instanceof Dict) return fail(`a ${typeName(value)} cannot be a key`);
  return value === null || isNumber(value) ? value : undefined;
}

export function makeDict(pairs: readonly (readonly Value[])[]): Dict {
  const toKey = (key: Value): Key => (key === null ? key : (keyOf(key) ?? failFor(key, "a str or a number as a key")));
  return new Dict(new Map(pairs.map(([key, value]) => [toKey(key), value])));
}

export function isTrue(value: Value): boolean {
  if (typeof value !== "object") return Boolean(value) || Number.isNaN(value);
  if (value === null || value instanceof Undefined) return false;
  if (isText(value)) return value.text !== "";
  if (isWholeFloat(value)) return value.valueOf() !== 0;
  return (
    value instanceof Attributes || (value instanceof Sequence && value.kind === "generator") || lengthOf(value) > 0
  );
}

export function lengthOf(value: Value): number {
  if (isList(value)) return value.length;
  if (isText(value)) return countCharacters(plain(value));
  if (value instanceof Dict) return value.fields.size;
  if (value instanceof Sequence && value.kind !== "generator") return value.items.length;
  return value instanceof Undefined ? 0 : failFor(value, "something with a length");
}

export function isIterable(value: Value): boolean {
  return (
    isList(value) || isText(value) || value instanceof Dict || value instanceof Sequence || value instanceof Undefined
  );
}

export function itemsOf(value: Value): readonly Value[] {
  if (isList(value)) return value;
  if (isText(value)) return characters(value);
  if (value instanceof Dict) return value.keys();
  if (!(value instanceof Sequence))
    return value instanceof Undefined ? [] : failFor(value, "something to iterate over");
  const { items } = value;
  if (value.kind === "generator") value.items = [];
  return items;
}

/** Charges for an operation whose work grows with this value, and returns the value. */
export function charged<Kind extends Value>(value: Kind): Kind {
  if (isText(value)) spend(plain(value).length >> 4);
  else if (isList(value)) spend(value.length);
  else if (value instanceof Sequence) spend(value.items.length);
  else if (value instanceof Dict && !value.json) spend(value.fields.size);
  return value;
}
