import { phrase } from "@x/contracts";
import { DatasetError } from "../dataset-error.js";

const EXTENSIONS = ["jsonl", "jsonl.gz", "json", "parquet", "arrow", "bin"] as const;

export const FORMATS: readonly OutputFormat[] = [...EXTENSIONS, "save_to_disk", "bare_tsv"];

/**
 * `json` is one array with a row on each line. `arrow` is the stream format, which Python `datasets` uses, and
 * `save_to_disk` is the folder that its `load_from_disk` opens. `bin` is Megatron's pair of `.bin` and `.idx`.
 * `bare_tsv` is tab-separated cells with no header.
 */
export type OutputFormat = (typeof EXTENSIONS)[number] | "save_to_disk" | "bare_tsv";

/** The format that a file's extension stands for. A path that ends in a slash is a `save_to_disk` folder. */
export function outputFormatOf(path: string): OutputFormat {
  if (/[/\\]$/.test(path)) return "save_to_disk";
  if (path.startsWith("/dev/") && !path.includes(".")) return "jsonl";
  const name = path.toLowerCase().replace(/\.ndjson(?=$|\.gz$)/, ".jsonl");
  const format = EXTENSIONS.find((extension) => name.endsWith(`.${extension}`));
  if (format) return format;
  const endings = EXTENSIONS.map((extension) => `.${extension}`).join(", ");
  const reason = phrase`cannot tell the format of ${path}. End its name with one of ${endings}, or with / for a save_to_disk folder`;
  throw new DatasetError("invalid-option", reason);
}
