// The commands that do in a terminal what the page shows.
import { spellFlag } from "@x/pipeline/web";
import { shellLine } from "../wording.js";
import { CONTROLS, type Control, type Group, isJinja, linesOf, type Settings } from "./controls.js";
import type { ModelSource } from "./model-source.js";

export interface CommandFacts {
  readonly model: ModelSource;
  readonly fileName: string;
  readonly isTyped: boolean;
  readonly isTokenized: boolean;
  readonly hasRefusals: boolean;
  readonly settings: Settings;
}

const OUTPUT = "tokenized.parquet";
const TEMPLATE_FILE = "template.jinja";
const MODEL_FOLDER = "MODEL_FOLDER";

/** The commands, and what must be in place before they can run. */
export function describeCommand(facts: CommandFacts): { command: string; needs: string[] } {
  const { model, fileName, isTyped, isTokenized, hasRefusals } = facts;
  const hasJinja = isJinja(facts.settings.template);
  const settings: Settings = { ...facts.settings, ...(hasJinja && { template: TEMPLATE_FILE }) };
  const flags = (controls: readonly Control[]): string[] => controls.flatMap((control) => flagsOf(control, settings));
  const only = (group: Group, name: string): string[] => flags(CONTROLS[group].filter((each) => each.name === name));

  const isHub = model.kind === "hub";
  const tokenizer = tokenizerArgument(model);
  const input = fileName.startsWith("-") ? `./${fileName}` : fileName;
  const ofModel = [
    "--tokenizer",
    tokenizer,
    ...(isHub ? only("hub", "revision") : []),
    ...flags([...CONTROLS.tokenizer, ...CONTROLS.template]),
  ];
  const ofAudit = [...ofModel, ...flags(CONTROLS.audit), ...only("labels", "maxLength")];
  const skip = hasRefusals ? ["--on-error", "skip"] : [];
  const commands = isTokenized
    ? [["audit", input, ...ofAudit, ...only("reading", "encoding"), ...skip]]
    : [
        ["chat", input, ...ofModel, ...flags([...CONTROLS.reading, ...CONTROLS.labels]), ...skip, "-o", OUTPUT],
        ["audit", OUTPUT, ...ofAudit],
      ];
  const environment = isHub && settings.endpoint ? `HF_ENDPOINT=${shellLine([settings.endpoint])} ` : "";
  const needs = [
    isTyped && `Save the rows as ${fileName}.`,
    hasJinja && `Save the template as ${TEMPLATE_FILE}.`,
    model.kind === "example" && "The example tokenizer is in tokenprep's repository.",
    tokenizer === MODEL_FOLDER && `Put the model's folder for ${MODEL_FOLDER}.`,
    isHub && settings.token !== undefined && "Set HF_TOKEN to your access token.",
  ];
  return {
    command: commands.map((words) => `${environment}tokenprep ${shellLine(words)}`).join("\n"),
    needs: needs.filter((need) => need !== false),
  };
}

/** A browser tells a file's name, but not its folder. */
function tokenizerArgument(model: ModelSource): string {
  if (model.kind === "example") return "examples/tokenizer";
  if (model.kind === "hub") return model.name;
  return model.files.length === 1 ? `./${model.files[0].name}` : MODEL_FOLDER;
}

function flagsOf({ name, kind, flag }: Control, settings: Settings): string[] {
  const text = settings[name];
  if (text === undefined) return [];
  const spelt = spellFlag({ option: flag ?? name });
  if (kind === "switch") return [spelt];
  if (kind === "list" || kind === "pairs") return linesOf(text).flatMap((line) => [spelt, line]);
  return [spelt, name === "prompt" ? text : text.trim()];
}
