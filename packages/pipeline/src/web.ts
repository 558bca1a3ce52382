// The entry for browsers: the work of `chat`, `audit` and `parse` on one file, and the options that describe it.
export { type Sample, sampleToRow } from "./chat/sample.js";
export { describeSplits } from "./chat/split-rows.js";
export { checksWaivedBy } from "./options/audit.js";
export { describeOption, type Option, type OptionTable } from "./options/option.js";
export { hyphenate, shellWord, spellFlag } from "./options/spelling.js";
export { readTyped, spellTyped, type Typed } from "./options/typed.js";
export { jobOption, PipelineError } from "./pipeline-error.js";
export {
  type ChatPreview,
  detectFileKind,
  type FileKind,
  previewAudit,
  previewChat,
  previewParse,
} from "./preview/jobs.js";
export { LOADING_OPTIONS, PREVIEW_OPTIONS, type PreviewOptions } from "./preview/options.js";
export type { Preview, PreviewReport, PreviewVisitor, RowOutcome } from "./preview/preview.js";
export type { ServedTurn, TokenRange, TurnComparison } from "./preview/whole-render.js";
