// An option is declared once, in a table. Its type, its check, its flag, its help and its recipe key all come from there.
import {
  isRecord,
  option as mention,
  type OptionMention,
  type Phrase,
  phrase,
  quote,
  spell,
  toPhrase,
} from "@x/contracts";
import { closest, distance } from "fastest-levenshtein";
import * as v from "valibot";
import { optionError, PipelineError } from "../pipeline-error.js";
import { isText, type Kind } from "./kinds.js";

/** What an option may say beside its kind and its help. */
export interface OptionDetails extends Pick<Kind, "placeholder"> {
  /** Text in it names a file or a folder. No path that is written may be one that is read. */
  readonly path?: "read" | "written";
  /** With `path`: text that names nothing on disk is something else, such as a model's name on the hub. */
  readonly mayBeName?: boolean;
  /** What holds without it, in words, where that is no fixed value. */
  readonly otherwise?: string;
  /** For a switch that may be turned off: what `false` does. */
  readonly whenOff?: string;
  /** The heading that help lists it under. */
  readonly heading?: string;
  /** In a terminal, it is the command's argument, and no flag. */
  readonly isArgument?: boolean;
  /** The flag's one-letter form. */
  readonly letter?: string;
  /** The flag's name, only where the manual shows another than the option's. */
  readonly flag?: string;
}

type Need = "optional" | "required" | "defaulted";

/** One option of a job. */
export interface Option<Value = unknown, Needed extends Need = Need> extends Kind<Value>, OptionDetails {
  readonly need: Needed;
  readonly default?: Value;
  /** Starts in lower case, and has no full stop. It names other options with `option`. */
  readonly help: string | Phrase;
}

/** Options by their names, in camel case. */
export type OptionTable = Readonly<Record<string, Option>>;

type ValueOf<Declared> = Declared extends { readonly schema: v.GenericSchema<infer Value> } ? Value : never;

type Values<Table, Present extends Need> = {
  readonly [Name in keyof Table as Table[Name] extends { need: Present } ? Name : never]: ValueOf<Table[Name]>;
} & {
  readonly [Name in keyof Table as Table[Name] extends { need: Present } ? never : Name]?: ValueOf<Table[Name]>;
};

/** A table's values, as a caller gives them. */
export type Given<Table> = Values<Table, "required">;
/** A table's values, with the defaults filled in. */
export type Settled<Table> = Values<Table, "required" | "defaulted">;

export function optional<Value>(
  kind: Kind<Value>,
  help: string | Phrase,
  details?: OptionDetails,
): Option<Value, "optional"> {
  return { ...kind, help, ...details, need: "optional" };
}

export function required<Value>(
  kind: Kind<Value>,
  help: string | Phrase,
  details?: OptionDetails,
): Option<Value, "required"> {
  return { ...kind, help, ...details, need: "required" };
}

export function withDefault<Value>(
  kind: Kind<Value>,
  value: NoInfer<Value>,
  help: string | Phrase,
  details?: OptionDetails,
): Option<Value, "defaulted"> {
  return { ...kind, help, ...details, need: "defaulted", default: value };
}

/** The same option, for a job that can do without it. */
export function notRequired<Value>(declared: Option<Value>): Option<Value, "optional"> {
  return { ...declared, need: "optional" };
}

/** Lists a table's options under one heading of the help. */
export function headed<Table extends OptionTable>(heading: string, table: Table): Table {
  return Object.fromEntries(Object.entries(table).map(([name, each]) => [name, { ...each, heading }])) as Table;
}

/** A table less the options that `others` names. */
export function without<Table extends OptionTable, Others extends object>(
  table: Table,
  others: Others,
): Omit<Table, keyof Others> {
  return Object.fromEntries(Object.entries(table).filter(([name]) => !(name in others))) as Omit<Table, keyof Others>;
}

/** The values that belong to one table. A library refuses the options that are not its own. */
export function valuesOf<Table extends OptionTable>(table: Table, values: NoInfer<Given<Table>>): Given<Table> {
  return Object.fromEntries(Object.entries(values).filter(([name]) => Object.hasOwn(table, name))) as Given<Table>;
}

/** Throws for an option that is unknown, missing or wrong, and fills in the defaults. */
export function settleOptions<Table extends OptionTable>(table: Table, given: unknown): Settled<Table> {
  if (!isRecord(given)) throw optionError(phrase`the options are ${quote(given)}. Give an object.`);
  const names = Object.keys(table);
  for (const [name, value] of Object.entries(given)) {
    if (names.includes(name) || value === undefined) continue;
    const near = nearestName(name, names);
    const hint = near ? phrase`Did you mean ${mention(near)}?` : phrase`The options are: ${names.join(", ")}.`;
    throw new PipelineError("invalid-option", phrase`there is no option ${quote(name)}. ${hint}`, { option: name });
  }
  const settled: Record<string, unknown> = {};
  for (const [name, declared] of Object.entries(table)) {
    const value = given[name] === undefined ? declared.default : given[name];
    checkOption(name, declared, value);
    if (value !== undefined) settled[name] = value;
  }
  return settled as Settled<Table>;
}

export function checkOption(name: string, { schema, need, wanted }: Option, value: unknown): void {
  if (value === undefined ? need !== "required" : v.is(schema, value)) return;
  throw optionError(
    phrase`${mention(name)} is ${toPhrase(value === undefined ? "missing" : quote(value))}. Give ${wanted}.`,
  );
}

/** The paths that the options name. `writes` has each under its option's name. */
export function pathsOfOptions(
  table: OptionTable,
  values: object,
): { reads: string[]; writes: Record<string, string> } {
  const found: ReturnType<typeof pathsOfOptions> = { reads: [], writes: {} };
  for (const [name, value] of Object.entries(values)) {
    const option = table[name];
    if (option?.path === "written" && isText(value)) found.writes[name] = value;
    // A list of labels or patterns holds no paths, unlike a list of inputs.
    const texts = name === "inputs" && Array.isArray(value) ? value : [value];
    if (option?.path === "read" && texts.every(isText)) found.reads = found.reads.concat(texts);
  }
  return found;
}

/** An option's help, with its default. */
export function describeOption(declared: Option, spellOption?: (mention: OptionMention) => string): string {
  const fallback = declared.otherwise ?? declared.default;
  return spell(declared.help, spellOption) + (fallback === undefined ? "" : ` (default: ${fallback})`);
}

/**
 * The name that a misspelt one most likely means, if any is near.
 *
 * @example
 * nearestName("max_len", ["maxLength", "train"]); // "maxLength"
 */
export function nearestName(name: string, names: readonly string[]): string | undefined {
  const letters = (text: string): string =>
    text
      .slice(0, 100)
      .toLowerCase()
      .replace(/[\s_-]/g, "");
  const [given, known] = [letters(name), names.map(letters)];
  const best = closest(given, known);
  if (distance(given, best) <= Math.max(given.length, best.length) / 3) return names[known.indexOf(best)];
  // A word of its own may be a part of the right name, or have that name as a part.
  return names.find((_, at) => given.length > 3 && (known[at].includes(given) || given.includes(known[at])));
}
