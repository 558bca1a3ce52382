import { type Command, Option } from "commander";
import { assignments, repeated } from "./parsers.js";

/** The flags that say how rows become conversations. */
export function addFormatFlags(command: Command): void {
  const options = [
    new Option("--from <format>", "the rows' format, such as sharegpt or alpaca (default: detected for each row)"),
    new Option(
      "--column <yours=ours>",
      "read a column or a turn's key under another name, such as dialog=messages",
    ).argParser(assignments),
    new Option("--role <yours=ours>", "read a role under another name, such as agent=assistant").argParser(assignments),
    new Option(
      "--prompt <jinja>",
      "build the user's turn from the row's columns, such as '{{ passage }} {{ question }}'",
    ),
    new Option("--keep <column>", "write this column beside the output's own").argParser(repeated),
    new Option("--ignore <column>", "leave this column or key out without a warning").argParser(repeated),
    new Option("--strict", "refuse a row that would lose something, instead of warning"),
    new Option("--sequential-calls", "turn parallel tool calls into call, result, call, result"),
    new Option("--merge-turns", "join consecutive turns of one speaker, with a blank line between"),
    new Option("--formats <module>", "a JavaScript module whose default export lists formats of your own"),
  ];
  for (const option of options) command.addOption(option.helpGroup("Dataset format:"));
}

/** The flag of commands that open a row's pictures. */
export function addImageRootFlag(command: Command): void {
  const flag = new Option(
    "--image-root <folder>",
    "look for pictures here too (default: only in the dataset's folder)",
  );
  command.addOption(flag.helpGroup("Dataset format:"));
}
