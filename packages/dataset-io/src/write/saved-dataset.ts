// The folder that Python's `Dataset.save_to_disk` writes: an Arrow stream, and two small files that describe it.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Writable } from "node:stream";
import { phrase } from "@x/contracts";
import { DatasetError } from "../dataset-error.js";
import { draftPath, fileSink, pathOf, type Sink, writeWholeFile, writing } from "./sinks.js";

const DATA_FILE = "data-00000-of-00001.arrow";
/** The files of a saved dataset, and those that `map` caches beside them. */
const OWN_FILE = /^((data|cache)-[\w-]+\.arrow|state\.json|dataset_info\.json)$/;

/** Takes the Arrow stream. The folder is built under a hidden name, and appears when it is whole. */
export function savedDatasetSink(target: string | Writable): Sink {
  const folder = resolve(pathOf(target, "save_to_disk"));
  refuseOtherFiles(folder);
  const draft = draftPath(folder);
  const data = fileSink(join(draft, DATA_FILE));
  // `datasets` finds its cached results by this fingerprint, so other rows must give another.
  const hash = createHash("sha256");
  return {
    write(bytes: Uint8Array): void | Promise<void> {
      hash.update(bytes);
      return data.write(bytes);
    },
    commit(): void {
      // With no wait from here on, no abort can come between the steps.
      data.commit();
      writeWholeFile(join(draft, "state.json"), stateJson(hash.digest("hex").slice(0, 16)));
      // The features are left to the Arrow schema.
      writeWholeFile(join(draft, "dataset_info.json"), "{}\n");
      refuseOtherFiles(folder);
      writing(folder, () => {
        const earlier = draftPath(folder);
        if (existsSync(folder)) renameSync(folder, earlier);
        renameSync(draft, folder);
        rmSync(earlier, { recursive: true, force: true });
      });
    },
    abort(): void {
      data.abort();
      rmSync(draft, { recursive: true, force: true });
    },
  };
}

/** The folder is replaced whole, so it may hold nothing but an earlier dataset. */
function refuseOtherFiles(folder: string): void {
  const names = existsSync(folder) ? writing(folder, () => readdirSync(folder)) : [];
  const other = names.find((name) => !OWN_FILE.test(name) || !names.includes("state.json"));
  if (other === undefined) return;
  const reason = phrase`cannot write ${folder}: it holds ${other}, which is no part of a saved dataset. Choose a new folder`;
  throw new DatasetError("write-failed", reason);
}

function stateJson(fingerprint: string): string {
  const state = {
    _data_files: [{ filename: DATA_FILE }],
    _fingerprint: fingerprint,
    _format_columns: null,
    _format_kwargs: {},
    _format_type: null,
    _output_all_columns: false,
    _split: null,
  };
  return `${JSON.stringify(state, null, 2)}\n`;
}
