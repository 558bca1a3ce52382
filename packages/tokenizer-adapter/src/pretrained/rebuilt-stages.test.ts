import { readFileSync } from "node:fs";
import { join } from "node:path";
import { EXAMPLE_TOKENIZER, realTokenizerFolder } from "@x/testing";
import { expect, test } from "vitest";
import { GPT4_PATTERN } from "../engine/patterns/split-patterns.js";
import { createTokenizer } from "../index.js";
import { BYTE_LEVEL, splitStage } from "./stages.js";

const read = (folder) => JSON.parse(readFileSync(join(folder, "tokenizer.json"), "utf8"));
const [LLAMA, BYTES] = [realTokenizerFolder("llama2"), EXAMPLE_TOKENIZER].map(read);
const load = (json, config, options, more) =>
  createTokenizer({ "tokenizer.json": json, "tokenizer_config.json": config, ...more }, options);
const llama = (config, ...rest) => load(LLAMA, { tokenizer_class: "LlamaTokenizer", ...config }, ...rest);
const splitBy = (...pretokenizers) => ({ ...BYTES, pre_tokenizer: { type: "Sequence", pretokenizers } });
const tokens = (tokenizer, text) =>
  [...tokenizer.encode(text, { addSpecialTokens: false }).ids].map(tokenizer.idToToken).join(" ");
const subjects = ({ notices }) => notices.map(({ subject }) => subject);

test.each([
  [{ legacy: false }, "legacy", "▁a </s> b"],
  [{ add_prefix_space: false }, "add_prefix_space", "a </s> b"],
])("Llama with %j warns, can be followed, and is saved as it encodes", (config, subject, followed) => {
  const [plain, following] = [llama(config), llama(config, { followConfig: true })];
  expect([subjects(plain), tokens(plain, "a</s>b")]).toEqual([[subject], "▁a </s> ▁b"]);
  expect([subjects(following), tokens(following, "a</s>b")]).toEqual([[], followed]);

  const files = plain.toFiles();
  expect(JSON.parse(files["tokenizer_config.json"]).tokenizer_class).toBe("PreTrainedTokenizerFast");
  expect(createTokenizer(files)).toMatchObject({ notices: [], config: { tokenizerClass: "LlamaTokenizer" } });
});

test("there is no warning where the config agrees, or Python takes the file as it is", () => {
  expect(subjects(llama({ legacy: true }))).toEqual([]);
  expect(subjects(llama({ legacy: false }, {}, { "config.json": { model_type: "phi3" } }))).toEqual([]);
});

test("digits that GPT-2's class would not split are named, and stay split", () => {
  const json = splitBy({ type: "Digits", individual_digits: true }, { ...BYTE_LEVEL, use_regex: true });
  const tokenizer = load(json, { tokenizer_class: "GPT2Tokenizer" }, { followConfig: true });
  expect([
    tokenizer.notices.map(({ message }) => message),
    [...tokenizer.encode("12", { wordIds: true }).wordIds],
  ]).toEqual([[expect.stringContaining("digits")], [0, 1]]);
});

test("fix_mistral_regex warns, or corrects the pattern", () => {
  const mistral = (options) =>
    load(splitBy(splitStage(GPT4_PATTERN), BYTE_LEVEL), { fix_mistral_regex: true }, options);
  const words = (tokenizer) => tokenizer.encode("aB", { wordIds: true }).wordIds.at(-1) + 1;
  expect([subjects(mistral()), words(mistral()), words(mistral({ followConfig: true }))]).toEqual([
    ["fix_mistral_regex"],
    1,
    2,
  ]);
});
