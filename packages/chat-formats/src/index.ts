export { type JsonObject, type JsonValue, type StringifyJsonOptions, WholeFloat } from "@x/contracts";
export { ChatError, type ChatErrorCode, type TemplateRange } from "./chat-error.js";
export type { Conversation, Message, MessageImage, Role, ToolCall } from "./conversation.js";
export type { DatasetFormat, DatasetRow } from "./formats/dataset-format.js";
export { type MergeOptions, mergeConsecutiveMessages } from "./formats/merge-turns.js";
export { glaiveToShareGpt } from "./formats/read/glaive.js";
export type { ReadConversationOptions } from "./formats/read/read-options.js";
export { checkReadOptions, detectFormat, readConversation, readPromptRow } from "./formats/read-conversation.js";
export { createRowFilter, type RowFilter, type RowVerdict } from "./formats/row-filter.js";
export type { ShareGptMessage } from "./formats/sharegpt-message.js";
export { type WriteConversationOptions, writeConversation } from "./formats/write-conversation.js";
export { parseJson, stringifyJson } from "./json/json.js";
export type { CallSpelling } from "./labels/call-spelling.js";
export {
  type ChatEncoder,
  createChatEncoder,
  type EncodedAny,
  type EncodedChat,
} from "./labels/chat-encoder.js";
export type { ChatEncoderOptions } from "./labels/chat-options.js";
export type { TemplateFacts } from "./labels/describe-template.js";
export type { EncodedPrompt, PromptOptions } from "./labels/encode-prompt.js";
export { createPacker, type Pack, type Packer, type PackerOptions } from "./labels/packer.js";
export type { PictureExpander } from "./labels/pictures.js";
export type { Switch } from "./labels/probed-template.js";
export { createPromptEncoder, type PromptEncoder } from "./labels/prompt-encoder.js";
export type { ChatSample, KtoSample, PreferenceSample } from "./labels/samples.js";
export type { Frame, ReplySpelling } from "./labels/spelling.js";
export type { PictureFamily, PictureModel, PictureSettings, PictureSize } from "./pictures/family.js";
export { createPictureExpander, type PictureExpanderOptions } from "./pictures/picture-expander.js";
export type { ReplyOptions, ReplyParser } from "./replies/parse-reply.js";
export type { ReplyEvent } from "./replies/reply-builder.js";
export type { FinishReason, ParsedReply } from "./replies/reply-reader.js";
export type { ResponseTemplate } from "./replies/response-template.js";
export type { Rollout, SampledOptions } from "./rollouts/rollout.js";
export type { RolloutSample } from "./rollouts/transcript.js";
export type { ApiMessage, ConversationLike } from "./take-conversation.js";
export {
  type ChatTemplate,
  type ChatTemplateOptions,
  createChatTemplate,
  type RenderOptions,
} from "./templates/chat-template.js";
export type { TemplateOptions } from "./templates/load-templates.js";
