export { LabelError, type LabelErrorCode } from "./label-error.js";
export { isTokenizedRow } from "./rows/read-sequences.js";
export { type ViewTextOptions, viewsToText } from "./text/views-to-text.js";
export type { RowView, TokenKind, ViewPart, ViewToken } from "./view/row-view.js";
export { type ViewRowsOptions, viewRow, viewRows } from "./view/view-row.js";
