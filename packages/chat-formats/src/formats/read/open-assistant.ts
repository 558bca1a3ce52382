// OpenAssistant's trees: a `prompt` with `replies`, which have replies of their own. The best-ranked path is read.
import type { JsonValue } from "@x/contracts";
import type { Conversation, Message } from "../../conversation.js";
import { textMessage } from "../think-block.js";
import { parseIfJson, readBoolean, readList, readText } from "./cells.js";
import { type Fields, peekField } from "./fields.js";
import type { Reader, Reading } from "./reading.js";
import { readSender } from "./senders.js";
import { readWeight, refuseDoubtfulAnswer } from "./turn-marks.js";
import { readTurns } from "./turns.js";

export const OPEN_ASSISTANT: Reader = {
  name: "openassistant",
  columns: ["thread"],
  detect: (row) =>
    peekField(parseIfJson(row.peek("prompt")), "replies") !== undefined ||
    (row.peek("thread") !== undefined && peekField([parseIfJson(row.peek("thread"))].flat()[0], "role") !== undefined),
  read(row: Fields, reading: Reading): Conversation {
    if (row.find(["thread"])) return { messages: readTurns(row.take("thread"), "thread", reading) };
    const messages: Message[] = [];
    for (let node = parseIfJson(row.take("prompt")); node !== undefined; ) {
      const what = `turn ${messages.length + 1} of the tree`;
      const fields = reading.open(node, what, "a turn");
      const replies = readList(fields.take("replies"), `the replies to ${what}`);
      const role = readSender(fields.take("role"), what, reading) === "assistant" ? "assistant" : "user";
      const message = textMessage(role, readText(fields.take("text"), `the text of ${what}`));
      for (const key of ["rank", "deleted", "review_result"]) fields.take(key);
      const weight = readWeight(fields, what);
      if (role === "assistant") refuseDoubtfulAnswer([message], fields, [{ fields, kind: "a turn" }], what);
      messages.push(role === "assistant" && weight !== undefined ? { ...message, weight } : message);
      node = bestReply(replies, role === "assistant");
      if (replies.length > (node === undefined ? 0 : 1)) {
        reading.lose(
          "other-branches",
          'only the best-ranked path of a tree was read, and its other "replies" were left out',
          "replies",
        );
      }
    }
    return { messages };
  },
};

/** Rank 0 is the best. Replies that moderators removed, and questions that nobody answered, lead nowhere. */
function bestReply(replies: readonly JsonValue[], areQuestions: boolean): JsonValue | undefined {
  const isSound = (reply: JsonValue): boolean =>
    readBoolean(peekField(reply, "deleted")) !== true && readBoolean(peekField(reply, "review_result")) !== false;
  const isAnswered = (reply: JsonValue): boolean => readList(peekField(reply, "replies"), '"replies"').some(isSound);
  const rankOf = (reply: JsonValue): number => Number(peekField(reply, "rank") ?? Number.MAX_SAFE_INTEGER);
  return replies
    .filter((reply) => isSound(reply) && (!areQuestions || isAnswered(reply)))
    .sort((a, b) => rankOf(a) - rankOf(b))[0];
}
