// The first step of a recipe: tokenize whatever is not in `OUTPUT.parts/` yet.
//
// A part is a fixed number of a file's batches. Where a batch ends depends on the rows alone, so every run and every
// shard cuts a file in the same places, and can pass over the parts that it need not make without parsing them.
import { existsSync, statSync } from "node:fs";
import { dirname, relative, resolve, sep } from "node:path";
import { notice, phrase } from "@x/contracts";
import type { RawBatch, Shard } from "@x/dataset-io";
import { realPath } from "../outputs/paths.js";
import { dataError } from "../pipeline-error.js";
import { runLoop } from "../run/loop.js";
import { addTally, countRows, emptyTally, type Tally } from "../run/report.js";
import type { BatchResult, BatchSettings } from "../run/run-batch.js";
import { readCheckedIndex, writePart } from "./part-file.js";
import { hashPicture, type PartSummary, RECIPE_PART } from "./part-mapping.js";
import { partPath, readPartCount, writePartCount } from "./parts-folder.js";
import type { Plan, PlannedDataset, PlannedFile } from "./plan.js";

/** At most 16,384 rows or about 16 MB: a kill loses a few seconds, and a gigabyte is 64 files. */
const BATCHES_PER_PART = 32;
/** To count the parts of so small a file again takes less time than to keep that count in a file of its own. */
const RECOUNTED_BYTES = 32 * 1024;

export interface PartSettings {
  readonly workers?: number;
  readonly shard?: Shard;
  /** Gets the rows that are tokenized, and the share of all the input that is done with. */
  onProgress(rows: number, share: number): void;
}

/** What this run did. */
export interface MadeParts {
  readonly made: Set<string>;
  readonly reused: Set<string>;
  readonly tally: Tally;
  /** How many parts each file has. */
  readonly counts: Map<PlannedFile, number>;
}

export async function makeParts(plan: Plan, settings: PartSettings): Promise<MadeParts> {
  const result: MadeParts = { made: new Set(), reused: new Set(), tally: emptyTally(), counts: new Map() };
  for (const dataset of plan.datasets) await makeDatasetParts(dataset, plan, settings, result);
  return result;
}

async function makeDatasetParts(
  dataset: PlannedDataset,
  { datasets, partsFolder }: Plan,
  { workers, shard = { index: 0, count: 1 }, onProgress }: PartSettings,
  { made, reused, tally, counts }: MadeParts,
): Promise<void> {
  const { mapping, options, run, source } = dataset;
  const allFiles = datasets.flatMap(({ files }) => files);
  const allBytes = bytesOf(allFiles);

  function isCurrent(path: string, file: PlannedFile): boolean {
    if (!existsSync(path)) return false;
    const index = readCheckedIndex(path);
    if (!index) run.notify(notice("damaged-part", phrase`${path} is damaged, so it is made again`));
    // A picture that could not be found or read may be there now.
    if (!index || index.leftOut.some(({ reason }) => reason.code === "invalid-picture")) return false;
    const [folder, root] = [dirname(file.path), options.imageRoot].map((each) => each && realPath(each));
    return index.pictures.every((stamp) => {
      const picture = resolve(options.outputFolder, stamp.path);
      // `imageRoot` is searched first, so a picture that is added there takes the place of one beside the dataset.
      const rival = root && folder && resolve(root, relative(folder, picture));
      return (
        hashPicture(picture) === stamp.hash &&
        !(rival && rival !== picture && picture.startsWith(folder + sep) && existsSync(rival))
      );
    });
  }

  /** The part of each batch that is being worked on, in order. */
  const underWay: { path: string; file: PlannedFile; share: number }[] = [];

  async function* missingBatches(): AsyncGenerator<RawBatch> {
    const before = bytesOf(allFiles.slice(0, allFiles.indexOf(dataset.files[0])));
    let [done, ordinal] = [0, allFiles.indexOf(dataset.files[0])];
    for (const file of dataset.files) {
      const verdicts: boolean[] = [];
      const isMissing = (part: number): boolean => {
        const path = partPath(partsFolder, file.key, part);
        // Counting on from the file's own number spreads many small files over the shards too.
        if ((ordinal + part) % shard.count !== shard.index) return false;
        verdicts[part] ??= !isCurrent(path, file);
        if (!verdicts[part] && !made.has(path)) reused.add(path);
        return verdicts[part];
      };
      const keepsCount = file.isLog || (file.bytes ?? 0) > RECOUNTED_BYTES;
      let partCount = keepsCount ? readPartCount(partsFolder, file.key) : undefined;
      if (partCount === undefined || Array.from({ length: partCount }, (_, part) => isMissing(part)).includes(true)) {
        let batches = 0;
        for await (const batch of source.read(undefined, [file])) {
          const part = Math.floor(batches++ / BATCHES_PER_PART);
          run.checkSignal();
          if (!isMissing(part)) continue;
          const read = done + (batch.progress ?? 0) * bytesOf([file]);
          underWay.push({ path: partPath(partsFolder, file.key, part), file, share: (before + read) / allBytes });
          // The later datasets count too, since workers that start now will go on to those.
          yield { ...batch, progress: read / (allBytes - before) };
        }
        checkUnchanged(file);
        partCount = Math.ceil(batches / BATCHES_PER_PART);
        if (keepsCount) writePartCount(partsFolder, file.key, partCount);
      }
      counts.set(file, partCount);
      done += bytesOf([file]);
      ordinal++;
    }
  }

  let open: { path: string; file: PlannedFile; results: BatchResult[] } | undefined;
  function finishPart(): void {
    if (!open) return;
    const { path, file, results } = open;
    const partTally = emptyTally();
    for (const result of results) addTally(partTally, result.tally);
    const leftOut = results.flatMap(({ rejects }) => rejects.map(({ place, reason }) => ({ row: place.row, reason })));
    checkUnchanged(file);
    const pieces = results.map(({ summary }) => summary as PartSummary);
    writePart(path, pieces, { tally: partTally, leftOut, pictures: pieces.flatMap(({ pictures }) => pictures) });
    made.add(path);
    open = undefined;
  }

  const settings: BatchSettings = { gives: "summary", skipsBadRows: options.onError === "skip", keepsRejects: true };
  const task = { job: RECIPE_PART.name, options };
  await runLoop({ batches: missingBatches(), mapping, settings, task, threads: workers }, run, async (result) => {
    const [{ path, file, share }] = underWay.splice(0, 1);
    // Two copies of a file have one key, so the path alone does not tell that a part has ended.
    if (open?.path !== path || open.file !== file) finishPart();
    if (result.failure) return;
    open ??= { path, file, results: [] };
    if (open.results.push(result) === BATCHES_PER_PART) finishPart();
    addTally(tally, result.tally);
    onProgress(countRows(tally).read, share);
  });
  finishPart();
  for (const found of source.notices()) run.notify(found);
}

function bytesOf(files: readonly PlannedFile[]): number {
  return files.reduce((sum, { bytes }) => sum + (bytes || 1), 0);
}

/** A part of a file that has changed would be kept under the hash of its old content. */
function checkUnchanged({ path, bytes, mtimeMs }: PlannedFile): void {
  const status = statSync(path, { throwIfNoEntry: false });
  if (status?.size === bytes && status?.mtimeMs === mtimeMs) return;
  throw dataError(phrase`${path} changed while it was being read. Run again when it is finished`);
}
