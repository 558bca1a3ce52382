import { isJsonArray, type JsonValue, option, type Phrase, phrase } from "@x/contracts";
import { ChatError } from "../../chat-error.js";
import type { Conversation } from "../../conversation.js";
import { describeNames } from "../describe.js";
import { allMessages } from "../message-lists.js";
import { MESSAGES, orPair, PREFERENCE } from "./built-in-readers.js";
import { parseIfJson } from "./cells.js";
import { ANSWER_TO_TEMPLATE, ANY_EXCHANGE } from "./exchanges.js";
import { type Fields, isBlank, peekField } from "./fields.js";
import type { ReadPlan } from "./read-options.js";
import { type Reader, Reading } from "./reading.js";
import { knownSender } from "./senders.js";

const TEMPLATED = orPair(ANSWER_TO_TEMPLATE);

/** Finds the one reader for a row. `fresh` gives the row again, unread, for a trial. */
export function findReader(row: Fields, plan: ReadPlan, fresh: () => Fields): Reader {
  if (plan.prompt) return TEMPLATED;
  if (plan.forced) return plan.forced;
  const isUsual = plan.custom.length === 0 && !plan.columns && row.keys.every(isUsualColumn);
  if (isUsual && MESSAGES.detect(row)) return MESSAGES;
  let found = plan.custom.filter((reader) => reader.detect(row));
  if (found.length === 0 && PREFERENCE.detect(row)) return PREFERENCE;
  if (found.length === 0) found = plan.builtIn.filter((reader) => reader.detect(row));
  if (found.length > 1) found = preferMapped(found, plan, fresh);
  if (found.length === 1) return found[0];
  if (found.length > 1) return fullest(found, (reader) => reader.read(fresh(), new Reading(plan)));
  if (ANY_EXCHANGE.detect(row)) return ANY_EXCHANGE;
  if (adoptTurnList(row)) return MESSAGES;
  throw unknownFormat(row);
}

/** No other format is detected by these. */
function isUsualColumn(key: string): boolean {
  return key === "messages" || key === "tools";
}

/** Names under which turns are only a question, or an answer that is not to be imitated. */
const NO_CONVERSATION = /^(?:prompt|input|context)$|reject|negative|bad|wrong/i;

/** If the row has just one list of turns, such as `trajectory`, that becomes its `messages`. */
export function adoptTurnList(row: Fields): boolean {
  const lists = row.rest().filter(([, cell]) => {
    const items = parseIfJson(cell);
    return isJsonArray(items) && items.some(isTurn);
  });
  if (lists.length !== 1 || NO_CONVERSATION.test(lists[0][0])) return false;
  row.rename(lists[0][0], "messages");
  return true;
}

function isTurn(item: JsonValue): boolean {
  const sender = peekField(item, "role") ?? peekField(item, "from") ?? peekField(item, "speaker");
  return !isBlank(sender) && knownSender(String(sender)) !== undefined;
}

/** A user who maps columns means the format that reads them. */
function preferMapped(readers: Reader[], plan: ReadPlan, fresh: () => Fields): Reader[] {
  if (!plan.columns) return readers;
  const targets = [...plan.columns.values()];
  const counts = readers.map((reader) => {
    const row = fresh();
    try {
      reader.read(row, new Reading(plan));
    } catch {
      // The reader that is chosen will say what is wrong.
    }
    return targets.filter((name) => row.isTaken(name)).length;
  });
  return readers.filter((_, at) => counts[at] === Math.max(...counts));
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
  const readable = readers.find((_, at) => answers[at]) ?? readers[0];
  const remedy = phrase`Name the format, as in ${option("from", readable.name)}`;
  throw new ChatError("ambiguous-format", phrase`the row could be ${names}, and they do not agree. ${remedy}`);
}

function unknownFormat(row: Fields): ChatError {
  const columns = describeNames(row.keys);
  return new ChatError(
    "unknown-format",
    phrase`the row holds no conversation in a known format. Its columns are ${columns}. ${remedyFor(row)}`,
  );
}

/** The remedy follows from what the row has: a list of turns, or texts. */
function remedyFor(row: Fields): Phrase {
  if (row.peek("parent_id") !== undefined && row.find(["role"])) {
    return phrase`It is one message of a tree. Give OpenAssistant's file of trees, which has a whole tree in each row`;
  }
  const list = row.rest().find(([, value]) => {
    const items = parseIfJson(value);
    return isJsonArray(items) && items.length > 1 && typeof items[0] === "object";
  });
  if (list) return phrase`If a column lists the turns, map it, as in ${option("columns", { [list[0]]: "messages" })}`;
  const exchange = option("columns", { YOUR_QUESTION: "prompt", YOUR_ANSWER: "completion" });
  return phrase`Map a question and its answer with ${exchange}, or a list of turns with ${option("columns", { YOURS: "messages" })}`;
}
