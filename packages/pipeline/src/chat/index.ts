// This folder runs in a browser too. Node's jobs load these modules only when they start, through `setup/chat.ts`.
export { createChatMapping, createEncoder, templateOptionsOf } from "./chat-mapping.js";
export { createConversationReader, inputForModel, keptColumns } from "./conversations.js";
export { createPictures, mapImages } from "./pictures.js";
export { createReplyMapping } from "./reply-mapping.js";
