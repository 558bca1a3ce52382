// What a recipe may hold. Its keys are the options of `chat`, and a few more. The same tables check a recipe and make
// its JSON Schema.
import { isRecord } from "@x/contracts";
import * as v from "valibot";
import { CHAT_OPTIONS, PACK_OPTIONS, TRAINER_OPTIONS } from "../options/chat.js";
import { jsonSchemaOf, storedSchemaOf } from "../options/json-schema.js";
import { choice, count, isText, type Kind, kind, number, SWITCH, TEXT } from "../options/kinds.js";
import { type Given, notRequired, type OptionTable, optional, required, without } from "../options/option.js";

export const RECIPE_VERSION = 1;

const MAX_WEIGHT = 1000;

const CHAT_KEYS = without(CHAT_OPTIONS, { inputs: true, output: true, shard: true, pictureFamilies: true });
const { workers, summary, rejects, saveTokenizer, pairMasks, split, config, encoding } = CHAT_KEYS;

/** The options of `chat` that concern the whole output, so that one dataset cannot have its own. */
const WHOLE_RUN_KEYS = { ...PACK_OPTIONS, ...TRAINER_OPTIONS, workers, summary, rejects, saveTokenizer, pairMasks };

const NAME = kind(v.pipe(v.string(), v.regex(/\S/)), "some text");
const PATHS = kind<string | readonly string[]>(
  v.pipe(v.array(NAME.schema), v.minLength(1)),
  "a path or a list of paths",
  {
    form: "list",
  },
);

/** A dataset may name the tokenizer where its recipe does not. */
const INHERITED_KEYS = {
  ...without(CHAT_KEYS, WHOLE_RUN_KEYS),
  tokenizer: notRequired(CHAT_KEYS.tokenizer),
  group: optional(NAME, "a column, such as a task's id: rows with the same value stay on one side of the split"),
  best: optional(NAME, "a column, such as a reward: of each group, only the row with its highest value is kept"),
};

export const DATASET_KEYS = {
  path: required(PATHS, "files, folders or hf:// names"),
  name: optional(NAME, "what the output's dataset column says", { otherwise: "the first path's name" }),
  weight: optional(number(0, MAX_WEIGHT), "how often each row is trained: 2 is twice, and 0.5 a seeded half", {
    otherwise: "1",
  }),
  budget: optional(count(1), "the most tokens that it adds to the training split; a seeded share of its rows is taken"),
  ...INHERITED_KEYS,
};

export const EVALUATION_KEYS = {
  path: required(NAME, "a file of evaluation questions"),
  column: optional(NAME, "the column that holds the question", { otherwise: "question, prompt or the like" }),
  split,
  config,
  encoding,
};

const VERSION = kind<number>(v.literal(RECIPE_VERSION), `${RECIPE_VERSION}, or upgrade tokenprep for a later version`);
const SHARE_OR_COUNT = kind(
  v.union([v.pipe(v.number(), v.minValue(0), v.ltValue(1)), count(1).schema]),
  "a share under 1, or a whole number of rows",
);

export const RECIPE_KEYS = {
  version: optional(VERSION, "the version of the recipe format", { otherwise: "1" }),
  datasets: required(listOf(DATASET_KEYS, 1), "the datasets to mix; what one leaves out, it takes from the recipe"),
  dedupe: optional(
    choice("none", "exact", "near"),
    "leave out later copies of a row: those with the same tokens, or also those with nearly the same words",
  ),
  decontaminate: optional(listOf(EVALUATION_KEYS, 0), "leave out rows that hold a question of these files"),
  validation: optional(SHARE_OR_COUNT, "under 1, the share of the rows to hold out; otherwise their number"),
  shuffle: optional(SWITCH, "put the rows in a seeded order"),
  seed: optional(count(0), "decides the split, the weights' shares and the shuffle", { otherwise: "0" }),
  output: required(NAME, "the folder to write", { path: "written" }),
  ...INHERITED_KEYS,
  ...WHOLE_RUN_KEYS,
};

/** How one dataset is read and labelled. */
export type DatasetOptions = Given<typeof INHERITED_KEYS>;
/** One of a recipe's datasets. */
export type RecipeDataset = Given<typeof DATASET_KEYS>;
export type EvaluationSet = Given<typeof EVALUATION_KEYS>;
/** A recipe as a script gives it. A file has the same keys, spelt as flags are: `max-length`. */
export type Recipe = Given<typeof RECIPE_KEYS>;

/** The entries themselves are checked later, so that a fault is reported at its own line. */
function listOf<Table extends OptionTable>(keys: Table, least: number): Kind<readonly (string | Given<Table>)[]> {
  const holds = (value: unknown): boolean =>
    Array.isArray(value) && value.length >= least && value.every((item) => isText(item) || isRecord(item));
  return {
    schema: v.custom(holds),
    stored: v.pipe(v.array(v.union([NAME.schema, storedSchemaOf(keys)])), v.minLength(least)),
    wanted: "a list of paths, or of entries with a path",
    form: "list",
  };
}

/** The JSON Schema of a recipe file, with which an editor can complete and check its keys. */
export async function recipeSchema(): Promise<Record<string, unknown>> {
  const keys = { $schema: optional(TEXT, "where an editor finds this schema"), ...RECIPE_KEYS };
  const { $schema, ...schema } = await jsonSchemaOf(keys);
  return { $schema, title: "A tokenprep recipe", ...schema };
}
