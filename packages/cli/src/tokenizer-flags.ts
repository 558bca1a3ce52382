import type { Tokenizer } from "@x/tokenizer-adapter";
import type { Command } from "commander";
import { usageError } from "./frame/index.js";

/** The values of `addTokenizerFlags`. */
export interface TokenizerFlags {
  readonly tokenizer?: string;
}

export function addTokenizerFlags(
  command: Command,
  _options: { optional?: boolean; defaultName?: string } = {},
): Command {
  return command.option("--tokenizer <name>", "a hub name, a folder or a tokenizer.json");
}

export async function loadFlaggedTokenizer(flags: TokenizerFlags): Promise<Tokenizer> {
  throw usageError(`cannot load ${flags.tokenizer}: this build has no tokenizer loader`);
}
