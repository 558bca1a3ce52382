export { ChatError, type ChatErrorCode } from "./chat-error.js";
export type { Conversation, Message, Role, ToolCall } from "./conversation.js";
export { type JsonObject, type JsonValue, WholeFloat } from "./json/json-value.js";
export { parseJson } from "./json/parse-json.js";
export { type StringifyJsonOptions, stringifyJson } from "./json/stringify-json.js";
