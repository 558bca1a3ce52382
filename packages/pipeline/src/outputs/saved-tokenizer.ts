// The folder of `saveTokenizer`, which may be shared with a model's weights.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type DraftFolder, draftFolder } from "@x/dataset-io";
import type { PretrainedTokenizer } from "@x/tokenizer-adapter";
import type { TokenizerOptions } from "../options/tokenizer.js";
import type { JobThread } from "../run/mapping.js";

/** Saves the tokenizer once the run has succeeded. Whatever would stop that is refused now, before the work. */
export async function saveOnSuccess(
  tokenizer: Pick<PretrainedTokenizer, "toFiles">,
  { saveTokenizer: folder }: Pick<TokenizerOptions, "saveTokenizer">,
  thread: JobThread,
): Promise<void> {
  if (folder === undefined || !thread.onSuccess) return;
  const { filesToSave, saveTokenizer } = await import("@x/tokenizer-adapter/node");
  const files = filesToSave(tokenizer, folder);
  const replaces = Object.entries(files)
    .filter(([name, text]) => !existsSync(join(folder, name)) || readFileSync(join(folder, name), "utf8") !== text)
    .map(([name]) => name);
  const open = (): Promise<DraftFolder> => draftFolder(folder, { replaces });
  (await open()).abort();

  thread.onSuccess(async () => {
    const draft = await open();
    try {
      await saveTokenizer({ toFiles: () => files }, draft.path);
      await draft.writeManifest();
      draft.commit();
    } finally {
      draft.abort();
    }
  });
}
