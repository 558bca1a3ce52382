import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "@x/testing";
import { expect, onTestFinished, test } from "vitest";
import { createTokenizer } from "../index.js";
import { loadTokenizer, saveTokenizer } from "../node.js";
import { tinyBert } from "../testing/tiny-bert.js";

const withFiles = (files, settings) => createTokenizer({ ...tinyBert(settings).toFiles(), ...files });

function folder() {
  const scratch = scratchFolder();
  onTestFinished(scratch.remove);
  return scratch.path;
}

test.each([
  [{ "generation_config.json": { eos_token_id: [3, 4] }, "config.json": { eos_token_id: 2 } }, [3, 4]],
  [{ "generation_config.json": { eos_token_id: null }, "config.json": { eos_token_id: 2 } }, [2]],
  [{ "config.json": { text_config: { eos_token_id: 0 } } }, [0]],
  [{}, undefined],
])("the stop tokens of %j are %j", (files, ids) => {
  expect(withFiles(files).config.stopTokenIds).toEqual(ids);
});

test("a damaged generation config only warns", () => {
  expect(withFiles({ "generation_config.json": "{" }).notices.map(({ message }) => message)).toEqual([
    expect.stringMatching(/not valid JSON/),
  ]);
});

test("stop tokens, named tokens and the processor's files survive saving, and their paths are known", async () => {
  const files = {
    "generation_config.json": { eos_token_id: 3 },
    "preprocessor_config.json": { patch_size: 14 },
    "processor_config.json": { image_seq_length: 256 },
    "chat_template.json": { chat_template: "pictures" },
  };
  const path = folder();
  await saveTokenizer(withFiles(files, { chat_template: "text", extra_special_tokens: { eot_token: "[SEP]" } }), path);
  const { config, sourceFiles } = await loadTokenizer(path);
  expect(config).toMatchObject({
    stopTokenIds: [3],
    namedTokens: { eot_token: "[SEP]" },
    chatTemplates: { default: "text" },
    processor: {
      preprocessorConfig: { patch_size: 14 },
      processorConfig: { image_seq_length: 256 },
      chatTemplate: "pictures",
    },
  });
  expect(sourceFiles["tokenizer.json"]).toBe(join(path, "tokenizer.json"));
  expect(Object.keys(sourceFiles)).toHaveLength(7);
});

test("saving leaves a model's own generation config alone", async () => {
  const path = folder();
  writeFileSync(join(path, "generation_config.json"), '{"top_k": 5}');
  await saveTokenizer(withFiles({ "generation_config.json": { eos_token_id: 3 } }), path);
  expect(readFileSync(join(path, "generation_config.json"), "utf8")).toBe('{"top_k": 5}');
});

test("any setting that ends in _token names a token, but for the roles and the switches", () => {
  const settings = { sot_token: "[CLS]", eot_token: { content: "[SEP]" }, add_bos_token: false, pad_token: "[PAD]" };
  expect(withFiles({}, settings).config.namedTokens).toEqual({ sot_token: "[CLS]", eot_token: "[SEP]" });
});

test("the template in a processor's config comes first, and a saved folder holds no copy of it there", () => {
  const tokenizer = withFiles({
    "processor_config.json": { chat_template: "new", patch_size: 14 },
    "chat_template.json": { chat_template: "old" },
  });
  for (const { config } of [tokenizer, createTokenizer(tokenizer.toFiles())]) {
    expect(config.chatTemplates).toEqual({ default: "new" });
    expect(config.processor).toEqual({ chatTemplate: "new", processorConfig: { patch_size: 14 } });
  }
});
