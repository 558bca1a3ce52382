import {
  isJsonArray,
  isJsonObject,
  type JsonValue,
  jsonEntries,
  jsonObject,
  type Notice,
  notice,
  type OptionNames,
  option,
  optionChecks,
  phrase,
  toPhrase,
} from "@x/contracts";
import { ChatError } from "../chat-error.js";
import { type ConversationLike, takeConversation } from "../take-conversation.js";
import type { DatasetFormat, DatasetRow, Warn } from "./dataset-format.js";
import { describe } from "./describe.js";
import { writeAlpaca } from "./write/alpaca.js";
import { writeAnthropic } from "./write/anthropic.js";
import { writeBedrock } from "./write/bedrock.js";
import { writeGemini } from "./write/gemini.js";
import { writeOpenAi, writeTrl } from "./write/openai.js";
import { writeShareGpt } from "./write/sharegpt.js";

/** Options of `writeConversation`. */
export interface WriteConversationOptions {
  /** `openai`, `sharegpt`, `anthropic`, `gemini`, `bedrock`, `alpaca`, `trl`, or the name of one of `formats`. */
  readonly to: string;
  /** Formats of your own. */
  readonly formats?: readonly DatasetFormat[];
  /** Refuse a conversation that the format cannot hold as it is, instead of giving a notice. Default: false. */
  readonly strict?: boolean;
}

const WRITERS: readonly Pick<DatasetFormat, "name" | "write">[] = [
  { name: "openai", write: writeOpenAi },
  { name: "sharegpt", write: writeShareGpt },
  { name: "anthropic", write: writeAnthropic },
  { name: "gemini", write: writeGemini },
  { name: "bedrock", write: writeBedrock },
  { name: "alpaca", write: writeAlpaca },
  { name: "trl", write: writeTrl },
];

/** LLaMA-Factory's formats have their own name for a KTO label. */
const KTO_TAG_FORMATS = ["sharegpt", "alpaca"];

const check = /* @__PURE__ */ optionChecks(ChatError);

const WRITE_CONVERSATION_OPTIONS: OptionNames<WriteConversationOptions> = { to: true, formats: true, strict: true };

/**
 * Writes a conversation as a row of a format, with its `kept` columns. The notices say what the format cannot hold.
 *
 * @example
 * writeConversation({ messages: [{ role: "user", content: "Hi" }] }, { to: "sharegpt" }).row;
 * // { conversations: [{ from: "human", value: "Hi" }] }
 */
export function writeConversation(
  given: ConversationLike,
  options: WriteConversationOptions,
): { readonly row: DatasetRow; readonly notices: readonly Notice[] } {
  const { to, formats = [], strict } = check.known(options, WRITE_CONVERSATION_OPTIONS);
  const conversation = takeConversation(given);
  const writers = [...formats, ...WRITERS].filter(({ write }) => write);
  const { name = "", write } = writers.find((format) => format.name.toLowerCase() === String(to).toLowerCase()) ?? {};
  if (!write) {
    throw new ChatError(
      "invalid-option",
      `cannot write the format ${describe(to)}. Choose from ${writers.map((format) => format.name).join(", ")}`,
    );
  }
  const warnings = new Set<string>();
  const warn: Warn = (warning) => void warnings.add(warning);
  const { label, variables, kept = {} } = conversation;
  const own = new Map(Object.entries(write(conversation, warn)).map(([key, value]) => [key, withoutUndefined(value)]));
  const [loss] = warnings;
  if (strict && loss)
    throw new ChatError("content-dropped", phrase`${option("strict")} allows no loss, but ${toPhrase(loss)}`);
  if (variables) own.set("chat_template_kwargs", variables);
  if (label !== undefined) own.set(KTO_TAG_FORMATS.includes(name) ? "kto_tag" : "label", label);
  for (const [key, value] of Object.entries(kept)) {
    let free = key;
    while (own.has(free)) free = `original_${free}`;
    if (free !== key)
      warn(`the column ${describe(key)} was renamed to ${describe(free)}, since the format uses its name`);
    own.set(free, value);
  }
  return {
    row: Object.fromEntries(own),
    notices: Array.from(warnings, (warning) => notice("not-in-format", warning)),
  };
}

function withoutUndefined(value: JsonValue): JsonValue {
  if (isJsonArray(value)) return value.map(withoutUndefined);
  return isJsonObject(value)
    ? jsonObject(jsonEntries(value).map(([key, item]) => [key, withoutUndefined(item)]))
    : value;
}
