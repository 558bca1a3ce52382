// The end of a row's reading: each column that no reader took is kept or named, and `strict` has its say.
import { isJsonArray, type JsonValue, option, phrase } from "@x/contracts";
import { ChatError } from "../../chat-error.js";
import type { Conversation } from "../../conversation.js";
import { copyWith } from "../copy-with.js";
import { describe, unsupported } from "../describe.js";
import { KNOWN_COLUMNS } from "./built-in-readers.js";
import { readBit } from "./cells.js";
import { type Fields, isBlank, isEmpty, plainName } from "./fields.js";
import type { ReadConversationOptions } from "./read-options.js";
import type { Reading } from "./reading.js";

export function accountForRow(
  conversation: Conversation,
  row: Fields,
  reading: Reading,
  options: ReadConversationOptions,
): Conversation {
  if (options.columns) checkMappings(options.columns, row, reading);
  reading.nameUnreadKeys();
  if (row.isAllTaken && !options.keep && reading.notices.length === 0) return conversation;
  // A blank in a column that a format reads only means that other rows of the table use it.
  const kept =
    (options.keepOthers ?? !options.keep)
      ? row.rest().filter(([key, cell]) => !isBlank(cell) || !KNOWN_COLUMNS.has(plainName(key)))
      : [];
  for (const key of options.keep ?? []) {
    const value = row.takeKey(key);
    if (value === undefined)
      reading.note("missing-column", phrase`the row has no ${describe(key)} for ${option("keep")}`, key);
    else if (!kept.some(([other]) => plainName(other) === plainName(key))) kept.push([key, value]);
  }
  for (const key of options.usedColumns ?? []) row.takeKey(key);
  if (!options.keepOthers) for (const [key, value] of row.rest()) nameColumn(key, value, reading);
  if (options.strict && reading.firstLoss) {
    const { phrase: loss } = reading.firstLoss;
    throw new ChatError("content-dropped", phrase`${option("strict")} allows no loss, but ${loss}`);
  }
  const { notices } = reading;
  return copyWith(conversation, {
    ...(kept.length > 0 && { kept: Object.fromEntries(kept) }),
    ...(notices.length > 0 && { notices }),
  });
}

function nameColumn(key: string, value: JsonValue, reading: Reading): void {
  if (isEmpty(value)) return;
  if (
    isJsonArray(value) &&
    /train|loss|mask|weight/i.test(key) &&
    value.every((item) => readBit(item) !== undefined) &&
    !/attention/i.test(key)
  ) {
    const remedy = phrase`Give those turns a "weight" of 0, or use ${option("ignore", key)} if it means something else`;
    throw unsupported(phrase`the column ${describe(key)} may mark turns as not to be trained. ${remedy}`);
  }
  const remedy = phrase`Use it in ${option("prompt")} or ${option("columns")}, write it out with ${option("keep", key)}, or leave it out with ${option("ignore", key)}`;
  reading.lose("unread-column", phrase`the column ${describe(key)} was not read. ${remedy}`, key);
}

/** A mapping that changes nothing is a mistake, and the user believes that the column is being trained. */
function checkMappings(columns: Readonly<Record<string, string>>, row: Fields, reading: Reading): void {
  const objects = [row, ...reading.opened.map(({ fields }) => fields)];
  for (const [key, name] of Object.entries(columns)) {
    const holders = objects.filter((fields) => fields.keysLike(key).length > 0);
    const isUnread = (fields: Fields): boolean =>
      fields.rest().some(([own, value]) => fields.keysLike(key).includes(own) && !isEmpty(value));
    const mapping = option("columns", { [key]: name });
    if (holders.length === 0) {
      reading.note("unused-mapping", phrase`the row has no ${describe(key)} for ${mapping}`, key);
    } else if (holders.every(isUnread)) {
      const remedy = phrase`Map it to a name that this format reads, or put it in the question with ${option("prompt")}`;
      throw new ChatError(
        "invalid-option",
        phrase`${mapping} has no effect, since this row's format reads no ${describe(name)} there. ${remedy}`,
      );
    }
  }
}
