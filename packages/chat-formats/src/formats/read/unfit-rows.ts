// What a row's other columns may say against training it: that its answer was cut, that it has no weight, or that its
// text is only a form, whose values they hold.
import { option, phrase } from "@x/contracts";
import type { Conversation } from "../../conversation.js";
import { describe, unfitRow } from "../describe.js";
import { allMessages } from "../message-lists.js";
import { parseIfJson, readBit } from "./cells.js";
import { ANSWER_COLUMNS, REASONING_KEYS } from "./columns.js";
import { readReason } from "./endings.js";
import { type Fields, isEmpty, plainName } from "./fields.js";
import type { Reading } from "./reading.js";

const WEIGHT_COLUMNS = ["weight", "sample_weight", "loss_weight"];

/** It runs before the turns are read, since those of a cut answer are often broken. */
export function refuseUnfitColumns(row: Fields, reading: Reading): void {
  if (!row.keys.some(mayTell)) return;
  for (const column of WEIGHT_COLUMNS) {
    const weight = row.isTaken(column) ? undefined : readBit(row.peek(column));
    if (weight === 0) throw unfitRow(phrase`its ${describe(row.keyOf(column))} is 0`);
    if (weight === 1) row.take(column);
  }
  readReason(row, "the row", reading);
}

function mayTell(key: string): boolean {
  return /weight|reason|stop|meta|info|details|extra/i.test(key);
}

/** ms-swift fills these from `objects`, in a way that depends on the model. */
const GROUNDING = /<ref-object>|<bbox>/;
/** `{city}` or `{{ city }}` as a word of its own, which leaves out `/users/{id}` and `\boxed{x}`. */
const FORM_FIELD = /(?<=^|\s)\{\{? ?([\w-]{1,64}) ?\}\}?(?![\w/])/g;
/** Prompts spell these to show the shape of an answer, or of an address. */
const SHOWN_AS_FIELDS = [...ANSWER_COLUMNS, ...REASONING_KEYS, "label", "category", "id", "index"];
const CODE = /`|\bf["']|\.format\(|\bimport |=>|<\//;

/** `whole` is the row with its ignored columns too. */
export function refusePlaceholders(conversation: Conversation, row: Fields, whole: Fields): void {
  const hasObjects = !isEmpty(parseIfJson(whole.peek("objects")));
  if (row.isAllTaken && !hasObjects) return;
  for (const { role, content } of allMessages(conversation)) {
    const tag = hasObjects && GROUNDING.exec(content)?.[0];
    if (tag)
      throw unfitRow(phrase`${tag} stands for a value in "objects", which is not read. Put the values in the text`);
    if (role === "tool" || !content.includes("{") || CODE.test(content)) continue;
    for (const [field, spelt] of content.matchAll(FORM_FIELD)) {
      const name = plainName(spelt);
      if (SHOWN_AS_FIELDS.includes(name) || row.isTaken(name) || isEmpty(row.peek(name))) continue;
      const key = row.keyOf(name);
      const remedy = phrase`Fill it in with ${option("prompt")}, or use ${option("ignore", key)} if it is only text`;
      throw unfitRow(phrase`${field} stands for the column ${describe(key)}, which is not read. ${remedy}`);
    }
  }
}
