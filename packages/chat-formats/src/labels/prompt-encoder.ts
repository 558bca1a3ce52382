// The part of the chat encoder that makes prompts. It imports nothing that labels or parses, so a bundler leaves that out.
import { optionChecks } from "@x/contracts";
import type { Tokenizer } from "@x/tokenizer-adapter";
import { ChatError } from "../chat-error.js";
import type { Conversation, Message } from "../conversation.js";
import { withReasoningApart } from "../formats/think-block.js";
import { type ConversationLike, takeConversation } from "../take-conversation.js";
import { loadTemplates, needsOf, type RowNeeds } from "../templates/load-templates.js";
import { reportNotices } from "../templates/notices.js";
import type { Chat } from "../templates/renderer.js";
import { type ChatEncoderOptions, checkChatOptions } from "./chat-options.js";
import { type EncodedPrompt, encodePrompt, type PromptOptions } from "./encode-prompt.js";
import { noPictureModel } from "./pictures.js";
import { type ProbedTemplate, probeTemplates } from "./probed-template.js";
import { LEAST_TOOL_TOKENS, shortenResult } from "./shorten-results.js";
import { createChatTokenizer, type TokenizeChat } from "./tokenize-chat.js";

/** Turns conversations into prompts. */
export interface PromptEncoder {
  /** For inference: the ids of Python's `apply_chat_template` with `add_generation_prompt`. */
  encodePrompt(conversation: ConversationLike, options?: PromptOptions): EncodedPrompt;
}

/** What the chat encoder builds on. */
interface Prompting extends PromptEncoder {
  templateFor(needs: RowNeeds): ProbedTemplate;
  readonly tokenize: TokenizeChat;
  /** The row's template, and the row as it is to be rendered. */
  begin(conversation: Conversation): { template: ProbedTemplate; chat: Chat };
  adapt(messages: readonly Message[]): readonly Message[];
}

/**
 * The `encodePrompt` of `createChatEncoder` alone, for an app that needs neither labels nor the reply parser in its bundle.
 *
 * @example
 * const { ids, stopIds } = createPromptEncoder(tokenizer).encodePrompt({ messages: [{ role: "user", content: "Hi" }] });
 */
export function createPromptEncoder(tokenizer: Tokenizer, options: ChatEncoderOptions = {}): PromptEncoder {
  return { encodePrompt: preparePrompting(tokenizer, options).encodePrompt };
}

export function preparePrompting(tokenizer: Tokenizer, options: ChatEncoderOptions): Prompting {
  checkChatOptions(options);
  const templateFor = probeTemplates(tokenizer, loadTemplates(tokenizer, options));
  const tokenize = createChatTokenizer(tokenizer, options);

  function begin(
    conversation: Conversation,
    maxToolTokens = options.maxToolTokens,
  ): { template: ProbedTemplate; chat: Chat } {
    const needs = needsOf(conversation);
    if (needs.hasPictures && !options.pictures) throw noPictureModel();
    return {
      template: templateFor(needs),
      chat: { messages: adapt(conversation.messages, maxToolTokens), tools: conversation.tools },
    };
  }

  function adapt(messages: readonly Message[], maxToolTokens = options.maxToolTokens): readonly Message[] {
    const adapted: Message[] = [];
    for (const given of messages) {
      const apart = withReasoningApart(given);
      const message = maxToolTokens === undefined ? apart : shortenResult(apart, maxToolTokens, tokenizer);
      adapted.push(withAllKeys(message, options.reasoning === "drop" ? undefined : message.reasoning));
    }
    return adapted;
  }

  return {
    templateFor,
    tokenize,
    begin,
    adapt,
    encodePrompt(given: ConversationLike, asked: PromptOptions = {}): EncodedPrompt {
      const check = optionChecks(ChatError);
      const known = check.known(asked, { maxLength: true, prefill: true, overflow: true, maxToolTokens: true });
      const { maxLength = options.maxLength, overflow = options.overflow === "window" ? "window" : "turn" } = known;
      const { prefill, maxToolTokens } = known;
      if (maxToolTokens !== undefined) check.count("maxToolTokens", maxToolTokens, LEAST_TOOL_TOKENS);
      const { template, chat } = begin(takeConversation(given), maxToolTokens);
      const { notices: found, ...prompt } = encodePrompt(template, tokenize, chat, { maxLength, prefill, overflow });
      return { ...prompt, notices: reportNotices([...template.loaded.notices, ...found], options.strict) };
    },
  };
}

/** All later steps then meet one hidden class, so V8 need not compile them again for each new kind of turn. */
function withAllKeys(message: Message, reasoning: string | undefined): Record<keyof Message, unknown> & Message {
  const { role, content, images, reasoningTags, toolCalls, toolCallId, name, weight } = message;
  return { role, content, images, reasoning, reasoningTags, toolCalls, toolCallId, name, weight };
}
