import { type Command, Option } from "commander";
import { assignments } from "./parsers.js";

/** The flags that say how rows become conversations. */
export function addFormatFlags(command: Command): void {
  const options = [
    new Option("--from <format>", "the rows' format, such as sharegpt or alpaca (default: detected for each row)"),
    new Option(
      "--column <yours=ours>",
      "read a column or a turn's key under another name, such as dialog=messages",
    ).argParser(assignments),
    new Option("--role <yours=ours>", "read a role under another name, such as agent=assistant").argParser(assignments),
    new Option("--merge-turns", "join consecutive turns of one speaker, with a blank line between"),
    new Option("--formats <module>", "a JavaScript module whose default export lists formats of your own"),
  ];
  for (const option of options) command.addOption(option.helpGroup("Dataset format:"));
}
