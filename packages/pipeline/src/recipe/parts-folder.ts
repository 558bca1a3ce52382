// `OUTPUT.parts/`. Several shards may write to it at once, so each file in it appears whole, and has the same content
// whoever writes it.
//
//   KEY-0.part, KEY-1.part, …   the parts of one input file
//   KEY.json                    how many they are, unless the file is tiny
//   time/now.txt                what a template that prints the time was given
//   ….lock                      the runs that are under way; see `lock.ts`
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { writeWholeFile } from "@x/dataset-io";

export function partPath(folder: string, key: string, part: number): string {
  return join(folder, `${key}-${part}.part`);
}

/** A count that is too low would lose rows, so it has a checksum. */
function countText(key: string, parts: number): string {
  return `${JSON.stringify({ parts, sha1: createHash("sha1").update(`${key} ${parts}`).digest("hex") })}\n`;
}

/** Unknown until some run has read the file to its end, or if the count is damaged. */
export function readPartCount(folder: string, key: string): number | undefined {
  const path = join(folder, `${key}.json`);
  const text = existsSync(path) ? readFileSync(path, "utf8") : "";
  const count = Number(/\d+/.exec(text));
  return text === countText(key, count) ? count : undefined;
}

export function writePartCount(folder: string, key: string, parts: number): void {
  writeWholeFile(join(folder, `${key}.json`), countText(key, parts), { sync: false });
}

/** The local time of the first run. With the clock's time instead, a resumed run would print two dates. */
export function firstRunTime(folder: string): string {
  const path = join(folder, "time", "now.txt");
  if (!existsSync(path)) {
    mkdirSync(folder, { recursive: true });
    const draft = mkdtempSync(join(folder, "draft-"));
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

/** Removes the parts of earlier recipes, and what killed runs left. Any other file stays. */
export function removeUnused(folder: string, keys: ReadonlySet<string>): void {
  for (const name of readdirSync(folder)) {
    const key = /^([\da-f]{32})(-\d+\.part|\.json)$/.exec(name)?.[1];
    const isUnused = key ? !keys.has(key) : /^draft-\w{6}$|^\.[\da-f]{32}.*\.partial$/.test(name);
    if (isUnused) rmSync(join(folder, name), { recursive: true, force: true });
  }
}
