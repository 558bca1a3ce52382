import { DatasetError, reasonOf } from "../dataset-error.js";
import { asUtf8, type ByteStream, openBytes, startsWith } from "./byte-stream.js";
import { type Expand, expandDocuments } from "./expand-documents.js";
import { DEFAULT_MAX_ROW_BYTES } from "./limits.js";
import type { ParseOptions } from "./parse-row.js";
import type { ReadStep } from "./raw-row.js";
import { readArrow } from "./read-arrow.js";
import { readCsv } from "./read-csv.js";
import { readJson } from "./read-json.js";
import { readParquet } from "./read-parquet.js";
import { readWholeText } from "./read-whole-text.js";
import { type FileShare, holdsRow } from "./shards.js";

/** How a file is read. */
export interface FileOptions extends Pick<ParseOptions, "columns" | "jsonColumns"> {
  /** The encoding of JSON and CSV files, by a name that `TextDecoder` knows. Default: UTF-8. */
  readonly encoding?: string;
  /** The largest row of a JSON or CSV file. Default: 64 MiB. */
  readonly maxRowBytes?: number;
  /** For files of nested documents, such as SQuAD: gives the rows inside one, or nothing if it is a row itself. */
  readonly expand?: Expand;
}

const OTHER_FILES: readonly (readonly [signature: string, advice: string])[] = [
  ["version https://git-lfs", "only a Git LFS pointer. Run `git lfs pull` in its folder"],
  ["PK\x03\x04", "a zip archive or an Excel workbook. Unpack it, or save the sheet as CSV"],
  ["\x28\xb5\x2f\xfd", "packed with zstd. Unpack it, or pipe `zstd -dc` into -"],
];

/** The rows of one file that belong to a shard. */
export async function* readFile(share: FileShare, options: FileOptions): AsyncGenerator<ReadStep> {
  const { path } = share.file;
  const { maxRowBytes = DEFAULT_MAX_ROW_BYTES } = options;
  let stream: ByteStream | undefined;
  try {
    if (share.file.asText) {
      if (holdsRow(share, 0)) yield await readWholeText(share.file, maxRowBytes);
      return;
    }
    stream = await openBytes(share.file);
    if (startsWith(stream.head, "PAR1")) {
      yield* readParquet(share, stream);
      return;
    }
    for await (const { rows, progress } of await readStream(stream, path, { ...options, maxRowBytes })) {
      yield { rows: rows.filter(({ row }) => holdsRow(share, row)), progress };
    }
  } catch (error) {
    if (error instanceof DatasetError) throw error;
    throw new DatasetError("read-failed", `${path}: ${reasonOf(error)}`, { cause: error });
  } finally {
    stream?.close();
  }
}

async function readStream(
  stream: ByteStream,
  path: string,
  options: FileOptions & { maxRowBytes: number },
): Promise<AsyncIterable<ReadStep>> {
  const { columns = [], jsonColumns = [], expand, maxRowBytes } = options;
  if (startsWith(stream.head, "\xff\xff\xff\xff") || startsWith(stream.head, "ARROW1")) return readArrow(stream);
  const [, advice] = OTHER_FILES.find(([signature]) => startsWith(stream.head, signature)) ?? [];
  if (advice) throw new DatasetError("unsupported-format", `${path}: the file is ${advice}`);
  if (/\.(parquet|arrow|feather)$/i.test(path))
    throw new DatasetError("invalid-file", `${path}: the file is neither Parquet nor Arrow`);

  const text = await asUtf8(stream, path, options.encoding);
  const isJson =
    /\.(jsonl?|ndjson)(\.gz)?$/i.test(path) || /^\s*(\{\s*["}]|\[\s*[{\]]|$)/.test(text.head.toString("latin1"));
  if (!isJson) return readCsv(text, path, [...columns, ...jsonColumns], maxRowBytes);
  const steps = readJson(text, path, maxRowBytes);
  return expand ? expandDocuments(steps, expand) : steps;
}
