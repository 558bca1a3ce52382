import { ChatError } from "../../chat-error.js";
import type { Conversation } from "../../conversation.js";
import { describeNames } from "../describe.js";
import { allMessages } from "../message-lists.js";
import { EXCHANGE, PREFERENCE, type Reader } from "./built-in-readers.js";
import type { Fields } from "./fields.js";
import type { ReadPlan } from "./read-options.js";

/** Finds the one reader for a row. `fresh` gives the row again, unread, for a trial. */
export function chooseReader(row: Fields, plan: ReadPlan, fresh: () => Fields): Reader {
  if (plan.forced) return plan.forced;
  let found = plan.custom.filter((reader) => reader.detect(row));
  if (found.length === 0 && PREFERENCE.detect(row)) return PREFERENCE;
  if (found.length === 0) found = plan.builtIn.filter((reader) => reader.detect(row));
  if (found.length === 1) return found[0];
  if (found.length > 1) return fullest(found, (reader) => reader.read(fresh(), { ...plan, warn: () => {} }));
  if (EXCHANGE.detect(row)) return EXCHANGE;
  throw unknownFormat(row);
}

/** Datasets often hold one conversation twice, in two formats. Two different conversations are ambiguous. */
function fullest(readers: readonly Reader[], read: (reader: Reader) => Conversation): Reader {
  const answers = readers.map((reader) => {
    try {
      const turns = allMessages(read(reader)).filter(({ role }) => role === "assistant");
      return new Set(turns.map(({ content }) => content.trim()));
    } catch {
      return undefined;
    }
  });
  const holds = (own?: Set<string>, other?: Set<string>): boolean =>
    own !== undefined && other !== undefined && [...other].every((answer) => own.has(answer));
  const reader = readers.find((_, at) => answers.every((other) => holds(answers[at], other)));
  if (reader) return reader;
  const names = readers.map(({ name }) => name).join(" or ");
  const remedy = "Name the format with the from option (--from)";
  throw new ChatError("ambiguous-format", `the row could be ${names}, and they do not agree. ${remedy}`);
}

function unknownFormat(row: Fields): ChatError {
  const columns = `Its columns are ${describeNames(row.keys)}`;
  const remedy =
    'It needs "messages", "conversations", "instruction" and "output", "prompt" and "completion", or "chosen" and ' +
    '"rejected". Map other names with the columns option (--column YOURS=messages)';
  return new ChatError("unknown-format", `the row holds no conversation in a known format. ${columns}. ${remedy}`);
}
