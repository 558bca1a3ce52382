import { type Command, Option } from "commander";

/** For the commands that read any trainer's question-answering rows. */
export function addQaRowFlags(command: Command): void {
  const help = "left if question-answering rows have their context first, and no padding to tell by";
  command.addOption(new Option("--padding-side <side>", help).choices(["left", "right"]));
}
