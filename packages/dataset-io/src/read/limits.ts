import { DatasetError } from "../dataset-error.js";

export const DEFAULT_MAX_ROW_BYTES: number = 64 * 2 ** 20;
export const MAX_DEPTH = 200;

export function rowTooLarge(place: string, limit: number): DatasetError {
  return new DatasetError(
    "limit-exceeded",
    `${place}: the row is over the limit of ${limit / 2 ** 20} MiB. Save the dataset with one example in each row`,
  );
}
