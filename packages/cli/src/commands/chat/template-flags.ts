import { existsSync } from "node:fs";
import type { JsonValue, TemplateOptions } from "@x/chat-formats";
import { type Command, InvalidArgumentError, Option } from "commander";
import { assignments, dataError, readTextFile } from "../../frame/index.js";

/** The values of `addTemplateFlags`. */
export interface TemplateFlags {
  readonly template?: string;
  readonly var?: Readonly<Record<string, string>>;
  readonly now: number;
}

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
      assignments,
    ),
    // The default is fixed here, so that all threads print one date.
    new Option("--now <date>", "the time that the template's strftime_now prints, such as 2026-01-31")
      .argParser(parseDate)
      .default(Date.now(), "now"),
  ];
  for (const option of options) command.addOption(option.helpGroup("Chat template:"));
}

function parseDate(text: string): number {
  const time = /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text.length === 10 ? `${text}T00:00` : text) : Number.NaN;
  if (Number.isNaN(time)) throw new InvalidArgumentError("Give a date such as 2026-01-31 or 2026-01-31T09:00.");
  return time;
}

export async function loadTemplateOptions(flags: TemplateFlags): Promise<TemplateOptions> {
  const { parseJson } = await import("@x/chat-formats");
  function readValue(text: string): JsonValue {
    try {
      return parseJson(PYTHON_WORDS.get(text) ?? text);
    } catch {
      return text;
    }
  }
  return {
    template: flags.template === undefined ? undefined : readTemplate(flags.template),
    variables: Object.fromEntries(Object.entries(flags.var ?? {}).map(([name, text]) => [name, readValue(text)])),
    now: new Date(flags.now),
  };
}

function readTemplate(name: string): string {
  if (/^[\w-]+$/.test(name) && !existsSync(name)) return name;
  const text = readTextFile(name);
  if (!/\.json$/i.test(name)) return text;
  try {
    const template: unknown = JSON.parse(text).chat_template;
    if (typeof template === "string") return template;
  } catch {
    // The message below covers this too.
  }
  throw dataError(`${name} is not JSON with one "chat_template". Give a Jinja file`);
}
