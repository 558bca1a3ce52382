// Python's values, as far as templates use them, and the questions that every operation asks of one.
import {
  isJsonArray,
  isJsonObject,
  isWholeFloat,
  type JsonObject,
  type JsonValue,
  jsonEntries,
  WholeFloat,
} from "@x/contracts";
import { fail } from "../errors.js";
import { noteReading } from "./inspection.js";
import {
  characters,
  countCharacters,
  isText,
  isTraced,
  kindOf,
  plain,
  type Source,
  sealed,
  type Text,
  traced,
} from "./text.js";

/** All that a template can hold. None of it leads to a JavaScript object's properties. Numbers are as in `JsonValue`. */
export type Value =
  null | boolean | PyNumber | Text | Undefined | readonly Value[] | Sequence | Dict | Attributes | Callable;

export type PyNumber = number | bigint | WholeFloat;
export type Keywords = ReadonlyMap<string, Value>;
export type Callable = (args: readonly Value[], keywords: Keywords) => Value;

export const NO_KEYWORDS: Keywords = new Map();

/** What is missing. It prints as nothing and is false; nearly anything else fails, with the reason. */
export class Undefined {
  readonly kind = "undefined";

  constructor(readonly reason: string) {}
}

/** The iterables that are not lists. A generator can be read only once. */
export class Sequence {
  readonly kind = "sequence";

  constructor(
    readonly type: "tuple" | "range" | "generator" | "dict_items" | "dict_keys" | "dict_values",
    public items: readonly Value[],
  ) {}
}

/** An object with attributes: a namespace, a loop or the class `dict`. */
export abstract class Attributes {
  readonly kind = "attributes";
  /** What calling it does, if it can be called. */
  readonly call: Callable | undefined = undefined;
  abstract readonly type: string;
  abstract get(name: string): Value | undefined;
}

export class Namespace extends Attributes {
  readonly type = "Namespace";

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
  readonly kind = "dict";
  /** Its text under `tojson` with no options. A row is rendered several times. */
  dumped: Text | undefined = undefined;
  /** The same under the options that it was last given. */
  laidOut: { readonly layout: string; readonly text: Text } | undefined = undefined;

  constructor(
    private converted: ReadonlyMap<Key, Value> | undefined,
    /** Whether it was given to the template, and not made by it. */
    readonly isInput = false,
    readonly json?: JsonObject,
    readonly source?: Source,
  ) {}

  get fields(): ReadonlyMap<Key, Value> {
    return this.converted ?? this.convert();
  }

  private convert(): ReadonlyMap<Key, Value> {
    if (this.source) noteReading();
    const fields = new Map<Key, Value>();
    for (const [key, value] of jsonEntries(this.json ?? {})) fields.set(key, fromJson(value, this.source));
    this.converted = fields;
    return fields;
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
  if (isJsonArray(json)) return json.map((item) => fromJson(item ?? null, source));
  return isJsonObject(json) ? new Dict(undefined, true, json, source) : json;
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

export function isUndefined(value: Value | undefined): value is Undefined {
  return kindOf(value) === "undefined";
}

export function isDict(value: Value | undefined): value is Dict {
  return kindOf(value) === "dict";
}

export function isSequence(value: Value | undefined): value is Sequence {
  return kindOf(value) === "sequence";
}

export function isAttributes(value: Value | undefined): value is Attributes {
  return kindOf(value) === "attributes";
}

export function isNamespace(value: Value): value is Namespace {
  return isAttributes(value) && value.type === "Namespace";
}

export function isTuple(value: Value): value is Sequence & { readonly type: "tuple" } {
  return isSequence(value) && value.type === "tuple";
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
  if (isSequence(value) || isAttributes(value)) return value.type;
  if (isUndefined(value)) return "Undefined";
  return value === null ? "NoneType" : isList(value) ? "list" : isDict(value) ? "dict" : "function";
}

/** Fails for a value of the wrong type; for a missing one, with the reason that it is missing. */
export function failFor(value: Value, expected: string): never {
  return fail(isUndefined(value) ? value.reason : `expected ${expected}, but got a ${typeName(value)}`);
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
  if (isList(value) || isDict(value)) return fail(`a ${typeName(value)} cannot be a key`);
  return value === null || isNumber(value) ? value : undefined;
}

export function makeDict(pairs: readonly (readonly Value[])[]): Dict {
  const toKey = (key: Value): Key => (key === null ? key : (keyOf(key) ?? failFor(key, "a str or a number as a key")));
  return new Dict(new Map(pairs.map(([key, value]) => [toKey(key), value])));
}

export function isTrue(value: Value): boolean {
  return typeof value === "boolean" ? value : isNonEmpty(value);
}

function isNonEmpty(value: Value): boolean {
  if (typeof value !== "object") return Boolean(value) || Number.isNaN(value);
  if (value === null || isUndefined(value)) return false;
  if (isList(value)) return value.length > 0;
  if (isTraced(value)) return sealed(value) !== "";
  if (isWholeFloat(value)) return value.valueOf() !== 0;
  return isAttributes(value) || (isSequence(value) && value.type === "generator") || lengthOf(value) > 0;
}

export function lengthOf(value: Value): number {
  if (isList(value)) return value.length;
  if (isText(value)) return countCharacters(plain(value));
  if (isDict(value)) return value.fields.size;
  if (isSequence(value) && value.type !== "generator") return value.items.length;
  return isUndefined(value) ? 0 : failFor(value, "something with a length");
}

export function isIterable(value: Value): boolean {
  return isList(value) || isText(value) || isDict(value) || isSequence(value) || isUndefined(value);
}

export function itemsOf(value: Value): readonly Value[] {
  if (isList(value)) return value;
  if (isText(value)) return characters(value);
  if (isDict(value)) return value.keys();
  if (!isSequence(value)) return isUndefined(value) ? [] : failFor(value, "something to iterate over");
  const { items } = value;
  if (value.type === "generator") value.items = [];
  return items;
}
