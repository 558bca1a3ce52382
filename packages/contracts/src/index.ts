export * from "./json/json-reader.js";
export * from "./json/json-value.js";
export * from "./json/parse-json.js";
export * from "./json/stringify-json.js";
export * from "./option-checks.js";
export * from "./phrase.js";
export * from "./problems.js";
export * from "./token-columns.js";
