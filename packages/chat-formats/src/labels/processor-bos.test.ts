import { realTokenizerFolder } from "@x/testing";
import { createTokenizer } from "@x/tokenizer-adapter";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import { expect, test } from "vitest";
import { createChatEncoder } from "../index.js";
import { assistant, user } from "../testing/chats.js";

const alone = await loadTokenizer(realTokenizerFolder("llama2"));
const llava = createTokenizer({ ...alone.toFiles(), "processor_config.json": { processor_class: "LlavaProcessor" } });
const TEMPLATE = `{% for m in messages %}{{ m.role.upper() + ": " + m.content }}{{ eos_token if m.role == "assistant" else " " }}{% endfor %}{% if add_generation_prompt %}ASSISTANT:{% endif %}`;
const messages = [user("Tide?"), assistant("At six."), user("Sure?"), assistant("Yes.")];
const TEXT = "USER: Tide? ASSISTANT: At six.</s>USER: Sure? ASSISTANT: Yes.</s>";

test.each([
  ["a processor adds the BOS that its template lacks", llava, "", true],
  ["a processor adds no second BOS", llava, "<s>", false],
  ["a tokenizer alone adds none", alone, "", false],
])("%s", (_, tokenizer, start, addSpecialTokens) => {
  const encoder = createChatEncoder(tokenizer, { template: start + TEMPLATE });
  const idsOf = (text) => tokenizer.encode(start + text, { addSpecialTokens }).ids;
  const { samples } = encoder.encode({ messages });
  expect(samples.map(({ ids }) => ids)).toEqual([idsOf(TEXT)]);
  expect(tokenizer.decode(samples[0].labels.filter((label) => label >= 0))).toBe("At six.</s> Yes.</s>");
  expect(encoder.encodePrompt({ messages: messages.slice(0, 1) }).ids).toEqual(idsOf("USER: Tide? ASSISTANT:"));
});
