import { isJsonArray, isJsonObject, type JsonObject, type JsonValue, jsonEntries, phrase } from "@x/contracts";
import { describe, invalidRow } from "../describe.js";

/** Whether a name has only small letters and underscores. Every key of every row is asked, and a loop beats a regex. */
function isPlain(name: string): boolean {
  for (let at = 0; at < name.length; at++) {
    const code = name.charCodeAt(at);
    if (code > 122 || (code < 97 && code !== 95)) return false;
  }
  return true;
}

/** `" Tool Calls"` and `toolCalls` are `tool_calls`. */
export function plainName(name: string): string {
  if (isPlain(name)) return name;
  return name
    .trim()
    .replace(/(?<=[a-zA-Z][a-z\d])(?=[A-Z][a-z]|ID$|URL$)/g, "_")
    .toLowerCase()
    .replace(/[\s-]+/g, "_");
}

/** Null is how Parquet says that a row has no value, and the empty string is how CSV says it. */
export function isBlank(value: JsonValue | undefined): value is undefined | null | "" {
  return value === undefined || value === null || value === "";
}

/** Whether leaving a value out loses nothing. `false` and `0` are values. */
export function isEmpty(value: JsonValue | undefined): boolean {
  if (isBlank(value)) return true;
  if (isJsonArray(value)) return value.length === 0;
  return isRecord(value) && jsonEntries(value).every(([, field]) => field === null);
}

/** An object of keys and values. Rows from tables and SDKs also hold bytes and dates, which are not. */
export function isRecord(value: JsonValue | undefined): value is JsonObject {
  if (!isJsonObject(value)) return false;
  if (Object.getPrototypeOf(value) === Object.prototype) return true;
  const kind = Object.prototype.toString.call(value);
  return kind === "[object Object]" || kind === "[object Map]";
}

/** The value of a key in any spelling, for a look at an object that is not being read. */
export function peekField(value: JsonValue | undefined, name: string): JsonValue | undefined {
  return isRecord(value) ? jsonEntries(value).find(([key]) => plainName(key) === name)?.[1] : undefined;
}

/**
 * The keys of a row, a turn or a part, found in any spelling. It remembers which were taken.
 *
 * Objects have few keys and there are many objects, so lists that are searched beat a map that has to be built.
 */
export class Fields {
  /** As the row spells them. */
  readonly keys: readonly string[];
  readonly #values: readonly (JsonValue | undefined)[];
  readonly #taken: boolean[] = [];
  #untaken = 0;
  /** The name under which each key is found; none if a better spelling has that name. */
  #names: readonly (string | undefined)[];
  /** By name, a second key that has as good a claim to it. */
  #rivals: Map<string, string> | undefined;

  /** `renames` maps the user's names to the names that the readers ask for. */
  constructor(object: JsonObject, renames?: ReadonlyMap<string, string>) {
    // An SDK's objects may have keys that are `undefined`, and JSON's keys may be in a `Map`.
    const values = Object.values(object);
    const entries = values.length === 0 || values.includes(undefined) ? jsonEntries(object) : undefined;
    this.keys = entries ? entries.map(([key]) => key) : Object.keys(object);
    this.#values = entries ? entries.map(([, value]) => value) : values;
    while (this.#untaken < this.keys.length) this.#untaken = this.#taken.push(false);
    this.#names = !renames && this.keys.every(isPlain) ? this.keys : this.#settleNames(renames);
  }

  /** A renamed key comes before an exact spelling, and that before any other. */
  #settleNames(renames: ReadonlyMap<string, string> | undefined): (string | undefined)[] {
    const claims = new Map<string, { at: number; rank: number }>();
    const mapped = new Map<string, string>();
    for (const [given, name] of renames ?? []) for (const key of this.keysLike(given)) mapped.set(key, name);
    const names = this.keys.map((key, at) => {
      const renamed = mapped.get(key);
      const name = renamed ?? plainName(key);
      const rank = renamed !== undefined ? 2 : key === name ? 1 : 0;
      const earlier = claims.get(name);
      if (!earlier || rank > earlier.rank) {
        claims.set(name, { at, rank });
        this.#rivals?.delete(name);
      } else if (rank === earlier.rank) {
        this.#rivals ??= new Map();
        this.#rivals.set(name, key);
      }
      return name;
    });
    return names.map((name, at) => (claims.get(name)?.at === at ? name : undefined));
  }

  /** The keys that a user's name may mean: the one that is spelt so, or else those in any other spelling. */
  keysLike(given: string): string[] {
    if (this.keys.includes(given)) return [given];
    const plain = plainName(given);
    return this.keys.filter((key) => plainName(key) === plain);
  }

  /** Lets a key be found under another name. */
  rename(key: string, name: string): void {
    this.#names = this.#names.map((own, at) => (this.keys[at] === key ? name : own === name ? undefined : own));
  }

  /** The row's own spelling of a name. */
  keyOf(name: string): string | undefined {
    const at = this.#names.indexOf(name);
    return at < 0 ? undefined : this.keys[at];
  }

  peek(name: string): JsonValue | undefined {
    const at = this.#names.indexOf(name);
    return at < 0 ? undefined : this.#values[at];
  }

  isTaken(name: string): boolean {
    const at = this.#names.indexOf(name);
    return at >= 0 && this.#taken[at];
  }

  /** The first of these names that has a value. */
  find(names: readonly string[]): string | undefined {
    for (const name of names) if (!isBlank(this.peek(name))) return name;
    return undefined;
  }

  /** Reads a value as it is, blank or not. */
  take(name: string): JsonValue | undefined {
    const at = this.#names.indexOf(name);
    if (at < 0) return undefined;
    const rival = this.#rivals?.get(name);
    if (rival !== undefined) {
      throw invalidRow(phrase`both ${describe(this.keys[at])} and ${describe(rival)} could be "${name}". Rename one`);
    }
    return this.#takeAt(at);
  }

  /** Reads the first of these names that has a value, and the blank ones before it. */
  takeFirst(names: readonly string[]): JsonValue | undefined {
    for (const name of names) {
      const value = this.take(name);
      if (!isBlank(value)) return value;
    }
    return undefined;
  }

  /** Reads a key that the user has named: in the row's own spelling, or else in any. */
  takeKey(key: string): JsonValue | undefined {
    let at = this.keys.indexOf(key);
    if (at < 0) at = this.keys.findIndex((own) => plainName(own) === plainName(key));
    if (at < 0) return this.take(plainName(key));
    return this.#takeAt(at);
  }

  #takeAt(at: number): JsonValue | undefined {
    if (!this.#taken[at]) this.#untaken--;
    this.#taken[at] = true;
    return this.#values[at];
  }

  takeAll(): void {
    for (let at = 0; at < this.keys.length; at++) this.#takeAt(at);
  }

  get isAllTaken(): boolean {
    return this.#untaken === 0;
  }

  /** What was not taken, under its own keys. */
  rest(): [string, JsonValue][] {
    const rest: [string, JsonValue][] = [];
    for (let at = 0; at < this.keys.length; at++)
      if (!this.#taken[at]) rest.push([this.keys[at], this.#values[at] ?? null]);
    return rest;
  }
}
