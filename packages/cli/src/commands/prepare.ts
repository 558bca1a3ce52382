import { isProblem } from "@x/contracts";
import { type Manifest, type PrepareOptions, prepareRecipe, recipeSchema } from "@x/pipeline";
import type { Command } from "commander";
import type { CliCommand } from "../command.js";
import { integerFrom } from "../flags/parsers.js";
import { MAX_WORKERS, parseShard } from "../flags/rows.js";
import { runInTerminal } from "../run.js";
import { dataError, usageError } from "../text/errors.js";
import { printCauses, printFates, printRowsOut } from "../text/summary.js";
import { formatCount, formatShare, printNote } from "../text/terminal.js";

type PrepareFlags = Pick<PrepareOptions, "workers" | "shard"> & { readonly schema?: boolean };

/** `tokenprep prepare`. */
export const prepare: CliCommand<PrepareFlags> = {
  name: "prepare",
  summary: "Mix, clean, split and pack several datasets by a recipe",
  details: "Finished parts are kept in OUTPUT.parts, so a second run does only what is missing.",
  examples: ["tokenprep prepare recipe.yaml", "tokenprep prepare recipe.yaml --shard 0/8"],

  addFlags(command: Command): void {
    command
      .argument("[recipe]", "a YAML or JSON file")
      .option("--workers <n>", "the threads to use (default: all cores on a large input)", integerFrom(1, MAX_WORKERS))
      .option("--shard <i/n>", "make only share i of n of the parts; a run without it writes the output", parseShard)
      .option("--schema", "print the JSON Schema of recipes, for an editor");
  },

  async run([recipe]: string[], { schema, ...flags }: PrepareFlags): Promise<void> {
    if (schema) return void process.stdout.write(`${JSON.stringify(recipeSchema(), null, 2)}\n`);
    if (recipe === undefined) throw usageError("give a recipe, such as recipe.yaml");
    const report = await runInTerminal(prepareRecipe, { ...flags, recipe }).catch(keepWording);
    const { manifest, parts } = report;
    printFates(report, manifest ? "written" : "used");
    printNote(`${formatCount(parts.made, "part")} made, ${formatCount(parts.reused)} kept from an earlier run`);
    if (manifest) {
      printRowsOut(report.rowsOut, report.output);
      for (const line of describeDatasets(manifest)) printNote(line);
    }
    printCauses(report);
    if (!manifest) return;
    const { audit } = manifest;
    for (const { severity, check, count, problem } of audit.findings) {
      printNote(`audit ${severity}: ${problem} (${check}${count > 0 ? `, ${formatCount(count, "row")}` : ""})`);
    }
    if (audit.findings.some(({ severity }) => severity === "error")) process.exitCode = 1;
    else printNote("the audit found no error");
  },
};

/** The message names a recipe's keys, which must not become flags. */
function keepWording(error: unknown): never {
  if (!isProblem(error)) throw error;
  throw error.code === "invalid-option" ? usageError(error.message) : dataError(error.message);
}

function describeDatasets({ datasets }: Manifest): string[] {
  const allTrained = datasets.reduce((sum, { train }) => sum + train.trained_tokens, 0);
  return datasets.map(({ name, train, validation }) => {
    const share = formatShare(train.trained_tokens, allTrained);
    const held = validation.rows > 0 ? `, and ${formatCount(validation.rows, "row")} to validate` : "";
    return `${name}: ${formatCount(train.rows, "row")} to train (${share} of the trained tokens)${held}`;
  });
}
