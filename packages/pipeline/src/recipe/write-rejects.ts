// `rejects.jsonl`: every row that was left out for a fault, with its reason and its text. Parts do not hold the text, so
// the files that have such rows are read once more, without being parsed.
import { type Notice, spell } from "@x/contracts";
import { describeRaw, type Row } from "@x/dataset-io";
import { spellKey } from "../options/spelling.js";
import { openRejects, type Reject } from "../outputs/rejects.js";
import { withJobOptions } from "../pipeline-error.js";
import type { Run } from "../run/run.js";
import type { CatalogPart } from "./catalog.js";
import type { Fate } from "./choose-rows.js";
import type { Selection } from "./write-splits.js";

/** A row that a weight's share, a budget or a better row leaves out has no fault. */
const NO_FAULT: readonly Fate[] = ["train", "validation", "weight", "budget", "not-best"];

type LeftOut = Pick<Reject, "reason" | "details"> & { readonly row: number };

/** Writes the same rejects to each path. */
export async function writeRejects(
  paths: readonly string[],
  { plan, catalog, choice }: Selection,
  run: Run,
): Promise<void> {
  const owner = { ...run, worded: (reason: Notice): { message: string } => ({ message: wordedAsRecipe(reason) }) };
  const outputs = await Promise.all(paths.map((path) => openRejects(path, owner)));

  function placeOf(row: number): Row {
    const { dataset, file } = catalog.partOf(row);
    return { dataset: dataset.name, file: file.name, row: catalog.rows[row] };
  }

  /** A part's rows that are left out, in the order of their file. */
  function leftOutOf({ firstRow, rowCount, readLeftOut }: CatalogPart): LeftOut[] {
    const found: LeftOut[] = [...readLeftOut()];
    for (let row = firstRow; row < firstRow + rowCount; row++) {
      if (NO_FAULT.includes(choice.fateOf(row))) continue;
      const { reason, original, question } = choice.explain(row);
      const file = plan.evaluationFiles.find(({ path }) => path === question?.file)?.name ?? question?.file;
      const details = {
        ...(original !== undefined && { copy_of: placeOf(original) }),
        ...(question && { question: { file, row: question.row } }),
      };
      found.push({ row: catalog.rows[row], reason, details });
    }
    return found.sort((first, second) => first.row - second.row);
  }

  function* leftOutOfAll(parts: readonly CatalogPart[]): Generator<LeftOut> {
    for (const part of parts) yield* leftOutOf(part);
  }

  for (const [file, parts] of groupByFile(catalog.parts)) {
    const { dataset } = parts[0];
    const wanted = leftOutOfAll(parts);
    let next = wanted.next();
    if (next.done) continue;
    for await (const batch of dataset.source.read(undefined, [file])) {
      const rejects: Reject[] = [];
      for (const { row, line, content } of batch.rows) {
        if (next.done || next.value.row !== row) continue;
        const place = { dataset: dataset.name, file: file.name, row, line };
        rejects.push({ ...next.value, place, raw: describeRaw(content) });
        next = wanted.next();
      }
      run.checkSignal();
      for (const output of outputs) await output.write(rejects);
      if (next.done) break;
    }
  }
  for (const output of outputs) await output.commit();
}

/** The file is the same whoever runs the recipe, so options are always spelt as its keys. */
export function wordedAsRecipe({ phrase }: Notice): string {
  return spell(withJobOptions(phrase), spellKey);
}

function groupByFile(parts: readonly CatalogPart[]): Map<CatalogPart["file"], CatalogPart[]> {
  const groups = new Map(parts.map(({ file }) => [file, [] as CatalogPart[]]));
  for (const part of parts) groups.get(part.file)?.push(part);
  return groups;
}
