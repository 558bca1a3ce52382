// One table describes each option of the page. From it come the field, the library's option and the command's flag.
import type { OptionMention } from "@x/contracts";

/** What the fields hold, by their controls' names. One that is left as it was has no entry. */
export type Settings = Readonly<Record<string, string>>;

export interface Control {
  /** The option's name in the libraries. */
  readonly name: string;
  readonly label: string;
  /** A `list` has an item on each line, and `pairs` a `NAME=VALUE`. */
  readonly kind: "choice" | "switch" | "number" | "text" | "secret" | "code" | "list" | "pairs";
  /** Default: the name, with hyphens. */
  readonly flag?: string;
  /** The first is the default. */
  readonly choices?: readonly string[];
  readonly example?: string;
}

export const CONTROLS = {
  hub: [
    { name: "revision", label: "Revision", kind: "text", example: "main" },
    { name: "token", label: "Access token", kind: "secret", example: "for a gated model" },
    { name: "endpoint", label: "Hub address", kind: "text", example: "https://huggingface.co" },
  ],
  tokenizer: [
    { name: "eosToken", label: "EOS token", kind: "text" },
    { name: "bosToken", label: "BOS token", kind: "text" },
    { name: "padToken", label: "Pad token", kind: "text" },
    { name: "addToken", label: "Added tokens", kind: "list", example: "<|im_start|>\n<|im_end|>" },
    { name: "followConfig", label: "Follow the config", kind: "switch" },
  ],
  template: [
    { name: "template", label: "Template", kind: "code", example: "chatml, a template's name, or Jinja" },
    { name: "variables", label: "Variables", kind: "pairs", flag: "var", example: "enable_thinking=false" },
  ],
  reading: [
    { name: "from", label: "Format", kind: "text", example: "detected for each row" },
    { name: "prompt", label: "Prompt", kind: "code", example: "{{ passage }} {{ question }}" },
    { name: "columns", label: "Column names", kind: "pairs", flag: "column", example: "dialog=messages" },
    { name: "roles", label: "Role names", kind: "pairs", flag: "role", example: "agent=assistant" },
    { name: "keep", label: "Keep columns", kind: "list" },
    { name: "ignore", label: "Ignore columns", kind: "list" },
    { name: "encoding", label: "Text encoding", kind: "text", example: "utf-8" },
    { name: "mergeTurns", label: "Merge turns", kind: "switch" },
    { name: "sequentialCalls", label: "Sequential calls", kind: "switch" },
    { name: "strict", label: "Strict", kind: "switch" },
  ],
  labels: [
    { name: "train", label: "Train", kind: "choice", choices: ["assistant", "last", "all"] },
    { name: "reasoning", label: "Reasoning", kind: "choice", choices: ["train", "mask", "drop"] },
    { name: "maxLength", label: "Maximum length", kind: "number" },
    { name: "overflow", label: "Overflow", kind: "choice", choices: ["turn", "cut", "drop"] },
    { name: "noSplitTurns", label: "One sample a row", kind: "switch" },
    { name: "parseSpecialTokens", label: "Parse special tokens", kind: "switch" },
  ],
  audit: [
    { name: "ignoreChecks", label: "Ignore checks", kind: "list", flag: "ignore", example: "duplicates" },
    { name: "pictureTokens", label: "Picture tokens", kind: "list", flag: "picture-token" },
    { name: "paddingSide", label: "Padding side", kind: "choice", choices: ["the model's", "right", "left"] },
  ],
} as const satisfies Record<string, readonly Control[]>;

export type Group = keyof typeof CONTROLS;

export const ALL_CONTROLS: readonly Control[] = Object.values(CONTROLS).flat();

/** The control that a library's message names. */
export function controlFor({ option }: OptionMention): Control | undefined {
  if (option === "splitTurns") return ALL_CONTROLS.find(({ name }) => name === "noSplitTurns");
  return ALL_CONTROLS.find(({ name }) => name === option) ?? ALL_CONTROLS.find(({ flag }) => flag === option);
}

export function linesOf(text = ""): string[] {
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}

export function isJinja(template = ""): boolean {
  return /\{[{%]/.test(template);
}
