// A spelling in the language of transformers 5, whose `parse_response` cuts a reply into fields by Python's patterns.
import { escapePattern, type JsonObject, type JsonValue, type Notice, notice, phrase, toPhrase } from "@x/contracts";
import { ChatError } from "../chat-error.js";
import { type CallSpelling, KEY, type ParameterSpelling, probeCalls } from "../labels/call-spelling.js";
import { findMarkers } from "../labels/describe-template.js";
import { sharedStart, withoutStart } from "../labels/match-text.js";
import type { ProbedTemplate } from "../labels/probed-template.js";
import { bareHeader } from "../labels/spelling.js";
import { ARGUMENT, QUESTION } from "../templates/probes.js";
import type { Grammar } from "./grammar.js";
import { compilePattern, hasTag } from "./pattern.js";
import { readableGrammar } from "./readable.js";
import { withoutFences } from "./reply-text.js";

/** What `ChatEncoder.responseTemplate` gives. */
export interface ResponseTemplate {
  /** The `response_template` of a `tokenizer_config.json`. */
  readonly template: JsonObject;
  /** Each kind of reply that transformers will not read with it, since its language cannot say how. */
  readonly notices: readonly Notice[];
}

interface CallField {
  readonly field: JsonObject;
  /** What is left in the text after the calls. */
  readonly rest?: string;
  readonly limit?: string;
}

const SLOTS = { name: "(?P<name>[\\w.:/-]+?)", id: "(?P<id>[\\w.:-]+)", key: "(?P=key)", number: "\\d+" };
const NAME_IN_ID = "(?P<id>(?:\\w+\\.)?(?P<name>[\\w.-]+)(?::\\d+)?)";
const NAME_END = "(?![\\w.-])";

/** A template's own text, with any white space between its units. */
function loose(text: string, slots = SLOTS): string {
  const units = compilePattern(text).map(({ text: unit, slot }) =>
    slot === undefined ? escapePattern(unit) : slots[slot] + (slot === "name" ? NAME_END : ""),
  );
  return units.join("\\s*");
}

function anyOf(patterns: readonly (string | undefined)[]): string {
  return `(?:${[...new Set(patterns.filter(Boolean))].join("|") || "(?!)"})`;
}

/** Words alone mark something only at the start of a reply. */
function opening(text: string): string {
  if (hasTag(compilePattern(text)) || !text.trim()) return loose(text);
  return `\\A\\s*${loose(text)}${text.endsWith("\n") ? "\\n" : ""}`;
}

export function writeResponseTemplate(template: ProbedTemplate): ResponseTemplate {
  const grammar = readableGrammar(template, true);
  const { reasoning, text, otherTexts, calls } = grammar.spelling;
  const { assistantHeaders, promptEndings = [] } = findMarkers(template);
  const anchors = [...assistantHeaders, ...promptEndings].map((ending) => bareHeader(ending, reasoning).trim());
  const starts = [...new Set(anchors)].filter((anchor) => anchor !== "" && anchor !== reasoning.opener.trim());
  if (starts.length === 0) throw inexpressible("where a reply starts");

  const stopTokens = template.tokenizer.addedTokens.filter(({ id }) => template.stopIds().includes(id));
  const stopTexts = [
    ...stopTokens.map((token) => token.text),
    ...grammar.stops.map((units) => withoutFences(units.map((unit) => unit.text).join(""))),
  ];
  const stop = anyOf(stopTexts.map(escapePattern));
  const { field, rest, limit } = (calls && callField(calls, grammar, stop)) ?? {};
  const inner = [reasoning.closer, calls?.opener ?? "", calls?.afterText ?? ""].filter((one) =>
    stopTexts.some((token) => one.includes(token)),
  );
  const goesOn =
    inner.length > 0 ? `(?!${anyOf(inner.map((one) => loose(one.slice(Math.max(0, one.search(stop))))))})` : "";
  const between = grammar.channels
    ? [loose(reasoning.closer), `${loose(text.opener).replace(/\\s\*\w+\\s\*/, "\\w+")}`]
    : [];
  const texts = [text, ...otherTexts];
  const dropped = [
    `${goesOn.replace(/\(\?P<\w+>/g, "(?:")}${stop}.*`,
    ...texts.map(({ opener }) => opening(opener)),
    `\\A\\s*${loose(reasoning.closer)}`,
    ...texts.map(({ closer }) => (hasTag(compilePattern(closer)) ? loose(closer) : undefined)),
    rest,
    ...between,
  ];
  const thought = {
    open_pattern: reasoning.opener.trim() ? opening(reasoning.opener) : `\\A(?=.*?${loose(reasoning.closer)})`,
    close_pattern: anyOf([loose(reasoning.closer), `(?=${stop})`]),
  };
  const fields = {
    [template.renderer.dialect.reasoningField ?? "reasoning_content"]: thought,
    ...(field && { tool_calls: field }),
    content: { close_pattern: anyOf(dropped), repeats: true, join: "" },
  };
  const limits = [limit, calls && pythonicValues(template, calls)].filter((found) => found !== undefined);
  return {
    template: { version: 1, defaults: { role: "assistant", content: "" }, start_anchor: starts, fields },
    notices: limits.map(cannotRead),
  };
}

/** Outside a list of Python's calls, transformers takes only JSON's spelling of a value. */
function pythonicValues({ renderer }: ProbedTemplate, { afterName }: CallSpelling): string | undefined {
  const prints = (value: JsonValue, text: string): boolean =>
    renderer.probe([QUESTION, probeCalls({ [KEY]: value })])?.text.includes(text) ?? false;
  if (afterName.trim() === "(") return undefined;
  if (prints([ARGUMENT], `['${ARGUMENT}']`)) return "an argument that is a list or an object";
  return prints([7351, null], "7351,None") ? "an argument that holds a null" : undefined;
}

function cannotRead(what: string): Notice {
  const message = phrase`transformers cannot read ${toPhrase(what)} under this template, since a response_template has no way to say how`;
  return notice("response-template-limit", message, { subject: what });
}

function inexpressible(what: string): ChatError {
  return new ChatError(
    "unsupported-content",
    phrase`a response_template has no way to say ${toPhrase(what)} under this template`,
  );
}

function toCall(name: string, values: string, id?: string): JsonObject {
  return { ...(id && { id: `{${id}}` }), type: "function", function: { name: `{${name}}`, arguments: `{${values}}` } };
}

function callField(calls: CallSpelling, { spelling, channels }: Grammar, stop: string): CallField {
  const { opener, afterName, separator, closer, envelope, parameters } = calls;
  const afterText = calls.afterText === undefined ? undefined : withoutStart(calls.afterText, spelling.text.closer);
  const atEnd = `(?=\\s*(?:${stop}|\\Z))`;
  const atStart = `(?:\\A|(?<=${loose(spelling.reasoning.closer)}))`;
  const keys = anyOf(envelope?.keys.map(escapePattern) ?? []);

  if (channels) {
    const [channel, message] = [channels.starts[0][0].text, channels.end].map((token) =>
      escapePattern(withoutFences(token)),
    );
    const open_pattern = `(?:${channel}\\w+\\s*)?${loose(opener)}${SLOTS.name}${NAME_END}.*?${message}`;
    return {
      field: {
        open_pattern,
        close_pattern: atEnd,
        repeats: true,
        content: "json",
        transform: toCall("name", "content"),
      },
    };
  }

  const isPython = afterName.trim() === "(" && parameters?.opener.trim() === "";
  const isList = /\[\s*$/.test(opener) && /^[\s)]*\]/.test(closer);
  if (isList && (envelope || isPython)) {
    const [first, late] = [opener, afterText].map((one) => one && loose(one.slice(0, one.lastIndexOf("["))));
    const item = envelope ? `\\{\\s*"${keys}"` : "[\\w.-]+\\((?:\\)|\\w+=)";
    const ending = closer.slice(closer.indexOf("]") + 1);
    const field = {
      open_pattern: `${late === "" ? "" : anyOf([first || atStart, late])}\\s*(?=\\[\\s*${first && envelope ? "\\{" : item})`,
      close_pattern: `(?<=\\]\\s*)${anyOf([loose(ending), atEnd])}`,
      content: envelope ? "json" : "python-call-list",
      transform_each: true,
      transform: envelope ? toCall(envelope.name, envelope.arguments, envelope.id) : toCall("name", "arguments"),
    };
    const isUnescaped = parameters?.values.some(({ holds }) => holds !== "literal");
    return {
      field,
      limit: isUnescaped ? "an argument that has a quotation mark, a backslash or a line break" : undefined,
    };
  }
  if (isPython) throw inexpressible("how to read Python's calls outside a list");

  // Keys and values between braces are JSON of a looser kind, and so the braces belong to the arguments.
  const isObject = parameters !== undefined && afterName.trim().endsWith("{");
  const ending = separator === undefined ? closer : sharedStart(separator, closer);
  const tail = loose(isObject ? ending.replace("}", "") : ending);
  const slots = calls.isNamedById ? { ...SLOTS, name: NAME_IN_ID } : SLOTS;
  const isJson = !parameters || isObject;
  const head = envelope
    ? `(?=\\{\\s*"${keys}")`
    : loose(`{name}${isObject ? afterName.replace(/\{\s*$/, "") : afterName}`, slots) + (isJson ? "\\s*(?=\\{)" : "");
  const next = separator === undefined ? "" : loose(separator.slice(ending.length), slots);
  const first = hasTag(compilePattern(opener)) ? loose(opener, slots) : `${atStart}\\s*${loose(opener, slots)}`;
  const plain = (pattern: string): string => pattern.replace(/\(\?P<\w+>/g, "(?:");
  const again =
    next && (hasTag(compilePattern(separator?.slice(ending.length) ?? "")) ? next : `(?<=${tail || "\\}"}\\s*)${next}`);
  const listCloser = loose(closer.slice(ending.length));
  const follows = anyOf([next && plain(`${next}\\s*${head}`), listCloser, stop, "\\Z"]);
  const closes = hasTag(compilePattern(ending)) ? tail : `${tail}(?=\\s*${follows})`;
  const hasId = calls.isNamedById || (opener + afterName).includes("{id}");
  const field = {
    open_pattern: `${anyOf([first, afterText && loose(afterText, slots), again])}\\s*${head}`,
    close_pattern: `${isJson ? "(?<=\\}\\s*)" : ""}${anyOf([plain(closes), atEnd])}`,
    repeats: true,
    ...(parameters ? parameterContent(parameters, isObject) : { content: "json" }),
    transform: envelope
      ? toCall(`content.${envelope.name}`, `content.${envelope.arguments}`, envelope.id && `content.${envelope.id}`)
      : toCall("name", "content", hasId ? "id" : undefined),
  };
  return {
    field,
    rest: listCloser && plain(`(?<=${tail || "\\}"}\\s*)${listCloser}`),
    limit: separator !== undefined && !next ? "several calls in one reply" : undefined,
  };
}

function parameterContent({ opener, values }: ParameterSpelling, isObject: boolean): JsonObject {
  if (isObject) {
    const quotes = values.filter(({ holds }) => holds === "text").map(({ closer }) => [closer, closer]);
    return { content: "json", content_args: { unquoted_keys: true, string_delims: quotes } };
  }
  const frames = [...values].sort((a, b) => b.opener.length - a.opener.length);
  const optionalSpace = (text: string): string =>
    escapePattern(text).replaceAll("\n", "\\n?").replaceAll("\\{key\\}", SLOTS.key);
  const kind = anyOf(frames.map((frame) => optionalSpace(frame.opener)));
  const closers = anyOf(frames.map((frame) => optionalSpace(frame.closer)));
  const literals = frames.filter(({ holds }) => holds === "literal");
  const parsers = Object.fromEntries(literals.map((frame) => [frame.opener, { name: "json" }]));
  return {
    content: "xml-inline",
    content_args: {
      tag_pattern: `${loose(opener)}(?P<key>[^<>"\\n]+?)(?P<kind>${kind})(?P<value>.*?)${closers}`,
      ...(literals.length > 0 && { value_parser_by: { group: "kind", parsers } }),
    },
  };
}
