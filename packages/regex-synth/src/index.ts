export type { Example, Label } from "./example.js";
export * from "./matching/index.js";
export * from "./prax/index.js";
export { RegexError, type RegexErrorCode } from "./regex-error.js";
