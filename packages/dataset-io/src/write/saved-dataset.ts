// The folder that Python's `Dataset.save_to_disk` writes: an Arrow stream, and two small files that describe it.
import { createHash } from "node:crypto";
import { join } from "node:path";
import type { Writable } from "node:stream";
import { draftFolder, EMPTY_INFO } from "./draft-folder.js";
import { fileSink, pathOf, type Sink, writeWholeFile } from "./sinks.js";

const DATA_FILE = "data-00000-of-00001.arrow";

/** Takes the Arrow stream. */
export async function savedDatasetSink(target: string | Writable): Promise<Sink> {
  const draft = await draftFolder(pathOf(target, "save_to_disk"));
  const data = fileSink(join(draft.path, DATA_FILE));
  // `datasets` finds its cached results by this fingerprint, so other rows must give another.
  const hash = createHash("sha256");
  return {
    write(bytes: Uint8Array): void | Promise<void> {
      hash.update(bytes);
      return data.write(bytes);
    },
    commit(): void {
      data.commit();
      writeWholeFile(join(draft.path, "state.json"), stateJson(hash.digest("hex").slice(0, 16)));
      writeWholeFile(join(draft.path, "dataset_info.json"), EMPTY_INFO);
      draft.commit();
    },
    abort(): void {
      data.abort();
      draft.abort();
    },
  };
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
