// The output folder appears whole or not at all: it is written under another name, and renamed. It replaces only what an
// earlier run wrote, which that run's manifest lists.
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, renameSync, rmSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { option, phrase } from "@x/contracts";
import { realPath } from "../outputs/outputs.js";
import { optionError } from "../pipeline-error.js";
import type { Run } from "../run/run.js";
import { MANIFEST_FORMAT, type Manifest, type ManifestFile } from "./manifest.js";
import { draftFolder } from "./parts-folder.js";
import { hashFile } from "./plan.js";

export const MANIFEST_FILE = "manifest.json";
/** What a file manager leaves in any folder that it shows. */
const LITTER = /(^|\/)(\.DS_Store|Thumbs\.db|desktop\.ini)$/;

/** Throws unless the folder can be replaced with nothing lost. */
export function checkReplaceable(output: string, inputs: readonly string[] = []): void {
  if (!existsSync(output)) return;
  const name = option("output", output);
  if (!statSync(output).isDirectory()) throw optionError(phrase`${name} is a file. Name a folder`);
  const inside = inputs.find((input) => realpathSync(input).startsWith(join(realpathSync(output), sep)));
  if (inside) throw optionError(phrase`${name} holds the input ${inside}. Name another folder`);
  const ours = new Set(listedFiles(output));
  for (const path of filesIn(output)) {
    if (ours.has(path) || LITTER.test(path)) continue;
    throw optionError(phrase`${name} holds ${path}, which no recipe wrote. Move it, or name another folder`);
  }
}

function listedFiles(output: string): string[] {
  try {
    const { format, outputs }: Manifest = JSON.parse(readFileSync(join(output, MANIFEST_FILE), "utf8"));
    return format === MANIFEST_FORMAT ? [MANIFEST_FILE, ...outputs.map(({ path }) => path)] : [];
  } catch {
    return [];
  }
}

function* filesIn(folder: string, prefix = ""): Generator<string> {
  const entries = readdirSync(join(folder, prefix), { withFileTypes: true });
  for (const entry of entries.sort((first, second) => (first.name < second.name ? -1 : 1))) {
    if (entry.isDirectory()) yield* filesIn(folder, `${prefix}${entry.name}/`);
    else yield prefix + entry.name;
  }
}

/** An output folder that is being written. */
export interface Draft {
  readonly path: string;
  /** Every file that it has so far. */
  list(): Promise<ManifestFile[]>;
  commit(): void;
}

export function openDraft(output: string, partsFolder: string, run: Run): Draft {
  const holder = draftFolder(partsFolder);
  run.defer(() => rmSync(holder, { recursive: true, force: true }));
  // The holder is private to its owner, as temporary folders are, while the output gets the usual permissions.
  const path = join(holder, "new");
  mkdirSync(path);
  return {
    path,
    async list(): Promise<ManifestFile[]> {
      const files: ManifestFile[] = [];
      for (const name of filesIn(path)) {
        const file = join(path, name);
        files.push({ path: name, bytes: statSync(file).size, sha256: await hashFile(file, run) });
      }
      return files;
    },
    commit(): void {
      checkReplaceable(output);
      const target = realPath(output);
      if (existsSync(target)) renameSync(target, join(holder, "old"));
      renameSync(path, target);
    },
  };
}
