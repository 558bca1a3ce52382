export type { LogFormatName } from "./format.js";
export { LogError } from "./log-error.js";
export {
  createLogReader,
  detectLogFormat,
  type LogOptions,
  type LogReader,
  type OpenLog,
  RECORDS_TO_DETECT,
} from "./log-reader.js";
export type { LogNotice, LogNoticeCode } from "./notices.js";
export type { LogRow } from "./rows.js";
export { type Redacted, redactSecrets, type Secret } from "./secrets/redact.js";
export type { LogCall, LogPart, LogTurn } from "./turns.js";
