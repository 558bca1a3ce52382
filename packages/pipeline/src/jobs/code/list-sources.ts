// Which files of a folder are its source code: those that Git tracks, less settings, dependencies and binaries.
import { closeSync, type Dirent, existsSync, openSync, readdirSync, readFileSync, readSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import type { Ignore } from "ignore";

/** Why a file, or a folder with all that it holds, is not read. */
export type PassedOver = "hidden" | "dependencies" | "excluded" | "ignored" | "link" | "binary";

/** A folder's files in a fixed order, and what was left out. */
export interface Listing {
  readonly files: string[];
  readonly passedOver: { readonly path: string; readonly reason: PassedOver }[];
}

/** The patterns of one `.gitignore`, which count from its folder. */
interface Rules {
  readonly folder: string;
  readonly patterns: Ignore;
}

export interface SourceLister {
  listFolder(root: string): Listing;
  /** For a file that is named itself, as by a shell's `*`. */
  isExcluded(path: string): boolean;
}

export async function createSourceLister(exclude: readonly string[], allFiles: boolean): Promise<SourceLister> {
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

export function isBinary(path: string): boolean {
  const descriptor = openSync(path, "r");
  const head = Buffer.alloc(SNIFFED_BYTES);
  const length = readSync(descriptor, head);
  closeSync(descriptor);
  return head.subarray(0, length).includes(0);
}
