// The options of the jobs that read conversations. A recipe's keys and the playground's controls are these too.
import type { DatasetFormat, PictureFamily } from "@x/chat-formats";
import { type JsonValue, option, parseExactJson, phrase } from "@x/contracts";
import * as v from "valibot";
import { choice, count, inScript, isText, kind, pairs, RENAMES, SWITCH, TEXT, TEXTS, textOr } from "./kinds.js";
import { type Given, headed, optional, withDefault } from "./option.js";
import { ROW_OPTIONS } from "./rows.js";
import { TOKENIZER_OPTIONS } from "./tokenizer.js";

export const TEMPLATE_OPTIONS = headed("Chat template", {
  template: optional(TEXT, "a Jinja file, Jinja text, one of the tokenizer's named templates, or chatml", {
    otherwise: "the tokenizer's",
    path: "read",
    mayBeName: true,
  }),
  var: optional(
    pairs(v.unknown() as v.GenericSchema<JsonValue>, "an object of values by name", parseVariable),
    "a variable for the template, such as enable_thinking=false; JSON is read as JSON",
  ),
  now: optional(
    kind(
      v.custom<Date | string>((value) => !Number.isNaN(timeOf(value))),
      "a date such as 2026-01-31 or 2026-01-31T09:00",
      { stored: v.string(), placeholder: "date" },
    ),
    "the time that the template's strftime_now prints, such as 2026-01-31",
    { otherwise: "now" },
  ),
});

/** These work on whole files, before any row is mapped. */
export const LOG_OPTIONS = headed("Dataset format", {
  redact: optional(SWITCH, "replace credentials, such as API keys, by stand-ins", {
    otherwise: "only in agents' logs",
    whenOff: "keep the credentials in agents' logs",
  }),
  allowGaps: optional(SWITCH, "train a log's answers even where it holds only a part of their context"),
});

export const CONVERSATION_OPTIONS = headed("Dataset format", {
  from: optional(TEXT, "the rows' format, such as sharegpt or alpaca", {
    otherwise: "detected for each row",
    placeholder: "format",
  }),
  column: optional(RENAMES, "read a column or a turn's key under another name, such as dialog=messages"),
  role: optional(RENAMES, "read a role under another name, such as agent=assistant, or leave it out with NAME=drop"),
  system: optional(TEXT, "the system message of rows that have none"),
  tools: optional(
    textOr<readonly JsonValue[]>(Array.isArray, "a JSON file, or a list of tools"),
    "a JSON file with the tools of rows that have none",
    { path: "read", placeholder: "file" },
  ),
  where: optional(TEXT, "take only the rows for which this Jinja expression holds, such as 'reward > 0'", {
    placeholder: "expression",
  }),
  limit: optional(count(1), phrase`take only the first rows that pass ${option("where")}`),
  maskFailedCalls: optional(SWITCH, "keep a turn out of the loss if its call's result is marked as an error"),
  prompt: optional(TEXT, "build the user's turn from the row's columns, such as '{{ passage }} {{ question }}'", {
    placeholder: "jinja",
  }),
  keep: optional(TEXTS, "write this column beside the output's own", { placeholder: "column" }),
  ignore: optional(TEXTS, "leave this column or key out without a warning, or several, such as id,source", {
    placeholder: "column",
  }),
  strict: optional(SWITCH, "refuse a row that would lose something, instead of warning"),
  sequentialCalls: optional(SWITCH, "turn parallel tool calls into call, result, call, result"),
  mergeTurns: optional(SWITCH, "join consecutive turns of one speaker, with a blank line between"),
  formats: optional(
    textOr<readonly DatasetFormat[]>(areFormats, "a module's path, or a list of formats"),
    "a JavaScript module whose default export lists formats of your own",
    { path: "read", placeholder: "module" },
  ),
  ...LOG_OPTIONS,
});

export const PICTURE_OPTIONS = headed("Dataset format", {
  imageRoot: optional(TEXT, "look for pictures here too", {
    otherwise: "only in the dataset's folder",
    path: "read",
    placeholder: "folder",
  }),
  pictureFamilies: optional(
    inScript<readonly PictureFamily[]>(
      (value) => Array.isArray(value) && value.every((family) => typeof family?.create === "function"),
      "a list of families",
    ),
    "families of picture models of your own; the job then runs on one thread",
  ),
});

/** These go to `createChatEncoder` under the same names. */
export const LABEL_OPTIONS = headed("Labels", {
  train: withDefault(
    choice("assistant", "last", "all"),
    "assistant",
    "the assistant's turns, only the last, or every token",
  ),
  reasoning: withDefault(choice("train", "mask", "drop"), "train", "what becomes of the assistant's reasoning"),
  splitTurns: optional(SWITCH, "train each turn after its own prompt, in several samples if need be", {
    otherwise: "on",
    whenOff: "give the render of the whole conversation as one sample",
  }),
  maxLength: optional(count(1), "the most tokens in a sample"),
  overflow: withDefault(
    choice("turn", "cut", "drop", "window"),
    "turn",
    "cut a longer sample after an answer, cut it anywhere, drop it, or train it in windows of its latest steps",
  ),
  maxToolTokens: optional(count(16), "the most tokens in a tool's result; a longer one keeps its start and its end"),
  pairMasks: optional(SWITCH, "write chosen_mask and rejected_mask, so that a pair's sides may be whole runs", {
    otherwise: "on for trl and llama-factory",
  }),
  parseSpecialTokens: optional(SWITCH, "let text such as <|im_end|> in a message become that token"),
});

export const TRAINER_OPTIONS = {
  trainer: optional(
    choice("transformers", "trl", "axolotl", "llama-factory"),
    phrase`make ${option("output")} a folder with the columns and the settings that this trainer needs`,
  ),
};

export const PACK_OPTIONS = {
  pack: optional(SWITCH, phrase`fit several samples into each row of ${option("maxLength")} tokens, with position_ids`),
  packWindow: optional(count(1, 100_000), "how many samples are fitted together", { otherwise: "1000" }),
};

/** All that decides a conversation's samples. */
export const SAMPLE_OPTIONS = {
  ...TOKENIZER_OPTIONS,
  ...TEMPLATE_OPTIONS,
  ...CONVERSATION_OPTIONS,
  ...PICTURE_OPTIONS,
  ...LABEL_OPTIONS,
};

/** The options of `tokenprep chat`. */
export const CHAT_OPTIONS = { ...SAMPLE_OPTIONS, ...PACK_OPTIONS, ...TRAINER_OPTIONS, ...ROW_OPTIONS };

/** The options of `tokenprep parse`. */
export const PARSE_OPTIONS = { ...TOKENIZER_OPTIONS, ...TEMPLATE_OPTIONS, ...CONVERSATION_OPTIONS, ...ROW_OPTIONS };

export type TemplateOptions = Given<typeof TEMPLATE_OPTIONS>;
export type ConversationOptions = Given<typeof CONVERSATION_OPTIONS>;
export type TrainerOptions = Given<typeof TRAINER_OPTIONS>;
export type SampleOptions = Partial<Given<typeof SAMPLE_OPTIONS>>;
export type ChatOptions = Partial<Given<typeof CHAT_OPTIONS>>;

/** The trainers that take pairs are all set up to use masks. Any other reader of the rows might train the tools' results. */
export function usesPairMasks({ pairMasks, trainer }: Pick<ChatOptions, "pairMasks" | "trainer">): boolean {
  return pairMasks ?? trainer !== undefined;
}

/** JSON, Python's `True`, `False` or `None`, or else text. */
function parseVariable(text: string): JsonValue {
  try {
    return parseExactJson(/^(?:True|False)$/.test(text) ? text.toLowerCase() : text.replace(/^None$/, "null"));
  } catch {
    return text;
  }
}

export function timeOf(date: unknown): number {
  if (date instanceof Date) return date.getTime();
  if (!isText(date) || !/^\d{4}-\d\d-\d\d/.test(date)) return Number.NaN;
  // A bare date would be read as UTC, and print as the day before in the Americas.
  return Date.parse(date.length === 10 ? `${date}T00:00` : date);
}

export function areFormats(value: unknown): value is DatasetFormat[] {
  return Array.isArray(value) && value.every((format) => isText(format?.name) && Array.isArray(format.columns));
}
