// What the tests of labels share: short spellings for turns and templates, and a tokenizer with their control tokens.
import { IGNORED_LABEL, type LabelledTokens } from "@x/contracts";
import { EXAMPLE_TOKENIZER } from "@x/testing";
import type { PretrainedTokenizer, Tokenizer } from "@x/tokenizer-adapter";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import type { Message } from "../conversation.js";

export const user = (content: string, more?: Partial<Message>): Message => ({ role: "user", content, ...more });
export const system = (content: string): Message => ({ role: "system", content });
export const result = (content: string): Message => ({ role: "tool", content });

export function assistant(content: string, more?: Partial<Message>): Message {
  return { role: "assistant", content, ...more };
}

export function calls(names: readonly string[], more?: Partial<Message>): Message {
  return assistant("", { toolCalls: names.map((name) => ({ name, arguments: {} })), ...more });
}

/** A template that prints `body` for each message `m`. */
export function eachMessage(body: string, prompt = ""): string {
  return `{% for m in messages %}${body}{% endfor %}{% if add_generation_prompt %}${prompt}{% endif %}`;
}

const CONTROLS = ["<user>", "<assistant>", "<system>", "<tool>", "<end>", "<call>", "</call>", "<|call|>", "<picture>"];

export const TOKENIZER: PretrainedTokenizer = (await loadTokenizer(EXAMPLE_TOKENIZER))
  .withTokens(CONTROLS.map((text) => ({ text, special: true })))
  .withSpecialTokens({ bos: "<s>", eos: "</s>" });

/** A sample's text, with each trained stretch in ⟦ ⟧. */
export function markedText(tokenizer: Tokenizer, { ids, labels }: LabelledTokens): string {
  let text = "";
  for (let start = 0, end = 0; start < ids.length; start = end) {
    const isMasked = labels[start] === IGNORED_LABEL;
    while (end < ids.length && (labels[end] === IGNORED_LABEL) === isMasked) end++;
    const stretch = tokenizer.decode(ids.subarray(start, end));
    text += isMasked ? stretch : `⟦${stretch}⟧`;
  }
  return text;
}
