import { closeSync, existsSync, openSync, readdirSync, readFileSync, readSync, statSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { notice, phrase } from "@x/contracts";
import { type FindOptions, findInputs, type InputFile, type Row } from "@x/dataset-io";
import type { Ignore } from "ignore";
import { textColumn } from "../../run/columns.js";
import type { JobInput, JobThread } from "../../run/job.js";
import { choice, type OptionRules, TEXT } from "../../run/option-rules.js";

/** Where the code is. */
export interface SourceOptions {
  /** The column of dataset rows that holds the code. Default: `text`. */
  readonly column?: string;
  /** Read the inputs as dataset rows or as source files. Default: by their names. */
  readonly as?: "rows" | "source";
}

export const SOURCE_OPTIONS: OptionRules<SourceOptions> = { column: TEXT, as: choice("rows", "source") };

interface Rules {
  readonly folder: string;
  readonly patterns: Ignore;
}

const DATASET_FILE = /\.((jsonl?|ndjson|csv|tsv)(\.(gz|zstd?|lz4))?|parquet|arrow|feather)$/i;
/** Git's own test for a binary file looks for a zero byte in this many. */
const SNIFFED_BYTES = 8000;

export function codeOf(row: Row, { column = "text" }: SourceOptions): string {
  // A source file's row has no other column.
  return textColumn(row, Object.keys(row).join() === "text" ? "text" : column);
}

/** Dataset files give their rows, and each source file is one row. A folder holds rows if it holds nothing else. */
export function sourceInput(options: SourceOptions, thread: JobThread): JobInput {
  async function findFiles(paths: readonly string[], finding: FindOptions): Promise<InputFile[]> {
    const found: InputFile[][] = [];
    let binaries = 0;
    for (const path of paths) {
      if (path === "-" || options.as === "rows" || !existsSync(path)) {
        found.push((await findInputs([path], finding)).map((file) => ({ ...file, asText: options.as === "source" })));
        continue;
      }
      const files = statSync(path).isDirectory() ? await listFolder(path) : [path];
      const holdsRows =
        files.some((file) => DATASET_FILE.test(file)) &&
        files.every((file) => DATASET_FILE.test(file) || /(README\.md|\.git\w+)$/.test(file));
      if (holdsRows && options.as !== "source") {
        found.push(await findInputs([path], finding));
        continue;
      }
      const texts = files.filter((file) => !isBinary(file));
      binaries += files.length - texts.length;
      found.push(texts.map((file) => ({ path: file, bytes: statSync(file).size, asText: true })));
    }
    if (binaries > 0)
      thread.notify(
        notice("binary-files", phrase`${binaries} binary ${binaries === 1 ? "file" : "files"} passed over`),
      );
    return found.flat();
  }
  return { columns: [options.column ?? "text"], findFiles };
}

function isBinary(path: string): boolean {
  const descriptor = openSync(path, "r");
  const head = Buffer.alloc(SNIFFED_BYTES);
  const length = readSync(descriptor, head);
  closeSync(descriptor);
  return head.subarray(0, length).includes(0);
}

/** The files that Git would not ignore, in a fixed order. Links are not followed. */
async function listFolder(root: string): Promise<string[]> {
  const { default: ignore } = await import("ignore");
  function rulesIn(folder: string): Rules[] {
    const file = join(folder, ".gitignore");
    return existsSync(file)
      ? [{ folder, patterns: ignore({ ignorecase: false }).add(readFileSync(file, "utf8")) }]
      : [];
  }
  /** The rules of the folders above, up to the root of the repository; none outside one. */
  function rulesAbove(folder: string): Rules[] | undefined {
    if (existsSync(join(folder, ".git"))) return [];
    const outer = dirname(folder) === folder ? undefined : rulesAbove(dirname(folder));
    return outer && [...outer, ...rulesIn(dirname(folder))];
  }
  function walk(folder: string, outerRules: readonly Rules[]): string[] {
    const rules = [...outerRules, ...rulesIn(folder)];
    const entries = readdirSync(folder, { withFileTypes: true }).sort((first, second) =>
      first.name < second.name ? -1 : 1,
    );
    return entries.flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.name === ".git" || isIgnored(path, entry.isDirectory(), rules)) return [];
      return entry.isDirectory() ? walk(path, rules) : entry.isFile() ? [path] : [];
    });
  }
  const inherited = rulesAbove(resolve(root)) ?? [];
  // A folder that is named on purpose is read, even if Git ignores it.
  return walk(root, isIgnored(root, true, inherited) ? [] : inherited);
}

/** The innermost file that has a verdict decides. */
function isIgnored(path: string, isFolder: boolean, rules: readonly Rules[]): boolean {
  const verdicts = rules.map(({ folder, patterns }) =>
    patterns.test(relative(folder, path).replaceAll(sep, "/") + (isFolder ? "/" : "")),
  );
  return verdicts.findLast(({ ignored, unignored }) => ignored || unignored)?.ignored ?? false;
}
