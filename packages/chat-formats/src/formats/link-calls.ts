import type { Message, ToolCall } from "../conversation.js";
import { copyWith } from "./copy-with.js";

export interface LinkOptions {
  /** Give an id to each call that lacks one. */
  readonly addsIds: boolean;
  /** Whether an id may stay. Default: all may. */
  readonly keepsId?: (id: string) => boolean;
  /** Give each result its tool's name. Default: true. */
  readonly addsNames?: boolean;
}

/** Gives each tool's result the id and the name of its call: the one that it names, or else the first still open. */
export function linkCalls(messages: readonly Message[], options: LinkOptions): readonly Message[] {
  if (!messages.some(({ toolCalls }) => toolCalls)) return messages;
  const { addsIds, keepsId = (): boolean => true, addsNames = true } = options;
  let usedIds: ReadonlySet<string | undefined> | undefined;
  let count = 0;
  let open: { readonly givenId: string | undefined; readonly call: ToolCall }[] = [];

  function withId(call: ToolCall): ToolCall {
    if (call.id === undefined ? !addsIds : keepsId(call.id)) return call;
    usedIds ??= new Set(messages.flatMap(({ toolCalls = [] }) => toolCalls.map(({ id }) => id)));
    let id: string;
    do id = `call${String(++count).padStart(5, "0")}`;
    while (usedIds.has(id));
    return copyWith(call, { id });
  }

  return messages.map((message) => {
    if (message.toolCalls) {
      open = message.toolCalls.map((call) => ({ givenId: call.id, call: withId(call) }));
      return copyWith(message, { toolCalls: open.map(({ call }) => call) });
    }
    if (message.role !== "tool") return message;
    const { toolCallId, name } = message;
    const at = open.findIndex(({ givenId, call }) =>
      toolCallId !== undefined && givenId !== undefined
        ? givenId === toolCallId
        : name === undefined || name === call.name,
    );
    if (at < 0) return message;
    const [{ call }] = open.splice(at, 1);
    return copyWith(message, { toolCallId: call.id ?? toolCallId, name: addsNames ? (name ?? call.name) : name });
  });
}
