export { ChatError, type ChatErrorCode } from "./chat-error.js";
export type { Conversation, Message, Role, ToolCall } from "./conversation.js";
export { type JsonObject, type JsonValue, WholeFloat } from "./json/json-value.js";
