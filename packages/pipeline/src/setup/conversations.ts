// The options that say how rows become conversations.
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Conversation, DatasetFormat, ReadConversationOptions } from "@x/chat-formats";
import { option, phrase, quote, TOKEN_COLUMNS } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import { optionError } from "../pipeline-error.js";
import type { JobInput, RowContext } from "../run/job.js";
import { BOOLEAN, isText, type OptionRules, TEXT, TEXTS, TEXTS_BY_NAME, valueThat } from "../run/option-rules.js";
import type { Report } from "../run/report.js";

/** How a job reads conversations. */
export interface ConversationOptions {
  /** The rows' format, such as `sharegpt` or `alpaca`. Default: detected for each row. */
  readonly from?: string;
  /** Read a column or a turn's key under another name, such as `{ dialog: "messages" }`. */
  readonly column?: Readonly<Record<string, string>>;
  /** Read a role under another name, such as `{ agent: "assistant" }`. */
  readonly role?: Readonly<Record<string, string>>;
  /** Jinja over the row's columns, which gives the user's turn, such as `{{ passage }} {{ question }}`. */
  readonly prompt?: string;
  /** Columns to write beside the output's own. */
  readonly keep?: readonly string[];
  /** Columns, and keys of turns, to leave out without a notice. */
  readonly ignore?: readonly string[];
  /** Refuse a row that would lose something, instead of giving a notice. */
  readonly strict?: boolean;
  /** Turn parallel calls into call, result, call, result, for templates that show one call a turn. */
  readonly sequentialCalls?: boolean;
  /** Join consecutive turns of one speaker, with a blank line between. */
  readonly mergeTurns?: boolean;
  /** Formats of your own, or a module whose default export lists them. Only a module can be used by workers. */
  readonly formats?: string | readonly DatasetFormat[];
}

export const CONVERSATION_OPTIONS: OptionRules<ConversationOptions> = {
  from: TEXT,
  column: TEXTS_BY_NAME,
  role: TEXTS_BY_NAME,
  prompt: TEXT,
  keep: TEXTS,
  ignore: TEXTS,
  strict: BOOLEAN,
  sequentialCalls: BOOLEAN,
  mergeTurns: BOOLEAN,
  formats: valueThat(
    (value) => isText(value) || areFormats(value),
    "a module's path, or a list of formats",
    TEXT.schema,
  ),
};

export interface ConversationReader {
  /** Keeps what Python keeps of JSON, such as the `.0` of `100.0`. */
  readonly input: JobInput;
  readonly formats: readonly DatasetFormat[];
  /** Passes the reading's notices on. */
  read(row: Row, context: RowContext): Conversation;
  /** Reads only what the row asks. Its other columns are in `kept`. */
  readPrompt(row: Row, context: RowContext): Conversation;
}

export async function openConversationReader(
  options: ConversationOptions,
  { keepOthers }: Pick<ReadConversationOptions, "keepOthers"> = {},
): Promise<ConversationReader> {
  const { checkReadOptions, readConversation, readPromptRow } = await import("@x/chat-formats");
  const formats = isText(options.formats) ? await importFormats(options.formats) : (options.formats ?? []);
  const { from, column: columns, role: roles, prompt, keep, ignore, strict, sequentialCalls, mergeTurns } = options;
  const reading = {
    from,
    columns,
    roles,
    prompt,
    keep,
    keepOthers,
    ignore,
    strict,
    sequentialCalls,
    mergeTurns,
    formats,
  };
  checkReadOptions(reading);
  function told(conversation: Conversation, { warn }: RowContext): Conversation {
    for (const found of conversation.notices ?? []) warn(found);
    return conversation;
  }
  return {
    input: { exact: true, listColumn: "messages", confirm: refuseUnusedMappings },
    formats,
    read: (row, context) => told(readConversation(row, reading), context),
    readPrompt: (row, context) => told(readPromptRow(row, reading), context),
  };
}

/** Some rows may lack a column that is mapped, but if all do, its name is wrong. */
function refuseUnusedMappings(notices: Report["notices"], goodRows: number): void {
  const unused = notices.find((found) => found.code === "unused-mapping" && found.rows === goodRows);
  if (unused) throw optionError(phrase`${option("column")} maps ${quote(unused.subject)}, which no row has`);
}

const OWN_COLUMNS = new Set([...TOKEN_COLUMNS, "row", "rows", "file", "files", "dataset", "datasets", "images"]);

/** The columns to keep. One whose name the output uses, always or as one of `others`, gains the prefix `original_`. */
export function keptColumns({ kept = {} }: Conversation, others: readonly string[] = []): Row {
  const isUsed = (name: string): boolean => OWN_COLUMNS.has(name) || others.includes(name);
  function free(name: string): string {
    let renamed = `original_${name}`;
    while (Object.hasOwn(kept, renamed)) renamed = `original_${renamed}`;
    return renamed;
  }
  return Object.fromEntries(Object.entries(kept).map(([name, value]) => [isUsed(name) ? free(name) : name, value]));
}

async function importFormats(path: string): Promise<DatasetFormat[]> {
  const module = await import(pathToFileURL(resolve(path)).href).catch((error: Error) => {
    throw optionError(phrase`${option("formats", path)} cannot be loaded: ${error.message}`);
  });
  const formats: unknown = [module.default].flat();
  if (areFormats(formats)) return formats;
  throw optionError(
    phrase`${option("formats", path)} must export, as its default, formats that have a name and columns`,
  );
}

function areFormats(value: unknown): value is DatasetFormat[] {
  return Array.isArray(value) && value.every((format) => isText(format?.name) && Array.isArray(format.columns));
}
