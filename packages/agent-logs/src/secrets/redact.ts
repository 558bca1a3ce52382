// Replaces credentials in any value. A stand-in is made from its secret alone, so it is the same in every row, on every
// thread and in every run.
import { hash } from "../hash.js";
import {
  type Found,
  findSecrets,
  isLiteralPassword,
  looksRandom,
  PASSWORD_NAME,
  SECRET_NAME,
  SECRET_VALUE,
} from "./find-secrets.js";

/** A credential that was replaced. */
export interface Secret {
  /** Such as `github`, `privatekey` or `password`. */
  readonly kind: string;
  /** Such as `REDACTED_5f1c09ab`. */
  readonly standIn: string;
}

/** What `redactSecrets` gives. */
export interface Redacted<Value> {
  /** Whatever holds no credential is the same object as before. */
  readonly value: Value;
  /** Each different credential, once. */
  readonly secrets: readonly Secret[];
}

/** A shorter secret is replaced only where a rule finds it. */
const SHORTEST_REPEAT = 8;

/**
 * Replaces the credentials in a text, or in all the texts of a row. The value itself is not changed.
 *
 * @example
 * redactSecrets("psql postgres://app:Tr0ub4dor@db/shop").value; // "psql postgres://app:REDACTED_…@db/shop"
 */
export function redactSecrets<Value>(value: Value): Redacted<Value> {
  const secrets = new Map<string, Secret>();
  const bare = new BareSecrets();

  function replace(text: string, found: Found[]): string {
    let result = "";
    let end = 0;
    for (const { kind, secret, at, isBare } of found.sort((a, b) => a.at - b.at || b.secret.length - a.secret.length)) {
      if (at >= end) {
        const known = secrets.get(secret) ?? { kind, standIn: standInFor(secret) };
        secrets.set(secret, known);
        if (isBare) bare.add(kind, secret);
        result += text.slice(end, at) + known.standIn;
      }
      end = Math.max(end, at + secret.length);
    }
    return end === 0 ? text : result + text.slice(end);
  }

  let result = mapTexts(value, "", (text, key) => {
    const found = findSecrets(text);
    if (SECRET_VALUE.test(text) && SECRET_NAME.test(key) && looksRandom(text)) {
      found.push({ kind: "token", secret: text, at: 0, isBare: true });
    } else if (text.length <= 128 && PASSWORD_NAME.test(key) && isLiteralPassword(text)) {
      found.push({ kind: "password", secret: text, at: 0, isBare: true });
    }
    return found.length === 0
      ? text
      : replace(
          text,
          found.filter(({ secret }) => !secret.startsWith(STAND_IN)),
        );
  });
  if (!bare.isEmpty) result = mapTexts(result, "", (text) => replace(text, bare.find(text)));
  return { value: result as Value, secrets: [...secrets.values()] };
}

const STAND_IN = "REDACTED_";

/** Few digits for a short secret, so that its stand-in cannot confirm a guess at it. */
function standInFor(secret: string): string {
  // A private key is the same key with other line breaks.
  const digits = hash(secret.replace(/\s/g, "")).toString(16).padStart(8, "0");
  return STAND_IN + digits.slice(secret.length < 20 ? -4 : -8);
}

/** Secrets to find again wherever they stand, in time that does not grow with their number. */
class BareSecrets {
  private readonly kinds = new Map<string, string>();
  /** The lengths of the secrets that start with the same four characters. */
  private readonly lengths = new Map<number, Set<number>>();
  private sieve: Uint8Array | undefined;

  get isEmpty(): boolean {
    return this.sieve === undefined;
  }

  add(kind: string, secret: string): void {
    // A password such as "postgres" is also a word.
    if (secret.length < SHORTEST_REPEAT || (secret.length < 20 && !/\d\D|\D\d|[a-z][A-Z]/.test(secret))) return;
    let start = 0;
    for (let at = 0; at < 4; at++) start = roll(start, secret.charCodeAt(at));
    this.kinds.set(secret, kind);
    this.lengths.set(start, (this.lengths.get(start) ?? new Set<number>()).add(secret.length));
    this.sieve ??= new Uint8Array(0x10000);
    this.sieve[start] = 1;
  }

  find(text: string): Found[] {
    const found: Found[] = [];
    const { sieve = [] } = this;
    for (let last = 0, start = 0; last < text.length; last++) {
      start = roll(start, text.charCodeAt(last));
      if (!sieve[start] || last < 3) continue;
      for (const length of this.lengths.get(start) ?? []) {
        const secret = text.slice(last - 3, last - 3 + length);
        const kind = this.kinds.get(secret);
        if (kind) found.push({ kind, secret, at: last - 3, isBare: false });
      }
    }
    return found;
  }
}

/** Sixteen bits that depend on the last four characters alone. */
function roll(bits: number, code: number): number {
  return ((bits << 4) ^ code) & 0xffff;
}

/** Changes every text in a value, keys too, and copies only what changes. */
function mapTexts(value: unknown, key: string, change: (text: string, key: string) => string): unknown {
  // The bytes of a picture may look like anything.
  if (typeof value === "string") return /^data:image\/\w+;base64,\S*$/.test(value) ? value : change(value, key);
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return value;
  if (Array.isArray(value)) {
    const items = value.map((item) => mapTexts(item, key, change));
    return items.some((item, at) => !Object.is(item, value[at])) ? items : value;
  }
  const isMap = value instanceof Map;
  const entries: [string, unknown][] = isMap ? [...value] : Object.entries(value);
  let isChanged = false;
  for (const entry of entries) {
    const [name, item] = entry;
    entry[0] = change(name, "");
    entry[1] = mapTexts(item, name, change);
    isChanged ||= entry[0] !== name || !Object.is(entry[1], item);
  }
  if (!isChanged) return value;
  return isMap ? new Map(entries) : Object.fromEntries(entries);
}
