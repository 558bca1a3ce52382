// What the code jobs read: source files, each as one row, and datasets that have a column of code.
import { existsSync, statSync } from "node:fs";
import { extname } from "node:path";
import type { Language } from "@x/codegeex-tokenizer";
import { notice, option, type Phrase, phrase, toPhrase } from "@x/contracts";
import { type FindOptions, findInputs, type InputFile, type Row } from "@x/dataset-io";
import { dataError } from "../../pipeline-error.js";
import { textColumn } from "../../run/columns.js";
import type { JobInput, JobThread } from "../../run/job.js";
import { BOOLEAN, choice, isText, type OptionRules, TEXT, TEXTS } from "../../run/option-rules.js";
import { createSourceLister, isBinary, type Listing, type PassedOver } from "./list-sources.js";

/** Where the code is. */
export interface SourceOptions {
  /** The column of dataset rows that holds the code. Default: `text`. */
  readonly column?: string;
  /** Read the inputs as dataset rows or as source files. Default: by their names. */
  readonly as?: "rows" | "source";
  /** Files and folders to pass over, each written as a line of `.gitignore`. */
  readonly exclude?: readonly string[];
  /** Read hidden files and `node_modules` too. */
  readonly allFiles?: boolean;
  /** The language of all the code. Default: each row's own, or that of its file's extension. */
  readonly language?: string;
}

export const SOURCE_OPTIONS: OptionRules<SourceOptions> = {
  column: TEXT,
  as: choice("rows", "source"),
  exclude: TEXTS,
  allFiles: BOOLEAN,
  language: TEXT,
};

export interface SourceReader {
  readonly input: JobInput;
  codeOf(row: Row, file: string): string;
  isSourceFile(file: string): boolean;
  /** One that CodeGeeX does not know has no tag, and is named as the row names it, by its extension, or `other`. */
  languageOf(row: Row, file: string): Pick<Language, "name"> & Partial<Language>;
}

const DATASET_FILE = /\.((jsonl?|ndjson|csv|tsv)(\.(gz|zstd?|lz4))?|parquet|arrow|feather)$/i;
/** Less `.json`, which in a source folder is nearly always settings. */
const TEXT_DATASET_FILE = /\.(jsonl|ndjson|csv|tsv)$/i;
const BESIDE_A_DATASET = /(README\.md|\.git\w+)$/;

/** Dataset files give their rows, and each source file is one row. A folder holds rows if it holds nothing else. */
export async function openSourceReader(
  options: SourceOptions,
  thread: JobThread,
  otherColumns: readonly string[] = [],
): Promise<SourceReader> {
  const { findLanguage } = await import("@x/codegeex-tokenizer");
  const { column = "text", exclude = [], allFiles = false } = options;
  const sourceFiles = thread.received<Set<string>>("sourceFiles") ?? new Set<string>();
  thread.handOver("sourceFiles", () => sourceFiles);

  async function findFiles(paths: readonly string[], finding: FindOptions): Promise<InputFile[]> {
    const lister = await createSourceLister(exclude, allFiles);
    const found: InputFile[][] = [];
    const passedOver: Listing["passedOver"][] = [];

    async function filesAt(path: string): Promise<InputFile[]> {
      if (path === "-" || !existsSync(path)) {
        return (await findInputs([path], finding)).map((file) => ({ ...file, asText: options.as === "source" }));
      }
      const isFolder = statSync(path).isDirectory();
      if (!isFolder && lister.isExcluded(path)) {
        passedOver.push([{ path, reason: "excluded" }]);
        return [];
      }
      const listing = isFolder ? lister.listFolder(path) : { files: [path], passedOver: [] };
      if (options.as === "rows" || (options.as !== "source" && holdsRows(listing.files))) {
        const excluded = listing.passedOver.filter(({ reason }) => reason === "excluded");
        passedOver.push(excluded);
        return (await findInputs([path], finding)).filter(
          (file) => !excluded.some((each) => isWithin(file.path, each.path)),
        );
      }
      const binaries = new Set(listing.files.filter(isBinary));
      passedOver.push(
        listing.passedOver,
        [...binaries].map((file) => ({ path: file, reason: "binary" })),
      );
      const texts = listing.files.filter((file) => !binaries.has(file));
      if (texts.length === 0) thread.notify(notice("no-files", phrase`${path} has no text file to read`));
      return texts.map((file) => ({ path: file, bytes: statSync(file).size, asText: true }));
    }

    for (const path of paths) found.push(await filesAt(path));
    reportPassedOver(passedOver.flat(), thread);
    for (const { path, asText } of found.flat()) if (asText) sourceFiles.add(path);
    if (options.as === undefined) reportDatasetsAsText([...sourceFiles], thread);
    return found.flat();
  }

  function languageOf(row: Row, file: string): ReturnType<SourceReader["languageOf"]> {
    const stated = [options.language, row.language, row.lang].find((name) => isText(name) && name.trim() !== "");
    if (isText(stated)) return findLanguage(stated) ?? { name: stated };
    // HumanEval-X names its problems as `Go/0`.
    const ofTask = isText(row.task_id) ? findLanguage(row.task_id.split("/")[0]) : undefined;
    const path = sourceFiles.has(file) ? file : row.path;
    const extension = isText(path) ? extname(path).toLowerCase() : "";
    return ofTask ?? findLanguage(extension) ?? { name: extension || "other" };
  }

  function codeOf(row: Row, file: string): string {
    if (sourceFiles.has(file)) return textColumn(row, "text");
    if (column !== "text" || Object.hasOwn(row, column)) return textColumn(row, column);
    const names = Object.keys(row).slice(0, 12).join(", ");
    throw dataError(
      phrase`there is no "text" column. Name the one to read with ${option("column")}; the row has: ${names}`,
    );
  }

  const columns = [column, "language", "lang", "task_id", "path", ...otherColumns];
  return { input: { columns, findFiles }, codeOf, isSourceFile: (file) => sourceFiles.has(file), languageOf };
}

function holdsRows(files: readonly string[]): boolean {
  const others = files.filter((file) => !DATASET_FILE.test(file));
  return others.length < files.length && others.every((file) => BESIDE_A_DATASET.test(file));
}

function isWithin(path: string, folderOrFile: string): boolean {
  return path.startsWith(folderOrFile) && /^($|[/\\])/.test(path.slice(folderOrFile.length));
}

/** One script or licence beside a corpus makes its folder a source folder, and the rows' JSON would be trained as text. */
function reportDatasetsAsText(sourceFiles: readonly string[], thread: JobThread): void {
  const datasets = sourceFiles.filter((file) => TEXT_DATASET_FILE.test(file));
  if (datasets.length === 0) return;
  const which = datasets.length === 1 ? datasets[0] : `each of ${datasets.length} files such as ${datasets[0]}`;
  const message = phrase`${which} is read as one text, since its folder has other files too. For its rows, use ${option("as", "rows")}`;
  thread.notify(notice("dataset-as-text", message, { place: { file: datasets[0] } }));
}

const READ_THEM = phrase`. To read such files, use ${option("allFiles", true)}`;

/** The notice's code, what one is called, what several are called, and the remedy. */
const PASSED_OVER: Readonly<Record<PassedOver, readonly [code: string, one: string, many: string, remedy?: Phrase]>> = {
  hidden: ["hidden-files", "hidden file or folder", "hidden files and folders", READ_THEM],
  dependencies: ["dependency-folders", "node_modules folder", "node_modules folders", READ_THEM],
  excluded: ["excluded-files", "excluded file or folder", "excluded files and folders"],
  ignored: ["ignored-files", "match of .gitignore", "matches of .gitignore"],
  link: ["links", "link", "links"],
  binary: ["binary-files", "binary file", "binary files"],
};

function reportPassedOver(passedOver: Listing["passedOver"], thread: JobThread): void {
  for (const [reason, [code, one, many, remedy = toPhrase("")]] of Object.entries(PASSED_OVER)) {
    const paths = passedOver.filter((each) => each.reason === reason).map(({ path }) => path);
    if (paths.length === 0) continue;
    const message =
      paths.length === 1
        ? phrase`1 ${one} passed over: ${paths[0]}${remedy}`
        : phrase`${paths.length} ${many} passed over, such as ${paths[0]}${remedy}`;
    thread.notify(notice(code, message, { place: { file: paths[0] } }));
  }
}
