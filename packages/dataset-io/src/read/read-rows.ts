import { DatasetError } from "../dataset-error.js";
import { formatPlace, type PlacedRow, type Row } from "../row.js";
import { findInputs } from "./find-inputs.js";
import { createRowParser, type ParseOptions } from "./parse-row.js";
import { type BatchOptions, readBatches } from "./read-batches.js";

/** Options of `readRows`. */
export interface ReadOptions extends Omit<BatchOptions, "batchRows">, ParseOptions {}

/**
 * Streams the rows of files, folders or standard input (`-`). A bad row throws, with its place.
 *
 * @example
 * for await (const { row, value } of readRows("train.parquet")) console.log(row, value.text);
 */
export async function* readRows(
  paths: string | readonly string[],
  options: ReadOptions = {},
): AsyncGenerator<PlacedRow> {
  const parseRow = createRowParser(options);
  const files = await findInputs(typeof paths === "string" ? [paths] : paths);
  for await (const { file, rows } of readBatches(files, options)) {
    for (const { content, ...place } of rows) {
      let value: Row;
      try {
        value = parseRow(content);
      } catch (error) {
        if (!(error instanceof DatasetError)) throw error;
        throw new DatasetError(error.code, `${formatPlace({ file, ...place })}: ${error.message}`, { cause: error });
      }
      yield { file, ...place, value };
    }
  }
}
