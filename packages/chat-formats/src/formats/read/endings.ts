// Why a logged answer ended. One that was cut or blocked would teach the model to stop in mid-sentence. Vendors keep
// adding reasons, so the natural ones are listed, and all others are distrusted.
import { type JsonValue, option, phrase } from "@x/contracts";
import { describe, unfitRow } from "../describe.js";
import { parseIfJson, readBoolean } from "./cells.js";
import { type Fields, isBlank, isRecord, peekField, plainName } from "./fields.js";
import { fieldsOf, type Reading } from "./reading.js";

/** The first that has a value is the reason. Beside its `finish_reason`, vLLM's `stop_reason` is the text that it met. */
const REASON_KEYS = ["finish_reason", "done_reason", "completion_reason", "stop_type", "finish_details", "stop_reason"];
/** LangChain joins the reasons of a stream's chunks, as in `stopstop`. */
const NATURAL =
  /^(?:stop(?:ped|sequence|words?|criteriamet)?|end(?:turn|id|of(?:turn|text|message))|normal|eos(?:token)?|word|completed?|finish(?:ed)?|tool(?:calls?|use)|functioncall)+$/;
const CUT_OR_BLOCKED =
  /^(?:length|maxtokens|modelcontextwindowexceeded|incomplete|inprogress|queued|failed|cancell?ed|aborted|contentfilter(?:ed)?|safety|recitation|refusal|pauseturn|malformedfunctioncall)$/;
/** What tables write in a cell that has no value. */
const NO_REASON = /^(?:none|null|nan|)$/;
/** Objects in which libraries keep what a vendor said of an answer. */
const DETAILS = /^(?:(?:response_)?meta(?:data|_info)?|generation_info|details|extra)$/;

/** Reads the reason of a turn or a response, and its `status`, which is only distrusted if it is known to be bad. */
export function readEnding(fields: Fields, what: string, reading: Reading): void {
  readReason(fields, what, reading);
  const status = wordOf(fields.peek("status"));
  if (CUT_OR_BLOCKED.test(status)) throw unfinished(fields, "status", what);
  if (status === "completed") fields.take("status");
  if (readBoolean(fields.peek("done")) === false && fields.find(["model"])) throw unfinished(fields, "done", what);
}

/** Reads only the keys that can mean nothing else, so it suits a row of any format. */
export function readReason(fields: Fields, what: string, reading: Reading): void {
  readOwnReason(fields, what, reading);
  for (const [key, cell] of fields.rest()) {
    const details = DETAILS.test(plainName(key)) ? parseIfJson(cell) : undefined;
    if (!isRecord(details)) continue;
    const inner = fieldsOf(details, what);
    readOwnReason(inner, what, reading);
    if (key === "response_metadata" && CUT_OR_BLOCKED.test(wordOf(inner.peek("status"))))
      throw unfinished(inner, "status", what);
  }
}

/** Whether an object says why an answer ended. */
export function hasReason(value: JsonValue | undefined): boolean {
  return REASON_KEYS.some((key) => !isBlank(peekField(value, key)));
}

function readOwnReason(fields: Fields, what: string, reading: Reading): void {
  let isNatural = false;
  for (const key of REASON_KEYS) {
    const word = wordOf(fields.peek(key));
    if (NO_REASON.test(word)) continue;
    if (CUT_OR_BLOCKED.test(word)) throw unfinished(fields, key, what);
    if (NATURAL.test(word)) isNatural = true;
    else if (!isNatural && !reading.settings.ignored?.has(key)) {
      const own = fields.keyOf(key) ?? key;
      throw unfitRow(
        phrase`${what} may be only part of an answer: its ${describe(own)} is ${describe(reasonIn(fields.peek(key)))}. If that is a natural end, use ${option("ignore", own)}`,
      );
    }
    fields.take(key);
  }
}

/** SGLang, AI21, ChatGPT's export and the AI SDK hold the reason in an object. */
function reasonIn(value: JsonValue | undefined): JsonValue | undefined {
  return isRecord(value)
    ? (peekField(value, "unified") ?? peekField(value, "type") ?? peekField(value, "reason") ?? value)
    : value;
}

/** `END_TURN`, `end-turn`, `REASON_END_TURN` and Python's `StopReason.END_TURN` all give `endturn`. */
function wordOf(value: JsonValue | undefined): string {
  if (isBlank(value)) return "";
  const reason = reasonIn(value);
  if (typeof reason !== "string") return Number.isNaN(reason) ? "" : "other";
  const word = reason.trim().replace(/^(?:\w+Reason\.)?(?:(?:FINISH_|STOP_)?REASON_)?/, "");
  return word.toLowerCase().replace(/(?<=[a-z])[_ -](?=[a-z])/g, "");
}

function unfinished(fields: Fields, key: string, what: string): Error {
  return unfitRow(
    phrase`${what} is only part of an answer: its ${describe(fields.keyOf(key))} is ${describe(reasonIn(fields.peek(key)))}`,
  );
}
