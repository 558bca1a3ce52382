// A template's spelling, compiled for one tokenizer into the patterns that the parser looks for.
import { escapePattern } from "@x/contracts";
import type { Tokenizer } from "@x/tokenizer-adapter";
import type { CallSpelling, Envelope, ValueFrame } from "../labels/call-spelling.js";
import { sharedEnd, sharedStart, withoutStart } from "../labels/match-text.js";
import type { ReplySpelling } from "../labels/spelling.js";
import { compilePattern, firstCharacters, hasTag, type Pattern, startsWithToken } from "./pattern.js";
import { Controls, isToken } from "./reply-text.js";

export interface Grammar {
  readonly spelling: ReplySpelling;
  readonly controls: Controls;
  /** The ids after which nothing is read. */
  readonly stopIds: ReadonlySet<number>;
  /** Stops that are plain text, or that a template also prints inside a reply. They count where nothing else matches. */
  readonly stops: readonly Pattern[];
  readonly reasoningOpener: Pattern;
  readonly reasoningCloser: Pattern;
  readonly textOpeners: readonly Pattern[];
  readonly textClosers: readonly Pattern[];
  /** The characters at which any pattern may start inside a part. */
  readonly triggers: RegExp;
  readonly calls?: CallGrammar;
  readonly channels?: Channels;
}

export interface Opener {
  /** Up to the arguments, or through an envelope's brace. */
  readonly pattern: Pattern;
  /** Whether it may follow text, and not only start a part. */
  readonly followsText: boolean;
  /** The first tag, as plain text, where this is the opener without it. */
  readonly lacks?: string;
}

/** Two calls are: an opener, arguments, `tail`, `next`, arguments, `tail`, `closer`. */
export interface CallGrammar {
  readonly openers: readonly Opener[];
  readonly tail: Pattern;
  readonly next?: Pattern;
  readonly closer: Pattern;
  readonly envelope?: Envelope;
  readonly parameters?: ParameterGrammar;
  readonly isNamedById: boolean;
}

export interface ParameterGrammar {
  readonly separator: Pattern;
  /** The longest opener first. */
  readonly values: readonly ValueGrammar[];
  /** The tag around strings inside a literal, where that is no quotation mark. */
  readonly quote?: string;
}

export interface ValueGrammar {
  /** From before the key to the value. */
  readonly opener: Pattern;
  readonly closer: Pattern;
  /** The template's own white space on both sides of the value. */
  readonly padding: readonly [string, string];
  readonly holds: ValueFrame["holds"];
  /** The characters at which the value may end. */
  readonly triggers: RegExp;
}

/** Each part has a header that ends in one token. Models put a header's fields in any order, and add others. */
export interface Channels {
  readonly starts: readonly Pattern[];
  readonly end: string;
  /** Finds the name of the tool that a header addresses. */
  readonly recipient: RegExp;
  readonly reasoningWord: string;
}

type Compile = (text: string) => Pattern;

const longestFirst = (a: Pattern, b: Pattern): number => b.length - a.length;

function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

export function compileGrammar(spelling: ReplySpelling, tokenizer: Tokenizer, stopIds: readonly number[]): Grammar {
  const { reasoning, text, otherTexts, calls } = spelling;
  const controls = new Controls(tokenizer, textsIn(spelling));
  const compile: Compile = (piece) => compilePattern(controls.fence(piece));
  const distinct = (pieces: readonly string[]): Pattern[] =>
    [...new Set(pieces)]
      .map(compile)
      .filter(({ length }) => length > 0)
      .sort(longestFirst);

  const inner = [reasoning.closer, calls?.opener, calls?.afterText, calls?.separator].join(" ");
  const innerStops = tokenizer.addedTokens.filter(({ id, text }) => stopIds.includes(id) && inner.includes(text));
  const textStop = spelling.stops.answer === undefined ? distinct([text.closer]) : [];
  const stops = [
    ...distinct(innerStops.map(({ text }) => text)),
    ...textStop.map((stop) => (stop[0].isTag ? stop.slice(0, 1) : stop)),
  ];

  const texts = [text, ...otherTexts];
  // Where a call starts with its name alone, text after a call is marked as one more call.
  const afterCall =
    calls?.opener === "" && calls.separator && text.opener.trim() ? [calls.separator + text.opener] : [];
  const textOpeners = distinct([...texts.map(({ opener }) => opener), ...afterCall]);
  const textClosers = distinct(texts.map(({ closer }) => closer)).filter(([first]) => first.isTag);
  const reasoningCloser = compile(reasoning.closer);
  const callGrammar = calls && compileCalls(calls, text.closer, compile, controls);
  const openers = (callGrammar?.openers ?? []).filter(({ followsText }) => followsText).map(({ pattern }) => pattern);
  return {
    spelling,
    controls,
    stopIds: new Set(stopIds.filter((id) => !innerStops.some((token) => token.id === id))),
    stops,
    reasoningOpener: compile(reasoning.opener),
    reasoningCloser,
    textOpeners,
    textClosers,
    triggers: firstCharacters([
      ...stops,
      reasoningCloser,
      ...textOpeners.filter(startsWithToken),
      ...textClosers,
      ...openers,
    ]),
    calls: callGrammar,
    channels: findChannels(spelling, compile),
  };
}

function compileCalls(calls: CallSpelling, textCloser: string, compile: Compile, controls: Controls): CallGrammar {
  const { opener, separator, afterText, envelope } = calls;
  const head = (before: string): Pattern => compile(before + (envelope ? "{" : `{name}${calls.afterName}`));
  const ending = separator === undefined ? calls.closer : sharedStart(separator, calls.closer);
  const next = separator?.slice(ending.length);
  const tail = compile(ending);

  const whole = head(opener);
  const openers: Opener[] = [{ pattern: whole, followsText: whole[0].isTag }];
  const late = afterText === undefined ? undefined : withoutStart(afterText, textCloser);
  if (late !== undefined && (late.trim() !== opener.trim() || !whole[0].isTag))
    openers.push({ pattern: head(late), followsText: head(late)[0].slot === undefined });
  // Calls that follow each other with nothing between them need no opener.
  if (envelope && separator?.trim() === "") openers.push({ pattern: head(""), followsText: false });
  // Where calls have no tag, models also part them by a semicolon.
  if (envelope && opener.trim() === "") openers.push({ pattern: head(";"), followsText: false });
  const second = whole.findIndex(({ isTag, slot }, at) => slot !== undefined || (at > 0 && isTag));
  if (whole[0].isTag && whole[second]?.isTag && hasTag(tail) && sharedEnd(opener, next ?? opener).trim())
    openers.push({ pattern: whole.slice(second), followsText: true, lacks: whole[0].text.replace(/\p{Cs}/gu, "") });

  return {
    openers: openers.sort((a, b) => longestFirst(a.pattern, b.pattern)),
    tail,
    next: next === undefined ? undefined : head(next),
    closer: compile(calls.closer.slice(ending.length)),
    envelope,
    parameters: compileParameters(calls, whole, tail, compile, controls),
    isNamedById: calls.isNamedById ?? false,
  };
}

function compileParameters(
  { parameters }: CallSpelling,
  head: Pattern,
  tail: Pattern,
  compile: Compile,
  controls: Controls,
): ParameterGrammar | undefined {
  if (!parameters) return undefined;
  const values = parameters.values.map((frame): ValueGrammar => {
    const [opener, closer] = [compile(`${parameters.opener}{key}${frame.opener}`), compile(frame.closer)];
    const padding = [
      frame.opener.slice(frame.opener.trimEnd().length),
      frame.closer.slice(0, frame.closer.length - frame.closer.trimStart().length),
    ] as const;
    return { opener, closer, padding, holds: frame.holds, triggers: firstCharacters([closer, opener, head, tail]) };
  });
  const quoted = parameters.values.find(({ opener, closer }) => closer.length > 1 && opener.endsWith(closer));
  return {
    separator: compile(parameters.separator),
    values: values.sort((a, b) => longestFirst(a.opener, b.opener)),
    quote: quoted?.closer.trim() ? controls.fence(quoted.closer) : undefined,
  };
}

/**
 * Channels: reasoning, text and a call's arguments all follow the same token.
 *
 *     <channel>analysis⟦<message>⟧R    <channel>final⟦<message>⟧A    to=functions.f<channel>commentary⟦<message>⟧{}
 */
function findChannels({ reasoning, text, calls }: ReplySpelling, compile: Compile): Channels | undefined {
  if (!calls || calls.parameters || calls.envelope) return undefined;
  const [thought, answer, call] = [reasoning.opener, text.opener, calls.afterName].map(compile);
  const end = call.at(-1)?.text ?? "";
  const reasoningWord = thought.find((unit) => !answer.some((other) => other.text === unit.text))?.text;
  const [, field, space] = /^(\w+=)(\S*)$/.exec(calls.opener.trim()) ?? [];
  if (!isToken(end) || thought.at(-1)?.text !== end || answer.at(-1)?.text !== end) return undefined;
  if (reasoningWord === undefined || field === undefined) return undefined;
  return {
    starts: [answer.slice(0, 1), compile(field)],
    end,
    recipient: new RegExp(`\\b${field}(?:${escapePattern(space)})?([^\\s\\ud800]+)`, "u"),
    reasoningWord,
  };
}
