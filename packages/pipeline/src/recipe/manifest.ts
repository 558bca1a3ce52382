// The accounts of a run: `manifest.json` for the output's later readers, and a tally for the report. The manifest holds
// nothing that varies between runs of one recipe, such as the time or the number of threads.
import { countSplit, SPLIT_COUNTS } from "../chat/split-rows.js";
import { addCause, addTally, countRows, emptyTally, type Tally } from "../run/report.js";
import type { Catalog } from "./catalog.js";
import type { Choice } from "./choose-rows.js";
import type { HashedFile, Plan, PlannedDataset } from "./plan.js";
import type { AuditSummary } from "./row-group-mapping.js";
import { wordedAsRecipe } from "./write-rejects.js";
import type { WrittenSplits } from "./write-splits.js";

const MANIFEST_FORMAT = "tokenprep-manifest";

/** A number of input rows, and their tokens. A row that a weight repeats counts each time. */
interface Amount {
  rows: number;
  tokens: number;
  trained_tokens: number;
}

/** A file, by its path from the recipe's folder or within the output. */
export interface ManifestFile {
  readonly path: string;
  readonly bytes: number;
  readonly sha256: string;
}

interface DatasetAccount {
  readonly rows_read: number;
  readonly train: Amount;
  readonly validation: Amount;
  /** By the reason's code. Rows that gave no tokens, such as those that are too long, count none. */
  readonly left_out: Record<string, Amount>;
  readonly warnings: readonly { readonly code: string; readonly reason: string; readonly rows: number }[];
}

/** What went into an output folder, and what came of it: the content of its `manifest.json`. */
export interface Manifest {
  readonly format: typeof MANIFEST_FORMAT;
  readonly version: 1;
  /** The version of each package that did the work. */
  readonly versions: Readonly<Record<string, string>>;
  /** As it was written, less `output` and `workers`. */
  readonly recipe: Readonly<Record<string, unknown>>;
  readonly datasets: readonly (DatasetAccount & {
    readonly name: string;
    readonly weight: number;
    readonly files: readonly ManifestFile[];
    /** The SHA-256 of each of the tokenizer's files. */
    readonly tokenizer: Readonly<Record<string, string>>;
    /** The SHA-256 of the template, if the recipe gives one. */
    readonly template?: string;
    /** The time that the template printed, if it prints one. */
    readonly now?: string | Date;
  })[];
  readonly evaluation: readonly ManifestFile[];
  /** The rows in each split's file. A pack is one row. */
  readonly splits: Readonly<Record<string, number>>;
  readonly audit: AuditSummary;
  /** Every other file in the folder. */
  readonly outputs: readonly ManifestFile[];
}

export interface Accounts {
  readonly datasets: ReadonlyMap<PlannedDataset, DatasetAccount>;
  readonly tally: Tally;
}

const nothing = (): Amount => ({ rows: 0, tokens: 0, trained_tokens: 0 });

export function drawUpAccounts(catalog: Catalog, choice: Choice): Accounts {
  const { rowOfSample, sampleStarts } = catalog;
  const tally = emptyTally();
  const datasets = new Map<PlannedDataset, DatasetAccount>();
  for (const [dataset, own] of catalog.tallies) {
    addTally(tally, own);
    const leftOut: Record<string, Amount> = {};
    for (const { first, rows } of [...own.rejected.values(), ...own.dropped.values()]) {
      leftOut[first.code] = { ...nothing(), rows: rows + (leftOut[first.code]?.rows ?? 0) };
    }
    const warnings = Array.from(own.warnings.values(), ({ first, rows }) => ({
      code: first.code,
      reason: wordedAsRecipe(first),
      rows,
    }));
    const read = countRows(own).read;
    datasets.set(dataset, { rows_read: read, train: nothing(), validation: nothing(), left_out: leftOut, warnings });
  }
  const accountOf = (row: number): DatasetAccount => datasets.get(catalog.partOf(row).dataset) as DatasetAccount;
  function add(amount: Amount, sample: number): void {
    if (sample === sampleStarts[rowOfSample[sample]]) amount.rows++;
    amount.tokens += catalog.tokens[sample];
    amount.trained_tokens += catalog.trained[sample];
  }

  for (const split of ["train", "validation"] as const) {
    for (const sample of choice[split]) add(accountOf(rowOfSample[sample])[split], sample);
  }
  for (let row = 0; row < catalog.rows.length; row++) {
    const fate = choice.fateOf(row);
    if (fate === "train" || fate === "validation") continue;
    const { left_out: leftOut } = accountOf(row);
    leftOut[fate] ??= nothing();
    for (let sample = sampleStarts[row]; sample < sampleStarts[row + 1]; sample++) add(leftOut[fate], sample);
    const place = { file: catalog.partOf(row).file.path, row: catalog.rows[row] };
    addCause(fate === "other-kind" ? tally.rejected : tally.dropped, choice.explain(row).reason, place);
    tally.written--;
  }

  // Tokenizing counted every row once, but the report must count what was written, with its repeats.
  const written = [...datasets.values()].flatMap(({ train, validation }) => [train, validation]);
  for (const name of ["tokens", "trained_tokens"] as const) {
    tally.counts.set(
      name,
      written.reduce((sum, amount) => sum + amount[name], 0),
    );
  }
  recountSplits(tally, catalog, choice);
  return { datasets, tally };
}

function recountSplits({ counts }: Tally, { rowOfSample, sampleStarts, tokens }: Catalog, choice: Choice): void {
  for (const name of SPLIT_COUNTS) counts.delete(name);
  const count = (name: string, amount: number): void => void counts.set(name, (counts.get(name) ?? 0) + amount);
  for (const samples of [choice.train, choice.validation]) {
    for (const sample of samples) {
      const [first, end] = [sampleStarts[rowOfSample[sample]], sampleStarts[rowOfSample[sample] + 1]];
      if (sample === first && end > first + 1) countSplit([...tokens.subarray(first, end)], count);
    }
  }
}

export function createManifest(
  { recipe, versions, evaluationFiles }: Plan,
  accounts: Accounts,
  { rows, audit }: WrittenSplits,
  outputs: readonly ManifestFile[],
): Manifest {
  const listed = ({ name, bytes = 0, sha256 }: HashedFile): ManifestFile => ({ path: name, bytes, sha256 });
  const { output: _, workers: __, ...written } = recipe.written;
  return {
    format: MANIFEST_FORMAT,
    version: 1,
    versions,
    recipe: written,
    datasets: Array.from(accounts.datasets, ([dataset, account]) => ({
      name: dataset.name,
      weight: dataset.weight,
      files: dataset.files.map(listed),
      tokenizer: dataset.tokenizerFiles,
      template: dataset.templateSha256,
      now: dataset.options.now,
      ...account,
    })),
    evaluation: evaluationFiles.map(listed),
    splits: rows,
    audit,
    outputs,
  };
}
