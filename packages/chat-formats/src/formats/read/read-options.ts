import { isProblem, type JsonValue, type OptionNames, option, optionChecks, type Phrase, phrase } from "@x/contracts";
import { ChatError } from "../../chat-error.js";
import type { Role } from "../../conversation.js";
import type { DatasetFormat } from "../dataset-format.js";
import { describe } from "../describe.js";
import type { Adjustments, SuppliedTools } from "./adjust-turns.js";
import { KNOWN_COLUMNS, MESSAGES, MESSAGES_DIALECTS, PREFERENCE, READERS } from "./built-in-readers.js";
import { TURN_KEYS } from "./columns.js";
import { customReader } from "./custom-reader.js";
import { plainName } from "./fields.js";
import { compilePromptTemplate, type PromptTemplate } from "./prompt-template.js";
import { type Reader, Reading, type ReadSettings, type Sender } from "./reading.js";
import { knownSender, SENDERS } from "./senders.js";
import { readTools } from "./tools.js";

/** Options of `readConversation`. Names of columns and roles match in any letter case. */
export interface ReadConversationOptions {
  /** The row's format. Default: detected from the row. */
  readonly from?: string;
  /** Formats of your own. They are tried before the built-in ones. */
  readonly formats?: readonly DatasetFormat[];
  /** From your names to the formats' own, for columns and for a turn's keys: `{ dialog: "messages", who: "role" }`. */
  readonly columns?: Readonly<Record<string, string>>;
  /** From your role names to `system`, `user`, `assistant`, `tool`, `function_call` or `drop`: `{ agent: "assistant" }`. */
  readonly roles?: Readonly<Record<string, string>>;
  /** Jinja over the row's columns, which gives the user's turn: `"{{ passage }}\n\n{{ question }}"`. */
  readonly prompt?: string;
  /** The system message of a row that has none. */
  readonly system?: string;
  /** The tools of a row that has none, as any vendor defines them. The list is read once, so do not change it. */
  readonly tools?: readonly JsonValue[];
  /** Give a weight of 0 to each turn that has a call whose result is marked as an error. Default: false. */
  readonly maskFailedCalls?: boolean;
  /** Columns that you read yourself, and that so need no notice. */
  readonly usedColumns?: readonly string[];
  /** Columns to hand back in `kept`. */
  readonly keep?: readonly string[];
  /**
   * Hand back in `kept` every column that is not read, with no notice. Default: each gets a notice, and is in `kept`
   * unless `keep` chooses.
   */
  readonly keepOthers?: boolean;
  /** Columns to leave out, and keys of turns and parts that need no notice if they are not read. */
  readonly ignore?: readonly string[];
  /** Refuse a row that would lose something, instead of giving a notice. Default: false. */
  readonly strict?: boolean;
  /** Turn parallel calls into call, result, call, result, for templates that show one call a turn. Default: false. */
  readonly sequentialCalls?: boolean;
  /** Join consecutive turns of one speaker, with a blank line between. Default: false. */
  readonly mergeTurns?: boolean;
}

/** The options, checked and indexed by plain names. */
export interface ReadPlan extends ReadSettings, Adjustments {
  readonly custom: readonly Reader[];
  readonly builtIn: readonly Reader[];
  /** The reader that `from` names. Hermes tags and TRL's shapes have none: they ride on other formats. */
  readonly forced?: Reader;
  readonly prompt?: PromptTemplate;
}

const DETECTED_ALIASES = ["hermes", "trl"];
const check = optionChecks(ChatError);

const USUAL_PLAN: ReadPlan = /* @__PURE__ */ makePlan({});

const READ_CONVERSATION_OPTIONS: OptionNames<ReadConversationOptions> = {
  from: true,
  formats: true,
  columns: true,
  roles: true,
  prompt: true,
  system: true,
  tools: true,
  maskFailedCalls: true,
  usedColumns: true,
  keep: true,
  keepOthers: true,
  ignore: true,
  strict: true,
  sequentialCalls: true,
  mergeTurns: true,
};

/** It runs for every row, and most runs have none of the options that make a plan. */
export function planReading(options: ReadConversationOptions): ReadPlan {
  check.known(options, READ_CONVERSATION_OPTIONS);
  const { from, formats, columns, roles, keep, ignore, prompt } = options;
  const isUsual = !formats?.length && (from ?? columns ?? roles ?? keep ?? ignore ?? prompt) === undefined;
  const adjusts = options.maskFailedCalls || (options.system ?? options.tools) !== undefined;
  return isUsual && !adjusts ? USUAL_PLAN : makePlan(options);
}

function makePlan(options: ReadConversationOptions): ReadPlan {
  const { from, formats = [], columns, roles, keep, ignore } = options;
  const custom = formats.flatMap(customReader);
  const builtIn = custom.length > 0 ? READERS.filter(({ name }) => !custom.some((own) => own.name === name)) : READERS;
  const isCustom = (name: string): boolean => formats.some((format) => format.columns.map(plainName).includes(name));
  const renames = Object.entries(columns ?? {}).map(([key, name]) => [key, target(name, isCustom)] as const);
  const ignored = ignore && new Set(namesOf("ignore", ignore));
  const both = keep && namesOf("keep", keep).find((name) => ignored?.has(name));
  if (both) throw invalidOption(phrase`${describe(both)} is in both ${option("keep")} and ${option("ignore")}`);
  return {
    custom,
    builtIn,
    forced: from === undefined ? undefined : namedReader(from, [...custom, ...builtIn, PREFERENCE]),
    columns: mapOf(renames.filter(([, name]) => KNOWN_COLUMNS.has(name) || isCustom(name))),
    turnKeys: mapOf(renames.filter(([, name]) => TURN_KEYS.includes(name) && !isCustom(name))),
    ...planRoles(roles),
    system: options.system === undefined ? undefined : check.text("system", options.system),
    tools: options.tools === undefined ? undefined : toolsOf(options.tools),
    masksFailedCalls: options.maskFailedCalls,
    ignored,
    prompt: promptOf(options),
  };
}

function invalidOption(message: Phrase): ChatError {
  return new ChatError("invalid-option", message);
}

function namesOf(name: string, value: readonly string[]): string[] {
  const areTexts = Array.isArray(value) && value.every((item) => typeof item === "string");
  return areTexts ? value.map(plainName) : check.fail(name, value, "a list of names");
}

function mapOf<Value>(entries: readonly (readonly [string, Value])[]): Map<string, Value> | undefined {
  return entries.length > 0 ? new Map(entries) : undefined;
}

/** Callers give one object of options for all their rows, so its template is compiled once. */
const PROMPTS = new WeakMap<ReadConversationOptions, { source: string; template: PromptTemplate }>();

function promptOf(options: ReadConversationOptions): PromptTemplate | undefined {
  if (options.prompt === undefined) return undefined;
  const source = check.text("prompt", options.prompt);
  if (PROMPTS.get(options)?.source !== source)
    PROMPTS.set(options, { source, template: compilePromptTemplate(source) });
  return PROMPTS.get(options)?.template;
}

const TOOLS = new WeakMap<readonly JsonValue[], SuppliedTools>();

function toolsOf(given: readonly JsonValue[]): SuppliedTools {
  const known = TOOLS.get(given);
  if (known) return known;
  if (!Array.isArray(given)) check.fail("tools", given, "a list of tools");
  if (given.length === 0) throw invalidOption(phrase`${option("tools")} holds no tool`);
  const reading = new Reading();
  try {
    const definitions = readTools(given, reading);
    reading.nameUnreadKeys();
    return TOOLS.set(given, { definitions, notices: reading.notices }).get(given) as SuppliedTools;
  } catch (cause) {
    if (!isProblem(cause)) throw cause;
    throw new ChatError("invalid-option", phrase`in ${option("tools")}, ${cause.phrase}`, { cause });
  }
}

const OWN_ROLES: readonly Role[] = ["system", "user", "assistant", "tool"];

function planRoles(given: ReadConversationOptions["roles"]): Pick<ReadPlan, "roles" | "droppedNames" | "droppedRoles"> {
  if (!given) return {};
  const entries = Object.entries(given).map(([name, role]) => [plainName(name), role] as const);
  const dropped = entries.filter(([, role]) => plainName(role) === "drop").map(([name]) => name);
  const roles = entries
    .filter(([name]) => !dropped.includes(name))
    .map(([name, role]) => [name, sender(role)] as const);
  if (dropped.length === 0) return { roles: mapOf(roles) };
  // With `{ system: "drop", rules: "system" }`, the rules must stay.
  const own = OWN_ROLES.filter((role) => dropped.includes(role) && !roles.some(([, target]) => target === role));
  return { roles: mapOf(roles), droppedNames: new Set(dropped), droppedRoles: new Set(own) };
}

function namedReader(from: string, readers: readonly Reader[]): Reader | undefined {
  const wanted = from.toLowerCase();
  const reader = readers.find(({ name }) => name.toLowerCase() === wanted);
  if (reader || DETECTED_ALIASES.includes(wanted)) return reader;
  // ms-swift has several shapes of row, which are told apart as usual.
  if (MESSAGES_DIALECTS.includes(wanted)) return wanted === "ms-swift" ? undefined : { ...MESSAGES, name: wanted };
  const names = [...readers.map(({ name }) => name), ...MESSAGES_DIALECTS, ...DETECTED_ALIASES].join(", ");
  throw invalidOption(phrase`cannot read the format ${describe(from)}. Choose from ${names}`);
}

/** A mapping that is the wrong way round would do nothing, without a word. */
function target(given: string, isCustom: (name: string) => boolean): string {
  const name = plainName(given);
  if (name === "reasoning_content" || name === "thinking") return "reasoning";
  if (KNOWN_COLUMNS.has(name) || TURN_KEYS.includes(name) || isCustom(name)) return name;
  const remedy = "Map your name to one such as messages, prompt, completion, system, reasoning, role or content";
  throw invalidOption(phrase`no format reads a column named ${describe(given)}. ${remedy}`);
}

function sender(role: string): Sender {
  const known = knownSender(role);
  if (known) return known;
  throw invalidOption(
    phrase`${describe(role)} is not a role. Map your name to one of ${SENDERS.join(", ")}, or to drop`,
  );
}
