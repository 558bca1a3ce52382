import { notice, option, phrase, quote } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import { optionError } from "../pipeline-error.js";
import type { RowContext } from "./mapping.js";

/** Makes the function that gives a row's `keep` columns. None may have the name of one that the job `writes`. */
export function columnKeeper(
  keep: readonly string[],
  writes: readonly string[],
): (row: Row, context: RowContext) => Row {
  const clash = keep.find((name) => writes.includes(name));
  if (clash !== undefined) throw optionError(phrase`${option("keep", clash)} would overwrite the output's own column`);
  return (row, { warn }) => {
    for (const name of keep.filter((each) => !Object.hasOwn(row, each))) {
      warn(notice("missing-column", phrase`there is no ${quote(name)} to ${option("keep")}`, { subject: name }));
    }
    return Object.fromEntries(keep.map((name) => [name, Object.hasOwn(row, name) ? row[name] : null]));
  };
}
