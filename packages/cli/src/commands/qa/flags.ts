import type { Command } from "commander";
import { integerFrom } from "../../flags/parsers.js";

export function addWindowFlags(command: Command): void {
  command
    .option("--max-length <n>", "the most tokens in a window, capped at the model's (default: 512)", integerFrom(1))
    .option("--stride <n>", "the tokens of context that each window shares with the one before", integerFrom(0), 128)
    .option("--max-question-length <n>", "keep only this many tokens of a question", integerFrom(1))
    .option("--special-tokens-as-text", "encode [SEP] and the like in a question or a context as ordinary text");
}
