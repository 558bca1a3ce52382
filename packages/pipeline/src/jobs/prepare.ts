// A recipe, from its file to a folder that a trainer reads:
//
//   read → plan → make the missing parts → choose rows → write the splits, the rejects and the manifest
//
// Only making parts is slow, and only it is kept between runs or shared among machines. Each step is in `../recipe`.
import { join } from "node:path";
import { isRecord, option, phrase, quote } from "@x/contracts";
import { type Shard, writeWholeFile } from "@x/dataset-io";
import { openPacker } from "../chat/packing.js";
import { describeSplits } from "../chat/split-rows.js";
import { isText, textOr } from "../options/kinds.js";
import { optional, required, type Settled } from "../options/option.js";
import { INPUT_OPTIONS } from "../options/rows.js";
import { spellKey } from "../options/spelling.js";
import { openFolder } from "../outputs/outputs.js";
import { optionError, problemOf } from "../pipeline-error.js";
import { openCatalog } from "../recipe/catalog.js";
import { chooseRows } from "../recipe/choose-rows.js";
import { lockParts } from "../recipe/lock.js";
import { makeParts } from "../recipe/make-parts.js";
import { createManifest, drawUpAccounts, type Manifest } from "../recipe/manifest.js";
import { PartReader } from "../recipe/part-file.js";
import { RECIPE_PART } from "../recipe/part-mapping.js";
import { removeUnused } from "../recipe/parts-folder.js";
import { type Plan, planRecipe } from "../recipe/plan.js";
import { readRecipe } from "../recipe/read-recipe.js";
import type { Recipe } from "../recipe/recipe.js";
import { RECIPE_ROW_GROUP } from "../recipe/row-group-mapping.js";
import { writeRejects } from "../recipe/write-rejects.js";
import { writeSplits } from "../recipe/write-splits.js";
import { defineJob } from "../run/define-job.js";
import { countRows, type Report, summaryJson, type Tally, toReport } from "../run/report.js";
import type { Run } from "../run/run.js";
import { formatCount, formatShare } from "../text.js";

/** What a recipe did. For a shard, the rows are those that it tokenized, and there is no manifest. */
export interface RecipeReport extends Report {
  /** The output folder. */
  readonly output: string;
  /** How many parts this run made, and how many it found from an earlier one. */
  readonly parts: { readonly made: number; readonly reused: number };
  readonly manifest?: Manifest;
}

const OPTIONS = {
  recipe: required(
    textOr<Recipe>(isRecord, "a file, such as recipe.yaml"),
    "a YAML or JSON file, whose paths are relative to it",
    { path: "read", isArgument: true },
  ),
  workers: { ...INPUT_OPTIONS.workers, heading: undefined },
  shard: optional(INPUT_OPTIONS.shard, "make only shard i of n of the parts; a run without it writes the output", {
    heading: undefined,
  }),
};

/** How the progress bar is shared between tokenizing and writing. */
const TOKENIZING_SHARE = 0.8;

/**
 * Mixes, cleans, splits and packs datasets by a recipe, as `tokenprep prepare` does.
 *
 * @example
 * const { manifest } = await prepareRecipe({ recipe: "recipe.yaml" });
 */
export const prepareRecipe = defineJob({
  name: "prepare",
  help: "Mix, clean, split and pack several datasets by a recipe",
  details: "Finished parts are kept in OUTPUT.parts, so a second run does only what is missing.",
  examples: ["tokenprep prepare recipe.yaml", "tokenprep prepare recipe.yaml --shard 0/8"],
  options: OPTIONS,
  purpose: "training",
  run: prepare,
  steps: [RECIPE_PART, RECIPE_ROW_GROUP],

  closingLines: ({ parts, manifest, counts }) => [
    `${formatCount(parts.made, "part")} made, ${formatCount(parts.reused)} kept from an earlier run`,
    ...(manifest ? [...describeDatasets(manifest), ...describeSplits(counts), ...describeAudit(manifest)] : []),
  ],
  fails: ({ manifest }) => manifest !== undefined && hasErrors(manifest),
});

async function prepare({ recipe: given, workers, shard }: Settled<typeof OPTIONS>, run: Run): Promise<RecipeReport> {
  // A message about a file names its keys, and only `shard`, which is no key, as the caller knows it.
  if (isText(given))
    run.respell((mention, former) => (mention.option === "shard" && former ? former : spellKey)(mention));
  const recipe = await readRecipe(given);
  const { output } = recipe;
  const plan = await planRecipe(recipe, run);
  await checkPlan(plan, shard).catch((error: unknown) => {
    throw recipe.locate(error);
  });

  lockParts(plan.partsFolder, shard !== undefined, run);
  // A shard writes no output, so only the run that does must be able to replace the folder.
  const draft = shard ? undefined : await openFolder(output, run, true);

  const { made, reused, tally, counts } = await makeParts(plan, {
    workers: workers ?? recipe.workers,
    shard,
    onProgress: (rows, share) => run.progress({ rows, share: shard ? share : share * TOKENIZING_SHARE }),
  });
  const parts = { made: made.size, reused: reused.size };
  if (!draft) {
    run.progress({ rows: countRows(tally).read, share: 1 });
    return { ...toReport(tally, 0, run), output, parts };
  }

  const reader = new PartReader();
  run.defer(() => reader.close());
  const catalog = openCatalog(plan, counts, reader);
  for (const [at, { chat }] of plan.datasets.entries()) {
    const own = toReport(catalog.tallies.get(plan.datasets[at]) as Tally, 0, run);
    try {
      chat.input?.confirm?.(own.notices, own.rows.written + own.rows.dropped);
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

  const splits = await writeSplits(
    draft.path,
    { plan, catalog, choice },
    {
      workers: workers ?? recipe.workers,
      onProgress: (share) => run.progress({ rows, share: TOKENIZING_SHARE + share * (1 - TOKENIZING_SHARE) }),
    },
  );
  await writeRejects([join(draft.path, "rejects.jsonl"), recipe.rejects ?? []].flat(), { plan, catalog, choice }, run);
  let manifest: Manifest | undefined;
  await draft.writeManifest("manifest.json", (outputs) => {
    manifest = createManifest(plan, accounts, splits, outputs);
    return manifest;
  });

  const rowsOut = Object.values(splits.rows).reduce((sum, count) => sum + count, 0);
  const report = toReport(accounts.tally, rowsOut, run);
  if (recipe.summary !== undefined) writeWholeFile(recipe.summary, summaryJson(report));
  run.checkSignal();
  draft.commit();
  reader.close();
  removeUnused(plan.partsFolder, new Set(plan.datasets.flatMap(({ files }) => files.map(({ key }) => key))));
  return { ...report, output, parts, manifest };
}

async function checkPlan({ recipe, keepsParts }: Plan, shard?: Shard): Promise<void> {
  if (recipe.pack) await openPacker(recipe);
  if (shard && !keepsParts) {
    throw optionError(
      phrase`${option("shard")} needs parts that a later run can recognise. Give ${option("tokenizer")} as files`,
    );
  }
}

function describeDatasets({ datasets }: Manifest): string[] {
  const allTrained = datasets.reduce((sum, { train }) => sum + train.trained_tokens, 0);
  return datasets.map(({ name, train, validation }) => {
    const share = formatShare(train.trained_tokens, allTrained);
    const held = validation.rows > 0 ? `, and ${formatCount(validation.rows, "row")} to validate` : "";
    return `${name}: ${formatCount(train.rows, "row")} to train (${share} of the trained tokens)${held}`;
  });
}

function hasErrors({ audit }: Manifest): boolean {
  return audit.findings.some(({ severity }) => severity === "error");
}

function describeAudit(manifest: Manifest): string[] {
  const findings = manifest.audit.findings.map(
    ({ severity, check, count, problem }) =>
      `audit ${severity}: ${problem} (${check}${count > 0 ? `, ${formatCount(count, "row")}` : ""})`,
  );
  if (hasErrors(manifest)) return findings;
  // No recipe switches this check of the turns off, so it is left out only where they cannot be found.
  const missed = manifest.audit.skipped.find(({ check }) => check === "answer-partly-masked");
  return [
    ...findings,
    missed ? `the audit could not check the turns, since ${missed.reason}` : "the audit found no error",
  ];
}
