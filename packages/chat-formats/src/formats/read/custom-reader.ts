import type { JsonValue } from "@x/contracts";
import { ChatError } from "../../chat-error.js";
import type { Conversation } from "../../conversation.js";
import type { DatasetFormat, DatasetRow } from "../dataset-format.js";
import { allMessages } from "../message-lists.js";
import { type Fields, plainName } from "./fields.js";
import type { Reader } from "./reading.js";

const ROLES: readonly unknown[] = ["system", "user", "assistant", "tool"];

/** The reader of a user's format, if it has one. */
export function customReader({ name, columns, detect, read }: DatasetFormat): Reader[] {
  if (!read) return [];
  const ownColumns = (get: (name: string) => JsonValue | undefined): DatasetRow =>
    Object.fromEntries(
      columns.flatMap((column) => {
        const value = get(plainName(column));
        return value === undefined || value === null ? [] : [[column, value]];
      }),
    );
  const detectRow = (row: Fields): boolean => {
    const own = ownColumns((column) => row.peek(column));
    return detect ? detect(own) : columns.every((column) => Object.hasOwn(own, column));
  };
  const readRow: Reader["read"] = (row, reading) =>
    checked(
      read(
        ownColumns((column) => row.take(column)),
        (warning) => reading.lose("warning", warning),
      ),
      name,
    );
  return [{ name, columns: columns.map(plainName), detect: detectRow, read: readRow }];
}

/** A format may be written in plain JavaScript, and a wrong role here would be a wrong mask later. */
function checked(conversation: Conversation, format: string): Conversation {
  const isValid =
    Array.isArray(conversation?.messages) &&
    allMessages(conversation).every((turn) => ROLES.includes(turn?.role) && typeof turn.content === "string");
  if (isValid) return conversation;
  const shape = `"messages", each with a "role" (${ROLES.join(", ")}) and text as "content"`;
  throw new ChatError("invalid-row", `the format "${format}" must read a row into ${shape}`);
}
