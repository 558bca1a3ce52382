import { DatasetError, reasonOf } from "../dataset-error.js";
import { asUtf8, type ByteStream, openBytes } from "./byte-stream.js";
import { type Expand, expandDocuments } from "./expand-documents.js";
import { DEFAULT_MAX_ROW_BYTES } from "./limits.js";
import type { ParseOptions } from "./parse-row.js";
import type { ReadStep } from "./raw-row.js";
import { readJson } from "./read-json.js";
import { readWholeText } from "./read-whole-text.js";
import { type FileShare, holdsRow } from "./shards.js";

/** How a file is read. */
export interface FileOptions extends Pick<ParseOptions, "columns" | "jsonColumns"> {
  /** The encoding of JSON and CSV files, by a name that `TextDecoder` knows. Default: UTF-8. */
  readonly encoding?: string;
  /** Default: 64 MiB. */
  readonly maxRowBytes?: number;
  /** For files of nested documents, such as SQuAD: gives the rows inside one, or nothing if it is a row itself. */
  readonly expand?: Expand;
}

/** The rows of one file that belong to a shard. */
export async function* readFile(share: FileShare, options: FileOptions): AsyncGenerator<ReadStep> {
  const { path } = share.file;
  let stream: ByteStream | undefined;
  try {
    if (share.file.asText) {
      if (holdsRow(share, 0)) yield await readWholeText(share.file, options.maxRowBytes ?? DEFAULT_MAX_ROW_BYTES);
      return;
    }
    stream = await openBytes(share.file);
    const text = await asUtf8(stream, path, options.encoding);
    const steps = readJson(text, path, options.maxRowBytes ?? DEFAULT_MAX_ROW_BYTES);
    for await (const { rows, progress } of options.expand ? expandDocuments(steps, options.expand) : steps) {
      yield { rows: rows.filter(({ row }) => holdsRow(share, row)), progress };
    }
  } catch (error) {
    if (error instanceof DatasetError) throw error;
    throw new DatasetError("read-failed", `${path}: ${reasonOf(error)}`, { cause: error });
  } finally {
    stream?.close();
  }
}
