// Conversations to text. A template is compiled once and probed for its dialect; each conversation is then put into that
// dialect, rendered, and compared with the render for what went missing.

import { isJsonArray, type JsonValue, type Notice, type OptionNames, optionChecks } from "@x/contracts";
import type { Tokenizer } from "@x/tokenizer-adapter";
import { ChatError } from "../chat-error.js";
import { fromJson } from "../jinja/values/value.js";
import { type ConversationLike, takeConversation } from "../take-conversation.js";
import { loadTemplates, needsOf, TEMPLATE_OPTION_NAMES, type TemplateOptions } from "./load-templates.js";
import { findLosses } from "./losses.js";
import { reportNotices } from "./notices.js";
import { marksByMessage } from "./origin.js";

/** Options of `createChatTemplate`. */
export interface ChatTemplateOptions extends TemplateOptions {
  /** Gives the default template, and variables such as `bos_token`. */
  readonly tokenizer?: Tokenizer;
}

/** Options of `ChatTemplate`'s methods. */
export interface RenderOptions {
  /** End with the header of the assistant's next turn. Default: false. */
  readonly addGenerationPrompt?: boolean;
}

interface RenderedText {
  readonly text: string;
  /** What the template left out, each with its remedy. */
  readonly notices: readonly Notice[];
}

/** The arguments of Python's `apply_chat_template`. */
interface RawChat {
  readonly messages: JsonValue;
  readonly tools?: JsonValue;
}

/** A compiled chat template. */
export interface ChatTemplate {
  /** The Jinja that renders a conversation without tools. */
  readonly source: string;
  /** Renders a conversation in the shape that the template wants. It throws if a turn or a tool call would vanish. */
  render(conversation: ConversationLike, options?: RenderOptions): RenderedText;
  /** Hands `messages` and `tools` to the template untouched, as Python's `apply_chat_template` does. */
  renderAsIs(row: RawChat, options?: RenderOptions): string;
}

const check = /* @__PURE__ */ optionChecks(ChatError);
const RENDER_OPTIONS: OptionNames<RenderOptions> = { addGenerationPrompt: true };
const CHAT_TEMPLATE_OPTIONS: OptionNames<ChatTemplateOptions> = { ...TEMPLATE_OPTION_NAMES, tokenizer: true };

/**
 * Compiles a Jinja chat template, which then renders the bytes that Python renders.
 *
 * @example
 * createChatTemplate({ template: "chatml" }).render({ messages: [{ role: "user", content: "Hi" }] }).text;
 * // "<|im_start|>user\nHi<|im_end|>\n"
 */
export function createChatTemplate(options: ChatTemplateOptions): ChatTemplate {
  check.known(options, CHAT_TEMPLATE_OPTIONS);
  const templateFor = loadTemplates(options.tokenizer, options);

  function render(given: ConversationLike, asked: RenderOptions = {}): RenderedText {
    const conversation = takeConversation(given);
    const { addGenerationPrompt } = check.known(asked, RENDER_OPTIONS);
    const { length } = conversation.messages;
    const template = templateFor(needsOf(conversation));
    const renderer = template.renderer();
    const rendered = renderer.prepare(conversation)(length, addGenerationPrompt);
    const losses = findLosses(conversation, rendered, marksByMessage(rendered, length), renderer);
    return { text: rendered.text, notices: reportNotices([...template.notices, ...losses], options.strict) };
  }

  function renderAsIs(row: RawChat, asked: RenderOptions = {}): string {
    const { addGenerationPrompt = false } = check.known(asked, RENDER_OPTIONS);
    const { messages, tools = null } = row ?? {};
    if (!isJsonArray(messages)) throw new ChatError("invalid-row", 'the row needs a list as its "messages"');
    const template = templateFor({ hasTools: tools !== null });
    return template.render(fromJson(messages), fromJson(tools), addGenerationPrompt).text;
  }

  return { source: templateFor({}).source, render, renderAsIs };
}
