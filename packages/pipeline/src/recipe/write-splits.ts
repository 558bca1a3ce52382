// The third stage of a recipe: fetch the chosen samples from their parts, pack them, audit them, and write each split.
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { shuffle } from "@x/curate";
import type { ColumnTypes, Row } from "@x/dataset-io";
import type { Auditor, AuditReport, CheckName } from "@x/label-debug";
import { IMAGE_TYPES, packingStage } from "../jobs/chat.js";
import { openOutput } from "../run/outputs.js";
import type { Run } from "../run/run.js";
import { openTrainerFolder } from "../trainers/trainer-folder.js";
import type { Catalog } from "./catalog.js";
import type { Choice } from "./choose-rows.js";
import type { Plan } from "./plan.js";

/** A row group of the output ends at this many ids and labels, or rows. */
const GROUP_VALUES = 1 << 19;
const GROUP_ROWS = 4096;

export interface WrittenSplits {
  /** The rows in each split's file. A pack is one row. */
  readonly rows: Readonly<Record<string, number>>;
  readonly audit: AuditReport;
}

export async function writeSplits(
  folder: string,
  { plan, catalog, choice }: { plan: Plan; catalog: Catalog; choice: Choice },
  run: Run,
  onProgress: (share: number) => void,
): Promise<WrittenSplits> {
  const { recipe, datasets } = plan;
  const namesFiles = datasets.some(({ files }) => files.length > 1);
  const stage = recipe.pack ? await packingStage(recipe) : undefined;
  const auditor = await createRecipeAuditor(plan);
  const hasPictures =
    [...catalog.tallies.values()].some(({ counts }) => counts.has("pictures")) ||
    datasets.some(({ options }) => options.keep?.includes("images"));
  const { images: _, ...tokenTypes }: ColumnTypes = stage
    ? { datasets: { list: "string" }, ...stage.types(namesFiles) }
    : { dataset: "string", ...(namesFiles && { file: "string" }), row: "int64", ...sampleTypes(plan, catalog, choice) };
  const types = { ...tokenTypes, ...(hasPictures && IMAGE_TYPES) };
  const infersOthers = datasets.some(({ job }) => job.keepsColumns);

  const { trainer, output: finalFolder, maxLength } = recipe;
  const trainerFolder = trainer && openTrainerFolder({ trainer, folder, finalFolder, maxLength }, run);

  function placedSample(sample: number): Row {
    const row = catalog.rowOfSample[sample];
    const { dataset, file } = catalog.partOf(row);
    const place = { dataset: dataset.name, ...(namesFiles && { file: file.name }), row: catalog.rows[row] };
    return Object.assign(place, catalog.readSample(sample));
  }

  const rows: Record<string, number> = {};
  let samplesDone = 0;
  for (const split of ["train", "validation"] as const) {
    if (choice[split].length === 0) continue;
    const file = `${split}.parquet`;
    const writing = { types, infersOthers, columns: Object.keys(types) };
    const output = await (trainerFolder?.openSplit(split, writing) ?? openOutput(join(folder, file), writing, run));
    const group: Row[] = [];
    let groupValues = 0;
    rows[split] = 0;

    async function flush(): Promise<void> {
      await output.write(group.splice(0));
      groupValues = 0;
      // A signal arrives only between turns of the event loop.
      await setImmediate();
      onProgress(samplesDone / (choice.train.length + choice.validation.length));
    }
    async function write(finished: Row[]): Promise<void> {
      // The packer gives each window's packs with the longest samples first, which a trainer should not meet in order.
      if (stage && recipe.shuffle) shuffle(finished, `${recipe.seed ?? 0} packs ${rows[split]}`);
      for (const row of finished) {
        auditor.add(row, { file, row: rows[split]++ });
        group.push(row);
        for (const value of Object.values(row)) if (value instanceof Int32Array) groupValues += value.length;
        if (groupValues >= GROUP_VALUES || group.length >= GROUP_ROWS) await flush();
      }
    }

    for (const sample of choice[split]) {
      const row = placedSample(sample);
      const finished = stage ? [...stage.push(row)] : [row];
      samplesDone++;
      if (finished.length > 0) await write(finished);
    }
    await write([...(stage?.end() ?? [])]);
    await flush();
    await output.commit();
  }
  trainerFolder?.writeConfiguration();
  return { rows, audit: auditor.report() };
}

/** Every column that some dataset has, so that both splits have one schema. */
function sampleTypes({ datasets }: Plan, catalog: Catalog, { fateOf }: Choice): ColumnTypes {
  const types = datasets.map((dataset) => {
    const parts = catalog.parts.filter((part) => part.dataset === dataset);
    for (const { firstRow, rowCount } of parts) {
      for (let row = firstRow; row < firstRow + rowCount; row++) {
        if (fateOf(row) !== "other-kind")
          return dataset.job.tableTypes?.(catalog.readSample(catalog.sampleStarts[row]));
      }
    }
    return {};
  });
  return Object.assign({}, ...types);
}

/** What the recipe asks for on purpose is no fault. */
async function createRecipeAuditor({ datasets }: Plan): Promise<Auditor> {
  const { createAuditor } = await import("@x/label-debug");
  const ignore: CheckName[] = [];
  if (datasets.some(({ weight }) => weight > 1)) ignore.push("duplicates");
  if (datasets.some(({ options }) => options.train === "all")) ignore.push("prompt-trained", "exchange-in-answer");
  if (datasets.some(({ options }) => options.overflow === "cut")) ignore.push("answer-cut-off");
  // With several templates in one pack, no one set of markers can tell the turns. The report then lists those checks.
  const markers = datasets.map(({ job }) => job.encoder.describeTemplate().turnMarkers);
  const areAlike = new Set(markers.map((each) => JSON.stringify(each))).size === 1;
  return createAuditor(datasets[0].job.tokenizer, { ignore, turnMarkers: areAlike ? markers[0] : undefined });
}
