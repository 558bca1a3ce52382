// How rows become conversations.
import {
  type Conversation,
  checkReadOptions,
  type DatasetFormat,
  type ReadConversationOptions,
  readConversation,
  readPromptRow,
} from "@x/chat-formats";
import { option, phrase, quote, TOKEN_COLUMNS } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import type { SampleOptions } from "../options/chat.js";
import { optionError } from "../pipeline-error.js";
import type { JobInput, LogInput, RowContext } from "../run/mapping.js";
import type { Report } from "../run/report.js";

/** The options once their files are read: `template` is a name or Jinja text, and `formats` a list. */
export type LoadedOptions = Omit<SampleOptions, "formats"> & { readonly formats?: readonly DatasetFormat[] };

export interface ConversationReader {
  /** Keeps what Python keeps of JSON, such as the `.0` of `100.0`. */
  readonly input: JobInput;
  readonly formats: readonly DatasetFormat[];
  /** Passes the reading's notices on. */
  read(row: Row, context: RowContext): Conversation;
  /** Reads only what the row asks. Its other columns are in `kept`. */
  readPrompt(row: Row, context: RowContext): Conversation;
}

export function createConversationReader(
  options: LoadedOptions,
  { keepOthers = false }: Pick<ReadConversationOptions, "keepOthers"> = {},
): ConversationReader {
  const { formats = [] } = options;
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
  // A log's tags are text that its agent read or wrote, so its rows are never taken for another format.
  const logReading = { ...reading, from: "openai" };
  const isOfLog = (row: Row): boolean => from === undefined && typeof row.log_format === "string";
  const used = [...(keep ?? []), ...Object.keys(columns ?? {})];
  function readRow(row: Row, read: typeof readConversation): Conversation {
    if (!isOfLog(row)) return read(row, reading);
    const shown = Object.entries(row).filter(([name]) => !LOG_COLUMNS.includes(name) || used.includes(name));
    return read(Object.fromEntries(shown), logReading);
  }
  const logs = from === undefined ? logInputOf(options, reading) : undefined;
  function told(conversation: Conversation, { warn }: RowContext): Conversation {
    for (const found of conversation.notices ?? []) warn(found);
    return conversation;
  }
  return {
    input: { exact: true, listColumn: "messages", confirm: refuseUnusedMappings, redact: options.redact, logs },
    formats,
    read: (row, context) => told(readRow(row, readConversation), context),
    readPrompt: (row, context) => told(readRow(row, readPromptRow), context),
  };
}

/** What a log's row has beside its turns. They are there to choose rows by, and are no loss. */
const LOG_COLUMNS = ["log_format", "model", "exit_status"];

function logInputOf(options: LoadedOptions, reading: ReadConversationOptions): LogInput {
  const { allowGaps, strict, role = {} } = options;
  const given: Readonly<Record<string, unknown>> = options;
  return {
    allowGaps,
    strict,
    dropRoles: Object.keys(role).filter((name) => role[name] === "drop"),
    isNeedless: (code) =>
      (code === "no-system-prompt" && given.system !== undefined) || (code === "no-tools" && given.tools !== undefined),
    isConversation(row): boolean {
      try {
        return readConversation(row, { ...reading, strict: false }).messages.length > 0;
      } catch {
        return false;
      }
    },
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
