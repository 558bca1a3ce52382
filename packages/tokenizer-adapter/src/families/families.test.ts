import { realTokenizerFolder, scratchFolder } from "@x/testing";
import { expect, onTestFinished, test } from "vitest";
import { createByT5Tokenizer } from "../byt5.js";
import { createTokenizer, expandSpecialTokens, isSeq2SeqTokenizer, tokenizerName } from "../index.js";
import { initTokenizer, loadTokenizer, saveTokenizer } from "../node.js";
import { tinyBert } from "../testing/tiny-bert.js";

function tokenizerOf(settings, config, pre_tokenizer) {
  const json = {
    pre_tokenizer,
    model: { type: "WordLevel", unk_token: "x", vocab: { x: 0, "</s>": 1, "<s>": 2, "<end>": 3 } },
  };
  return createTokenizer({
    "tokenizer.json": json,
    "tokenizer_config.json": { eos_token: "</s>", ...settings },
    "config.json": config,
  });
}

test("loading adds no token; initTokenizer adds [PAD] to Llama 2, and says so", async () => {
  expect((await loadTokenizer(realTokenizerFolder("llama2"))).vocabSize).toBe(32000);
  const { tokenizer, embeddingMustGrow } = await initTokenizer(realTokenizerFolder("llama2"), { env: {} });
  expect([tokenizer.specialTokens.pad, embeddingMustGrow]).toEqual([{ id: 32000, text: "[PAD]" }, true]);
});

test("a byte-level Llama gains nothing and pads with EOS, unless it is told otherwise", () => {
  const llama3 = tokenizerOf({}, { model_type: "llama" }, { type: "ByteLevel", add_prefix_space: false });
  const { tokenizer, newTokens } = expandSpecialTokens(llama3);
  expect([tokenizer.specialTokens.pad.text, newTokens]).toEqual(["</s>", []]);
  expect(expandSpecialTokens(llama3, { env: { PAD_TOKEN: "<pad>" } }).newTokens).toMatchObject([
    { id: 4, text: "<pad>" },
  ]);
});

test("EOS_TOKEN applies to GPT-NeoX, and is reported where it does not apply", () => {
  const env = { EOS_TOKEN: "<end>" };
  expect(expandSpecialTokens(tokenizerOf({}, { model_type: "gpt_neox" }), { env }).tokenizer.specialTokens.eos.id).toBe(
    3,
  );
  expect(expandSpecialTokens(tokenizerOf({}, { model_type: "gpt2" }), { env }).ignoredVariables).toEqual(["EOS_TOKEN"]);
});

test.each([
  [{ tokenizer_class: "NllbTokenizerFast" }, undefined, true],
  [{}, { model_type: "umt5" }, true],
  [{ tokenizer_class: "T5Tokenizer" }, { is_encoder_decoder: false }, false],
  [{ tokenizer_class: "LlamaTokenizer" }, undefined, false],
])("%j with %j is an encoder-decoder: %s", (settings, config, expected) => {
  expect(isSeq2SeqTokenizer(tokenizerOf(settings, config))).toBe(expected);
});

test("add_bos_token that disagrees with tokenizer.json is a warning, and can be followed", () => {
  const files = tokenizerOf({ bos_token: "<s>" }).toFiles();
  const settings = { bos_token: "<s>", add_bos_token: true };
  const [plain, following] = [false, true].map((followConfig) =>
    createTokenizer({ ...files, "tokenizer_config.json": settings }, { followConfig }),
  );
  expect([[...plain.encode("x").ids], plain.notices.length, [...following.encode("x").ids]]).toEqual([[0], 1, [2, 0]]);
});

test("added tokens are saved and loaded, and the first tokenizer stays as it was", async () => {
  const folder = scratchFolder();
  onTestFinished(folder.remove);
  const bert = tinyBert();
  await saveTokenizer(bert.withTokens(["zebra"]).withSpecialTokens({ eos: "<e>" }), folder.path);
  const loaded = await loadTokenizer(folder.path);
  expect([[...loaded.encode("a Zebra<e>").ids], tokenizerName(loaded), bert.vocabSize]).toEqual([
    [2, 5, 15, 16, 3],
    "bert",
    15,
  ]);
});

test("ByT5 needs no files", () => {
  const byt5 = createByT5Tokenizer();
  expect([...byt5.encode("é<extra_id_0>").ids]).toEqual([198, 172, 259, 1]);
  expect(byt5.decode([198, 172, 259, 1], { skipSpecialTokens: true })).toBe("é");
});
