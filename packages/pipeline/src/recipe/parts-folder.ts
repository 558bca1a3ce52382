// `OUTPUT.parts/`. Several shards may write to it at once, so each file in it appears whole, and has the same content
// whoever writes it.
//
//   KEY-0.part, KEY-1.part, …   the parts of one input file
//   KEY.json                    how many they are
//   time/now.txt                what a template that prints the time was given
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { writeWholeFile } from "@x/dataset-io";
import { PART_VERSION } from "./part-file.js";

export function partPath(folder: string, key: string, part: number): string {
  return join(folder, `${key}-${part}.part`);
}

/** Unknown until some run has read the file to its end. */
export function readPartCount(folder: string, key: string): number | undefined {
  const path = join(folder, `${key}.json`);
  const count = existsSync(path) ? /"parts":(\d+)\}/.exec(readFileSync(path, "utf8"))?.[1] : undefined;
  return count === undefined ? undefined : Number(count);
}

export function writePartCount(folder: string, key: string, parts: number): void {
  writeWholeFile(join(folder, `${key}.json`), `${JSON.stringify({ version: PART_VERSION, parts })}\n`);
}

/** The local time of the first run. With the clock's time instead, a resumed run would print two dates. */
export function firstRunTime(folder: string): string {
  const path = join(folder, "time", "now.txt");
  if (!existsSync(path)) {
    const draft = draftFolder(folder);
    const local = new Date(Date.now() - new Date().getTimezoneOffset() * 60_000);
    writeWholeFile(join(draft, "now.txt"), local.toISOString().slice(0, 19));
    try {
      // A folder cannot replace one that has a file, so of two shards that start together only one gets through.
      renameSync(draft, join(folder, "time"));
    } catch (error) {
      if (!existsSync(path)) throw error;
    }
  }
  return readFileSync(path, "utf8").trim();
}

/** A new folder, which `removeUnused` clears away if the run is killed. */
export function draftFolder(folder: string): string {
  mkdirSync(folder, { recursive: true });
  return mkdtempSync(join(folder, "draft-"));
}

/** Removes the parts of earlier recipes, and what killed runs left. Any other file stays. */
export function removeUnused(folder: string, keys: ReadonlySet<string>): void {
  for (const name of readdirSync(folder)) {
    const key = /^([\da-f]{32})(-\d+\.part|\.json)$/.exec(name)?.[1];
    const isUnused = key ? !keys.has(key) : /^draft-\w{6}$|^\.[\da-f]{32}.*\.partial$/.test(name);
    if (isUnused) rmSync(join(folder, name), { recursive: true, force: true });
  }
}
