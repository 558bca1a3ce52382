// The options that choose a chat template and give it its variables.
import { existsSync } from "node:fs";
import type { TemplateOptions } from "@x/chat-formats";
import { type JsonValue, phrase } from "@x/contracts";
import type { Tokenizer } from "@x/tokenizer-adapter";
import { dataError } from "../pipeline-error.js";
import type { JobThread } from "../run/job.js";
import { isRecord, isText, type OptionRules, TEXT, valueThat } from "../run/option-rules.js";
import { readTextFile } from "./read-text-file.js";

/** Which chat template a job uses. */
export interface ChatTemplateOptions {
  /** A Jinja file, Jinja text, one of the tokenizer's named templates, or `chatml`. Default: the tokenizer's. */
  readonly template?: string;
  /** Variables for the template, such as `{ enable_thinking: false }`. */
  readonly var?: Readonly<Record<string, JsonValue>>;
  /** The time that the template's `strftime_now` prints: a date, or text such as `2026-01-31`. Default: now. */
  readonly now?: Date | string;
}

export const TEMPLATE_OPTIONS: OptionRules<ChatTemplateOptions> = {
  template: TEXT,
  var: valueThat(isRecord, "an object of values by name", { type: "object" }),
  now: valueThat((value) => !Number.isNaN(timeOf(value)), "a date such as 2026-01-31 or 2026-01-31T09:00", TEXT.schema),
};

function timeOf(date: unknown): number {
  if (date instanceof Date) return date.getTime();
  if (!isText(date) || !/^\d{4}-\d\d-\d\d/.test(date)) return Number.NaN;
  // A bare date would be read as UTC, and print as the day before in the Americas.
  return Date.parse(date.length === 10 ? `${date}T00:00` : date);
}

export function templateOptionsOf(
  options: ChatTemplateOptions & Pick<TemplateOptions, "strict">,
  thread: JobThread,
): TemplateOptions {
  // All threads print one time.
  const now = thread.received<number>("now") ?? timeOf(options.now ?? new Date());
  thread.handOver("now", () => now);
  return {
    template: options.template === undefined ? undefined : readTemplate(options.template),
    variables: options.var,
    now: new Date(now),
    strict: options.strict,
  };
}

/** The Jinja source that the `template` option stands for. */
export async function templateSource(tokenizer: Tokenizer, template: string): Promise<string> {
  const { createChatTemplate } = await import("@x/chat-formats");
  return createChatTemplate({ tokenizer, template: readTemplate(template) }).source;
}

function readTemplate(name: string): string {
  const isNameOrText = /^[\w-]+$|\{[{%]/.test(name);
  if (isNameOrText && !existsSync(name)) return name;
  const text = readTextFile(name);
  if (!/\.json$/i.test(name)) return text;
  try {
    const template: unknown = JSON.parse(text).chat_template;
    if (typeof template === "string") return template;
  } catch {
    // The message below covers this too.
  }
  throw dataError(phrase`${name} is not JSON with one "chat_template". Give a Jinja file`);
}
