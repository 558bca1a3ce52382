import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Conversation, DatasetFormat, ReadConversationOptions } from "@x/chat-formats";
import { type Command, Option } from "commander";
import { assignments, type Row, type RowContext, usageError } from "../../frame/index.js";

/** The values of `addFormatFlags`. */
export interface FormatFlags {
  readonly from?: string;
  readonly column?: Readonly<Record<string, string>>;
  readonly role?: Readonly<Record<string, string>>;
  readonly mergeTurns?: boolean;
  readonly formats?: string;
}

export interface ConversationReader {
  readonly formats: readonly DatasetFormat[];
  /** Passes the reading's warnings on. */
  read(row: Row, context: RowContext): Conversation;
}

/** The flags that say how rows become conversations. */
export function addFormatFlags(command: Command): void {
  const options = [
    new Option("--from <format>", "the rows' format, such as sharegpt or alpaca (default: detected for each row)"),
    new Option(
      "--column <yours=ours>",
      "read a column or a turn's key under another name, such as dialog=messages",
    ).argParser(assignments),
    new Option("--role <yours=ours>", "read a role under another name, such as agent=assistant").argParser(assignments),
    new Option("--merge-turns", "join consecutive turns of one speaker, with a blank line between"),
    new Option("--formats <module>", "a JavaScript module whose default export lists formats of your own"),
  ];
  for (const option of options) command.addOption(option.helpGroup("Dataset format:"));
}

export async function loadConversationReader(flags: FormatFlags): Promise<ConversationReader> {
  const { checkReadOptions, readConversation } = await import("@x/chat-formats");
  const formats = flags.formats === undefined ? [] : await importFormats(flags.formats);
  const options: ReadConversationOptions = {
    from: flags.from,
    columns: flags.column,
    roles: flags.role,
    mergeTurns: flags.mergeTurns,
    formats,
  };
  checkReadOptions(options);
  return {
    formats,
    read(row: Row, { warn }: RowContext): Conversation {
      const conversation = readConversation(row, options);
      for (const warning of conversation.warnings ?? []) warn(warning);
      return conversation;
    },
  };
}

async function importFormats(path: string): Promise<DatasetFormat[]> {
  const module = await import(pathToFileURL(resolve(path)).href).catch((error: Error) => {
    throw usageError(`--formats ${path} cannot be loaded: ${error.message}`);
  });
  const formats: Partial<DatasetFormat>[] = [module.default].flat();
  if (formats.every((format) => typeof format?.name === "string" && Array.isArray(format.columns)))
    return formats as DatasetFormat[];
  throw usageError(`--formats ${path} must export, as its default, formats that have a name and columns`);
}
