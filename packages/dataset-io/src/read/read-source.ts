// Reading has two halves. A format's reader cuts a file into raw rows, on the thread that has the file, and
// `createRowParser` makes values of them, on any thread. This module chooses the reader: by the file's first bytes, and
// by its name only where those could be either JSON or CSV.
import { isProblem, type OptionNames, phrase, toPhrase } from "@x/contracts";
import { check, errorAt, reasonOf } from "../dataset-error.js";
import { asUtf8, type ByteStream, lenientText, type Source, startsWith, withHead } from "./bytes/byte-stream.js";
import { decompress } from "./bytes/decompress.js";
import { readCsv } from "./csv/read-csv.js";
import { type Expand, readJson } from "./json/read-json.js";
import type { ParseOptions } from "./parse-row.js";
import { DEFAULT_MAX_ROW_BYTES, type ReadStep } from "./raw-row.js";
import { holdsRow, type Share } from "./share.js";
import { readArrow } from "./table/read-arrow.js";
import { readParquet } from "./table/read-parquet.js";

/** How a file is read. */
export interface FileOptions extends Pick<ParseOptions, "columns" | "jsonColumns" | "listColumn"> {
  /** The encoding of JSON and CSV files, by a name that `TextDecoder` knows. Default: UTF-8. */
  readonly encoding?: string;
  /** The largest row of a JSON or CSV file. Default: 64 MiB. */
  readonly maxRowBytes?: number;
  /** For files of nested documents, such as SQuAD: gives the rows inside one, or nothing if it is a row itself. */
  readonly expand?: Expand;
  /** For TSV with no header: gives the columns' names if the file's first characters are a row's, else nothing. */
  readonly bareTsvColumns?: (start: string) => readonly string[] | undefined;
}

export const FILE_OPTIONS: OptionNames<FileOptions> = {
  encoding: true,
  maxRowBytes: true,
  expand: true,
  bareTsvColumns: true,
  columns: true,
  jsonColumns: true,
  listColumn: true,
};

/** Files that users bring, but that are not read: a signature, what to tell them, and where the signature stands. */
const OTHER_FILES: readonly (readonly [signature: string, advice: string, offset?: number])[] = [
  ["version https://git-lfs", "only a Git LFS pointer. Run `git lfs pull` in its folder"],
  ["PK\x03\x04", "a zip archive or an Excel workbook. Unpack it, or save the sheet as CSV"],
  ["\xd0\xcf\x11\xe0", "an Excel workbook. Save the sheet as CSV"],
  ["1AY&SY", "packed with bzip2. Unpack it, or pipe `bzip2 -dc` into -", 4],
  ["\xfd7zXZ\0", "packed with xz. Unpack it, or pipe `xz -dc` into -"],
  ["7z\xbc\xaf", "a 7z archive. Unpack it"],
  ["Rar!\x1a", "a RAR archive. Unpack it"],
  ["ustar\0", "a tar archive. Unpack it", 257],
  ["ustar  \0", "a tar archive. Unpack it", 257],
  ["FEA1", "in version 1 of Feather. Save it again with a newer pandas, or as Parquet"],
  ["SQLite format 3", "an SQLite database. Export the table as JSON Lines or CSV"],
  ["Obj\x01", "in the Avro format. Save it as Parquet"],
  ["\x80\x04\x95", "a Python pickle. Save the rows as Parquet or JSON Lines"],
  ["\x80\x05\x95", "a Python pickle. Save the rows as Parquet or JSON Lines"],
  ["%PDF-", "a PDF document, which has no rows"],
];

const WEB_PAGE = /^\s*<(!doctype html|html)/i;
const JSON_START = /^\s*(\{\s*["}]|\[\s*[{[\]]|$)/;

/** The raw rows of a share of one file. */
export async function* readSource(source: Source, share: Share, options: FileOptions): AsyncGenerator<ReadStep> {
  try {
    const stored = await withHead(source.chunks);
    const stream = await decompress(stored, source);
    const unpacked = stream === stored ? source : { ...source, seekable: undefined };
    if (startsWith(stream.head, "PAR1")) {
      yield* readParquet(stream, unpacked, share);
      return;
    }
    for await (const rows of await readStream(stream, unpacked, options)) {
      const isWhole = share.from === 0 && share.to === 1;
      yield { rows: isWhole ? rows : rows.filter(({ row }) => holdsRow(share, row)), progress: source.progress() };
    }
  } catch (error) {
    throw isProblem(error) ? error : errorAt({ file: source.name }, "read-failed", reasonOf(error), error);
  }
}

async function readStream(
  stream: ByteStream,
  source: Source,
  options: FileOptions,
): Promise<AsyncIterable<ReadStep["rows"]>> {
  const { columns = [], jsonColumns = [], maxRowBytes = DEFAULT_MAX_ROW_BYTES } = options;
  check.number("maxRowBytes", maxRowBytes, 1, Number.POSITIVE_INFINITY);
  const { name: file } = source;
  const extension = extensionOf(file);
  const refuse = (advice: string): Error =>
    errorAt({ file }, "unsupported-format", phrase`the file is ${toPhrase(advice)}`);

  if (startsWith(stream.head, "\xff\xff\xff\xff") || startsWith(stream.head, "ARROW1"))
    return readArrow(stream, source);
  const other = OTHER_FILES.find(([signature, , offset]) => startsWith(stream.head, signature, offset));
  if (other) throw refuse(other[1]);
  if (WEB_PAGE.test(lenientText(stream.head.subarray(0, 256)))) throw refuse("a web page. Download the raw file");
  if (["parquet", "arrow", "feather"].includes(extension)) {
    throw errorAt({ file }, "invalid-file", "the file is neither Parquet nor Arrow");
  }

  const text = await asUtf8(stream, file, options.encoding);
  if (["json", "jsonl", "ndjson"].includes(extension) || JSON_START.test(lenientText(text.head))) {
    return readJson(text, { ...options, file, extension, maxRowBytes });
  }
  const names = options.bareTsvColumns?.(lenientText(text.head.subarray(0, 256)));
  return readCsv(text, { file, names, extension, maxRowBytes, wanted: [...columns, ...jsonColumns] });
}

/** `Train.JSONL.gz` gives `jsonl`. */
function extensionOf(name: string): string {
  return /\.([a-z]+)$/.exec(name.toLowerCase().replace(/\.(gz|zstd?|lz4)$/, ""))?.[1] ?? "";
}
