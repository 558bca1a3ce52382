// Reads a call's arguments: one literal, or keys and values one by one.
import { escapePattern, isJsonArray, isJsonObject, type JsonValue, jsonEntries, jsonObject } from "@x/contracts";
import { parseLiteral } from "../json/literal.js";
import type { ToolSchema } from "./argument-types.js";
import type { CallGrammar, ParameterGrammar, ValueGrammar } from "./grammar.js";
import { type Captures, comes, hasTag, match, matchSome, startsWithToken } from "./pattern.js";
import { TOKEN_START, withoutFences } from "./reply-text.js";
import type { Reading, Source } from "./source.js";

const STRUCTURE = /["'[\]{}<\ud800]/gu;
const IN_DOUBLE_QUOTES = /["\\]/g;
const IN_SINGLE_QUOTES = /['\\]/g;
const SCALAR_END = /[^\w.+-]/g;

/** Reads one literal, and no further than its last character. */
export function* readLiteral(source: Source, quote?: string): Reading<JsonValue | undefined> {
  const first = yield* source.skipSpace();
  const start = source.position;
  if (/[\w+-]/.test(first)) yield* source.skipTo(SCALAR_END);
  else if (!first || first.search(STRUCTURE) < 0 || !(yield* skipNested(source, quote))) return undefined;
  const text = source.since(start);
  const value = parseLiteral(text, quote);
  return value !== undefined && text.includes(TOKEN_START) ? unfenced(value) : value;
}

function unfenced(value: JsonValue): JsonValue {
  if (typeof value === "string") return withoutFences(value);
  if (isJsonArray(value)) return value.map(unfenced);
  if (!isJsonObject(value)) return value;
  return jsonObject(jsonEntries(value).map(([key, item]) => [withoutFences(key), unfenced(item)]));
}

/** Goes past a string, a list or an object. It gives up at a tag outside a string, which shows a missing bracket. */
function* skipNested(source: Source, quote: string | undefined): Reading<boolean> {
  let depth = 0;
  do {
    const sign = source.advanceTo(STRUCTURE) || (yield* source.skipTo(STRUCTURE));
    if (quote !== undefined && (yield* source.take(quote))) {
      if (!(yield* skipPast(source, quote))) return false;
      continue;
    }
    if (sign === "" || sign === "<" || sign === TOKEN_START) return false;
    source.skip(1);
    if (sign === "[" || sign === "{") depth++;
    else if (sign === "]" || sign === "}") depth--;
    else {
      const ends = sign === '"' ? IN_DOUBLE_QUOTES : IN_SINGLE_QUOTES;
      for (let found = ""; found !== sign; source.skip(1)) {
        found = source.advanceTo(ends) || (yield* source.skipTo(ends));
        if (found === "\\") source.skip(1);
        if (found === "" || (found === "\\" && (yield* source.peek()) === "")) return false;
      }
    }
  } while (depth > 0);
  return true;
}

function* skipPast(source: Source, text: string): Reading<boolean> {
  const first = new RegExp(escapePattern(text[0]), "gu");
  for (; yield* source.skipTo(first); source.skip(1)) if (yield* source.take(text)) return true;
  return false;
}

/** Reads the keys and values of one call, up to its tail. */
export class ParameterReader {
  private readonly values = new Map<string, JsonValue>();

  constructor(
    private readonly source: Source,
    private readonly calls: CallGrammar,
    private readonly parameters: ParameterGrammar,
    private readonly schema: ToolSchema,
  ) {}

  *read(): Reading<[string, JsonValue][] | undefined> {
    const { source, values } = this;
    for (;;) {
      const [frame, key] = yield* this.takeKey();
      if (!frame || key === undefined) return [...values];
      const value = frame.closer.length === 0 ? yield* this.readBare(key) : yield* this.readEnclosed(frame, key);
      if (value === undefined || values.has(key)) return undefined;
      values.set(key, value);
      const isSeparated = yield* match(source, this.parameters.separator);
      if (!isSeparated) return [...values];
    }
  }

  private *takeKey(): Reading<[ValueGrammar?, string?]> {
    const { source, calls } = this;
    // Where a key is a tag of its own, the tail would pass for one.
    if (calls.tail.length > 0 && (yield* comes(source, calls.tail.slice(0, 1)))) return [];
    for (const frame of this.parameters.values) {
      const captures = yield* match(source, frame.opener);
      if (captures) return [frame, captures.key];
    }
    return [];
  }

  private *readBare(key: string): Reading<JsonValue | undefined> {
    const value = yield* readLiteral(this.source, this.parameters.quote);
    return typeof value === "string" ? this.schema.fromString(key, value) : value;
  }

  private *readEnclosed(frame: ValueGrammar, key: string): Reading<JsonValue | undefined> {
    let text = yield* this.readText(frame, { key });
    if (text === undefined) return undefined;
    const [before, after] = frame.padding;
    if (text.startsWith(before)) text = text.slice(before.length);
    if (text.endsWith(after)) text = text.slice(0, text.length - after.length);
    if (frame.holds === "literal") return parseLiteral(text);
    return frame.holds === "text" ? this.schema.fromString(key, text) : this.schema.fromBareText(key, text);
  }

  /**
   * A value is not escaped, and so may hold its own closer. It ends at the first one that the call goes on from.
   * Where that is missing, it ends before the tail, or before the key of a parameter that the call still lacks.
   */
  private *readText({ closer, triggers }: ValueGrammar, known: Captures): Reading<string | undefined> {
    const { source, calls } = this;
    const start = source.position;
    const isTagged = hasTag(closer) || closer[0].text === "<";
    let holdsCloser = false;
    let holdsCall = false;
    for (let sign = yield* source.skipTo(triggers); sign; sign = yield* source.skipTo(triggers)) {
      const end = source.position;
      if (yield* match(source, closer, known)) {
        const closed = source.position;
        const key = yield* this.nextKey();
        // After a mere quotation mark, a key that the tool lacks may as well be code inside the value.
        if (key !== undefined && !isTagged && this.schema.isDeclared && !this.schema.declares(key)) return undefined;
        if (key === undefined && !isTagged && (yield* this.comesUnknownCall())) return undefined;
        if (key !== undefined || (yield* this.endsCall(isTagged))) {
          source.seek(end);
          const text = source.since(start);
          source.seek(closed);
          return holdsCall ? undefined : withoutFences(text);
        }
        holdsCloser = true;
      } else if (isTagged) {
        const key = yield* this.nextKey();
        const isNext = key !== undefined && key !== known.key && this.schema.declares(key) && !this.values.has(key);
        if (isNext || (hasTag(calls.tail) && (yield* comes(source, calls.tail)))) {
          const text = withoutFences(source.since(start));
          return holdsCloser || holdsCall || text.trimEnd().endsWith(`</${known.key}>`) ? undefined : text;
        }
        holdsCall ||= yield* this.comesCall();
      }
      source.seek(end + sign.length);
    }
    return undefined;
  }

  /** A value in which a call's own token starts a call to a tool has most likely run on into the next call. */
  private *comesCall(): Reading<boolean> {
    for (const { pattern } of this.calls.openers) {
      const name = startsWithToken(pattern) ? (yield* comes(this.source, pattern))?.name : undefined;
      if (name !== undefined && this.schema.hasTool(name)) return true;
    }
    return false;
  }

  /** In `code='f('a'), g('b')'`, only the list of tools tells that `g` is no further call. */
  private *comesUnknownCall(): Reading<boolean> {
    const { tail, next } = this.calls;
    const name = next && (yield* comes(this.source, [...tail, ...next]))?.name;
    return name !== undefined && this.schema.isDeclared && !this.schema.hasTool(name);
  }

  private *nextKey(): Reading<string | undefined> {
    const start = this.source.position;
    const [, key] = (yield* match(this.source, this.parameters.separator)) ? yield* this.takeKey() : [];
    this.source.seek(start);
    return key;
  }

  /** Code is full of `')`, so after a quotation mark all of what ends a call must follow. */
  private *endsCall(isTagged: boolean): Reading<boolean> {
    const { source } = this;
    const { tail, next, closer } = this.calls;
    const start = source.position;
    yield* match(source, this.parameters.separator);
    const { length } = yield* matchSome(source, tail);
    let ends =
      length > 0 && (isTagged || hasTag(tail.slice(0, length)) || Boolean(next && (yield* comes(source, next))));
    if (!ends) {
      const closed = length > 0 ? yield* matchSome(source, closer) : [];
      // A reply that is cut may have been in the middle of the value.
      const isWhole = isTagged || (length > 0 && closed.length === closer.length);
      ends =
        closed.some((at) => closer[at].isTag) ||
        ((yield* source.skipSpace()) === "" && (isWhole || source.ending === "stop"));
    }
    source.seek(start);
    return ends;
  }
}
