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
  const changed = change(messages);
  if (!preference) return changed === messages ? conversation : { ...conversation, messages: changed };
  return {
    ...conversation,
    messages: changed,
    preference: { chosen: change(preference.chosen), rejected: change(preference.rejected) },
  };
}
