// Reads a reply from its first character to its stop. It is always in one of three places:
//
//   between parts ── the reasoning's opener ──▶ in reasoning ── its closer ──▶ between parts
//                 ── anything but a tag ──────▶ in text ─────── its closer, or calls ──▶ between parts
import type { JsonObject } from "@x/contracts";
import type { Message, ToolCall } from "../conversation.js";
import type { Channels, Grammar } from "./grammar.js";
import { comes, match, matchSome, type Pattern, startsWithToken } from "./pattern.js";
import { CallReader, type Outcome } from "./read-calls.js";
import { type Part, ReplyBuilder } from "./reply-builder.js";
import { TOKEN_END, TOKEN_START } from "./reply-text.js";
import { type Reading, Source } from "./source.js";

/** Why a reply ended. With `invalid` a call could not be read, and its text is in the content. */
export type FinishReason = "stop" | "tool_calls" | "length" | "invalid";

/** A reply as a turn, and why it ended. */
export interface ParsedReply {
  /** The assistant's turn, to append to the conversation. It has every whole call, whatever the `finishReason`. */
  readonly message: Message;
  readonly finishReason: FinishReason;
}

type Place = Part | "between" | "end";

const TOKEN_EDGE = /[\ud800\ud801]/gu;
/** A header that is longer has gone astray, and is given as text. */
const LONGEST_HEADER = 400;

export class ReplyReader {
  readonly source: Source = new Source();
  readonly reply: ReplyBuilder;
  private readonly calls: CallReader | undefined;
  private hasBadCall = false;
  private hasStopped = false;
  /** A second opener in a row is the text's own first word. */
  private isTextOpen = false;

  constructor(
    private readonly grammar: Grammar,
    tools: readonly JsonObject[],
  ) {
    const { reasoning, text } = grammar.spelling;
    const indentOf = (opener: string): string => opener.slice(opener.trimEnd().length);
    this.reply = new ReplyBuilder({ reasoning: indentOf(reasoning.opener), text: indentOf(text.opener) });
    this.calls = grammar.calls && new CallReader(this.source, grammar.calls, grammar.stops, tools);
  }

  /** `isThinking` is whether the prompt has opened a thought. It is asked only if the reply does not open one itself. */
  *read(isThinking: () => boolean): Reading<ParsedReply> {
    const { source, reply } = this;
    const opensThought =
      (yield* this.take(this.grammar.reasoningOpener)) || isThinking() || (yield* this.closesThought());
    let place: Place = opensThought ? yield* this.startPart("reasoning") : "between";
    while (place !== "end") place = place === "between" ? yield* this.readBetween() : yield* this.readPart(place);
    this.endText();
    const hasStopped = this.hasStopped || source.ending === "stop";
    const finishReason = this.hasBadCall
      ? "invalid"
      : !hasStopped
        ? "length"
        : reply.calls.length > 0
          ? "tool_calls"
          : "stop";
    return { message: reply.message(), finishReason };
  }

  readWhole(text: string, hasStop: boolean, isThinking: () => boolean): ParsedReply {
    this.source.feed(text);
    this.source.ending = hasStop ? "stop" : "cut";
    return this.read(isThinking).next().value as ParsedReply;
  }

  /** Where a template opens its reasoning with nothing, only the closer shows that there is any. */
  private *closesThought(): Reading<boolean> {
    const { source, grammar } = this;
    if (grammar.reasoningOpener.length > 0 || grammar.reasoningCloser.length === 0) return false;
    const start = source.position;
    let sign = yield* source.skipTo(grammar.triggers);
    for (; sign && !(yield* this.take(grammar.reasoningCloser)); sign = yield* source.skipTo(grammar.triggers))
      source.skip(sign.length);
    source.seek(start);
    return sign !== "";
  }

  private *take(pattern: Pattern): Reading<boolean> {
    return pattern.length > 0 && (yield* match(this.source, pattern)) !== undefined;
  }

  private *takeAny(patterns: readonly Pattern[]): Reading<boolean> {
    for (const pattern of patterns) if (yield* this.take(pattern)) return true;
    return false;
  }

  /** A closer's first tag is enough, unless that is also a stop token. */
  private *takeCloser(closer: Pattern): Reading<boolean> {
    if (yield* this.take(closer)) return true;
    const [first] = closer;
    if (closer.length < 2 || !first.isTag || this.grammar.stops.some(([stop]) => stop.text === first.text))
      return false;
    if (!(yield* comes(this.source, [first]))) return false;
    yield* matchSome(this.source, closer);
    return true;
  }

  private *takeStop(): Reading<boolean> {
    this.hasStopped ||= yield* this.takeAny(this.grammar.stops);
    return this.hasStopped;
  }

  private endText(): void {
    const { closer } = this.grammar.spelling.text;
    this.reply.endText(closer.slice(0, closer.length - closer.trimStart().length));
  }

  private *startPart(part: Part): Reading<Place> {
    const start = this.source.position;
    yield* this.source.skipSpace();
    this.reply.start(part, this.source.since(start));
    return part;
  }

  private *readBetween(): Reading<Place> {
    const { source, grammar } = this;
    const start = source.position;
    this.reply.interrupt();
    if ((yield* source.skipSpace()) === "") return "end";
    const inChannel = grammar.channels && (yield* this.readHeader(grammar.channels));
    if (inChannel) return inChannel;
    if (yield* this.take(grammar.reasoningOpener)) return yield* this.startPart("reasoning");
    const afterCalls = yield* this.readCalls("between");
    if (afterCalls) return afterCalls;
    if (!this.isTextOpen && (yield* this.takeAny(grammar.textOpeners))) {
      this.isTextOpen = true;
      return "between";
    }
    if (yield* this.takeCloser(grammar.reasoningCloser)) {
      this.isTextOpen = false;
      return "between";
    }
    source.seek(start);
    return yield* this.startPart("text");
  }

  private *readPart(part: Part): Reading<Place> {
    const { source, reply } = this;
    for (;;) {
      const start = source.position;
      const sign = source.advanceTo(this.grammar.triggers);
      reply.add(part, source.since(start));
      if (sign === "") {
        if (yield* source.more()) continue;
        return "end";
      }
      const at = source.position;
      const next = part === "text" ? yield* this.leaveText() : yield* this.leaveReasoning();
      if (next === "between") this.isTextOpen = false;
      if (next) return next;
      if (sign === TOKEN_START) yield* this.takeToken();
      else source.skip(sign.length);
      reply.add(part, source.since(at));
    }
  }

  private *takeToken(): Reading<void> {
    this.source.skip(1);
    while ((yield* this.source.skipTo(TOKEN_EDGE)) === TOKEN_START) this.source.skip(1);
    yield* this.source.take(TOKEN_END);
  }

  private *leaveReasoning(): Reading<Place | undefined> {
    const { source, grammar } = this;
    if (yield* this.takeCloser(grammar.reasoningCloser)) return "between";
    const afterCalls = yield* this.readCallsInReasoning();
    if (afterCalls) return afterCalls;
    for (const opener of grammar.textOpeners)
      if (startsWithToken(opener) && (yield* comes(source, opener))) return "between";
    return (yield* this.takeStop()) ? "end" : undefined;
  }

  private *leaveText(): Reading<Place | undefined> {
    const { source, grammar } = this;
    const afterCalls = yield* this.readCalls("text");
    if (afterCalls) return afterCalls;
    if (grammar.channels && (yield* this.takeCloser(grammar.reasoningCloser))) return "between";
    if (yield* this.takeStop()) return "end";
    for (const closer of grammar.textClosers) {
      if (!(yield* this.takeCloser(closer))) continue;
      this.endText();
      return "between";
    }
    // A call's own token, and then no call.
    const start = source.position;
    for (const { pattern, lacks } of grammar.calls?.openers ?? []) {
      if (lacks !== undefined || !startsWithToken(pattern) || !(yield* this.take(pattern.slice(0, 1)))) continue;
      const isLast = (yield* source.skipSpace()) === "";
      if (isLast && this.reply.calls.length > 0 && source.ending === "stop") return "end";
      source.seek(start);
      source.hasRunOut = false;
      yield* comes(source, pattern);
      this.noteBadCall();
      break;
    }
    return undefined;
  }

  private *openCall(place: Place): Reading<Outcome | undefined> {
    const { source, grammar, calls } = this;
    for (const opener of grammar.calls?.openers ?? []) {
      const isSpelledOut = opener.lacks !== undefined && this.reply.recent.endsWith(opener.lacks);
      if (isSpelledOut || (place !== "between" && !opener.followsText)) continue;
      const start = source.position;
      // Some models start a bare call with a token that their template prints only for tools of its own.
      if (place === "between" && opener.pattern.length === 1 && (yield* source.peek()) === TOKEN_START)
        yield* this.takeToken();
      const outcome = yield* (calls as CallReader).open(opener);
      if (outcome) return outcome;
      source.seek(start);
    }
    return undefined;
  }

  private *readCalls(place: Place): Reading<Place | undefined> {
    let start = this.source.position;
    let outcome = yield* this.openCall(place);
    if (!outcome) return undefined;
    for (; outcome; outcome = yield* (this.calls as CallReader).next()) {
      if (typeof outcome === "string") return this.giveBack(outcome, this.source.since(start));
      this.reply.addCall(outcome);
      this.isTextOpen = false;
      start = this.source.position;
    }
    return "between";
  }

  private giveBack(outcome: "bad" | "text", text: string): Place {
    if (outcome === "bad") this.noteBadCall();
    this.reply.add("text", text);
    return "text";
  }

  /** A call that is cut short is not a bad one. */
  private noteBadCall(): void {
    this.hasBadCall ||= !(this.source.hasRunOut && this.source.ending === "cut");
  }

  /** Models draft calls as they think, and also forget to close a thought. So calls count if the reply stops after them. */
  private *readCallsInReasoning(): Reading<Place | undefined> {
    const { source, reply } = this;
    const start = source.position;
    const calls: ToolCall[] = [];
    let rest = start;
    let outcome = yield* this.openCall("reasoning");
    if (!outcome) return undefined;
    for (; typeof outcome === "object"; outcome = yield* (this.calls as CallReader).next()) {
      calls.push(outcome);
      rest = source.position;
    }
    const [end, drafted, unread] = [source.position, source.since(start), source.since(rest)];
    yield* this.takeCloser(this.grammar.reasoningCloser);
    const stops = (yield* source.skipSpace()) === "" ? source.ending === "stop" : yield* this.takeStop();
    if (stops && outcome !== "text") {
      for (const call of calls) reply.addCall(call);
      if (outcome) this.giveBack(outcome, unread);
      return "end";
    }
    source.seek(end);
    reply.add("reasoning", drafted);
    return "reasoning";
  }

  private *readHeader({ starts, end, recipient, reasoningWord }: Channels): Reading<Place | undefined> {
    const { source } = this;
    const start = source.position;
    source.hasRunOut = false;
    if (!(yield* this.takeAny(starts))) return undefined;
    while (!(yield* source.take(end))) {
      if ((yield* source.peek()) === "") return source.ending === "cut" ? "end" : this.leaveHeader(start, recipient);
      if (source.position - start > LONGEST_HEADER) return this.leaveHeader(start, recipient);
      source.skip(1);
    }
    const header = source.since(start);
    const name = recipient.exec(header)?.[1];
    if (name === undefined) return yield* this.startPart(header.includes(reasoningWord) ? "reasoning" : "text");
    const outcome = yield* (this.calls as CallReader).read({ name }, true);
    if (typeof outcome === "string") return this.giveBack(outcome, source.since(start));
    this.reply.addCall(outcome);
    return "between";
  }

  private leaveHeader(start: number, recipient: RegExp): Place {
    this.hasBadCall ||= recipient.test(this.source.since(start));
    this.source.seek(start);
    return "text";
  }
}
