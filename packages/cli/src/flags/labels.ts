import { type Command, Option } from "commander";
import { integerFrom } from "./parsers.js";

export function addLabelFlags(
  command: Command,
  maxLength: Option = new Option("--max-length <n>", "the most tokens in a sample").argParser(integerFrom(1)),
): void {
  const options = [
    new Option("--train <what>", "the assistant's turns, only the last, or every token")
      .choices(["assistant", "last", "all"])
      .default("assistant"),
    new Option("--reasoning <action>", "what becomes of the assistant's reasoning")
      .choices(["train", "mask", "drop"])
      .default("train"),
    new Option("--split-turns", "train each turn after its own prompt, in several samples if need be (default)"),
    new Option("--no-split-turns", "give the render of the whole conversation as one sample"),
    maxLength,
    new Option("--overflow <action>", "cut a longer sample after an answer, cut it anywhere, or drop it")
      .choices(["turn", "cut", "drop"])
      .default("turn"),
    new Option("--parse-special-tokens", "let text such as <|im_end|> in a message become that token"),
  ];
  for (const option of options) command.addOption(option.helpGroup("Labels:"));
}
