import type { Conversation, Message } from "../conversation.js";

/** The shared turns, then both sides of a preference pair. */
export function allMessages({ messages, preference }: Conversation): readonly Message[] {
  return preference ? [...messages, ...preference.chosen, ...preference.rejected] : messages;
}

/** Changes the shared turns, and each side of a preference pair, on its own. */
export function mapMessageLists(
  conversation: Conversation,
  change: (messages: readonly Message[]) => readonly Message[],
): Conversation {
  const { messages, preference } = conversation;
  return {
    ...conversation,
    messages: change(messages),
    ...(preference && { preference: { chosen: change(preference.chosen), rejected: change(preference.rejected) } }),
  };
}
