// The key `best`: of each group in a dataset, only the row with the highest score stays.
import { option, phrase, quote } from "@x/contracts";
import { findBest } from "@x/curate";
import { optionError } from "../pipeline-error.js";
import type { Catalog } from "./catalog.js";
import type { Plan } from "./plan.js";

/** Gives the rows that another of their group beats. A row with no group has no rival, and one with no score loses to any. */
export function* findBeaten(
  { datasets, recipe }: Plan,
  catalog: Catalog,
  isKept: (row: number) => boolean,
): Generator<number> {
  const { groups, scores, records } = catalog;
  for (const [at, dataset] of datasets.entries()) {
    const { best } = dataset.options;
    if (best === undefined) continue;
    const all = catalog.parts
      .filter((part) => part.dataset === dataset)
      .flatMap(({ firstRow, rowCount }) => Array.from({ length: rowCount }, (_, row) => firstRow + row));
    const rows = all.filter((row) => isKept(row) && !Number.isNaN(groups[row]));
    const lacking = all.every((row) => Number.isNaN(scores[row])) ? best : rows.length === 0 && dataset.options.group;
    if (all.some(isKept) && lacking) {
      const message = phrase`${option("best")} needs the column ${quote(lacking)}, in which no row of ${quote(dataset.name)} has a value`;
      throw recipe.locate(optionError(message), ["datasets", at]);
    }
    const winners = findBest(
      rows.map((row) => groups[row]),
      rows.map((row) => (Number.isNaN(scores[row]) ? Number.NEGATIVE_INFINITY : scores[row])),
    );
    for (const [place, row] of rows.entries()) {
      const winner = rows[winners[place]];
      // An agent's run gives a row for each of its contexts, and they win together.
      if (records[row] !== records[winner] || catalog.partOf(row).file !== catalog.partOf(winner).file) yield row;
    }
  }
}
