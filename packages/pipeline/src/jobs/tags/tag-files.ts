// Which files `tags` reads, and how. A file's content tells whether it has rows or CoNLL's lines.
import { readdirSync, statSync } from "node:fs";
import { basename, join, sep } from "node:path";
import { phrase } from "@x/contracts";
import {
  type BatchOptions,
  DATA_FILE,
  type InputFile,
  type RawBatch,
  readBatches,
  readBytes,
  type SplitFile,
} from "@x/dataset-io";
import { PipelineError } from "../../pipeline-error.js";
import type { JobInput } from "../../run/mapping.js";
import { expandDocument, listColumns, PAIR_COLUMN, TEXT_COLUMNS, WORD_COLUMNS } from "./annotations.js";
import { annotationsOf, BRAT_FILE, readBrat } from "./brat.js";
import { type ColumnOptions, checkColumnNumbers, readConll } from "./conll.js";
import { withJsonWords } from "./json-words.js";

type FileKind = "conll" | "rows" | "brat";

export interface FileOptions extends ColumnOptions {
  readonly as?: "conll" | "rows";
  readonly encoding?: string;
}

const CONLL_FILE = /\.(conll\w*|iob2?|bio(es)?|train|dev|test[ab]?)(\.(gz|zstd?|lz4))?$/i;
const TEXT_FILE =
  /(?<!(?:^|\/)(?:readme|licen[cs]e|notice|requirements|labels?|tags|classes|vocab))\.txt(\.(gz|zstd?|lz4))?$/i;
/** CoNLL-2003's own names for its held-out files. */
const CONLL_SPLITS: Readonly<Record<string, string>> = { testa: "validation", testb: "test" };

/** JSON, Parquet, Arrow, or any other binary file, of which the reader of rows knows what to say. */
const NOT_LINES = /^\s*(?:\{\s*["}]|\[\s*(?:[{[]|\]\s*$|"[^\n]*",))|^(?:PAR1|ARROW1)|\0/;
const LIST_IN_A_CELL = /(?:^|[,;\t|])"?\[(?:\{|\[\d|["'][^\n\t]*["'], ?["'])/m;

export function inputOf(options: FileOptions): JobInput {
  return {
    columns: ["text", options.wordsColumn ?? []].flat(),
    jsonColumns: listColumns(options),
    listColumn: PAIR_COLUMN,
    expand: expandDocument,
    wrapParser: (parse) => withJsonWords(parse, options.wordsColumn ?? WORD_COLUMNS[0]),
    listFolder,
    async *readFiles(files, reading): AsyncGenerator<RawBatch> {
      const runs: { kind: FileKind; files: InputFile[] }[] = [];
      for (const file of files) {
        const kind = options.as ?? (await kindOf(file, options));
        if (runs.at(-1)?.kind !== kind) runs.push({ kind, files: [] });
        runs.at(-1)?.files.push(file);
      }
      for (const { kind, files: some } of runs) {
        if (kind === "conll") checkColumnNumbers(options);
        yield* READERS[kind](some, reading);
      }
    },
  };
}

const READERS: Readonly<Record<FileKind, (files: InputFile[], options: BatchOptions) => AsyncGenerator<RawBatch>>> = {
  conll: readConll,
  rows: readBatches,
  brat: readBrat,
};

async function kindOf(file: InputFile, { encoding, wordsColumn }: FileOptions): Promise<FileKind> {
  const { path, bytes } = file;
  if (annotationsOf(path)) return "brat";
  if (/\.spacy$/i.test(path)) {
    const remedy = "Write each of its documents as a line of JSON, with Doc.to_json()";
    throw new PipelineError("unsupported-format", phrase`${path}: the file is spaCy's DocBin. ${remedy}`, {
      place: { file: path },
    });
  }
  // A pipe cannot be looked at first.
  if (bytes === undefined) return CONLL_FILE.test(path) ? "conll" : "rows";
  if (DATA_FILE.test(path) && !/\.tsv/i.test(basename(path))) return "rows";
  for await (const chunk of readBytes(file, encoding)) {
    const head = new TextDecoder().decode(chunk.subarray(0, 2 ** 16));
    if (NOT_LINES.test(head)) return "rows";
    const columns = [...WORD_COLUMNS, ...TEXT_COLUMNS, wordsColumn?.toLowerCase()];
    const header = head
      .split(/[\r\n]+/, 1)[0]
      .toLowerCase()
      .split(/[,;\t|]/);
    const hasHeader = header.some((cell) => columns.includes(cell.replace(/^[" ]+|[" ]+$/g, "")));
    const holdsLists = LIST_IN_A_CELL.test(head) || (hasHeader && /[,;\t|]"?\[.*\]/.test(head));
    return holdsLists && !CONLL_FILE.test(path) ? "rows" : "conll";
  }
  return "rows";
}

/** A folder's brat documents or CoNLL files. Nothing where it has dataset files, which are found as for any job. */
function listFolder(folder: string): (SplitFile & InputFile)[] | undefined {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .map((name) => name.replaceAll(sep, "/"))
    .filter((name) => !/(?:^|\/)(?:\.|__MACOSX\/)/.test(name))
    .sort();
  const pattern = [BRAT_FILE, DATA_FILE, CONLL_FILE, TEXT_FILE].find((each) => names.some((name) => each.test(name)));
  if (pattern === undefined || pattern === DATA_FILE) return undefined;
  return names
    .filter((name) => pattern.test(name))
    .flatMap((name) => {
      const [path, ending] = [join(folder, name), /\.(test[ab])\b/i.exec(name)?.[1].toLowerCase()];
      const status = statSync(path);
      return status.isFile() ? [{ name, path, bytes: status.size, split: ending && CONLL_SPLITS[ending] }] : [];
    });
}
