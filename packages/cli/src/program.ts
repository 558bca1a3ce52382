import { Command } from "commander";
import { version } from "../package.json";
import type { AnyCommand } from "./command.js";
import { terminalSafe } from "./text/terminal.js";

const GROUP_SUMMARIES: Readonly<Record<string, string>> = {
  qa: "Extractive question answering: features, answers and scores",
  code: "Source code to CodeGeeX's ids, and back",
  regex: "Regular expressions from examples, and examples from regular expressions",
};

/** The `tokenprep` program. */
export function createProgram(commands: readonly AnyCommand[]): Command {
  const program = new Command("tokenprep")
    .description("Turn raw datasets into exact training features for language models, and show that they are right.")
    .version(version)
    .enablePositionalOptions()
    .showHelpAfterError("Add --help to see the flags and an example.")
    .configureOutput({ outputError: (text, write): void => write(text.split("\n").map(terminalSafe).join("\n")) })
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2));
  addExamples(program, commands[0].examples.slice(0, 1));
  for (const definition of commands) addCommand(program, definition);
  return program;
}

function addCommand(program: Command, definition: AnyCommand): void {
  const { name, summary, details, examples } = definition;
  const [first, second] = name.split(" ");
  const command = second ? groupOf(program, first, examples[0]).command(second) : program.command(first);
  command.summary(summary).description(details ? `${summary}\n\n${details}` : summary);
  definition.addFlags(command);
  addExamples(command, examples);
  command.action(() => definition.run(command.args, command.opts()));
}

function groupOf(program: Command, name: string, example: string): Command {
  const known = program.commands.find((command) => command.name() === name);
  return known ?? addExamples(program.command(name).description(GROUP_SUMMARIES[name]), [example]);
}

function addExamples(command: Command, examples: readonly string[]): Command {
  const heading = examples.length === 1 ? "Example:" : "Examples:";
  return command.addHelpText("after", `\n${heading}\n${examples.map((line) => `  ${line}`).join("\n")}`);
}
