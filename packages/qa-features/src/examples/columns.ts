import { QaError, quote } from "../qa-error.js";
import { type Fields, isList, isRecord } from "./cells.js";

/** The rows of a batch that is given as columns of equal length. */
export function rowsOfColumns(batch: unknown): Fields[] {
  if (!isRecord(batch)) {
    throw new QaError(
      "invalid-example",
      `The batch is ${quote(batch)}; it must be an object with a list for each column.`,
    );
  }
  const given = Object.entries(batch).filter(([, values]) => values !== undefined);
  const columns = given.map(([name, values]) => {
    if (isList(values)) return { name, values };
    throw new QaError("invalid-example", `The column ${quote(name)} is ${quote(values)}; it must be a list.`);
  });
  const length = columns[0]?.values.length ?? 0;
  const odd = columns.find(({ values }) => values.length !== length);
  if (odd) {
    const lengths = `${quote(columns[0].name)} has ${length} values and ${quote(odd.name)} has ${odd.values.length}`;
    throw new QaError("invalid-example", `The columns differ in length: ${lengths}.`);
  }
  return Array.from({ length }, (_, row) => Object.fromEntries(columns.map(({ name, values }) => [name, values[row]])));
}
