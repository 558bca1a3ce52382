// The validation split shares nothing with training. These stay on one side: rows that have a sample in common, near
// copies, rows with the same prompt, and rows of one `group`.
import { option, phrase } from "@x/contracts";
import { chooseValidation, findCopies, findNearCopies } from "@x/curate";
import { optionError } from "../pipeline-error.js";
import type { Catalog } from "./catalog.js";
import { joinArrays } from "./part-file.js";
import type { CheckedRecipe } from "./read-recipe.js";

/** `candidates` has each dataset's rows that are left. It gives those to hold out. */
export function holdOut(candidates: readonly Int32Array[], catalog: Catalog, recipe: CheckedRecipe): Int32Array {
  const { validation: size = 0, seed = 0, dedupe } = recipe;
  const { fingerprints, sampleStarts, rowOfSample, signatures, promptKeys, groups } = catalog;
  const rows = joinArrays<Int32Array>(Int32Array, [...candidates]);
  const placeOf = new Int32Array(groups.length).fill(-1);
  for (const [at, row] of rows.entries()) placeOf[row] = at;

  function* links(): Generator<[number, number]> {
    const firstCopies = findCopies(fingerprints);
    const owners = new Int32Array(rowOfSample.length).fill(-1);
    for (const [at, row] of rows.entries()) {
      for (let sample = sampleStarts[row]; sample < sampleStarts[row + 1]; sample++) {
        if (owners[firstCopies[sample]] < 0) owners[firstCopies[sample]] = at;
        else yield [owners[firstCopies[sample]], at];
      }
    }
    // The near copies are gone already.
    if (dedupe === "near") return;
    const isLeftOut = (row: number): boolean => placeOf[row] < 0;
    const copies = findNearCopies(groups.length, { signatures, shinglesOf: catalog.readShingles, isLeftOut });
    for (const { row, original } of copies) yield [placeOf[row], placeOf[original]];
  }

  const width = promptKeys.length / groups.length;
  const prompts = new Float64Array(width * rows.length);
  for (const [at, row] of rows.entries()) prompts.set(promptKeys.subarray(width * row, width * (row + 1)), width * at);
  const isHeld = chooseValidation(rows.length, {
    size: Math.min(size, rows.length),
    seed: `${seed} validation`,
    links: links(),
    prompts,
    groups: Float64Array.from(rows, (row) => groups[row]),
    strata: candidates.map(({ length }) => length),
  });
  const held = rows.filter((_, at) => isHeld[at]);
  if (held.length > 0 && held.length < rows.length) return held;
  const given = option("validation", size);
  const message =
    held.length > 0
      ? phrase`${given} takes all of the ${rows.length} rows that are left`
      : phrase`${given} cannot part the ${rows.length} rows that are left, which are all copies, or have one prompt or one ${option("group")}`;
  throw recipe.locate(optionError(message));
}

/** Some rows, or some datasets, may lack the column. If all do, its name is wrong, and the groups would be split. */
export function checkGroups({ parts, groups }: Catalog, recipe: CheckedRecipe): void {
  const isFound = new Map<string | undefined, boolean>();
  for (const { dataset, firstRow, rowCount } of parts) {
    if (rowCount === 0 || isFound.get(dataset.options.group)) continue;
    isFound.set(dataset.options.group, !groups.subarray(firstRow, firstRow + rowCount).every(Number.isNaN));
  }
  for (const [at, { options }] of recipe.datasets.entries()) {
    if (options.group === undefined || isFound.get(options.group) !== false) continue;
    const message = phrase`${option("group", options.group)} names a column that no row has a value in`;
    throw recipe.locate(optionError(message), ["datasets", at]);
  }
}
