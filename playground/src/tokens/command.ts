// The commands that do in a terminal what the page shows.
import { LOADING_OPTIONS, PREVIEW_OPTIONS, shellWord, spellTyped, type Typed } from "@x/pipeline/web";
import { type Job, type Settings, settingsAfterChat, typedFor } from "./controls.js";
import type { LoadedModel } from "./model-source.js";

export interface CommandFacts {
  readonly model: LoadedModel;
  readonly job: Job;
  readonly file: File;
  /** The page made the file from what was typed. */
  readonly isTyped: boolean;
  readonly settings: Settings;
  /** The page skips bad rows, and a command stops at the first unless it is told otherwise. */
  readonly skipsBadRows: boolean;
}

export interface Command {
  readonly text: string;
  /** What must be saved, and what else must be in place, before it can run. */
  readonly files: readonly File[];
  readonly needs: readonly string[];
}

const MODEL_FOLDER = "MODEL_FOLDER";
const THINKING_TEMPLATE = "examples/thinking.jinja";

export function describeCommand({ model, job, file, isTyped, settings, skipsBadRows }: CommandFacts): Command {
  const { source, argument = MODEL_FOLDER } = model;
  const files = new Map(isTyped ? [[file.name, file]] : []);
  const environment = source.kind === "hub" && source.endpoint ? [`HF_ENDPOINT=${shellWord(source.endpoint)}`] : [];

  /** Where a field holds a file's text, the flag gets the file. */
  function withFiles(name: Job, typed: Typed): Typed {
    const entries = Object.entries(typed).map(([option, given]) => {
      const { path, mayBeName } = PREVIEW_OPTIONS[name][option];
      const text = String(given);
      if (!path || (mayBeName && /^[\w-]+$/.test(text))) return [option, given];
      const usual = `${option}.${option === "template" ? "jinja" : "json"}`;
      const saved = new File([text], usual === file.name.toLowerCase() ? `typed-${usual}` : usual);
      files.set(saved.name, saved);
      return [option, [saved.name]];
    });
    const ofModel = source.kind === "example" && source.thinks ? { template: [THINKING_TEMPLATE] } : {};
    return { ...ofModel, ...Object.fromEntries(entries) };
  }

  function lineOf(name: Job, input: string, given: Settings, ...more: string[]): string {
    const flags = [
      ...spellTyped(LOADING_OPTIONS, source.typed),
      ...spellTyped(PREVIEW_OPTIONS[name], withFiles(name, typedFor(name, given))),
    ];
    const path = shellWord(input.startsWith("-") ? `./${input}` : input);
    return [...environment, "tokenprep", name, path, "--tokenizer", shellWord(argument), ...flags, ...more].join(" ");
  }

  const skip = skipsBadRows ? ["--on-error skip"] : [];
  // JSON Lines holds rows of any kinds together, which a table does not. It is always UTF-8.
  const output = file.name === "tokenized.jsonl" ? "samples.jsonl" : "tokenized.jsonl";
  const { encoding: _, ...ofOutput } = settingsAfterChat(settings);
  const lines =
    job === "chat"
      ? [lineOf(job, file.name, settings, ...skip, "-o", output), lineOf("audit", output, ofOutput)]
      : [lineOf(job, file.name, settings, ...skip)];
  const needs = [
    source.kind === "example" && "The examples are in tokenprep's repository.",
    model.argument === undefined && `Put the model's folder for ${MODEL_FOLDER}.`,
    source.kind === "files" &&
      source.folder === undefined &&
      !/\.gguf$/i.test(argument) &&
      "The command may also read the model's other files, such as its template. Drop the whole folder to have them here.",
    source.kind === "hub" && source.token !== undefined && "Set HF_TOKEN to your access token.",
  ];
  return { text: lines.join(" &&\n"), files: [...files.values()], needs: needs.filter((need) => need !== false) };
}
