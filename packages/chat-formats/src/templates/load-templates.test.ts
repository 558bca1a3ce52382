import { EXAMPLE_TOKENIZER } from "@x/testing";
import { createTokenizer } from "@x/tokenizer-adapter";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import { expect, test } from "vitest";
import { createChatTemplate } from "../index.js";

const files = (await loadTokenizer(EXAMPLE_TOKENIZER)).toFiles();
const templateOf = (name) => `${name}{{ sot_token }}{% for m in messages %}{{ m.content }}{% endfor %}`;
const tokenizer = createTokenizer({
  ...files,
  "tokenizer_config.json": { ...JSON.parse(files["tokenizer_config.json"]), sot_token: "<|im_start|>" },
  "chat_template.jinja": templateOf("text"),
  "chat_template.json": { chat_template: templateOf("processor") },
});
const render = (template) =>
  createChatTemplate({ tokenizer, template }).render({ messages: [{ role: "user", content: "Hi" }] }).text;

test("a row without pictures gets the processor's template too, unless the tokenizer's is named", () => {
  expect([render(), render("default")]).toEqual(["processor<|im_start|>Hi", "text<|im_start|>Hi"]);
});

test("a tokenizer with no template is told from one with no default", () => {
  const load = (chatTemplates) => () =>
    createChatTemplate({
      tokenizer: { ...tokenizer, config: { ...tokenizer.config, processor: undefined, chatTemplates } },
    });
  expect(load({})).toThrow(/the tokenizer has no chat template.*chatml/);
  expect(load({ rag: templateOf("rag") })).toThrow(/no default chat template.*rag, chatml/);
});
