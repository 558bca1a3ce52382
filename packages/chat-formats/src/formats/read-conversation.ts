import type { JsonValue } from "@x/contracts";
import type { Conversation } from "../conversation.js";
import { mergeTurns } from "./merge-turns.js";
import { mapMessageLists } from "./message-lists.js";
import { chooseReader } from "./read/choose-reader.js";
import { KNOWN_COLUMNS } from "./read/columns.js";
import { Fields, isBlank, plainName } from "./read/fields.js";
import { hasHermesTags, readHermesTags } from "./read/hermes.js";
import { hasNullPadding, withoutNestedNulls } from "./read/null-padding.js";
import { planReading, type ReadConversationOptions } from "./read/read-options.js";
import { addSharedColumns, readVerdict } from "./read/shared-columns.js";

/**
 * Reads one row of a dataset, in any known format. Throws a `ChatError` for a row that is unknown, ambiguous or broken.
 * Parse rows with `parseJson`, so that tool arguments keep their exact numbers.
 *
 * @example
 * readConversation({ id: 7, conversations: [{ from: "human", value: "Hi" }] });
 * // { messages: [{ role: "user", content: "Hi" }], extra: { id: 7 } }
 */
export function readConversation(row: unknown, options: ReadConversationOptions = {}): Conversation {
  return read(row as JsonValue, options).conversation;
}

/**
 * The name of the format that `readConversation` reads a row as.
 *
 * @example
 * detectFormat({ instruction: "Add 2 and 2", output: "4" }); // "alpaca"
 */
export function detectFormat(row: unknown, options: ReadConversationOptions = {}): string {
  return read(row as JsonValue, options).format;
}

/** Throws a `ChatError` if the options are wrong, so that a program can say so before its first row. */
export function checkReadOptions(options: ReadConversationOptions): void {
  planReading(options);
}

function read(value: JsonValue, options: ReadConversationOptions): { format: string; conversation: Conversation } {
  const plan = planReading(options);
  const warnings = new Set<string>();
  const warn = (warning: string): void => void warnings.add(warning);
  const source = options.dropNulls ? withoutNestedNulls(value) : value;
  const fresh = (): Fields => Fields.of(source, "a row", plan.columns);
  const row = fresh();
  const reader = chooseReader(row, plan, fresh);
  const isBuiltIn = !plan.custom.includes(reader);

  let conversation = reader.read(row, { roles: plan.roles, turnKeys: plan.turnKeys, warn });
  if (isBuiltIn) conversation = addSharedColumns(conversation, row, warn);
  if (!options.dropNulls && conversation.tools?.some(hasNullPadding))
    return read(value, { ...options, dropNulls: true });
  const isHermes =
    isBuiltIn && !plan.forced && (options.from?.toLowerCase() === "hermes" || hasHermesTags(conversation));
  if (isHermes) conversation = readHermesTags(conversation, warn);
  if (options.mergeTurns) conversation = mapMessageLists(conversation, mergeTurns);

  const label = conversation.preference ? undefined : (conversation.label ?? readVerdict(row, warn));
  // A blank in a column that a format reads only means that other rows of the table use it.
  const extra = row.rest().filter(([key, cell]) => !isBlank(cell) || !KNOWN_COLUMNS.has(plainName(key)));
  return {
    format: isHermes ? "hermes" : reader.name,
    conversation: {
      ...conversation,
      ...(label !== undefined && { label }),
      ...(extra.length > 0 && { extra: { ...Object.fromEntries(extra), ...conversation.extra } }),
      ...(warnings.size > 0 && { warnings: [...warnings] }),
    },
  };
}
