// A tokenizer keeps only its special tokens as text, and Qwen's `</tool_response>` is not one. In a rollout nobody reads a
// result before the model does, so such a token is spelled in pieces wherever a user or a tool has typed it.
import type { Notice } from "@x/contracts";
import type { Tokenizer } from "@x/tokenizer-adapter";
import type { ChatEncoderOptions } from "../labels/chat-options.js";
import { LEAD } from "../labels/text-tokenizer.js";
import { createChatTokenizer, type TokenizeChat, type TokenizedChat } from "../labels/tokenize-chat.js";
import { SPECIAL_TEXT } from "../labels/typed-tokens.js";

/** Tokenizes prompts, which have no spans. It always gives `messageIndices`. */
export function createRolloutTokenizer(tokenizer: Tokenizer, options: ChatEncoderOptions): TokenizeChat {
  const tokenize = createChatTokenizer(tokenizer, { ...options, messageIndices: true });
  return (template, chat) => ({ chats: [keepAsText(tokenizer, tokenize(template, chat).chats[0])], skipped: 0 });
}

function keepAsText(tokenizer: Tokenizer, chat: TokenizedChat): TokenizedChat {
  const typed = new Map<number | undefined, Notice>();
  for (const found of chat.notices)
    if (found.code === "typed-token") typed.set(tokenizer.tokenToId(found.subject ?? ""), found);
  if (typed.size === 0) return chat;

  const ids: number[] = [];
  const places: number[] = [];
  const notices = new Set(chat.notices.filter(({ code }) => code !== "typed-token"));
  for (const [at, id] of chat.ids.entries()) {
    places.push(ids.length);
    const found = typed.get(id);
    const role = found && chat.messages[chat.messageIndices?.[at] ?? -1]?.role;
    if (found?.subject && (role === "user" || role === "tool")) {
      ids.push(...continuing(tokenizer, found.subject.slice(0, 1)), ...continuing(tokenizer, found.subject.slice(1)));
      notices.add(SPECIAL_TEXT);
    } else {
      ids.push(id);
      if (found && role === "system") notices.add(found);
    }
  }
  places.push(ids.length);
  const pictures = chat.pictures.map(({ image, start, end }) => ({ image, start: places[start], end: places[end] }));
  const messageIndices = new Int32Array(ids.length);
  chat.messageIndices?.forEach((message, at) => void messageIndices.fill(message, places[at], places[at + 1]));
  return { ...chat, ids: Int32Array.from(ids), pictures, notices: [...notices], messageIndices };
}

/** The ids of a text in the middle of another, where it gains no prefix space. */
export function continuing(tokenizer: Tokenizer, text: string): Int32Array {
  const encode = (piece: string): Int32Array => tokenizer.encode(piece, { addSpecialTokens: false }).ids;
  const [lead, ids] = [encode(LEAD), encode(LEAD + text)];
  return lead.every((id, at) => ids[at] === id) ? ids.subarray(lead.length) : encode(text);
}
