// The options that say how rows become conversations.
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Conversation, DatasetFormat, ReadConversationOptions } from "@x/chat-formats";
import { option, phrase } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import { optionError } from "../pipeline-error.js";
import type { JobInput, RowContext } from "../run/job.js";
import { BOOLEAN, isText, type OptionRules, TEXT, TEXTS_BY_NAME, valueThat } from "../run/option-rules.js";

/** How a job reads conversations. */
export interface ConversationOptions {
  /** The rows' format, such as `sharegpt` or `alpaca`. Default: detected for each row. */
  readonly from?: string;
  /** Read a column or a turn's key under another name, such as `{ dialog: "messages" }`. */
  readonly column?: Readonly<Record<string, string>>;
  /** Read a role under another name, such as `{ agent: "assistant" }`. */
  readonly role?: Readonly<Record<string, string>>;
  /** Join consecutive turns of one speaker, with a blank line between. */
  readonly mergeTurns?: boolean;
  /** Formats of your own, or a module whose default export lists them. Only a module can be used by workers. */
  readonly formats?: string | readonly DatasetFormat[];
}

export const CONVERSATION_OPTIONS: OptionRules<ConversationOptions> = {
  from: TEXT,
  column: TEXTS_BY_NAME,
  role: TEXTS_BY_NAME,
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
}

export async function openConversationReader(options: ConversationOptions): Promise<ConversationReader> {
  const { checkReadOptions, readConversation } = await import("@x/chat-formats");
  const formats = isText(options.formats) ? await importFormats(options.formats) : (options.formats ?? []);
  const reading: ReadConversationOptions = {
    from: options.from,
    columns: options.column,
    roles: options.role,
    mergeTurns: options.mergeTurns,
    formats,
  };
  checkReadOptions(reading);
  return {
    input: { exact: true, listColumn: "messages" },
    formats,
    read(row: Row, { warn }: RowContext): Conversation {
      const conversation = readConversation(row, reading);
      for (const warning of conversation.warnings ?? []) warn(warning);
      return conversation;
    },
  };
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
