import { existsSync } from "node:fs";
import { join } from "node:path";
import type { PretrainedTokenizer } from "../pretrained/pretrained-tokenizer.js";
import { TokenizerError } from "../tokenizer-error.js";
import { writeWhole } from "./disk.js";

/** The files that `saveTokenizer` would write in a folder, by name. */
export function filesToSave(tokenizer: Pick<PretrainedTokenizer, "toFiles">, folder: string): Record<string, string> {
  const files = { ...tokenizer.toFiles() };
  // A model's own generation config holds more than its stop tokens.
  if (existsSync(join(folder, "generation_config.json"))) delete files["generation_config.json"];
  return files;
}

/** Writes a folder that `loadTokenizer` and Python's `AutoTokenizer` load with the same ids. Other files in it stay. */
export async function saveTokenizer(tokenizer: Pick<PretrainedTokenizer, "toFiles">, folder: string): Promise<void> {
  const files = filesToSave(tokenizer, folder);
  try {
    for (const [name, text] of Object.entries(files)) await writeWhole(join(folder, name), text);
  } catch (cause) {
    const message = `Cannot save the tokenizer in ${folder}: ${(cause as Error).message}`;
    throw new TokenizerError("file-access", message, { cause });
  }
}
