// What the commands that read tasks share.
import { type Command, Option } from "commander";
import type { Count } from "../../run.js";
import { formatCount, formatShare } from "../../text/terminal.js";

export function addTaskLayoutFlags(command: Command): void {
  const position = new Option("--label-position <where>", "where the labels stand in a context (default: detected)");
  command
    .addOption(position.choices(["prefix", "suffix"]))
    .option("--separator <text>", "what stands between a context's examples (default: a space, or extra ids)");
}

export function describeAccuracy(count: Count): string[] {
  const total = count("targets");
  const [first, found] = ["targets_first", "targets_found"].map((name) => formatShare(count(name), total));
  return total > 0
    ? [`of ${formatCount(total, "target")}, ${first} come first and ${found} are among the patterns`]
    : [];
}
