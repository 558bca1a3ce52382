export type { Row } from "@x/dataset-io";
export { addColorFlags, type ColorFlags, usesColor } from "./color.js";
export { idsColumn, textColumn } from "./columns.js";
export type { AnyCommand, CliCommand } from "./command.js";
export { consumeRows } from "./consume-rows.js";
export { dataError, usageError } from "./errors.js";
export {
  addInputFlags,
  addOutputFlag,
  addReadFlags,
  addRowFlags,
  assignments,
  integerFrom,
  type OutputFlags,
  type RowFlags,
  repeated,
} from "./flags.js";
export type { Counts, RowContext, RowJob, RowStage } from "./job.js";
export { produceRows } from "./produce-rows.js";
export { protectInputs } from "./protect-inputs.js";
export { readTextFile } from "./read-text-file.js";
export { runRows } from "./run-rows.js";
export { formatCount, formatShare, printNote, printWarning, terminalSafe } from "./terminal.js";
