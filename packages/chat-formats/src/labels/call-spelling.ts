// How a template spells calls. Each probe differs from the first in one thing, and the template's own text is what stands
// between the probe's words. Where that text repeats a call's data, it has a slot: `{name}`, `{id}` or `{key}`.
import { escapePattern, isJsonObject, type JsonObject, type JsonValue, jsonEntries } from "@x/contracts";
import type { Message } from "../conversation.js";
import { parseLiteral } from "../json/literal.js";
import { ANSWER, ARGUMENT } from "../templates/probes.js";
import { sharedEnd, sharedStart } from "./match-text.js";

/** The template's own text in a reply of two calls: `opener` name `afterName` arguments `separator` name … `closer`. */
export interface CallSpelling {
  readonly opener: string;
  readonly closer: string;
  /** From the tool's name to its arguments. It is empty in an envelope. */
  readonly afterName: string;
  /** From the end of one call's arguments to the next call's name. Unset if the template shows one call a turn. */
  readonly separator?: string;
  /** What stands in the place of `opener` after the reply's text. Unset if no text is printed before a call. */
  readonly afterText?: string;
  /** Set where one JSON object stands for the name and the arguments. */
  readonly envelope?: Envelope;
  /** Set where the arguments are spelled one by one, and not as an object. */
  readonly parameters?: ParameterSpelling;
  /** Set where the template prints only the call's id, and so the model puts the name in that. */
  readonly isNamedById?: boolean;
}

/** The keys of a call that is one JSON object. */
export interface Envelope {
  readonly name: string;
  readonly arguments: string;
  readonly id?: string;
  /** All of them, with those that say nothing of the call. */
  readonly keys: readonly string[];
}

/** Arguments as tags or as Python's keywords: `opener` key `values[n].opener` value `values[n].closer` `separator` … */
export interface ParameterSpelling {
  readonly opener: string;
  readonly separator: string;
  readonly values: readonly ValueFrame[];
}

export interface ValueFrame {
  readonly opener: string;
  readonly closer: string;
  /** A string as it is, a literal such as `[1, "a"]`, or either, so that only the tool's schema tells. */
  readonly holds: "text" | "literal" | "either";
}

/** A turn's text from its header to its stop token, less an empty thought. */
type Print = (turn: Message) => string | undefined;

export const NAME = "look_up";
const ID = "Xq7Lm2Pa";
export const KEY = "place";
const SECOND_KEY = "region";
/** Whatever a template escapes or wraps, this shows. */
export const AWKWARD: string = "Lis'b\"o\\n\n<&é";
/** A value of each other type, and how templates print it. */
const LITERALS: readonly (readonly [JsonValue, RegExp])[] = [
  [7351, /7351/],
  [7351.5, /7351\.5/],
  [true, /true(?!")|True/],
  [null, /null(?!")|None/],
  [[7351], /\[\s*7351\s*\]/],
  [{ n: 7351 }, /\{[^{}]*7351\s*\}/],
];

export function probeCalls(...calls: JsonObject[]): Message {
  const toolCalls = calls.map((values, at) => ({ id: ID + (at + 1), name: NAME, arguments: values }));
  return { role: "assistant", content: "", toolCalls };
}

export const PLACE: JsonObject = { place: ARGUMENT };

export function learnCalls(printTurn: Print): CallSpelling | undefined {
  const isNamedById = !printTurn(probeCalls(PLACE))?.includes(NAME);
  const print: Print = (turn) =>
    printTurn(turn)
      ?.replace(new RegExp(`${ID}\\d`, "g"), isNamedById ? "{name}" : "{id}")
      .replaceAll(NAME, "{name}");
  const one = print(probeCalls(PLACE));
  if (!one?.includes("{name}") || !one.includes(ARGUMENT)) return undefined;
  const inside = learnObject(one) ?? learnParameters(one, print);
  if (!inside) return undefined;

  const { start, end, ...spelling } = inside;
  const [opener, body] = [one.slice(0, start), one.slice(start, end)];
  // A call's number may stand in it.
  const anyCall = new RegExp(escapePattern(body).replace(/\d+/g, "\\d+"));
  const two = print(probeCalls(PLACE, PLACE))?.split(anyCall) ?? [];
  const [before, ...rest] = print({ ...probeCalls(PLACE), content: ANSWER.content })?.split(anyCall) ?? [];
  return {
    opener,
    closer: two.length === 3 ? two[2] : one.slice(end),
    separator: two.length === 3 ? two[1] : undefined,
    afterText: rest.length > 0 ? before.split(ANSWER.content).at(1) : undefined,
    ...spelling,
    ...(isNamedById && { isNamedById }),
  };
}

/** A call from its name to the end of its arguments. */
interface Inside extends Pick<CallSpelling, "afterName" | "envelope" | "parameters"> {
  readonly start: number;
  readonly end: number;
}

/** The smallest object around a stretch of the text. */
function objectAround(
  text: string,
  from: number,
  to: number,
): { start: number; end: number; value: JsonObject } | undefined {
  for (let start = from - 1; start >= 0; start--) {
    if (text[start] !== "{") continue;
    for (let end = text.indexOf("}", to) + 1; end > 0; end = text.indexOf("}", end) + 1) {
      const value = parseLiteral(text.slice(start, end));
      if (isJsonObject(value)) return { start, end, value };
    }
  }
  return undefined;
}

function learnObject(one: string): Inside | undefined {
  const [name, argument] = [one.indexOf("{name}"), one.indexOf(ARGUMENT)];
  const whole = objectAround(one, Math.min(name, argument), Math.max(name, argument));
  const entries = whole ? jsonEntries(whole.value) : [];
  const keyOf = (isWanted: (value: JsonValue) => boolean): string | undefined =>
    entries.find(([, value]) => isWanted(value))?.[0];
  const nameKey = keyOf((value) => value === "{name}");
  const argumentsKey = keyOf((value) => JSON.stringify(value).includes(ARGUMENT));
  if (whole && nameKey !== undefined && argumentsKey !== undefined) {
    const keys = entries.map(([key]) => key);
    const envelope = { name: nameKey, arguments: argumentsKey, id: keyOf((value) => value === "{id}"), keys };
    return { start: whole.start, end: whole.end, afterName: "", envelope };
  }
  const values = objectAround(one, argument, argument);
  if (!values || values.start < name) return undefined;
  return { start: name, end: values.end, afterName: one.slice(name + "{name}".length, values.start) };
}

/**
 * What two arguments have between them is the end of one and the start of the other.
 *
 *     one    <call=f><key=⟦place⟧>⟦Lisbon⟧</key></call>
 *     two    …⟦Lisbon⟧</key>,<key=⟦region⟧…
 *     gives  the closer `</key>`, the separator `,` and the opener `<key=`
 */
function learnParameters(one: string, print: Print): Inside | undefined {
  const start = one.indexOf("{name}");
  const key = one.indexOf(KEY, start);
  /** The text between the key and a value, and all that follows the value. */
  function around(values: JsonObject, printed: RegExp): [string, string] | undefined {
    const text = print(probeCalls(values)) ?? "";
    const rest = text.slice(text.indexOf(KEY, start) + KEY.length);
    const found = printed.exec(rest);
    if (!found) return undefined;
    const [before, after] = [rest.slice(0, found.index), rest.slice(found.index + found[0].length)];
    return [before.replaceAll(KEY, "{key}"), after.replaceAll(KEY, "{key}")];
  }
  const plain = around(PLACE, new RegExp(ARGUMENT));
  const between = around({ [KEY]: ARGUMENT, [SECOND_KEY]: ARGUMENT }, new RegExp(ARGUMENT))?.[1].split(SECOND_KEY)[0];
  if (key < 0 || !plain || between === undefined) return undefined;
  const closer = sharedStart(between, plain[1]);
  const afterName = one.slice(start + "{name}".length, key);
  const opener = sharedEnd(afterName, between.slice(closer.length));
  const ending = plain[1].slice(closer.length);

  function frame(value: JsonValue, printed: RegExp, holds: ValueFrame["holds"]): ValueFrame[] {
    const [before, after = ""] = around({ [KEY]: value }, printed) ?? [];
    if (before === undefined || !after.endsWith(ending)) return [];
    return [{ opener: before, closer: after.slice(0, after.length - ending.length), holds }];
  }
  // A template that escapes its strings writes literals only.
  const awkward = frame(AWKWARD, new RegExp(escapePattern(AWKWARD)), "text");
  const texts: ValueFrame[] = awkward.length > 0 ? [{ opener: plain[0], closer, holds: "text" }, ...awkward] : [];
  const values = new Map<string, ValueFrame>();
  for (const found of [...texts, ...LITERALS.flatMap(([value, printed]) => frame(value, printed, "literal"))]) {
    const known = values.get(found.opener) ?? found;
    values.set(found.opener, known.holds === found.holds ? known : { ...known, holds: "either" });
  }
  const separator = between.slice(closer.length, between.length - opener.length);
  return {
    start,
    end: one.length - ending.length,
    afterName: afterName.slice(0, afterName.lastIndexOf(opener.trim())),
    parameters: { opener, separator, values: [...values.values()] },
  };
}
