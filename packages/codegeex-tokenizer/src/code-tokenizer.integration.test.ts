import { realTokenizerFolder, runPython, scratchFolder } from "@x/testing";
import { loadTokenizer, saveTokenizer } from "@x/tokenizer-adapter/node";
import { expect, onTestFinished, test } from "vitest";
import { createCodeTokenizer } from "./index.js";

test("Python loads the saved folder with the same ids, on source as it is", async () => {
  const folder = scratchFolder();
  onTestFinished(folder.remove);
  const tokenizer = createCodeTokenizer(await loadTokenizer(realTokenizerFolder("gpt2")));
  await saveTokenizer(tokenizer, folder.path);
  const code = `def f():\n${" ".repeat(23)}return "<|endoftext|>  <|extratoken_12|>", vocab_pad_token1`;
  const script = `
import json, sys
from transformers import AutoTokenizer
folder, code = json.load(sys.stdin)
tokenizer = AutoTokenizer.from_pretrained(folder)
print(json.dumps([len(tokenizer), tokenizer(code)["input_ids"], tokenizer.eos_token_id, tokenizer.convert_tokens_to_ids(" " * 4)]))`;
  expect(JSON.parse(runPython(script, JSON.stringify([folder.path, code])))).toEqual([
    52224,
    [...tokenizer.encodeCode(code)],
    50256,
    50268,
  ]);
});
