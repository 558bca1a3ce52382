import { BaseError, type JsonValue, parseExactJson } from "@x/contracts";
import { type Command, Option } from "commander";
import { assignments } from "./parsers.js";

const PYTHON_WORDS: ReadonlyMap<string, string> = new Map([
  ["True", "true"],
  ["False", "false"],
  ["None", "null"],
]);

export function addTemplateFlags(command: Command): void {
  const options = [
    new Option(
      "--template <file>",
      "a Jinja file, one of the tokenizer's named templates, or chatml (default: the tokenizer's)",
    ),
    new Option("--var <name=value>", "a variable for the template; JSON such as false is read as JSON").argParser(
      variables,
    ),
    new Option("--now <date>", "the time that the template's strftime_now prints, such as 2026-01-31 (default: now)"),
  ];
  for (const option of options) command.addOption(option.helpGroup("Chat template:"));
}

function variables(text: string, earlier: Readonly<Record<string, JsonValue>> = {}): Record<string, JsonValue> {
  const [[name, value]] = Object.entries(assignments(text));
  try {
    return { ...earlier, [name]: parseExactJson(PYTHON_WORDS.get(value) ?? value, BaseError) };
  } catch {
    return { ...earlier, [name]: value };
  }
}
