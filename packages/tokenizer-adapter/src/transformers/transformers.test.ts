import { AutoTokenizer } from "@huggingface/transformers";
import { realTokenizerFolder } from "@x/testing";
import { expect, test } from "vitest";
import { encodeBatch } from "../index.js";
import { tinyBert } from "../testing/tiny-bert.js";
import { fromTransformers, toTensors } from "../transformers.js";

test("a loaded tokenizer gives the same ids, and offsets too", async () => {
  const theirs = await AutoTokenizer.from_pretrained(realTokenizerFolder("gpt2"), { local_files_only: true });
  const { ids, offsets } = fromTransformers(theirs).encode("Hello world", { offsets: true });
  expect([[...ids], [...offsets]]).toEqual([theirs.encode("Hello world"), [0, 5, 5, 11]]);
});

test("a padded batch becomes int64 tensors", () => {
  const { input_ids, attention_mask } = toTensors(encodeBatch(tinyBert(), ["a", "a b"], { padTo: "longest" }));
  expect(input_ids.tolist()).toEqual([
    [2n, 5n, 3n, 0n],
    [2n, 5n, 6n, 3n],
  ]);
  expect(attention_mask.tolist()[0]).toEqual([1n, 1n, 1n, 0n]);
});
