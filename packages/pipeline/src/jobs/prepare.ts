// A recipe, from its file to a folder that a trainer reads:
//
//   read → plan → make the missing parts → choose rows → write the splits, the rejects and the manifest
//
// Only making parts is slow, and only it is kept between runs or shared among machines. Each step is in `../recipe`.
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { type OptionMention, option, phrase, quote } from "@x/contracts";
import { type Shard, writeWholeFile } from "@x/dataset-io";
import { INPUT_OPTIONS } from "../inputs/inputs.js";
import { openFolder, protectInputs } from "../outputs/outputs.js";
import { optionError, problemOf } from "../pipeline-error.js";
import { openCatalog } from "../recipe/catalog.js";
import { chooseRows } from "../recipe/choose-rows.js";
import { makeParts } from "../recipe/make-parts.js";
import { createManifest, drawUpAccounts, type Manifest } from "../recipe/manifest.js";
import { PartReader } from "../recipe/part-file.js";
import { removeUnused } from "../recipe/parts-folder.js";
import { type Plan, planRecipe } from "../recipe/plan.js";
import { readRecipe, spellKey } from "../recipe/read-recipe.js";
import type { Recipe } from "../recipe/recipe.js";
import { writeRejects } from "../recipe/write-rejects.js";
import { writeSplits } from "../recipe/write-splits.js";
import { isRecord, isText, type OptionRules, required, valueThat } from "../run/option-rules.js";
import { countRows, type Report, summaryJson, type Tally, toReport } from "../run/report.js";
import { RUN_OPTIONS, type Run, type RunOptions, withRun } from "../run/run.js";
import { packingStage } from "./chat.js";

/** Options of `prepareRecipe`. */
export interface PrepareOptions extends RunOptions {
  /** A YAML or JSON file, whose paths are relative to it; or the recipe itself. */
  readonly recipe: string | Recipe;
  /** The threads to use, the main one included. Default: the recipe's, or all cores on large files. */
  readonly workers?: number;
  /** Make only this share of the parts, and no output. A later run without it assembles the output. */
  readonly shard?: Shard;
}

/** What a recipe did. For a shard, the rows are those that it tokenized, and there is no manifest. */
export interface RecipeReport extends Report {
  /** The output folder. */
  readonly output: string;
  /** How many parts this run made, and how many it found from an earlier one. */
  readonly parts: { readonly made: number; readonly reused: number };
  readonly manifest?: Manifest;
}

const OPTIONS: OptionRules<PrepareOptions> = {
  ...RUN_OPTIONS,
  recipe: required(valueThat((value) => isText(value) || isRecord(value), "a file or a recipe")),
  workers: INPUT_OPTIONS.workers,
  shard: INPUT_OPTIONS.shard,
};

/** How the progress bar is shared between tokenizing and writing. */
const TOKENIZING_SHARE = 0.8;

/**
 * Mixes, cleans, splits and packs datasets by a recipe, as `tokenprep prepare` does.
 *
 * @example
 * const { manifest } = await prepareRecipe({ recipe: "recipe.yaml" });
 */
export function prepareRecipe(options: PrepareOptions): Promise<RecipeReport> {
  const spelling = isText(options?.recipe) ? { spellOption: spellingOfFile(options) } : {};
  return withRun(OPTIONS, { ...options, ...spelling }, (run) => prepare(options, run));
}

/** A message about a file names its keys, and only `shard`, which is no key, as the caller knows it. */
function spellingOfFile({ spellOption }: RunOptions): (mention: OptionMention) => string {
  return (mention) => (spellOption && mention.option === "shard" ? spellOption(mention) : spellKey(mention));
}

async function prepare({ recipe: given, workers, shard, signal }: PrepareOptions, run: Run): Promise<RecipeReport> {
  const recipe = await readRecipe(given);
  const { output } = recipe;
  const plan = await planRecipe(recipe, run, signal);
  await checkPlan(plan, shard).catch((error: unknown) => {
    throw recipe.locate(error);
  });

  const reader = new PartReader();
  run.defer(() => reader.close());
  const { made, reused, tally } = await makeParts(plan, {
    workers: workers ?? recipe.workers,
    shard,
    reader,
    onProgress: (rows, share) => run.progress({ rows, share: shard ? share : share * TOKENIZING_SHARE }),
  });
  const parts = { made: made.size, reused: reused.size };
  if (shard) {
    run.progress({ rows: countRows(tally).read, share: 1 });
    return { ...toReport(tally, 0, run), output, parts };
  }

  const catalog = openCatalog(plan, reader);
  for (const [at, { job }] of plan.datasets.entries()) {
    const own = toReport(catalog.tallies.get(plan.datasets[at]) as Tally, 0, run);
    try {
      job.input?.confirm?.(own.notices, own.rows.written + own.rows.dropped);
    } catch (error) {
      const problem = problemOf(error);
      const { name } = plan.datasets[at];
      const named = problem && optionError(phrase`in the dataset ${quote(name)}, ${problem.phrase}`);
      throw recipe.locate(named ?? error, ["datasets", at]);
    }
  }
  const choice = chooseRows(plan, catalog);
  const accounts = drawUpAccounts(catalog, choice);
  const rows = countRows(accounts.tally).read;

  const draft = await openFolder(output, run);
  const splits = await writeSplits(
    draft.path,
    { plan, catalog, choice },
    {
      workers: workers ?? recipe.workers,
      onProgress: (share) => run.progress({ rows, share: TOKENIZING_SHARE + share * (1 - TOKENIZING_SHARE) }),
    },
  );
  const rejects = join(draft.path, "rejects.jsonl");
  await writeRejects(rejects, { plan, catalog, choice }, reader, run);
  let manifest: Manifest | undefined;
  await draft.writeManifest("manifest.json", (outputs) => {
    manifest = createManifest(plan, accounts, splits, outputs);
    return manifest;
  });

  const rowsOut = Object.values(splits.rows).reduce((sum, count) => sum + count, 0);
  const report = toReport(accounts.tally, rowsOut, run);
  if (recipe.rejects !== undefined) copyFileSync(rejects, recipe.rejects);
  if (recipe.summary !== undefined) writeWholeFile(recipe.summary, summaryJson(report));
  run.checkSignal();
  draft.commit();
  reader.close();
  removeUnused(plan.partsFolder, new Set(plan.datasets.flatMap(({ files }) => files.map(({ key }) => key))));
  return { ...report, output, parts, manifest };
}

async function checkPlan({ recipe, datasets, evaluationFiles, keepsParts }: Plan, shard?: Shard): Promise<void> {
  const { output, rejects, summary } = recipe;
  if (recipe.pack) await packingStage(recipe);
  if (shard && !keepsParts) {
    throw optionError(
      phrase`${option("shard")} needs parts that a later run can recognise. Give ${option("tokenizer")} and ${option("formats")} as files`,
    );
  }
  const inputs = [
    ...datasets.flatMap(({ source }) => source.protectedPaths),
    ...evaluationFiles.map(({ path }) => path),
  ];
  protectInputs(inputs, { output, rejects, summary });
}
