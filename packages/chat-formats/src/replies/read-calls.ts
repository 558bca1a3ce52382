// Reads calls. Text that has a call's tags and cannot be read is a bad call. Text that only looks like a call, as any JSON
// does under a template that has no tag for one, is a call only if it names one of the conversation's tools.
import { isJsonObject, type JsonObject, type JsonValue, jsonEntries, jsonField, jsonObject } from "@x/contracts";
import type { ToolCall } from "../conversation.js";
import { parseLiteral } from "../json/literal.js";
import { ToolSchema } from "./argument-types.js";
import type { CallGrammar, Opener } from "./grammar.js";
import { type Captures, comes, compilePattern, hasTag, match, matchSome, type Pattern } from "./pattern.js";
import { ParameterReader, readLiteral } from "./read-arguments.js";
import type { Reading, Source } from "./source.js";

/** A call; or, for what was read, that it is a bad call or no call at all. */
export type Outcome = ToolCall | "bad" | "text";

/** Models mix up the envelopes that they have seen. */
const USUAL_ARGUMENT_KEYS = ["arguments", "parameters"];
const USUAL_KEYS = ["name", "id", "type", ...USUAL_ARGUMENT_KEYS];
const FURTHER_KEY = compilePattern(', "{key}":');
const KEY_END = /[^\w"']/g;

export class CallReader {
  constructor(
    private readonly source: Source,
    private readonly grammar: CallGrammar,
    private readonly stops: readonly Pattern[],
    private readonly tools: readonly JsonObject[],
  ) {}

  /** Reads the call that an opener starts. Nothing is taken, and nothing given, if none starts here. */
  *open({ pattern, lacks }: Opener): Reading<Outcome | undefined> {
    const { source, grammar } = this;
    const isSure = hasTag(pattern) && lacks === undefined;
    if (!isSure && this.tools.length === 0) return undefined;
    const start = source.position;
    source.hasRunOut = false;
    const captures = yield* match(source, pattern);
    if (!captures) return undefined;
    if (isSure || (grammar.envelope ? yield* this.startsEnvelope() : this.schemaOf(captures).isDeclared))
      return yield* this.read(captures, isSure, lacks !== undefined);
    source.seek(start);
    return undefined;
  }

  /** Reads the next call of a list, or else takes what closes the list. */
  *next(): Reading<Outcome | undefined> {
    const { next, closer } = this.grammar;
    this.source.hasRunOut = false;
    const captures = next && (yield* match(this.source, next));
    if (captures) return yield* this.read(captures, true);
    yield* matchSome(this.source, closer);
    return undefined;
  }

  /** Reads from the end of an opener through the call's tail. */
  *read(captures: Captures, isSure: boolean, needsTail = false): Reading<Outcome> {
    const { source } = this;
    const { envelope, parameters, tail } = this.grammar;
    const call = envelope ? yield* this.readEnvelope(isSure) : yield* this.readNamed(captures);
    if (call === "text") return call;
    const found = yield* matchSome(source, tail, captures);
    if (call === "bad" || (tail.length === 0 && (yield* this.goesOnWithKey()))) return "bad";
    const isClosed = found.length === tail.length || (found.at(-1) === tail.length - 1 && hasTag(tail.slice(-1)));
    if (isClosed || needsTail) return isClosed ? call : "text";
    // Only the tail shows that no further parameter was to come, unless the model itself stopped after a closing tag.
    const mayLackTail = !parameters || found.length > 0;
    if ((yield* source.skipSpace()) === "") {
      const isTagged = tail[0].isTag && jsonEntries(call.arguments as JsonObject).length > 0;
      return mayLackTail || (source.ending === "stop" && isTagged) ? call : "bad";
    }
    const { next = [], closer, openers } = this.grammar;
    for (const pattern of [next, closer.slice(0, 1), ...openers.map((opener) => opener.pattern), ...this.stops])
      if (mayLackTail && hasTag(pattern) && (yield* comes(source, pattern))) return call;
    return "bad";
  }

  /** Where nothing closes a call, a further key shows that its object was closed too early. */
  private *goesOnWithKey(): Reading<boolean> {
    return (yield* comes(this.source, FURTHER_KEY)) !== undefined;
  }

  private nameOf({ name = "" }: Captures): string {
    return this.grammar.isNamedById ? name.replace(/^\w+\.|:\d+$/g, "") : name;
  }

  private schemaOf(captures: Captures): ToolSchema {
    return new ToolSchema(this.tools, this.nameOf(captures));
  }

  private *readNamed(captures: Captures): Reading<Outcome> {
    const { source, grammar } = this;
    const [name, schema] = [this.nameOf(captures), this.schemaOf(captures)];
    const id = grammar.isNamedById ? captures.name : captures.id;
    if (grammar.parameters) {
      const entries = yield* new ParameterReader(source, grammar, grammar.parameters, schema).read();
      return entries ? toCall(id, name, jsonObject(entries)) : "bad";
    }
    const isEmpty = hasTag(grammar.tail) && (yield* comes(source, grammar.tail));
    const values = typed(isEmpty ? {} : yield* readLiteral(source), schema);
    return values ? toCall(id, name, values) : "bad";
  }

  /** An answer in JSON is let through at its first key, and not held back to its end. */
  private *startsEnvelope(): Reading<boolean> {
    const { source } = this;
    const start = source.position;
    yield* source.skipSpace();
    yield* source.skipTo(KEY_END);
    const key = source.since(start).trim().slice(1, -1);
    source.seek(start);
    return USUAL_KEYS.includes(key) || Boolean(this.grammar.envelope?.keys.includes(key));
  }

  private *readEnvelope(isSure: boolean): Reading<Outcome> {
    const { source, grammar } = this;
    const start = source.position - 1;
    source.seek(start);
    const object = yield* readLiteral(source);
    if (!isJsonObject(object) || !grammar.envelope) {
      const [, name = ""] = /["']\w*name["']\s*:\s*["']([^"']*)/.exec(source.since(start)) ?? [];
      return isSure || this.schemaOf({ name }).isDeclared ? "bad" : "text";
    }
    const { envelope } = grammar;
    const name = jsonField(object, envelope.name) ?? jsonField(object, "name");
    if (typeof name !== "string" || name === "") return isSure ? "bad" : "text";
    const schema = this.schemaOf({ name });
    const entries = jsonEntries(object);
    const given = entries.filter(([key]) => key === envelope.arguments || USUAL_ARGUMENT_KEYS.includes(key));
    // A key that no envelope has may be an argument in the wrong place, or show that this is a tool's definition.
    const isPlain =
      given.length < 2 && entries.every(([key]) => envelope.keys.includes(key) || USUAL_KEYS.includes(key));
    if (!isSure && !(schema.isDeclared && isPlain && given.length > 0)) return "text";
    const values = isPlain ? typed(given.at(0)?.[1] ?? {}, schema) : undefined;
    const id = jsonField(object, envelope.id ?? "id");
    return values ? toCall(typeof id === "string" ? id : undefined, name, values) : "bad";
  }
}

function toCall(id: string | undefined, name: string, values: JsonObject): ToolCall {
  return id === undefined ? { name, arguments: values } : { id, name, arguments: values };
}

/** The arguments as an object, which some models write as a string of JSON. */
function typed(given: JsonValue | undefined, schema: ToolSchema): JsonObject | undefined {
  const values = typeof given === "string" ? parseLiteral(given) : given;
  if (!isJsonObject(values)) return undefined;
  return jsonObject(
    jsonEntries(values).map(([key, value]) => [key, typeof value === "string" ? schema.fromString(key, value) : value]),
  );
}
