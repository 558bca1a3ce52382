// The second step of a recipe: decide each row's fate, from the catalog alone.
//
//   evaluation overlap → best of a group → exact copies → near copies → validation → weights → budgets → shuffle
//
// Validation comes before weights, so that a repeated row is never on both sides.
import { type Notice, notice, option, type Place, phrase, quote } from "@x/contracts";
import { applyBudget, applyWeight, findCopies, findNearCopies, fingerprint, shuffle } from "@x/curate";
import { dataError, optionError, rowError } from "../pipeline-error.js";
import { findBeaten } from "./best-rows.js";
import type { Catalog } from "./catalog.js";
import { checkGroups, holdOut } from "./hold-out.js";
import { joinArrays } from "./part-file.js";
import { KINDS } from "./part-mapping.js";
import type { Plan } from "./plan.js";

/** What can become of a row. All but the first two are codes of reasons for leaving it out. */
export const FATES = [
  "train",
  "validation",
  "other-kind",
  "contaminated",
  "duplicate",
  "near-duplicate",
  "not-best",
  "weight",
  "budget",
] as const;
export type Fate = (typeof FATES)[number];

export interface Choice {
  fateOf(row: number): Fate;
  /** Why a row is left out, and the row or the question that it repeats. */
  explain(row: number): { reason: Notice; original?: number; question?: Place };
  /** The samples of each split, in order. */
  readonly train: Int32Array;
  readonly validation: Int32Array;
}

export function chooseRows(plan: Plan, catalog: Catalog): Choice {
  const { recipe, datasets, questions } = plan;
  const { dedupe = "none", validation: size = 0, seed = 0 } = recipe;
  const { kinds, overlaps } = catalog;
  const rowCount = catalog.rows.length;
  const fates = new Uint8Array(rowCount);
  const originals = new Int32Array(rowCount);
  const isKept = (row: number): boolean => fates[row] === 0;
  const assign = (row: number, fate: Fate): void => void fates.fill(FATES.indexOf(fate), row, row + 1);
  const otherKind = (row: number): Notice =>
    notice(
      "other-kind",
      phrase`the row is a ${KINDS[kinds[row]]}, but the first is a ${KINDS[kinds[0]]}, and a trainer takes one kind. Give each kind its own recipe`,
    );

  for (let row = 0; row < rowCount; row++) {
    if (kinds[row] !== kinds[0]) {
      const { dataset, file } = catalog.partOf(row);
      if (dataset.options.onError !== "skip")
        throw rowError(otherKind(row), { file: file.path, row: catalog.rows[row] });
      assign(row, "other-kind");
    } else if (overlaps[row] >= 0) assign(row, "contaminated");
  }
  if (recipe.pack && kinds[0] > 0) {
    throw recipe.locate(optionError(phrase`a ${KINDS[kinds[0]]} cannot be packed. Leave ${option("pack")} out`));
  }

  for (const row of findBeaten(plan, catalog, isKept)) assign(row, "not-best");

  if (dedupe !== "none") {
    // A copy may differ in text that gives no tokens, so the first may be contaminated where a later one is not.
    const stays = new Int32Array(rowCount).fill(-1);
    for (const [row, first] of findCopies(rowFingerprints(catalog)).entries()) {
      if (!isKept(row)) continue;
      if (stays[first] < 0) stays[first] = row;
      else assign(row, "duplicate");
      originals[row] = stays[first];
    }
  }
  if (dedupe === "near") {
    const { signatures, readShingles: shinglesOf } = catalog;
    for (const { row, original } of findNearCopies(rowCount, {
      signatures,
      shinglesOf,
      isLeftOut: (row) => !isKept(row),
    })) {
      assign(row, "near-duplicate");
      originals[row] = original;
    }
  }

  const keptByDataset = (): Int32Array[] => {
    const kept = new Map(datasets.map((dataset) => [dataset, [] as number[]]));
    for (let row = 0; row < rowCount; row++) if (isKept(row)) kept.get(catalog.partOf(row).dataset)?.push(row);
    return Array.from(kept.values(), (rows) => new Int32Array(rows));
  };
  const candidates = keptByDataset();
  if (candidates.every(({ length }) => length === 0)) throw noRowsLeft(catalog, fates);
  checkGroups(catalog, recipe);
  const heldOut = size > 0 ? holdOut(candidates, catalog, recipe) : new Int32Array(0);
  for (const row of heldOut) assign(row, "validation");

  const tokensOf = (row: number): number =>
    catalog.tokens.subarray(catalog.sampleStarts[row], catalog.sampleStarts[row + 1]).reduce((sum, n) => sum + n, 0);
  // Each dataset has its own seed, so that a change to one does not change which rows another gives.
  const weighted = keptByDataset().map((rows, at) => {
    const { name, weight, budget } = datasets[at];
    const drawn = applyWeight(rows, weight, `${seed} weight ${name}`);
    const taken = budget === undefined ? drawn : applyBudget(drawn, tokensOf, budget, `${seed} budget ${name}`);
    if (taken.length === 0 && drawn.length > 0) {
      const message = phrase`${option("budget", budget)} is less than one row of ${quote(name)}. It counts tokens`;
      throw recipe.locate(optionError(message), ["datasets", at]);
    }
    for (const row of rows) assign(row, "weight");
    if (taken !== drawn) for (const row of drawn) assign(row, "budget");
    for (const row of taken) assign(row, "train");
    return taken;
  });
  const trainRows = joinArrays<Int32Array>(Int32Array, weighted);
  // A row's samples stay together where they are to share a pack.
  if (recipe.shuffle && recipe.pack) shuffle(trainRows, `${seed} train`);
  const train = samplesOf([trainRows], catalog);
  if (train.length === 0) throw dataError(phrase`no row is left to train on. Raise a ${option("weight")}`);

  return {
    train: recipe.shuffle && !recipe.pack ? shuffle(train, `${seed} train`) : train,
    validation: samplesOf([heldOut], catalog),
    fateOf: (row) => FATES[fates[row]],
    explain(row: number): ReturnType<Choice["explain"]> {
      const fate = FATES[fates[row]];
      if (fate === "other-kind") return { reason: otherKind(row) };
      if (fate === "contaminated") return { reason: CONTAMINATED, question: questions[overlaps[row]].place };
      if (fate === "not-best") return { reason: NOT_BEST };
      if (fate === "budget") return { reason: OVER_BUDGET };
      if (fate === "weight") return { reason: NOT_DRAWN };
      return { reason: fate === "duplicate" ? DUPLICATE : NEAR_DUPLICATE, original: originals[row] };
    },
  };
}

const CONTAMINATED = notice("contaminated", "it holds an evaluation question");
const DUPLICATE = notice("duplicate", "it has the same tokens as an earlier row");
const NEAR_DUPLICATE = notice("near-duplicate", "it has nearly the same words as an earlier row");
const NOT_BEST = notice("not-best", phrase`it is not the ${option("best")} of its group`);
const OVER_BUDGET = notice("budget", phrase`its dataset's ${option("budget")} is spent`);
const NOT_DRAWN = notice("weight", phrase`it is not in the share that its dataset's ${option("weight")} takes`);

/** A row's fingerprint is that of all its samples. Where each row gave one, theirs serve as they are. */
function rowFingerprints({ fingerprints, sampleStarts, rowOfSample, rows }: Catalog): Int32Array {
  if (rowOfSample.length === rows.length) return fingerprints;
  const width = fingerprints.length / rowOfSample.length;
  const joined = new Int32Array(width * rows.length);
  for (let row = 0; row < rows.length; row++) {
    joined.set(
      fingerprint(fingerprints.subarray(width * sampleStarts[row], width * sampleStarts[row + 1])),
      width * row,
    );
  }
  return joined;
}

function samplesOf(lists: readonly Int32Array[], { sampleStarts }: Catalog): Int32Array {
  let count = 0;
  for (const rows of lists) for (const row of rows) count += sampleStarts[row + 1] - sampleStarts[row];
  const samples = new Int32Array(count);
  count = 0;
  for (const rows of lists) {
    for (const row of rows) for (let at = sampleStarts[row]; at < sampleStarts[row + 1]; at++) samples[count++] = at;
  }
  return samples;
}

/** There is no output to hold the rejects, so the error itself gives a cause. */
function noRowsLeft({ tallies }: Catalog, fates: Uint8Array): Error {
  const [cause] = [...tallies.values()]
    .flatMap(({ rejected, dropped }) => [...rejected.values(), ...dropped.values()])
    .sort((first, second) => second.rows - first.rows);
  if (fates.length === 0 && !cause) return dataError("the datasets have no rows");
  const reason = fates.length > (cause?.rows ?? 0) ? CONTAMINATED : cause.first;
  return dataError(phrase`every row is left out. The commonest reason: ${reason.phrase}`);
}
