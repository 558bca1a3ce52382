// What the resolver takes and gives.
import type { Notice } from "@x/contracts";
import type { FindOptions, InputFile } from "@x/dataset-io";

/** A file to read. */
export interface FoundFile extends InputFile {
  /** For a file from the hub, what rows and messages call it: its `hf://` name, which is the same on every machine. */
  readonly name?: string;
  /** Whether it is an agent's log, for a job that reads those. */
  readonly isLog?: boolean;
}

export interface FindFilesOptions extends FindOptions {
  readonly config?: string;
  readonly encoding?: string;
  readonly signal?: AbortSignal;
  onNotice(notice: Notice): void;
}

/** Where a dataset declares its configs. The second overrules the first. */
export const CARD_FILES = ["README.md", ".huggingface.yaml"];
