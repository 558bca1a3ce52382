// An output of several files, which appears whole or not at all.
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isProblem, option, phrase } from "@x/contracts";
import { optionError, PipelineError } from "../pipeline-error.js";
import { type OutputOwner, realPath } from "./outputs.js";

/** A folder that is being written. */
export interface DraftFolder {
  /** Where to write: a hidden folder beside the real one. */
  readonly path: string;
  /** Gives the draft its real name. */
  commit(): void;
}

/** An earlier folder is replaced whole, so it may hold only what `isOwn` knows as an earlier run's. */
export function openDraftFolder(output: string, isOwn: (name: string) => boolean, run: OutputOwner): DraftFolder {
  const folder = realPath(output);
  const hiddenPath = (): string =>
    join(dirname(folder), `.${basename(folder)}.${randomBytes(4).toString("hex")}.partial`);

  function guarded(step: () => void): void {
    try {
      const other = existsSync(folder) ? readdirSync(folder).find((name) => !isOwn(name)) : undefined;
      if (other !== undefined) {
        const reason = phrase`${option("output", output)} would be replaced, but it holds ${other}. Choose a new folder`;
        throw optionError(reason);
      }
      step();
    } catch (cause) {
      if (isProblem(cause)) throw cause;
      throw new PipelineError("write-failed", phrase`cannot write ${output}: ${(cause as Error).message}`, { cause });
    }
  }

  const path = hiddenPath();
  guarded(() => mkdirSync(path, { recursive: true }));
  run.defer(() => rmSync(path, { recursive: true, force: true }));
  return {
    path,
    commit: (): void =>
      guarded(() => {
        const earlier = hiddenPath();
        if (existsSync(folder)) renameSync(folder, earlier);
        renameSync(path, folder);
        rmSync(earlier, { recursive: true, force: true });
      }),
  };
}
