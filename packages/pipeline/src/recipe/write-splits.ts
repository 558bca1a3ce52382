// The third step of a recipe: cut each split's samples into row groups, and send those through the loop into the output.
import { join } from "node:path";
import type { ColumnTypes, RawBatch } from "@x/dataset-io";
import type { AuditOptions, CheckName } from "@x/label-debug";
import type { TurnMarkers } from "@x/tokenizer-adapter";
import { openPacker } from "../chat/packing.js";
import { IMAGE_TYPES, typesOf } from "../chat/sample.js";
import { checksWaivedBy } from "../options/audit.js";
import { TOKENIZER_OPTIONS } from "../options/tokenizer.js";
import { openOutput } from "../outputs/outputs.js";
import { openTrainerFolder } from "../outputs/trainers/trainer-folder.js";
import { PipelineError } from "../pipeline-error.js";
import { runLoop } from "../run/loop.js";
import { type BatchSettings, encodeOptionsOf } from "../run/run-batch.js";
import type { Catalog } from "./catalog.js";
import type { Choice } from "./choose-rows.js";
import type { Plan } from "./plan.js";
import {
  type AuditSummary,
  joinAudits,
  RECIPE_ROW_GROUP,
  type RowGroup,
  type RowGroupOptions,
  setUpRowGroup,
} from "./row-group-mapping.js";

const GROUP_TOKENS = 1 << 18;
/** The last pack of a row group is left part empty, which costs under 1% when there are this many. */
const PACKS_PER_GROUP = 128;
/** Reached only by samples that hold their pictures. */
const MAX_GROUP_BYTES = 64 * 2 ** 20;

export interface WrittenSplits {
  /** The rows in each split's file. A pack is one row. */
  readonly rows: Readonly<Record<string, number>>;
  readonly audit: AuditSummary;
}

/** All that the earlier steps have settled. */
export interface Selection {
  readonly plan: Plan;
  readonly catalog: Catalog;
  readonly choice: Choice;
}

export async function writeSplits(
  folder: string,
  selection: Selection,
  { workers, onProgress }: { workers?: number; onProgress: (share: number) => void },
): Promise<WrittenSplits> {
  const { plan, choice } = selection;
  const { recipe, datasets } = plan;
  const { trainer, output: finalFolder, maxLength } = recipe;
  // This run hands the first dataset's tokenizer to workers.
  const [{ run, chat: first, options: firstOptions }] = datasets;
  const tokenizerOptions = Object.entries(firstOptions).filter(([name]) => name in TOKENIZER_OPTIONS);
  const options: RowGroupOptions = {
    tokenizerOptions: { ...Object.fromEntries(tokenizerOptions), tokenizer: undefined },
    auditOptions: auditOptionsOf(plan),
    packLength: recipe.pack ? maxLength : undefined,
    keepsColumns: datasets.some(({ chat }) => chat.output.keepsColumns),
  };
  const mapping = await setUpRowGroup(options, first.tokenizer);
  const types = await columnTypesOf(selection);
  // A trainer's folder takes rows as values, since it may change their columns.
  const settings: BatchSettings = { gives: trainer ? "rows" : "parquet", types, columns: Object.keys(types) };
  const task = { job: RECIPE_ROW_GROUP.name, options };
  const kind = recipe.pack ? "pack" : selection.catalog.readSample(choice.train[0]).kind;
  const trainerFolder = trainer && openTrainerFolder({ trainer, folder, finalFolder, maxLength, kind }, run);

  const rows: Record<string, number> = {};
  let audit: AuditSummary = { findings: [], skipped: [] };
  let samplesDone = 0;
  for (const split of ["train", "validation"] as const) {
    const { length } = choice[split];
    if (length === 0) continue;
    const writing = encodeOptionsOf(mapping.output, settings);
    const output = await (trainerFolder?.openSplit(split, writing) ??
      openOutput(join(folder, `${split}.parquet`), writing, run));
    rows[split] = 0;
    const batches = rowGroupsOf(choice[split], selection);
    await runLoop({ batches, mapping, settings, task, threads: workers }, run, async (result, share = 1) => {
      if (result.failure) throw new PipelineError(result.failure.reason.code, result.failure.reason.phrase);
      await (result.encoded ? output.writeEncoded?.(result.encoded) : output.write(result.rows));
      rows[split] += result.encoded?.count ?? result.rows.length;
      audit = joinAudits(audit, result.summary as AuditSummary);
      onProgress((samplesDone + share * length) / (choice.train.length + choice.validation.length));
    });
    await output.commit();
    samplesDone += length;
  }
  trainerFolder?.writeConfiguration();
  return { rows, audit };
}

async function* rowGroupsOf(order: Int32Array, selection: Selection): AsyncGenerator<RawBatch> {
  const { plan, catalog } = selection;
  const { pack, packWindow, maxLength = 0, shuffle, seed = 0 } = plan.recipe;
  const mostTokens = Math.max(GROUP_TOKENS, pack ? PACKS_PER_GROUP * maxLength : 0);

  function endOfGroup(first: number): number {
    let [tokens, bytes] = [0, 0];
    for (let end = first + 1; end < order.length; end++) {
      const sample = order[end - 1];
      tokens += catalog.tokens[sample];
      bytes += catalog.sampleBytes(sample);
      const isFull = pack && packWindow ? end - first >= packWindow : tokens >= mostTokens || bytes >= MAX_GROUP_BYTES;
      if (!isFull) continue;
      // A row's samples stay in one group, so that they can share a pack.
      const goesOn = sample + 1 < catalog.sampleStarts[catalog.rowOfSample[sample] + 1];
      if (!(pack && goesOn && bytes < MAX_GROUP_BYTES)) return end;
    }
    return order.length;
  }

  for (let first = 0, end = 0; first < order.length; first = end) {
    end = endOfGroup(first);
    const group = rowGroupOf(order.subarray(first, end), selection, shuffle ? `${seed} packs ${end - 1}` : undefined);
    yield { file: "", rows: [{ row: 0, content: { value: group } }], progress: end / order.length };
  }
}

function rowGroupOf(samples: Int32Array, { plan, catalog }: Selection, seed: string | undefined): RowGroup {
  const withFile = namesFiles(plan);
  const { parts, ...locations } = catalog.locate(samples);
  const rows = samples.map((sample) => catalog.rowOfSample[sample]);
  return {
    ...locations,
    parts: parts.map(({ path, dataset, file }) => ({
      path,
      dataset: dataset.name,
      file: withFile ? file.name : undefined,
    })),
    rows: new Float64Array(rows).map((row) => catalog.rows[row]),
    startsRow: samples.map((sample, at) => Number(sample === catalog.sampleStarts[rows[at]])),
    seed,
  };
}

function namesFiles({ datasets }: Plan): boolean {
  return datasets.some(({ files }) => files.length > 1);
}

/** Both splits get one schema. */
async function columnTypesOf({ plan, catalog, choice }: Selection): Promise<ColumnTypes> {
  const { recipe, datasets } = plan;
  const { images: _, ...types }: ColumnTypes = recipe.pack
    ? { datasets: { list: "string" }, ...(await openPacker(recipe)).types(namesFiles(plan)) }
    : {
        dataset: "string",
        ...(namesFiles(plan) && { file: "string" }),
        row: "int64",
        ...typesOf(catalog.readSample(choice.train[0])),
      };
  const hasPictures =
    [...catalog.tallies.values()].some(({ counts }) => counts.has("pictures")) ||
    datasets.some(({ options }) => options.keep?.includes("images"));
  return { ...types, ...(hasPictures && IMAGE_TYPES) };
}

/** What the recipe asks for on purpose is no fault. Duplicates are the business of `dedupe` and `weight`. */
function auditOptionsOf({ datasets }: Plan): AuditOptions {
  const waived = new Set(datasets.flatMap(({ options }) => checksWaivedBy(options)));
  const ignore: CheckName[] = ["duplicates", ...waived];
  return { ignore, turnMarkers: joinMarkers(datasets.map(({ chat }) => chat.encoder.describeTemplate().turnMarkers)) };
}

/**
 * A switch changes only how the assistant's turn opens, and each way is right. With several templates in one pack, no
 * one set of markers can tell the turns. The manifest then lists those checks.
 */
function joinMarkers(markers: readonly TurnMarkers[]): TurnMarkers | undefined {
  const frames = markers.map(({ promptHeaders, stopTokens }) => JSON.stringify([promptHeaders, stopTokens]));
  if (new Set(frames).size > 1) return undefined;
  const names = ["assistantHeaders", "promptEndings", "reasoningEnds", "lastStopTokens"] as const;
  const joined = names.map((name) => [name, [...new Set(markers.flatMap((each) => each[name] ?? []))]]);
  return { ...markers[0], ...Object.fromEntries(joined) };
}
