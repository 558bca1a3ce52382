// Which files of a folder are its source code: those that Git tracks, less settings, dependencies and binaries. Each is
// read as one row. A folder that holds only data files, and what is said about them, is a dataset instead.
import { closeSync, type Dirent, existsSync, openSync, readdirSync, readFileSync, readSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { isProblem, notice, option, type Phrase, phrase, toPhrase } from "@x/contracts";
import { DATA_FILE, type InputFile, readBytes, splitKindOf } from "@x/dataset-io";
import type { Ignore } from "ignore";
import { optionError, PipelineError } from "../pipeline-error.js";
import type { FindFilesOptions, FoundFile } from "./found-file.js";

/** How a job reads source trees. */
export interface TreeOptions {
  readonly as?: "rows" | "source";
  readonly exclude?: readonly string[];
  readonly allFiles?: boolean;
  /** Gets the name of each file that is read as one text. */
  onTextFile(name: string): void;
}

/** Why a file, or a folder with all that it holds, is not read. */
type PassedOver = "hidden" | "dependencies" | "excluded" | "ignored" | "link" | "binary" | "held-out";

/** A folder's files in a fixed order, and what was left out. */
interface Listing {
  readonly files: string[];
  readonly passedOver: { readonly path: string; readonly reason: PassedOver }[];
}

/** The patterns of one `.gitignore`, which count from its folder. */
interface Rules {
  readonly folder: string;
  readonly patterns: Ignore;
}

export interface TreeFinder {
  /** The source files at a path or, if it holds rows, what `datasetAt` finds. */
  filesAt(path: string, datasetAt: (path: string) => Promise<InputFile[]>): Promise<InputFile[]>;
  /** Reports what was passed over, and throws if that was everything. */
  finish(files: readonly FoundFile[], paths: readonly string[]): void;
}

const ABOUT_THE_DATA =
  /^(\.git\w+|(readme|licen[cs]e|copying|notice|citation|changelog|authors)([-_][\w-]*)?(\.(md|txt|rst|cff|bib))?)$/i;

export async function createTreeFinder(trees: TreeOptions, options: FindFilesOptions): Promise<TreeFinder> {
  const { as, exclude = [], allFiles = false } = trees;
  const { encoding, onNotice } = options;
  const { listFolder, isExcluded } = await createLister(exclude, allFiles);
  const passedOver: Listing["passedOver"][] = [];

  async function filesAt(path: string, datasetAt: (path: string) => Promise<InputFile[]>): Promise<InputFile[]> {
    const status = path !== "-" && existsSync(path) ? statSync(path, { bigint: true }) : undefined;
    if (!status?.isFile() && !status?.isDirectory()) {
      return (await datasetAt(path)).map((file) => ({ ...file, asText: as === "source" }));
    }
    if (status.isFile() && isExcluded(path)) {
      passedOver.push([{ path, reason: "excluded" }]);
      return [];
    }
    const listing = status.isFile() ? { files: [path], passedOver: [] } : listFolder(path);
    const files = listing.files.map((file) => ({ path: file, bytes: statSync(file).size, asText: true }));
    const binaries = new Set<InputFile>();
    for (const file of as === "rows" ? [] : files) if (await isBinary(file, encoding)) binaries.add(file);
    const readable = files.filter((file) => DATA_FILE.test(file.path) || !binaries.has(file));
    if (as === "rows" || (as === undefined && holdsRows(path, readable))) {
      const excluded = listing.passedOver.filter(({ reason }) => reason === "excluded");
      passedOver.push(excluded);
      const isKept = (file: InputFile): boolean =>
        !excluded.some((each) => (file.path + sep).startsWith(each.path + sep));
      return (await datasetAt(path)).filter(isKept);
    }

    const splitOf = splitsOfTree(path, readable);
    const asked = (options.split ?? (options.forTraining ? "train" : "all")).toLowerCase().split(",");
    const wanted = new Set(asked.map((name) => splitKindOf(name) ?? name.trim()));
    const texts: InputFile[] = [];
    for (const file of files) {
      const isHeldOut = status.isDirectory() && !wanted.has("all") && !wanted.has(splitOf(file) ?? "train");
      if (isHeldOut && options.split !== undefined) continue;
      const reason = isHeldOut ? "held-out" : binaries.has(file) ? "binary" : undefined;
      if (reason) listing.passedOver.push({ path: file.path, reason });
      else texts.push(file);
    }
    passedOver.push(listing.passedOver);
    if (texts.length === 0 && status.isDirectory())
      onNotice(notice("no-files", phrase`${path} has no text file to read`));
    return texts;
  }

  function finish(files: readonly FoundFile[], paths: readonly string[]): void {
    reportPassedOver(passedOver.flat(), options);
    if (files.length === 0)
      throw new PipelineError("file-not-found", phrase`${paths.join(", ")}: no text file is left to read`);
    const texts = files.filter(({ asText }) => asText);
    for (const { path, name = path } of texts) trees.onTextFile(name);
    const [first, ...more] = as === undefined ? texts.filter(isDataset) : [];
    if (!first) return;
    const which = more.length === 0 ? first.path : `each of ${more.length + 1} files such as ${first.path}`;
    const message = phrase`${which} is read as one text, since its folder is mostly source code. For its rows, use ${option("as", "rows")}`;
    onNotice(notice("dataset-as-text", message, { place: { file: first.path } }));
  }

  return { filesAt, finish };
}

/** In a source tree, a `.json` file is nearly always settings, unless it is named as a split. */
function isDataset({ path }: InputFile): boolean {
  const name = basename(path);
  return DATA_FILE.test(name) && (!/\.json$/i.test(name) || splitKindOf(name.split(/[.-]/)[0]) !== undefined);
}

const PLAIN_TEXT = /\.(txt|text|raw|tokens)(\.(gz|zstd?|lz4))?$/i;

/**
 * Source code has no split, but a data file has, and so has plain text where that is most of the folder. A text may be
 * named by its title, as in `Val Kilmer.txt`, so the split's word must stand alone, as in `test/1.txt` and
 * `wiki.test.raw`, or the file must have a twin, as `tales-valid.txt` has in `tales-train.txt`.
 */
function splitsOfTree(root: string, files: readonly InputFile[]): (file: InputFile) => string | undefined {
  const texts = new Set(files.map(({ path }) => path).filter((path) => PLAIN_TEXT.test(path)));
  const isCorpus = texts.size * 2 > files.filter(({ path }) => !ABOUT_THE_DATA.test(basename(path))).length;
  return (file) => {
    if (isDataset(file)) return splitKindOf(basename(file.path));
    if (!isCorpus || !texts.has(file.path)) return undefined;
    const name = relative(root, file.path);
    const twin = name.replace(/\p{L}+/gu, (word) => (splitKindOf(word) ? "train" : word));
    const pieces = name.split(/[./\\]/);
    const telling = texts.has(join(root, twin)) ? pieces : pieces.filter((piece) => /^[a-z]+[-_\d]*$/i.test(piece));
    return splitKindOf(telling.join("/"));
  };
}

/** A script beside a corpus must not turn the rows' JSON into training text, so then the user has to say. */
function holdsRows(path: string, files: readonly InputFile[]): boolean {
  const others = files.filter((file) => !DATA_FILE.test(file.path));
  const code = others.filter((file) => !ABOUT_THE_DATA.test(basename(file.path)));
  const bytesOf = (some: readonly InputFile[]): number => some.reduce((sum, { bytes = 0 }) => sum + bytes, 0);
  const data = files.filter(isDataset);
  if (code.length === 0 && others.length < files.length) return true;
  if (bytesOf(data) <= bytesOf(others)) return false;
  throw optionError(
    phrase`${path} holds data files such as ${data[0].path}, and other files such as ${code[0].path}. Use ${option("as", "rows")} to read the first as rows, or ${option("as", "source")} to read every file as one text`,
  );
}

interface Lister {
  listFolder(root: string): Listing;
  /** For a file that is named itself, as by a shell's `*`. */
  isExcluded(path: string): boolean;
}

async function createLister(exclude: readonly string[], allFiles: boolean): Promise<Lister> {
  const { default: ignore } = await import("ignore");
  const compile = (lines: string | readonly string[]): Ignore =>
    ignore({ ignorecase: false, allowRelativePaths: true }).add(lines);
  const excluded = compile(exclude);

  function rulesIn(folder: string): Rules[] {
    const file = join(folder, ".gitignore");
    return existsSync(file) ? [{ folder, patterns: compile(readFileSync(file, "utf8")) }] : [];
  }

  /** The rules of the folders above, up to the root of the repository; none outside one. */
  function rulesAbove(folder: string): Rules[] | undefined {
    if (existsSync(join(folder, ".git"))) return [];
    const outer = dirname(folder) === folder ? undefined : rulesAbove(dirname(folder));
    return outer && [...outer, ...rulesIn(dirname(folder))];
  }

  function listFolder(root: string): Listing {
    const listing: Listing = { files: [], passedOver: [] };
    // Users write `vendor/` as seen from the folder, and `src/vendor/` as seen from where they are.
    const exclusions = [".", root].map((folder) => ({ folder, patterns: excluded }));

    function reasonToPass(entry: Dirent, path: string, rules: readonly Rules[]): PassedOver | undefined {
      if (!allFiles && entry.name.startsWith(".")) return "hidden";
      if (!allFiles && entry.name === "node_modules") return "dependencies";
      if (isIgnored(path, entry.isDirectory(), exclusions)) return "excluded";
      if (isIgnored(path, entry.isDirectory(), rules)) return "ignored";
      return entry.isSymbolicLink() ? "link" : undefined;
    }

    function walk(folder: string, outerRules: readonly Rules[]): void {
      const rules = [...outerRules, ...rulesIn(folder)];
      const entries = readdirSync(folder, { withFileTypes: true }).filter(({ name }) => name !== ".git");
      for (const entry of entries.sort((first, second) => (first.name < second.name ? -1 : 1))) {
        const path = join(folder, entry.name);
        const reason = reasonToPass(entry, path, rules);
        if (reason) listing.passedOver.push({ path, reason });
        else if (entry.isDirectory()) walk(path, rules);
        else if (entry.isFile()) listing.files.push(path);
      }
    }

    const inherited = rulesAbove(resolve(root)) ?? [];
    // A folder that is named on purpose is read, even if Git ignores it.
    if (isIgnored(root, true, exclusions.slice(0, 1))) exclusions.shift();
    walk(root, isIgnored(root, true, inherited) ? [] : inherited);
    return listing;
  }

  return { listFolder, isExcluded: (path) => isIgnored(path, false, [{ folder: ".", patterns: excluded }]) };
}

/** The innermost file that has a verdict decides. */
function isIgnored(path: string, isFolder: boolean, rules: readonly Rules[]): boolean {
  const verdicts = rules.map(({ folder, patterns }) =>
    patterns.test(relative(folder, path).replaceAll(sep, "/") + (isFolder ? "/" : "")),
  );
  return verdicts.findLast(({ ignored, unignored }) => ignored || unignored)?.ignored ?? false;
}

/** Git's own test for a binary file looks for a zero byte in this many. */
const SNIFFED_BYTES = 8000;
const PACKED = /\.(gz|zstd?|lz4)$/i;

async function isBinary(file: InputFile, encoding: string | undefined): Promise<boolean> {
  const descriptor = openSync(file.path, "r");
  const head = Buffer.allocUnsafe(SNIFFED_BYTES);
  const length = readSync(descriptor, head);
  closeSync(descriptor);
  if (!head.subarray(0, length).includes(0) && !PACKED.test(file.path)) return false;
  // Packed text and UTF-16 have zero bytes too, until they are decoded.
  try {
    for await (const chunk of readBytes(file, encoding)) return chunk.subarray(0, SNIFFED_BYTES).includes(0);
    return false;
  } catch (error) {
    if (!isProblem(error)) throw error;
    // Text that is cut off, or whose encoding was not given, is reported when it is read.
    return !PACKED.test(file.path) && ![0xfffe, 0xfeff].includes(head.readUInt16BE());
  }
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
  "held-out": [
    "split-not-read",
    "held-out data file",
    "held-out data files",
    phrase`. To read such files, use ${option("split", "all")}`,
  ],
};

function reportPassedOver(passedOver: Listing["passedOver"], { onNotice }: FindFilesOptions): void {
  for (const [reason, [code, one, many, remedy = toPhrase("")]] of Object.entries(PASSED_OVER)) {
    const paths = passedOver.filter((each) => each.reason === reason).map(({ path }) => path);
    if (paths.length === 0) continue;
    const message =
      paths.length === 1
        ? phrase`1 ${one} passed over: ${paths[0]}${remedy}`
        : phrase`${paths.length} ${many} passed over, such as ${paths[0]}${remedy}`;
    onNotice(notice(code, message, { place: { file: paths[0] } }));
  }
}
