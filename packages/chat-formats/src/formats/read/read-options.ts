import { ChatError } from "../../chat-error.js";
import type { DatasetFormat } from "../dataset-format.js";
import { describe } from "../describe.js";
import { PREFERENCE, READERS, type Reader } from "./built-in-readers.js";
import { KNOWN_COLUMNS, TURN_KEYS } from "./columns.js";
import { customReader } from "./custom-reader.js";
import { plainName } from "./fields.js";
import type { Reading, Sender } from "./reading.js";
import { knownSender, SENDERS } from "./senders.js";

/** Options of `readConversation`. Names of columns and roles match in any letter case. */
export interface ReadConversationOptions {
  /** The row's format. Default: detected from the row. */
  readonly from?: string;
  /** Formats of your own. They are tried before the built-in ones. */
  readonly formats?: readonly DatasetFormat[];
  /** From your names to the formats' own, for columns and for a turn's keys: `{ dialog: "messages", who: "role" }`. */
  readonly columns?: Readonly<Record<string, string>>;
  /** From your role names to `system`, `user`, `assistant`, `tool` or `function_call`: `{ agent: "assistant" }`. */
  readonly roles?: Readonly<Record<string, string>>;
  /** Join consecutive turns of one speaker, with a blank line between. Default: false. */
  readonly mergeTurns?: boolean;
  /** Leave out the keys of tools and arguments that are null, as rows from Parquet or Arrow need. Default: false. */
  readonly dropNulls?: boolean;
}

/** The options, checked and indexed. */
export interface ReadPlan extends Omit<Reading, "warn"> {
  readonly custom: readonly Reader[];
  readonly builtIn: readonly Reader[];
  /** The reader that `from` names. Hermes tags and TRL's shapes have none: they ride on other formats. */
  readonly forced?: Reader;
  readonly columns?: ReadonlyMap<string, string>;
}

const DETECTED_ALIASES = ["hermes", "trl"];

export function planReading({ from, formats = [], columns, roles }: ReadConversationOptions): ReadPlan {
  const custom = formats.flatMap(customReader);
  const builtIn = custom.length > 0 ? READERS.filter(({ name }) => !custom.some((own) => own.name === name)) : READERS;
  const renames = Object.entries(columns ?? {}).map(([key, name]) => [plainName(key), target(name, formats)] as const);
  const senders = Object.entries(roles ?? {}).map(([name, role]) => [plainName(name), sender(role)] as const);
  return {
    custom,
    builtIn,
    forced: from === undefined ? undefined : findReader(from, [...custom, ...builtIn, PREFERENCE]),
    columns: mapOf(renames.filter(([, name]) => !isTurnKey(name, formats))),
    turnKeys: mapOf(renames.filter(([, name]) => isTurnKey(name, formats))),
    roles: mapOf(senders),
  };
}

function mapOf<Value>(entries: readonly (readonly [string, Value])[]): Map<string, Value> | undefined {
  return entries.length > 0 ? new Map(entries) : undefined;
}

function findReader(from: string, readers: readonly Reader[]): Reader | undefined {
  const reader = readers.find(({ name }) => name.toLowerCase() === from.toLowerCase());
  if (reader || DETECTED_ALIASES.includes(from.toLowerCase())) return reader;
  const names = [...readers.map(({ name }) => name), ...DETECTED_ALIASES].join(", ");
  throw new ChatError("invalid-option", `cannot read the format ${describe(from)}. Choose from ${names}`);
}

function isCustomColumn(name: string, formats: readonly DatasetFormat[]): boolean {
  return formats.some(({ columns }) => columns.map(plainName).includes(name));
}

function isTurnKey(name: string, formats: readonly DatasetFormat[]): boolean {
  return TURN_KEYS.includes(name) && !isCustomColumn(name, formats);
}

/** A mapping that is the wrong way round would do nothing, without a word. */
function target(given: string, formats: readonly DatasetFormat[]): string {
  const name = plainName(given);
  if (KNOWN_COLUMNS.has(name) || TURN_KEYS.includes(name) || isCustomColumn(name, formats)) return name;
  const remedy = "Map your name to one such as messages, instruction, output, system, role or content";
  throw new ChatError("invalid-option", `no format reads a column named ${describe(given)}. ${remedy}`);
}

function sender(role: string): Sender {
  const known = knownSender(role);
  if (known) return known;
  throw new ChatError(
    "invalid-option",
    `${describe(role)} is not a role. Map your name to one of ${SENDERS.join(", ")}`,
  );
}
