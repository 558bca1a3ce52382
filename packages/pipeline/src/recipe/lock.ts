// Keeps two runs from sharing an output, since one would remove the other's parts. Shards only add parts, so they may
// work side by side. Each run puts a file of its own among the parts, and then looks at the others', so that of two runs
// which start together at least one sees the other.
import { randomBytes } from "node:crypto";
import { readdirSync, rmSync, statSync, utimes } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { phrase } from "@x/contracts";
import { writeWholeFile } from "@x/dataset-io";
import type { OutputOwner } from "../outputs/outputs.js";
import { PipelineError } from "../pipeline-error.js";

const LOCK_FILE = /^(run|shard)-(\d+)-[\da-f]{8}@(.*)\.lock$/;
const TOUCH_MS = 5_000;
/** A process on another machine cannot be asked whether it lives, so its lock lapses when it is no longer touched. */
const LAPSE_MS = 60_000;

/** A restarted container has the process id of the one that was killed, so this process's own locks are listed. */
const held = new Set<string>();

/** Holds the lock until the run ends. */
export function lockParts(folder: string, isShard: boolean, run: OutputOwner): void {
  const host = encodeURIComponent(hostname());
  const own = `${isShard ? "shard" : "run"}-${process.pid}-${randomBytes(4).toString("hex")}@${host}.lock`;
  writeWholeFile(join(folder, own), "");
  held.add(own);
  const timer = setInterval(() => utimes(join(folder, own), new Date(), new Date(), () => {}), TOUCH_MS).unref();
  run.defer(() => {
    clearInterval(timer);
    held.delete(own);
    rmSync(join(folder, own), { force: true });
  });

  // Machines' clocks differ, so ages are measured by the disk's.
  const timeOf = (name: string): number => statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  for (const name of readdirSync(folder)) {
    const [, kind, pid, machine] = LOCK_FILE.exec(name) ?? [];
    if (kind === undefined || name === own || (isShard && kind === "shard")) continue;
    const isLocal = machine === host;
    const isLive = isLocal ? held.has(name) || isRunning(Number(pid)) : timeOf(own) - timeOf(name) < LAPSE_MS;
    if (isLive) {
      const message = phrase`another run is using ${folder}: process ${pid} on ${machine}. Wait for it, or name another output. If it has ended, delete ${name} there`;
      throw new PipelineError("output-in-use", message);
    }
    rmSync(join(folder, name), { force: true });
  }
}

function isRunning(pid: number): boolean {
  try {
    // Signal 0 only asks whether the process exists.
    return pid !== process.pid && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
