// What a recipe may hold. Its keys are the options of `chat`, and a few more. The same rules check a recipe and make
// its JSON Schema.
import { CHAT, type ChatOptions } from "../jobs/chat.js";
import {
  BOOLEAN,
  choice,
  count,
  isRecord,
  isText,
  number,
  type OptionRule,
  required,
  TEXT,
  valueThat,
} from "../run/option-rules.js";
import type { RunOptions } from "../run/run.js";

export const RECIPE_VERSION = 1;

/** The options of `chat` that concern the whole output, so that one dataset cannot have its own. */
export const WHOLE_RUN_OPTIONS = ["pack", "packWindow", "trainer", "workers", "summary", "rejects", "saveTokenizer"];

type RecipeChatOptions = Omit<ChatOptions, keyof RunOptions | "inputs" | "output" | "shard">;

/** How one dataset is read and labelled. What it leaves out, it takes from the recipe. */
export type DatasetOptions = Omit<
  RecipeChatOptions,
  "pack" | "packWindow" | "trainer" | "workers" | "summary" | "rejects" | "saveTokenizer"
>;

/** One of a recipe's datasets. */
export interface RecipeDataset extends DatasetOptions {
  /** Files, folders or `hf://` names. */
  readonly path: string | readonly string[];
  /** What the output's `dataset` column says. Default: the first path's name, without its extension. */
  readonly name?: string;
  /** How often each row is trained: 2 is every row twice, and 0.5 a seeded half. Default: 1. */
  readonly weight?: number;
}

/** A file of evaluation questions. */
export interface EvaluationSet extends Pick<ChatOptions, "split" | "config" | "encoding"> {
  readonly path: string;
  /** The column that holds the question. Default: `question`, `prompt` or the like. */
  readonly column?: string;
}

/** A recipe as a script gives it. A file has the same keys, spelt as flags are: `max-length`. */
export interface Recipe extends RecipeChatOptions {
  /** The version of the recipe format. Default: 1. */
  readonly version?: number;
  readonly datasets: readonly (string | RecipeDataset)[];
  /** Leave out later copies of a row: those with the same tokens, or also those with nearly the same words. */
  readonly dedupe?: "none" | "exact" | "near";
  /** Leave out rows that overlap a question in these files. */
  readonly decontaminate?: readonly (string | EvaluationSet)[];
  /** Under 1, the share of the rows to hold out. Otherwise their number. */
  readonly validation?: number;
  readonly shuffle?: boolean;
  /** Decides the split, the weights' shares and the shuffle. Default: 0. */
  readonly seed?: number;
  /** The folder to write. */
  readonly output: string;
}

export type Rules = Readonly<Record<string, OptionRule>>;

const MAX_WEIGHT = 1000;

const isName = (value: unknown): boolean => isText(value) && value.trim() !== "";
const NAME = valueThat(isName, "some text", { type: "string", minLength: 1 });

/** An option that only a script can give, such as a callback, has no schema and is no key. */
const CHAT_RULES = Object.entries<OptionRule>(CHAT.options).filter(([, { schema }]) => schema);

export const DATASET_RULES: Rules = {
  path: required(
    valueThat((value) => Array.isArray(value) && value.length > 0 && value.every(isName), "a path or a list of paths", {
      type: "array",
      items: NAME.schema,
      minItems: 1,
    }),
  ),
  name: NAME,
  weight: number(0, MAX_WEIGHT),
  ...Object.fromEntries(CHAT_RULES.filter(([name]) => !WHOLE_RUN_OPTIONS.includes(name))),
};

export const EVALUATION_RULES: Rules = {
  path: required(NAME),
  column: NAME,
  split: TEXT,
  config: TEXT,
  encoding: TEXT,
};

export const RECIPE_RULES: Rules = {
  version: valueThat(
    (value) => value === RECIPE_VERSION,
    `${RECIPE_VERSION}, or upgrade tokenprep for a later version`,
    { const: RECIPE_VERSION },
  ),
  datasets: required(listOf(DATASET_RULES, 1)),
  dedupe: choice("none", "exact", "near"),
  decontaminate: listOf(EVALUATION_RULES, 0),
  validation: valueThat(
    (value) => typeof value === "number" && value >= 0 && (value < 1 || Number.isSafeInteger(value)),
    "a share under 1, or a whole number of rows",
    {
      anyOf: [
        { type: "number", minimum: 0, exclusiveMaximum: 1 },
        { type: "integer", minimum: 1 },
      ],
    },
  ),
  shuffle: BOOLEAN,
  seed: count(0),
  output: required(NAME),
  ...Object.fromEntries(CHAT_RULES),
};

function listOf(rules: Rules, least: number): OptionRule {
  return valueThat(
    (value) => Array.isArray(value) && value.length >= least && value.every((item) => isText(item) || isRecord(item)),
    "a list of paths, or of entries with a path",
    { type: "array", minItems: least, items: { anyOf: [NAME.schema, schemaOf(rules)] } },
  );
}

/** An option's key in a file: `maxLength` is `max-length`. */
export function keyOf(option: string): string {
  return option.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
}

function schemaOf(rules: Rules): { properties: object } & Record<string, unknown> {
  const entries = Object.entries(rules).map(([name, rule]) => [keyOf(name), rule] as const);
  // A list of one may be written without its brackets.
  const properties = entries.map(([key, { schema }]) => [
    key,
    schema?.type === "array" ? { anyOf: [TEXT.schema, schema] } : schema,
  ]);
  return {
    type: "object",
    required: entries.filter(([, { isRequired }]) => isRequired).map(([key]) => key),
    additionalProperties: false,
    properties: Object.fromEntries(properties),
  };
}

/** The JSON Schema of a recipe file, with which an editor can complete and check its keys. */
export function recipeSchema(): Record<string, unknown> {
  const schema = schemaOf(RECIPE_RULES);
  const header = { $schema: "http://json-schema.org/draft-07/schema#", title: "A tokenprep recipe" };
  return { ...header, ...schema, properties: { $schema: TEXT.schema, ...schema.properties } };
}
