// A tokenizer as plain data, for another thread. Its vocabulary and merges are typed arrays, which copy in no time.
import type { TokenizerNotice } from "../tokenizer-error.js";
import type { JsonObject } from "./tokenizer-files.js";
import { type TokenizerParts, writeFiles } from "./write-files.js";

/** Raise it with any change to `SnapshotContents` or to the packed form of a model. */
export const SNAPSHOT_VERSION = 1;

/** What `toSnapshot` gives. `postMessage` and `structuredClone` can copy it. It is not a format for storing. */
export interface TokenizerSnapshot {
  readonly version: number;
  readonly contents: unknown;
}

/** A tokenizer without a `tokenizer.json`, as ByT5 is, has only small files. */
export type SnapshotContents =
  | { readonly files: Record<string, string> }
  | (Omit<TokenizerParts, "pipeline"> & { readonly json: JsonObject; readonly notices: readonly TokenizerNotice[] });

export function takeSnapshot(parts: TokenizerParts, notices: readonly TokenizerNotice[]): TokenizerSnapshot {
  const { pipeline, ...settings } = parts;
  const json = pipeline.toJson();
  const contents: SnapshotContents = json ? { ...settings, json, notices } : { files: writeFiles(parts) };
  return { version: SNAPSHOT_VERSION, contents };
}
