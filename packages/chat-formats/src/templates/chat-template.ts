import { isJsonArray, type JsonValue } from "@x/contracts";
import type { Tokenizer } from "@x/tokenizer-adapter";
import { ChatError } from "../chat-error.js";
import type { Conversation } from "../conversation.js";
import { fromJson } from "../jinja/values/value.js";
import { findLosses } from "./find-losses.js";
import { loadTemplates, type TemplateOptions } from "./load-templates.js";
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

/** A compiled chat template. */
export interface ChatTemplate {
  /** Renders a conversation in the shape that the template wants. It throws if a turn or a tool call would vanish. */
  render(
    conversation: Conversation,
    options?: RenderOptions,
  ): { readonly text: string; readonly warnings: readonly string[] };
  /** Hands `messages` and `tools` to the template untouched, as Python's `apply_chat_template` does. */
  renderAsIs(row: { readonly messages: JsonValue; readonly tools?: JsonValue }, options?: RenderOptions): string;
}

/**
 * Compiles a Jinja chat template, which then renders the bytes that Python renders.
 *
 * @example
 * createChatTemplate({ template: "chatml" }).render({ messages: [{ role: "user", content: "Hi" }] }).text;
 * // "<|im_start|>user\nHi<|im_end|>\n"
 */
export function createChatTemplate(options: ChatTemplateOptions): ChatTemplate {
  const templateFor = loadTemplates(options.tokenizer, options);
  return {
    render(
      conversation: Conversation,
      { addGenerationPrompt }: RenderOptions = {},
    ): ReturnType<ChatTemplate["render"]> {
      const { length } = conversation.messages;
      const renderer = templateFor(Boolean(conversation.tools?.length)).renderer();
      const rendered = renderer.prepare(conversation)(length, addGenerationPrompt);
      return {
        text: rendered.text,
        warnings: findLosses(conversation, rendered, marksByMessage(rendered, length), renderer.dialect),
      };
    },
    renderAsIs(
      { messages, tools = null }: Parameters<ChatTemplate["renderAsIs"]>[0],
      { addGenerationPrompt = false }: RenderOptions = {},
    ): string {
      if (!isJsonArray(messages)) throw new ChatError("invalid-row", 'the row needs a list as its "messages"');
      const variables = {
        messages: fromJson(messages),
        tools: fromJson(tools),
        add_generation_prompt: addGenerationPrompt,
      };
      return templateFor(tools !== null).renderVariables(variables).text;
    },
  };
}
