// From a dataset's row to a `Conversation`:
//
//   row → its format's reader → shared columns → Hermes tags → tool traces → pictures → the account of its keys
//
// `read/reading.ts` has the rule that no key is lost unseen, and `read/built-in-readers.ts` lists the formats.
import { isJsonArray, type JsonValue, jsonEntries, jsonObject } from "@x/contracts";
import type { Conversation } from "../conversation.js";
import { invalidRow } from "./describe.js";
import { mergeTurns } from "./merge-turns.js";
import { mapMessageLists } from "./message-lists.js";
import { accountForRow } from "./read/account-for-row.js";
import { adjustTurns, maskFailedCalls } from "./read/adjust-turns.js";
import { MESSAGES, messagesDialect } from "./read/built-in-readers.js";
import { findReader } from "./read/choose-reader.js";
import { type Fields, isRecord, plainName } from "./read/fields.js";
import { hasHermesTags, readHermesTags } from "./read/hermes.js";
import { hasAnswersInARow, isSwiftRow } from "./read/ms-swift.js";
import { hasNullPadding, withoutNestedNulls } from "./read/null-padding.js";
import { addMedia } from "./read/picture-slots.js";
import { withRejectedSide } from "./read/preference.js";
import { findQuestionReader, withoutAnswer } from "./read/prompt-rows.js";
import { planReading, type ReadConversationOptions, type ReadPlan } from "./read/read-options.js";
import { asData, fieldsOf, Reading } from "./read/reading.js";
import { addReasoningColumn, addSharedColumns, readVerdict } from "./read/shared-columns.js";
import { tidyToolTrace, toSequentialCalls } from "./read/tool-traces.js";
import { refusePlaceholders, refuseUnfitColumns } from "./read/unfit-rows.js";

/**
 * Reads one row of a dataset, in any known format, or a bare list of turns. Every key is read, kept, or named in
 * `notices`. Throws a `ChatError` for a row that is unknown, ambiguous or broken. Parse rows with `parseJson`, so that
 * tool arguments keep their exact numbers.
 *
 * @example
 * readConversation({ id: 7, conversations: [{ from: "human", value: "Hi" }] }, { keep: ["id"] });
 * // { messages: [{ role: "user", content: "Hi" }], kept: { id: 7 } }
 */
export function readConversation(row: unknown, options: ReadConversationOptions = {}): Conversation {
  return read(row as JsonValue, options, "conversation").conversation;
}

/**
 * Reads what a model is asked in a row, and never its answer. The row needs no answer. Its other columns, an answer's
 * included, are in `kept`.
 *
 * @example
 * readPromptRow({ problem: "2 + 2?", solution: "4" }).kept; // { solution: "4" }
 */
export function readPromptRow(row: unknown, options: ReadConversationOptions = {}): Conversation {
  return read(row as JsonValue, options, "prompt").conversation;
}

/**
 * The name of the format that `readConversation` reads a row as.
 *
 * @example
 * detectFormat({ instruction: "Add 2 and 2", output: "4" }); // "alpaca"
 */
export function detectFormat(row: unknown, options: ReadConversationOptions = {}): string {
  return read(row as JsonValue, options, "conversation").format();
}

/** Throws a `ChatError` if the options are wrong, so that a program can say so before its first row. */
export function checkReadOptions(options: ReadConversationOptions): void {
  planReading(options);
}

function read(
  given: JsonValue,
  options: ReadConversationOptions,
  goal: "conversation" | "prompt",
  dropsNulls = false,
): { format(): string; conversation: Conversation } {
  const plan = planReading(options);
  const whole = isJsonArray(given) ? { messages: given } : asData(given);
  const source = withoutIgnored(dropsNulls ? withoutNestedNulls(whole ?? null) : whole, plan);
  const fresh = (): Fields => fieldsOf(source, "a row", plan.columns);
  const row = fresh();
  const reading = new Reading(plan);
  reading.prompt = plan.prompt?.(row);
  const isPrompt = goal === "prompt";
  reading.isPrompt = isPrompt;
  // Columns that go on with the row still speak for themselves when it is read again.
  const passesColumns = options.keepOthers === true && !isPrompt;
  const reader = isPrompt ? findQuestionReader(row, plan, fresh) : findReader(row, plan, fresh);
  const isBuiltIn = !plan.custom.includes(reader);
  if (isBuiltIn && !passesColumns && !isPrompt) refuseUnfitColumns(row, reading);

  let conversation = reader.read(row, reading);
  if (isBuiltIn) conversation = addSharedColumns(conversation, row, reading);
  if (!dropsNulls && conversation.tools?.some(hasNullPadding)) return read(given, options, goal, true);
  if (isBuiltIn && !isPrompt && !row.isAllTaken) {
    conversation = withRejectedSide(addReasoningColumn(conversation, row), row, reading);
  }
  const isHermes =
    isBuiltIn && !plan.forced && (options.from?.toLowerCase() === "hermes" || hasHermesTags(conversation));
  if (isHermes) conversation = readHermesTags(conversation, reading);
  conversation = adjustTurns(conversation, plan, reading);
  conversation = mapMessageLists(conversation, (messages) => {
    const joinsAll = hasAnswersInARow(messages) && (options.from?.toLowerCase() === "ms-swift" || isSwiftRow(row));
    return tidyToolTrace(messages, reading, joinsAll);
  });
  if (options.mergeTurns) conversation = mapMessageLists(conversation, mergeTurns);
  if (isBuiltIn) {
    const withIgnored = source === whole ? row : fieldsOf(whole, "a row", plan.columns);
    conversation = addMedia(conversation, { row, withIgnored, keep: options.keep, passesColumns }, reading);
    if (!passesColumns && !isPrompt) refusePlaceholders(conversation, row, withIgnored);
  }
  if (isPrompt) conversation = withoutAnswer(conversation, reading);
  if (options.sequentialCalls) conversation = mapMessageLists(conversation, toSequentialCalls);
  if (options.maskFailedCalls) conversation = maskFailedCalls(conversation, reading);
  if (isBuiltIn && conversation.messages.length === 0 && !conversation.preference) {
    throw invalidRow("the row has no turns");
  }

  const keepsLabel = passesColumns || (options.keep?.includes("label") ?? false);
  const label =
    conversation.preference || isPrompt ? undefined : (conversation.label ?? readVerdict(row, reading, keepsLabel));
  if (label !== undefined) conversation = { ...conversation, label };
  return {
    format: () => (isHermes ? "hermes" : reader === MESSAGES && !plan.forced ? messagesDialect(row) : reader.name),
    conversation: accountForRow(conversation, row, reading, isPrompt ? { ...options, keepOthers: true } : options),
  };
}

function withoutIgnored(row: JsonValue | undefined, { ignored }: ReadPlan): JsonValue | undefined {
  if (!ignored || !isRecord(row)) return row;
  return jsonObject(jsonEntries(row).filter(([key]) => !ignored.has(plainName(key))));
}
