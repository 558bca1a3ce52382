import { type Command, Option } from "commander";

export function addTrainerFlag(command: Command): void {
  command.addOption(
    new Option(
      "--trainer <name>",
      "make -o a folder with the columns and the settings that this trainer needs",
    ).choices(["transformers", "trl", "axolotl", "llama-factory"]),
  );
}
