// The options of `tokenprep audit`.
import type { AuditOptions, CheckName } from "@x/label-debug";
import type { Tokenizer, TurnMarkers } from "@x/tokenizer-adapter";
import { TEMPLATE_OPTIONS, type TemplateOptions } from "./chat.js";
import { choice, count, type Kind, splitAtCommas, TEXT, TEXTS } from "./kinds.js";
import { type Given, optional } from "./option.js";
import { INPUT_OPTIONS } from "./rows.js";
import { TOKENIZER_OPTIONS } from "./tokenizer.js";

export const AUDIT_OPTIONS = {
  html: optional(TEXT, "also write the report as a page", { path: "written" }),
  ignore: optional(
    { ...TEXTS, parse: (text, earlier = []) => [...earlier, ...splitAtCommas(text)] } as Kind<readonly CheckName[]>,
    "switch checks off, such as prompt-trained,duplicates",
    { placeholder: "checks" },
  ),
  maxLength: optional(count(1), "the longest input that the model takes", { otherwise: "the tokenizer's" }),
  pictureToken: optional(TEXTS, "a picture's token whose name does not say so"),
  paddingSide: optional(
    choice("left", "right"),
    "left if question-answering rows have their context first, and no padding to tell by",
  ),
  ...TOKENIZER_OPTIONS,
  ...TEMPLATE_OPTIONS,
  ...INPUT_OPTIONS,
};

export type AuditRowsOptions = Partial<Given<typeof AUDIT_OPTIONS>>;

/** The job's options as `createAuditor` takes them. */
export function auditorOptionsOf(options: AuditRowsOptions, turnMarkers: TurnMarkers | undefined): AuditOptions {
  const { ignore, maxLength, paddingSide, pictureToken } = options;
  return { ignore, maxLength, paddingSide, pictureTokens: pictureToken, turnMarkers };
}

/** The options of `chat` that ask for rows which the audit would call faulty. */
interface Intent {
  readonly train?: string;
  readonly overflow?: string;
  readonly splitTurns?: boolean;
}

/** The checks to ignore in the audit of rows that `chat` made with these options. What is asked for on purpose is no fault. */
export function checksWaivedBy({ train, overflow, splitTurns }: Intent): CheckName[] {
  const waived: CheckName[] = [];
  if (train === "all") waived.push("prompt-trained", "exchange-in-answer");
  if (overflow === "cut") waived.push("answer-cut-off");
  if (train === "all" || splitTurns === false) waived.push("prompt-not-served", "stop-not-served");
  return waived;
}

/** Tokenized rows can be read without a template, though not all checks can then run. */
export function hasTemplate(tokenizer: Tokenizer, { template }: TemplateOptions): boolean {
  return template !== undefined || tokenizer.config.chatTemplates.default !== undefined;
}
