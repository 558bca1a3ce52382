import { existsSync } from "node:fs";
import { join } from "node:path";
import type { PretrainedTokenizer } from "../pretrained/pretrained-tokenizer.js";
import { TokenizerError } from "../tokenizer-error.js";
import { writeWhole } from "./disk.js";

/** Writes a folder that `loadTokenizer` and Python's `AutoTokenizer` load with the same ids. Other files in it stay. */
export async function saveTokenizer(tokenizer: Pick<PretrainedTokenizer, "toFiles">, folder: string): Promise<void> {
  const files = tokenizer.toFiles();
  try {
    for (const [name, text] of Object.entries(files)) {
      const path = join(folder, name);
      // A model's own generation config holds more than its stop tokens.
      if (name !== "generation_config.json" || !existsSync(path)) await writeWhole(path, text);
    }
  } catch (cause) {
    const message = `Cannot save the tokenizer in ${folder}: ${(cause as Error).message}`;
    throw new TokenizerError("file-access", message, { cause });
  }
}
