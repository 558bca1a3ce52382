import { isJsonObject, type JsonObject, type JsonValue, jsonEntries } from "@x/contracts";
import { ChatError } from "../../chat-error.js";
import type { Warn } from "../dataset-format.js";
import { describe } from "../describe.js";

interface Field {
  readonly key: string;
  readonly value: JsonValue;
  /** Another key that differs from this one only in spelling. */
  rival?: string;
  isTaken: boolean;
}

const PLAIN_NAME = /^[a-z_]*$/;

/** `" Tool Calls"` and `toolCalls` are `tool_calls`. */
export function plainName(name: string): string {
  if (PLAIN_NAME.test(name)) return name;
  return name
    .trim()
    .replace(/(?<=[a-z]{3})(?=[A-Z][a-z])(?<!^(?:chat|share))/g, "_")
    .toLowerCase()
    .replace(/[\s-]+/g, "_");
}

/** Null is how Parquet says that a row has no value, and the empty string is how CSV says it. */
export function isBlank(value: JsonValue | undefined): value is undefined | null | "" {
  return value === undefined || value === null || value === "";
}

/** The keys of a row or a turn, found in any spelling. It knows which were read, so that none is lost unseen. */
export class Fields {
  readonly #all: Field[] = [];
  readonly #byName = new Map<string, Field>();

  /** `renames` maps plain names to the names that the readers ask for. */
  constructor(object: JsonObject, renames?: ReadonlyMap<string, string>) {
    const rank = (key: string, name: string): number => (renames?.has(plainName(key)) ? 2 : key === name ? 1 : 0);
    for (const [key, value] of jsonEntries(object)) {
      const plain = plainName(key);
      const name = renames?.get(plain) ?? plain;
      const field: Field = { key, value, isTaken: false };
      const earlier = this.#byName.get(name);
      const lead = earlier ? rank(key, name) - rank(earlier.key, name) : 1;
      if (lead > 0) this.#byName.set(name, field);
      else if (earlier && lead === 0) earlier.rival = key;
      this.#all.push(field);
    }
  }

  static of(value: JsonValue | undefined, what: string, renames?: ReadonlyMap<string, string>): Fields {
    if (isJsonObject(value)) return new Fields(value, renames);
    throw new ChatError("invalid-row", `${what} must be an object, but is ${describe(value)}`);
  }

  get keys(): string[] {
    return this.#all.map(({ key }) => key);
  }

  peek(name: string): JsonValue | undefined {
    return this.#byName.get(name)?.value;
  }

  isTaken(name: string): boolean {
    return this.#byName.get(name)?.isTaken ?? false;
  }

  /** The first of these names that has a value. */
  find(names: readonly string[]): string | undefined {
    for (const name of names) if (!isBlank(this.peek(name))) return name;
    return undefined;
  }

  /** Reads a value as it is, blank or not. */
  take(name: string): JsonValue | undefined {
    const field = this.#byName.get(name);
    if (field?.rival !== undefined) {
      const keys = `${describe(field.key)} and ${describe(field.rival)}`;
      throw new ChatError("invalid-row", `both ${keys} could be "${name}". Rename one`);
    }
    if (field) field.isTaken = true;
    return field?.value;
  }

  /** Reads the first of these names that has a value, and the blank ones before it. */
  takeFirst(names: readonly string[]): JsonValue | undefined {
    for (const name of names) {
      const value = this.take(name);
      if (!isBlank(value)) return value;
    }
    return undefined;
  }

  /** What was not read, under its own keys. */
  rest(): [string, JsonValue][] {
    const rest: [string, JsonValue][] = [];
    for (const { key, value, isTaken } of this.#all) if (!isTaken) rest.push([key, value]);
    return rest;
  }

  warnOfRest(owner: string, warn: Warn): void {
    for (const [key, value] of this.rest()) {
      const isEmpty = isBlank(value) || value === false || (Array.isArray(value) && value.length === 0);
      if (!isEmpty) warn(`the field ${describe(key)} of ${owner} was left out`);
    }
  }
}
