// What the options add to a conversation that is read, and take from it.
import { type JsonObject, type Notice, option, phrase } from "@x/contracts";
import type { Conversation, Message, Role } from "../../conversation.js";
import { copyWith } from "../copy-with.js";
import { mapMessageLists } from "../message-lists.js";
import type { Reading } from "./reading.js";
import { noteDropped } from "./senders.js";

export interface Adjustments {
  /** Our own roles that are dropped. */
  readonly droppedRoles?: ReadonlySet<Role>;
  readonly system?: string;
  readonly tools?: SuppliedTools;
}

export interface SuppliedTools {
  readonly definitions: readonly JsonObject[];
  /** What reading them left out. */
  readonly notices: readonly Notice[];
}

/** Leaves out the roles that are dropped, wherever they came from. Then gives a row the system message and tools it lacks. */
export function adjustTurns(
  given: Conversation,
  { droppedRoles, system, tools }: Adjustments,
  reading: Reading,
): Conversation {
  let conversation = given;
  if (droppedRoles) {
    conversation = mapMessageLists(given, (messages) =>
      messages.filter(({ role }) => !droppedRoles.has(role) || !noteDropped(role, reading)),
    );
  }
  const { messages, preference } = conversation;
  const first = messages[0] ?? preference?.chosen[0];
  if (system && first && first.role !== "system")
    conversation = copyWith(conversation, { messages: [{ role: "system", content: system }, ...messages] });
  if (tools && !conversation.tools?.length) {
    for (const { code, phrase: message, subject } of tools.notices) reading.lose(code, message, subject);
    conversation = copyWith(conversation, { tools: tools.definitions });
  }
  return conversation;
}

/** Only `maskFailedCalls` sees this mark, and takes it off again. */
type Result = Message & { readonly hasFailed?: true };

/** A result that its row marks as an error, under `key`. Templates have no place for the mark. */
export function markFailure(result: Message, key: string, reading: Reading): Message {
  if (reading.settings.masksFailedCalls) return copyWith<Result>(result, { hasFailed: true });
  const remedy = phrase`To keep such calls out of the loss, use ${option("maskFailedCalls")}`;
  reading.lose(
    "unread-key",
    phrase`the mark that a tool failed was left out, and its message was kept as its result. ${remedy}`,
    key,
  );
  return result;
}

/** A pair's rejected side is there to be learnt against, so its failed calls stay in the loss. */
export function maskFailedCalls(conversation: Conversation, reading: Reading): Conversation {
  const { messages, preference } = conversation;
  function mask(turns: readonly Result[], masks = true): Message[] {
    const changed: Message[] = turns.map(({ hasFailed: _, ...message }) => message);
    let caller = -1;
    for (const [at, { role, hasFailed }] of turns.entries()) {
      if (role === "assistant") caller = at;
      if (!masks || !hasFailed || caller < 0 || changed[caller].weight === 0) continue;
      changed[caller] = copyWith(changed[caller], { weight: 0 });
      reading.note("failed-call-masked", "turns whose calls failed were kept out of the loss");
    }
    return changed;
  }
  return copyWith(conversation, {
    messages: mask(messages),
    ...(preference && { preference: { chosen: mask(preference.chosen), rejected: mask(preference.rejected, false) } }),
  });
}
