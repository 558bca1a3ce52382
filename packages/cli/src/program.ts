// The `tokenprep` program: a command for each job, with a flag for each of its options.
import { isProblem, type OptionMention, spell } from "@x/contracts";
import {
  type AnyJob,
  describeOption,
  hyphenate,
  JOBS,
  type Option,
  recipeSchema,
  spellFlag,
  terminalSafe,
} from "@x/pipeline";
import { Command, Option as Flag, InvalidArgumentError } from "commander";
import { version } from "../package.json";
import { runInTerminal } from "./run.js";

const GROUP_HELP: Readonly<Record<string, string>> = {
  qa: "Extractive question answering: features, answers and scores",
  code: "Source code to CodeGeeX's ids, and back",
  regex: "Regular expressions from examples, and examples from regular expressions",
};

export function createProgram(): Command {
  const program = new Command("tokenprep")
    .description("Turn raw datasets into exact training features for language models, and show that they are right.")
    .version(version)
    .enablePositionalOptions()
    .showHelpAfterError("Add --help to see the flags and an example.")
    .configureOutput({ outputError: (text, write): void => write(text.split("\n").map(terminalSafe).join("\n")) })
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2));
  // Help lists the commands that make training data first, and the groups last.
  const rank = ({ declaration: { name, purpose } }: AnyJob): number =>
    name.includes(" ") ? 2 : Number(purpose !== "training");
  const jobs = JOBS.toSorted((first, second) => rank(first) - rank(second));
  addExamples(program, jobs[0].declaration.examples.slice(0, 1));
  for (const job of jobs) addCommand(program, job);
  return program;
}

function addCommand(program: Command, job: AnyJob): void {
  const { name, help, details, examples, options, printOptions } = job.declaration;
  const [first, second] = name.split(" ");
  const command = second ? groupOf(program, first, examples[0]).command(second) : program.command(first);
  addExamples(command, examples);

  const declared = Object.entries({ ...options, ...printOptions }).filter(([, { form }]) => form);
  const spellOption = (mention: OptionMention): string =>
    spellFlag({ ...mention, option: options[mention.option]?.flag ?? mention.option });
  command.summary(help).description(details ? `${help}\n\n${spell(details, spellOption)}` : help);
  // Making the flags of every command would slow each start.
  const isNamed = process.argv.includes(command.name());
  for (const [key, option] of declared) {
    const isRequired = option.need === "required";
    const text = describeOption(option, spellOption);
    const word = option.form === "list" ? `${key}...` : key;
    if (option.isArgument) command.argument(isRequired ? `<${word}>` : `[${word}]`, text);
    else if (isNamed)
      for (const flag of flagsOf(key, option, text)) command.addOption(flag.makeOptionMandatory(isRequired));
  }
  if (name === "prepare") addSchemaFlag(command);

  command.action(() => {
    const values = declared.map(([key, { isArgument, flag = key }]) => {
      const value = isArgument ? command.processedArgs[0] : command.getOptionValue(flag);
      return [key, Array.isArray(value) && value.length === 0 ? undefined : value];
    });
    return runInTerminal(job, Object.fromEntries(values), spellOption);
  });
}

/** The job fills in defaults and checks values, so a flag only reads its text. */
function flagsOf(key: string, option: Option, help: string): Flag[] {
  const { form, letter, choices, parse, whenOff, heading, path } = option;
  const name = hyphenate(option.flag ?? key);
  const flags: Flag[] = [];
  if (form === "switch") {
    // With only `--no-NAME`, commander gives true when it is absent, which is that option's default anyway.
    if (option.default !== true) flags.push(new Flag(`--${name}`, help));
    if (whenOff) flags.push(new Flag(`--no-${name}`, whenOff));
  } else {
    const placeholder = option.placeholder ?? (path ? "file" : "text");
    const isRepeated = form === "pairs" || (form === "list" && parse);
    const flag = new Flag(
      `${letter ? `-${letter}, ` : ""}--${name} <${placeholder}>`,
      isRepeated ? `${help}; give it many times` : help,
    );
    flags.push(choices ? flag.choices(choices) : parse ? flag.argParser(explaining(parse)) : flag);
  }
  return heading ? flags.map((flag) => flag.helpGroup(`${heading}:`)) : flags;
}

/** Commander puts the flag and its text in front of the reason. */
function explaining(parse: NonNullable<Option["parse"]>): NonNullable<Option["parse"]> {
  return (text, earlier) => {
    try {
      return parse(text, earlier);
    } catch (error) {
      throw isProblem(error) ? new InvalidArgumentError(error.message) : error;
    }
  };
}

/** Like `--version`, it prints something in place of running the job. */
function addSchemaFlag(command: Command): void {
  command.option("--schema", "print the JSON Schema of recipes, for an editor");
  command.on("option:schema", () => {
    command.registeredArguments[0].argOptional();
    command.action(async () => void process.stdout.write(`${JSON.stringify(await recipeSchema(), null, 2)}\n`));
  });
}

function groupOf(program: Command, name: string, example: string): Command {
  const known = program.commands.find((command) => command.name() === name);
  return known ?? addExamples(program.command(name).description(GROUP_HELP[name]), [example]);
}

function addExamples(command: Command, examples: readonly string[]): Command {
  const heading = examples.length === 1 ? "Example:" : "Examples:";
  return command.addHelpText("after", `\n${heading}\n${examples.map((line) => `  ${line}`).join("\n")}`);
}
