// How rows become conversations.
import {
  type Conversation,
  checkReadOptions,
  createRowFilter,
  type DatasetFormat,
  type ReadConversationOptions,
  readConversation,
  readPromptRow,
} from "@x/chat-formats";
import { type JsonValue, type Notice, notice, option, phrase, quote, TOKEN_COLUMNS } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import type { SampleOptions } from "../options/chat.js";
import { optionError } from "../pipeline-error.js";
import type { JobInput, LogInput, RowContext } from "../run/mapping.js";
import type { Report } from "../run/report.js";
import { readingByRow } from "./ignored-columns.js";
import type { Pictures } from "./pictures.js";

/** The options once their files are read: `template` is a name or Jinja text, and `formats` and `tools` are lists. */
export type LoadedOptions = Omit<SampleOptions, "formats" | "tools"> & {
  readonly formats?: readonly DatasetFormat[];
  readonly tools?: readonly JsonValue[];
  /** The columns that the job reads for itself. */
  readonly usedColumns?: readonly string[];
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

export function createConversationReader(
  options: LoadedOptions,
  { keepOthers = false }: Pick<ReadConversationOptions, "keepOthers"> = {},
): ConversationReader {
  const { formats = [] } = options;
  const { from, column: columns, role: roles, prompt, keep, ignore, strict, sequentialCalls, mergeTurns } = options;
  const { system, tools, maskFailedCalls, limit } = options;
  const filter = options.where === undefined ? undefined : createRowFilter(options.where);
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
    system,
    tools,
    maskFailedCalls,
    usedColumns: [...(options.usedColumns ?? []), ...(filter?.columns ?? [])],
  };
  checkReadOptions(reading);
  const readingOf = readingByRow(reading);
  // A log's tags are text that its agent read or wrote, so its rows are never taken for another format.
  const logReading = { ...readingOf(), from: "openai" };
  const used = [...(keep ?? []), ...Object.keys(columns ?? {})];
  function readRow(row: Row, read: typeof readConversation): Conversation {
    if (from !== undefined || !isOfLog(row)) return read(row, readingOf(row));
    const shown = Object.entries(row).filter(([name]) => !LOG_COLUMNS.includes(name) || used.includes(name));
    return read(Object.fromEntries(shown), logReading);
  }
  const logs = from === undefined ? logInputOf(options, readingOf()) : undefined;
  function told(conversation: Conversation, { warn }: RowContext): Conversation {
    for (const found of conversation.notices ?? []) warn(isUnusedReward(found) ? unusedReward(found) : found);
    return conversation;
  }
  function where(row: Row, { warn, drop }: RowContext): boolean {
    const { passes = true, missing = [] } = filter?.test(row) ?? {};
    for (const subject of missing)
      warn(notice("missing-where", phrase`the row has no ${quote(subject)} for ${option("where")}`, { subject }));
    if (!passes) drop("not-chosen", NOT_CHOSEN);
    return passes;
  }
  return {
    input: {
      exact: true,
      listColumn: "messages",
      confirm: refuseWrongNames,
      where: filter && where,
      limit,
      redact: options.redact,
      logs,
    },
    formats,
    read: (row, context) => told(readRow(row, readConversation), context),
    readPrompt: (row, context) => told(readRow(row, readPromptRow), context),
  };
}

/** The input for a model, which may take no pictures. */
export function inputForModel(input: JobInput, { expander }: Pick<Pictures, "expander">): JobInput {
  return { ...input, logs: input.logs && { ...input.logs, pictures: expander !== undefined } };
}

/** What a log's row has beside its turns. They are there to choose rows by, and are no loss. */
const LOG_COLUMNS = ["log_format", "log_record", "model", "exit_status"];

/** A dataset about servers' logs may have a `log_format` of its own. */
function isOfLog(row: Row): boolean {
  return typeof row.log_format === "string" && row.log_record !== undefined && Array.isArray(row.messages);
}

function logInputOf(options: LoadedOptions, reading: ReadConversationOptions): LogInput {
  const { allowGaps, strict, role = {}, system, tools } = options;
  return {
    allowGaps,
    strict,
    dropRoles: Object.keys(role).filter((name) => role[name] === "drop"),
    isNeedless: (code) =>
      (code === "no-system-prompt" && system !== undefined) || (code === "no-tools" && tools !== undefined),
    isConversation(row): boolean {
      try {
        return readConversation(row, { ...reading, strict: false }).messages.length > 0;
      } catch {
        return false;
      }
    },
  };
}

const NOT_CHOSEN = phrase`it does not pass ${option("where")}`;

function isUnusedReward({ code, subject = "" }: Notice): boolean {
  return code === "unread-column" && /^\s*reward\s*$/i.test(subject);
}

function unusedReward({ subject = "" }: Notice): Notice {
  const remedy = phrase`Choose rows with ${option("where", "reward > 0")}, or train them all with ${option("ignore", subject)}`;
  const meaning = phrase`the column ${quote(subject)} is not used, so a run that failed is trained like one that succeeded`;
  return notice("unused-reward", phrase`${meaning}. ${remedy}`, { subject });
}

/** Some rows may lack a column that an option names, but if all do, its name is wrong. */
function refuseWrongNames(notices: Report["notices"], goodRows: number): void {
  const missing = notices.find((found) => found.code === "missing-where" && found.rows === goodRows);
  if (missing) throw optionError(phrase`${option("where")} uses ${quote(missing.subject)}, which no row has`);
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
