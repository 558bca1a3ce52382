// From a YAML or JSON file, or a script's object, to a recipe that is checked and whose paths can be opened. Each fault
// is reported with its line.
import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join } from "node:path";
import { isRecord, option, type Phrase, type Place, phrase, quote, WholeFloat } from "@x/contracts";
import { isText } from "../options/kinds.js";
import { checkOption, nearestName, type OptionTable } from "../options/option.js";
import { hyphenate } from "../options/spelling.js";
import { jobOption, optionError, PipelineError, problemOf, rowError } from "../pipeline-error.js";
import { readTextFile } from "../setup/read-text-file.js";
import {
  DATASET_KEYS,
  type DatasetOptions,
  EVALUATION_KEYS,
  type EvaluationSet,
  RECIPE_KEYS,
  type Recipe,
} from "./recipe.js";

/** A dataset with all that it takes from its recipe. */
export interface CheckedDataset {
  readonly name: string;
  readonly paths: readonly string[];
  readonly weight: number;
  readonly budget?: number;
  readonly options: DatasetOptions;
}

export interface CheckedRecipe extends Omit<Recipe, "datasets" | "decontaminate"> {
  readonly datasets: readonly CheckedDataset[];
  readonly decontaminate: readonly EvaluationSet[];
  /** What its paths were relative to. */
  readonly folder: string;
  /** The recipe as a file would have it, for the manifest. */
  readonly written: Readonly<Record<string, unknown>>;
  /** Puts a line in front of an error: that of the option that it names, in `entry` or above, or else of `entry`. */
  locate(error: unknown, entry?: KeyPath): unknown;
}

/** The way to a value, such as `["datasets", 1, "weight"]`. */
type KeyPath = readonly (string | number)[];

/** A recipe that is not checked yet. */
interface RecipeSource {
  readonly value: unknown;
  readonly folder: string;
  spellKey(option: string): string;
  /** Where a key stands, if the recipe is a file that has it. */
  placeOf(path: KeyPath): Place | undefined;
  /** A value as it was typed: `007` where YAML reads 7. */
  textOf(path: KeyPath): string | undefined;
}

const MAX_RECIPE_BYTES = 2 ** 20;

export async function readRecipe(given: string | Recipe): Promise<CheckedRecipe> {
  const source: RecipeSource = isText(given)
    ? await parseRecipeFile(given)
    : { value: given, folder: ".", spellKey: (name) => name, placeOf: () => undefined, textOf: () => undefined };
  const { folder } = source;

  function locate(error: unknown, entry: KeyPath = []): unknown {
    const problem = problemOf(error);
    if (!problem || problem.place?.row !== undefined) return error;
    const key = source.spellKey(jobOption(problem.option ?? ""));
    const place = source.placeOf([...entry, key]) ?? source.placeOf([key]) ?? source.placeOf(entry);
    return place ? rowError(problem, place) : error;
  }

  const top = readSection(source, source.value, RECIPE_KEYS, []);
  function readList(name: string, table: OptionTable): Record<string, unknown>[] {
    return ((top[name] ?? []) as unknown[]).map((item, at) =>
      readSection(source, isText(item) ? { path: item } : item, table, [name, at]),
    );
  }
  const [entries, evaluationSets] = [readList("datasets", DATASET_KEYS), readList("decontaminate", EVALUATION_KEYS)];
  const recipe = withPaths(top, folder) as unknown as Recipe;
  const inherited = Object.fromEntries(Object.entries(recipe).filter(([name]) => name in DATASET_KEYS));

  const datasets = entries.map(({ path, name, weight = 1, budget, ...own }): CheckedDataset => {
    const paths = path as string[];
    return {
      name: (name as string | undefined) ?? basename(paths[0]).replace(/(?<=.)\.[a-z]+(\.(gz|zstd?|lz4))?$/i, ""),
      paths: paths.map((each) => pathFrom(folder, each)),
      weight: weight as number,
      budget: budget as number | undefined,
      options: { ...inherited, ...withPaths(own, folder) },
    };
  });
  for (const [at, { name, options }] of datasets.entries()) {
    const fault = (message: Phrase): unknown => locate(optionError(message), ["datasets", at]);
    if (datasets.findIndex((other) => other.name === name) < at) {
      throw fault(phrase`two datasets are called ${quote(name)}. Give each its own ${option("name")}`);
    }
    if (options.best !== undefined && options.group === undefined) {
      throw fault(
        phrase`${option("best")} chooses among the rows of a group. Name their column with ${option("group")}`,
      );
    }
    if (recipe.pack && (options.maxLength ?? 0) > (recipe.maxLength ?? Number.POSITIVE_INFINITY)) {
      throw fault(phrase`this ${option("maxLength")} is more than a pack holds. Lower it, or raise the recipe's`);
    }
  }

  const decontaminate = evaluationSets.map((set) => ({ ...set, path: pathFrom(folder, set.path as string) }));
  const written = withKeys({
    ...top,
    datasets: entries.map(withKeys),
    decontaminate: top.decontaminate && evaluationSets,
  });
  return { ...recipe, datasets, decontaminate, folder, written, locate };
}

async function parseRecipeFile(file: string): Promise<RecipeSource> {
  if ((statSync(file, { throwIfNoEntry: false, bigint: true })?.size ?? 0) > MAX_RECIPE_BYTES) {
    throw optionError(phrase`${file} is over 1 MiB, which no recipe is. Give a recipe that names it under datasets`);
  }
  const { isMap, isNode, isScalar, LineCounter, parseDocument } = await import("yaml");
  const lineCounter = new LineCounter();
  const settings = { lineCounter, merge: true, intAsBigInt: true, prettyErrors: false, logLevel: "error" } as const;
  const source = readTextFile(file);
  const document = parseDocument(source, settings);
  const placeAt = (offset: number): Place => ({ file, line: lineCounter.linePos(offset).line });
  const notYaml = (reason: string, place: Place): Error =>
    rowError(optionError(phrase`the recipe cannot be read as YAML: ${reason}`), place);

  const [fault] = [...document.errors, ...document.warnings];
  if (fault) {
    const line = source.slice(source.lastIndexOf("\n", fault.pos[0]) + 1).split("\n", 1)[0];
    const remedy = line.includes("{{") ? '. Put a template in quotes, as in prompt: "{{ question }}"' : "";
    throw notYaml(fault.message + remedy, placeAt(fault.pos[0]));
  }
  let value: unknown;
  try {
    value = withNumbers(document.toJS(), false, 0);
  } catch (error) {
    throw notYaml((error as Error).message, { file });
  }

  return {
    value,
    folder: dirname(file),
    spellKey: hyphenate,
    placeOf(path: KeyPath): Place | undefined {
      if (path.length === 0) return { file };
      const parent = document.getIn(path.slice(0, -1), true);
      const keys = isMap(parent) ? parent.items.map(({ key }) => key) : [];
      const node = keys.find((key) => String(key) === path.at(-1)) ?? document.getIn(path, true);
      return isNode(node) && node.range ? placeAt(node.range[0]) : undefined;
    },
    textOf(path: KeyPath): string | undefined {
      const node = document.getIn(path, true);
      return isScalar(node) && node.value !== null ? node.source : undefined;
    },
  };
}

const MAX_DEPTH = 50;

/** The parser gives integers as BigInts, so that a template variable's `1.0` can be told from `1`, as Python does. */
function withNumbers(value: unknown, keepsFloats: boolean, depth: number): unknown {
  if (depth > MAX_DEPTH) throw new RangeError(`it is nested more than ${MAX_DEPTH} deep`);
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  if (keepsFloats && Number.isInteger(value)) return new WholeFloat(value as number);
  if (Array.isArray(value)) return value.map((item) => withNumbers(item, keepsFloats, depth + 1));
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, withNumbers(item, keepsFloats || key === "var", depth + 1)]),
  );
}

/** Checks one map of keys, and returns its values by the options' names. */
function readSection(source: RecipeSource, given: unknown, table: OptionTable, path: KeyPath): Record<string, unknown> {
  function fail(error: unknown, ...key: string[]): never {
    const [problem, place] = [problemOf(error), source.placeOf([...path, ...key]) ?? source.placeOf(path)];
    throw problem && place ? rowError(problem, place) : error;
  }
  if (!isRecord(given)) fail(optionError(phrase`the recipe is ${quote(given)}. Give keys such as datasets and output`));

  const names = Object.keys(table);
  const section: Record<string, unknown> = {};
  for (const [key, typed] of Object.entries(given)) {
    if (typed === undefined || (key === "$schema" && path.length === 0)) continue;
    const name = names.find((each) => source.spellKey(each) === key);
    if (name === undefined) fail(unknownKey(key, table), key);
    const { form, stored } = table[name];
    let value = typed;
    if (form === "list" && isText(typed)) value = [typed];
    if (stored?.type === "string" && !isText(typed)) value = source.textOf([...path, key]) ?? typed;
    try {
      checkOption(name, table[name], value);
    } catch (error) {
      fail(error, key);
    }
    section[name] = value;
  }
  const missing = names.find((name) => table[name].need === "required" && section[name] === undefined);
  if (missing !== undefined) fail(optionError(phrase`${option(missing)} is missing`));
  return section;
}

function unknownKey(key: string, table: OptionTable): Error {
  const isKey = (name: string): boolean => name === key || hyphenate(name) === key;
  const above = table === DATASET_KEYS && Object.keys(RECIPE_KEYS).find(isKey);
  const near = nearestName(key, Object.keys(table));
  let hint = near ? phrase`Did you mean ${option(near)}?` : phrase`The keys are: ${keyList(table)}.`;
  if (above && !(above in table)) hint = phrase`It concerns all the datasets, so move it to the top level.`;
  if (table === RECIPE_KEYS && ["path", "name", "weight", "budget"].includes(key))
    hint = phrase`Move it into a dataset.`;
  return new PipelineError("invalid-option", phrase`there is no key ${quote(key)} here. ${hint}`, { option: key });
}

function keyList(table: OptionTable): Phrase {
  const mentions = Object.keys(table).map((name) => phrase`${option(name)}`);
  return mentions.reduce((list, mention) => phrase`${list}, ${mention}`);
}

function withPaths(section: Record<string, unknown>, folder: string): Record<string, unknown> {
  function isPath(name: string, text: string): boolean {
    const { path, mayBeName } = (RECIPE_KEYS as OptionTable)[name];
    return path !== undefined && (!mayBeName || /^(\.\.?|~)[/\\]/.test(text) || existsSync(pathFrom(folder, text)));
  }
  return Object.fromEntries(
    Object.entries(section).map(([name, value]) => [
      name,
      isText(value) && isPath(name, value) ? pathFrom(folder, value) : value,
    ]),
  );
}

function pathFrom(folder: string, path: string): string {
  if (isAbsolute(path) || /^[a-z]+:\/\//i.test(path)) return path;
  return /^~[/\\]/.test(path) ? join(homedir(), path.slice(2)) : join(folder, path);
}

/** A tokenizer or a format that a script handed over cannot be written down. */
function withKeys(section: Record<string, unknown>): Record<string, unknown> {
  const isLoaded = (name: string, value: unknown): boolean => ["tokenizer", "formats"].includes(name) && !isText(value);
  return Object.fromEntries(
    Object.entries(section).map(([name, value]) => [hyphenate(name), isLoaded(name, value) ? null : value]),
  );
}
