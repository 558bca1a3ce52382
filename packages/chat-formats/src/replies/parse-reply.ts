// From sampled ids to a turn:
//
//   labels/spelling ──▶ grammar ──▶ patterns
//   ids ── reply-text ──▶ source ── reply-reader, read-calls, read-arguments ──▶ reply-builder ──▶ events, and the message
import { type JsonObject, optionChecks, phrase, quote } from "@x/contracts";
import type { TokenIds } from "@x/tokenizer-adapter";
import { ChatError } from "../chat-error.js";
import type { PromptOptions } from "../labels/encode-prompt.js";
import type { ProbedTemplate } from "../labels/probed-template.js";
import type { Chat } from "../templates/renderer.js";
import { readableGrammar } from "./readable.js";
import type { ReplyEvent } from "./reply-builder.js";
import { type ParsedReply, ReplyReader } from "./reply-reader.js";

/** Options of `parseReply` and `createReplyParser`. */
export interface ReplyOptions {
  /** What `encodePrompt` was given. The message then starts with that text. Default: none. */
  readonly prefill?: PromptOptions["prefill"];
  /** The prompt's ids. They tell whether it opened a thought, so the conversation then needs no messages. Default: none. */
  readonly promptIds?: TokenIds;
}

/** Reads one reply as it is sampled. */
export interface ReplyParser {
  /** Takes the next id or ids, and gives what they make certain. Ids after the stop token are ignored. */
  push(ids: number | bigint | TokenIds): ReplyEvent[];
  /** Ends a reply that no stop token ended, and gives the events that were still held back. */
  flush(): ReplyEvent[];
  /** Ends the reply, and gives what `parseReply` gives. */
  end(): ParsedReply;
}

/** All that a reply's meaning takes from its prompt. */
export interface ReplyContext {
  readonly tools: readonly JsonObject[];
  /** Whether the prompt has opened a thought. */
  isThinking(): boolean;
  /** The start of the reply, where the prompt has it. */
  readonly prefill?: string;
}

export function replyContext(template: ProbedTemplate, chat: Chat, options: ReplyOptions = {}): ReplyContext {
  const { prefill, promptIds } = optionChecks(ChatError).known(options, { prefill: true, promptIds: true });
  if (promptIds !== undefined) checkIds(promptIds);
  const { messages, tools = [] } = chat;
  if (prefill)
    return { tools, isThinking: () => false, prefill: prefill === true ? messages.at(-1)?.content : prefill };
  function isThinking(): boolean {
    if (!template.mayOpenThought()) return false;
    if (promptIds) return endsInThought(template, promptIds);
    const { text, marks } = template.renderer.prepare(chat)(messages.length, true);
    return template.thoughtAfter(text.slice(marks.findLast(({ start, end }) => start < end)?.end)) === "open";
  }
  return { tools, isThinking };
}

/** No thought goes on across a stop token, so the ids after the last one decide. */
function endsInThought(template: ProbedTemplate, promptIds: TokenIds): boolean {
  const { tokenizer, loaded } = template;
  const stopIds = template.stopIds();
  const ids: number[] = [];
  for (let at = promptIds.length - 1; at >= 0; at--) {
    const id = toId(promptIds[at]);
    if (stopIds.includes(id)) break;
    ids.push(id);
  }
  const tail = tokenizer.decode(ids.reverse(), { skipUnknownIds: true });
  if (template.thoughtAfter(tail) !== "open") return false;
  const opener = template.reasoning().opener.trim();
  const opened = tail.lastIndexOf(opener);
  if (tail.slice(0, opened).trimEnd().endsWith(template.header().trim())) return true;
  // After a tool's result there may be no header. An opener that the template's own tokens follow is then the result's text.
  const thought = tail.slice(opened + opener.length);
  return !tokenizer.addedTokens.some(
    ({ text }) => text.trim() && thought.includes(text) && loaded.source.includes(text),
  );
}

export function toId(given: unknown): number {
  const id = typeof given === "bigint" ? Number(given) : given;
  if (typeof id === "number" && Number.isInteger(id) && id >= 0) return id;
  throw new ChatError("invalid-row", phrase`a reply is a list of token ids, but this one has ${quote(given)}`);
}

export function checkIds(ids: TokenIds): void {
  if (typeof ids !== "object" || typeof ids?.length !== "number")
    throw new ChatError("invalid-row", phrase`a reply is a list of token ids, not ${quote(ids)}`);
}

export function parseReply(template: ProbedTemplate, context: ReplyContext, ids: TokenIds): ParsedReply {
  checkIds(ids);
  const grammar = readableGrammar(template, context.tools.length > 0);
  const kept: number[] = [];
  for (let at = 0; at < ids.length; at++) {
    const id = toId(ids[at]);
    if (grammar.stopIds.has(id)) break;
    kept.push(id);
  }
  const { controls } = grammar;
  const text = controls.fence(context.prefill ?? "") + controls.decode(kept, Boolean(context.prefill));
  return new ReplyReader(grammar, context.tools).readWhole(text, kept.length < ids.length, context.isThinking);
}

export function createReplyParser(template: ProbedTemplate, context: ReplyContext): ReplyParser {
  const grammar = readableGrammar(template, context.tools.length > 0);
  const reader = new ReplyReader(grammar, context.tools);
  const { source, reply } = reader;
  const decoder = grammar.controls.createDecoder(Boolean(context.prefill));
  // The app may change its messages before the first id comes.
  const isThinking = context.isThinking();
  const reading = reader.read(() => isThinking);
  let parsed: ParsedReply | undefined;
  source.feed(grammar.controls.fence(context.prefill ?? ""));

  function feed(text: string, ending?: "stop" | "cut"): void {
    source.feed(text);
    source.ending = ending;
    const step = reading.next();
    if (step.done) parsed = step.value;
  }

  function takeEvents(): ReplyEvent[] {
    const { events } = reply;
    reply.events = [];
    return events;
  }

  function push(given: number | bigint | TokenIds): ReplyEvent[] {
    const ids = typeof given === "number" || typeof given === "bigint" ? [given] : given;
    checkIds(ids);
    for (let at = 0; at < ids.length && !parsed; at++) {
      const id = toId(ids[at]);
      if (grammar.stopIds.has(id)) feed(decoder.end(), "stop");
      else feed(decoder.push(id));
    }
    return takeEvents();
  }

  function flush(): ReplyEvent[] {
    if (!parsed) feed(decoder.end(), "cut");
    return takeEvents();
  }

  function end(): ParsedReply {
    flush();
    return parsed as ParsedReply;
  }

  return { push, flush, end };
}
