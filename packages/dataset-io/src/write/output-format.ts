import { DatasetError } from "../dataset-error.js";

const FORMATS = ["jsonl", "jsonl.gz", "json", "parquet", "arrow"] as const;

/** `json` is one array with a row on each line; `arrow` is the stream format, which Python `datasets` uses. */
export type OutputFormat = (typeof FORMATS)[number];

/** The format that a file's extension stands for. */
export function outputFormatOf(path: string): OutputFormat {
  const name = path.toLowerCase().replace(/\.ndjson(?=$|\.gz$)/, ".jsonl");
  const format =
    path.startsWith("/dev/") && !path.includes(".") ? "jsonl" : FORMATS.find((it) => name.endsWith(`.${it}`));
  if (format) return format;
  throw new DatasetError(
    "invalid-option",
    `cannot tell the format of ${path}. End its name with one of ${FORMATS.map((it) => `.${it}`).join(", ")}`,
  );
}
