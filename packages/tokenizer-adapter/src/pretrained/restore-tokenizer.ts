import { createPipeline } from "../engine/create-pipeline.js";
import { check, TokenizerError } from "../tokenizer-error.js";
import { type CreateOptions, createTokenizer } from "./create-tokenizer.js";
import { assembleTokenizer, type PretrainedTokenizer } from "./pretrained-tokenizer.js";
import { SNAPSHOT_VERSION, type SnapshotContents, type TokenizerSnapshot } from "./snapshot.js";

/**
 * The tokenizer of which `toSnapshot` made this snapshot, most often on another thread.
 *
 * @example
 * worker.postMessage(tokenizer.toSnapshot());
 * // In the worker:
 * onmessage = ({ data }) => restoreTokenizer(data).encode("Hello");
 */
export function restoreTokenizer(
  snapshot: TokenizerSnapshot,
  options: Pick<CreateOptions, "webAssembly"> = {},
): PretrainedTokenizer {
  check.known(options, { webAssembly: true });
  if (snapshot?.version !== SNAPSHOT_VERSION || !snapshot.contents) {
    throw new TokenizerError("invalid-option", "Give what toSnapshot() returns, in the same version of this package.");
  }
  const contents = snapshot.contents as SnapshotContents;
  if ("files" in contents) return createTokenizer(contents.files, options);
  const { json, notices, ...settings } = contents;
  const pipeline = createPipeline(json);
  return assembleTokenizer(
    { ...settings, pipeline: options.webAssembly === false ? pipeline.withoutKernel() : pipeline },
    notices,
  );
}
