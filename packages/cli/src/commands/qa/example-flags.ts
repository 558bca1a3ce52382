import { type Command, InvalidArgumentError } from "commander";
import { integerFrom, type RowJob } from "../../frame/index.js";

/** The values of `addWindowFlags`, named as the library's options are. */
export interface WindowFlags {
  readonly maxLength?: number;
  readonly stride: number;
  readonly maxQuestionLength?: number;
  readonly specialTokensAsText?: boolean;
}

export function addWindowFlags(command: Command): void {
  command
    .option("--max-length <n>", "the most tokens in a window, capped at the model's (default: 512)", integerFrom(1))
    .option("--stride <n>", "the tokens of context that each window shares with the one before", integerFrom(0), 128)
    .option("--max-question-length <n>", "keep only this many tokens of a question", integerFrom(1))
    .option("--special-tokens-as-text", "encode [SEP] and the like in a question or a context as ordinary text");
}

/** Reads flat rows and SQuAD documents alike. */
export async function exampleInput(): Promise<RowJob["input"]> {
  const { splitSquad } = await import("@x/qa-features");
  return { columns: ["id", "question", "context", "answers"], expand: splitSquad };
}

/** The parser of a flag that takes any number, `inf` included. */
export function anyNumber(text: string): number {
  const value = Number(text.trim().replace(/inf(inity)?$/i, "Infinity") || Number.NaN);
  if (Number.isNaN(value)) throw new InvalidArgumentError("Give a number, such as -1.5, or inf.");
  return value;
}
