import { expect, test } from "vitest";
import { createChatEncoder } from "../index.js";
import { TOKENIZER } from "../testing/chats.js";

test("a model that has code in place of a template is said to, and takes a template", () => {
  const tokenizer = { ...TOKENIZER, config: { ...TOKENIZER.config, chatTemplates: {}, promptCode: "mistral-common" } };
  expect(() => createChatEncoder(tokenizer)).toThrow(/Python code \(mistral-common\).*as template/);
  expect(() => createChatEncoder(tokenizer, { template: "chatml" })).not.toThrow();
});
