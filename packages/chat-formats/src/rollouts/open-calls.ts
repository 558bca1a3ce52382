// Tools that run at once answer in any order, but most templates tie a result to its call only by its place.
import { phrase, quote } from "@x/contracts";
import { ChatError } from "../chat-error.js";
import type { Message, ToolCall } from "../conversation.js";

/** The calls of a rollout that have no result yet. */
export class OpenCalls {
  private open: readonly ToolCall[] = [];
  /** The id of each call so far. */
  private readonly ids = new Set<string | undefined>();
  /** Those that the caller got from a reply. Its own ids say less, since some callers number each turn's calls anew. */
  private readonly handedOut = new Set<string | undefined>();

  /** The opening is rendered as it was given, so its results count by their places. */
  constructor(opening: readonly Message[]) {
    this.add(opening);
  }

  /** Gives the reply with a new id for each call that the model gave none, so that a result can name it. */
  addReply(reply: Message): Message {
    this.open = [];
    if (!reply.toolCalls) return reply;
    const own = new Set(reply.toolCalls.map(({ id }) => id));
    let count = this.ids.size;
    const newId = (): string => {
      const id = `call${String(++count).padStart(5, "0")}`;
      return this.ids.has(id) || own.has(id) ? newId() : id;
    };
    const named = { ...reply, toolCalls: reply.toolCalls.map((call) => ({ ...call, id: call.id ?? newId() })) };
    for (const { id } of named.toolCalls) this.handedOut.add(id);
    this.add([named]);
    return named;
  }

  /** The messages, with each run of results in the order of its calls. It changes nothing. */
  inOrder(messages: readonly Message[]): Message[] {
    const ordered: Message[] = [];
    for (let at = 0, calls = this.open; at < messages.length; at++) {
      const start = at;
      while (messages[at]?.role === "tool") at++;
      for (const result of this.placed(messages.slice(start, at), calls)) ordered.push(result);
      if (at < messages.length) ordered.push(messages[at]);
      calls = messages[at]?.toolCalls ?? [];
    }
    return ordered;
  }

  add(messages: readonly Message[]): void {
    for (const { role, toolCalls = [] } of messages) {
      this.open = role === "tool" ? this.open.slice(1) : [...toolCalls];
      for (const { id } of toolCalls) if (id !== undefined) this.ids.add(id);
    }
  }

  /** A result goes by its id, or else by its tool's name, or else to the first call that is left. */
  private placed(results: readonly Message[], calls: readonly ToolCall[]): readonly Message[] {
    if (calls.length === 0) return results;
    const places: (Message | undefined)[] = calls.map(() => undefined);
    function place(result: Message, answers: (call: ToolCall) => boolean): boolean {
      const at = calls.findIndex((call, at) => !places[at] && answers(call));
      if (at >= 0) places[at] = result;
      return at >= 0;
    }
    const withoutId = results.filter(
      (result) => result.toolCallId === undefined || !place(result, ({ id }) => id === result.toolCallId),
    );
    const surplus = withoutId
      .filter((result) => !place(result, ({ name }) => name === result.name))
      .filter((result) => !place(result, () => true));
    const misplaced = places.find((result, at) => {
      if (!result) return false;
      const { toolCallId: id } = result;
      const isAnothers = id !== calls[at].id && (this.handedOut.has(id) || calls.some((call) => id && call.id === id));
      return isAnothers || (at > 0 && !places[at - 1]);
    });
    if (misplaced) throw inAnothersPlace(misplaced);
    return [...places.filter((result) => result !== undefined), ...surplus];
  }
}

function inAnothersPlace({ toolCallId, name }: Message): ChatError {
  const fault = phrase`the result of ${quote(toolCallId ?? name)} would stand in the place of another call's`;
  return new ChatError("invalid-row", phrase`${fault}. Add the results of a reply together, one for each call`);
}
