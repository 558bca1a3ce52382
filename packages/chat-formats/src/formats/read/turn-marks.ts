// Whether an answer is to be trained, and the doubts for which it is refused whatever the options.
import { isJsonArray, type JsonValue, jsonEntries, option, phrase } from "@x/contracts";
import type { Message } from "../../conversation.js";
import { describe, invalidRow, unsupported } from "../describe.js";
import { readBit } from "./cells.js";
import { type Fields, isBlank, isEmpty, isRecord, plainName } from "./fields.js";
import type { Opened } from "./reading.js";

/** Keys whose 0 or false keeps a turn out of the loss, in OpenAI's, LLaMA-Factory's, ms-swift's and others' rows. */
const WEIGHT_KEYS = [
  ...["weight", "loss_weight", "loss", "loss_scale", "loss_mask", "step_loss_mask"],
  ...["train", "training", "trainable"],
];
/** torchtune's key, whose true does. */
const MASKED_KEY = "masked";
const MARK_KEYS = [...WEIGHT_KEYS, MASKED_KEY];

/** A turn's weight, if it has one. With several marks, any one masks it. */
export function readWeight(turn: Fields, what: string): 0 | 1 | undefined {
  let weight: 0 | 1 | undefined;
  for (const key of MARK_KEYS) {
    if (turn.isAllTaken) break;
    const given = turn.take(key);
    if (isBlank(given)) continue;
    const bit = readBit(given);
    if (bit === undefined) {
      const reason = "Labels can only train a turn or mask it, so use 0 or 1";
      throw unsupported(phrase`${what} has the weight ${describe(given)} in ${describe(turn.keyOf(key))}. ${reason}`);
    }
    weight = weight === 0 || bit === (key === MASKED_KEY ? 1 : 0) ? 0 : 1;
  }
  return weight;
}

/** Whether a turn is kept out of the loss. It reads no key. */
export function isMasked(turn: Fields): boolean {
  return MARK_KEYS.some((key) => readBit(turn.peek(key)) === (key === MASKED_KEY ? 1 : 0));
}

const MARK_WORD =
  /(?:^|_)(?:(?:un|non?)?(?:train(?:ed|ing|able)?|loss|mask(?:ed|ing)?|weights?|learn(?:able)?|supervised?|grad))(?:_|$)|^(?:is_)?(?:skip(?:ped)?|ignored?|excluded?)$/;

/** Whether a key that we do not know may say what is trained: `do_train: false`, `mask: 1`, `train_detail: [...]`. */
function mayBeMark([key, value]: readonly [string, JsonValue]): boolean {
  const name = plainName(key);
  if (!MARK_WORD.test(name) || isEmpty(value)) return false;
  if (WEIGHT_KEYS.includes(name)) return readBit(value) !== 1;
  return readBit(value) !== undefined || isJsonArray(value) || /^(?:yes|no)$/i.test(String(value));
}

/** Keys that logs put on every message, and that never hold a call. */
const BOOKKEEPING = /(?:^|_)(?:id|time|timestamp|at|date|lang|language|model|metadata|usage|status|reason|options)$/;

/** Refuses an answer if a key that was not read may change what it teaches. `opened` is the turn and all inside it. */
export function refuseDoubtfulAnswer(
  messages: readonly Message[],
  turn: Fields,
  opened: readonly Opened[],
  what: string,
): void {
  // In Responses, reasoning is an item of its own, and the answer follows it.
  const isSilent =
    turn.peek("type") !== "reasoning" && messages.every(({ content, toolCalls }) => !content.trim() && !toolCalls);
  for (const { fields } of opened) {
    if (fields.isAllTaken) continue;
    for (const [key, value] of fields.rest()) {
      const inner = isRecord(value) ? jsonEntries(value).find(mayBeMark)?.[0] : undefined;
      if (inner !== undefined || mayBeMark([key, value])) {
        const canMap = fields === turn && readBit(value) !== undefined;
        const remedy = canMap
          ? phrase`If false masks the turn, use ${option("columns", { [key]: "weight" })}; if true does, ${option("columns", { [key]: MASKED_KEY })}`
          : phrase`Only whole turns can be masked, with a "weight" of 0 on the turn`;
        throw unsupported(
          phrase`${what} has ${describe(inner ?? key)}, which may say that it is not to be trained. ${remedy}`,
        );
      }
      const mayBeCall = !isEmpty(value) && (typeof value === "string" || isJsonArray(value) || isRecord(value));
      if (isSilent && mayBeCall && !BOOKKEEPING.test(plainName(key)) && !/signature|cache/i.test(key)) {
        const remedy = phrase`If it holds calls, use ${option("columns", { [key]: "tool_calls" })}; if text, ${option("columns", { [key]: "content" })}`;
        throw invalidRow(
          phrase`${what} would be an empty answer, since ${describe(key)} was not understood. ${remedy}`,
        );
      }
    }
  }
}
