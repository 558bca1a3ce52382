// Where rows go: to a file, a stream or a function, or into a folder of several files.
import {
  type DraftFolder,
  draftFolder,
  type OutputFormat,
  openWriter,
  outputFormatOf,
  type Row,
  type RowWriter,
  type WriteOptions,
} from "@x/dataset-io";
import { isText } from "../options/kinds.js";
import type { Output } from "../options/rows.js";
import { isOnDisk } from "./paths.js";

/** The format in which threads encode rows; none if the rows are wanted as values, or not at all. */
export function formatOf(output: Output | undefined): OutputFormat | undefined {
  if (output === undefined || typeof output === "function") return undefined;
  return isText(output) && output !== "-" ? outputFormatOf(output) : "jsonl";
}

/** Whether all rows of the format have the same columns, each of one type. */
export function isTable(format: OutputFormat | undefined): boolean {
  return format === "parquet" || format === "arrow" || format === "save_to_disk";
}

/** Whether nobody sees a row before the whole run has succeeded. A stream, a function or a pipe gets each at once. */
export function isDrafted(output: Output | undefined): boolean {
  return output === undefined || (isText(output) && isOnDisk(output));
}

/** An output that is open. */
export type OpenOutput = Pick<RowWriter, "write" | "commit"> & Partial<Pick<RowWriter, "writeEncoded">>;

/** What an output needs of the run that it belongs to. */
export interface OutputOwner {
  /** Throws if the run is to stop. Call it after each wait, and before each write. */
  checkSignal(): void;
  /** Registers a synchronous step that runs however the run ends, and at once on the signal. */
  defer(cleanUp: () => void): void;
}

/** Opens an output. Unless it is committed, the run's end removes it. */
export async function openOutput(
  output: Output | undefined,
  options: WriteOptions,
  run: OutputOwner,
): Promise<OpenOutput> {
  if (output === undefined || typeof output === "function") {
    return {
      async write(rows: readonly Row[]): Promise<void> {
        if (output) for (const row of rows) await output(row);
      },
      commit: async (): Promise<void> => {},
    };
  }
  const writer = await openWriter(output === "-" ? process.stdout : output, options);
  run.defer(writer.abort);
  run.checkSignal();
  return writer;
}

/** Starts an output folder. Unless it is committed, the run's end removes it. */
export async function openFolder(output: string, run: OutputOwner, isLocked = false): Promise<DraftFolder> {
  const draft = await draftFolder(output, { isLocked });
  run.defer(() => {
    draft.abort();
    // Stopped work may still start a file there, which makes the folder again. So it is removed at that work's end too.
    run.defer(draft.abort);
  });
  run.checkSignal();
  return draft;
}
