import { readFileSync } from "node:fs";
import { join } from "node:path";
import { decodeBeams, preprocessBatch } from "@x/regex-synth";
import { expect, test } from "vitest";
import { runIn } from "../../testing/environments.js";
import { folderWith, parseLines, runCli } from "../../testing/run-cli.js";

// It reads the files as PraX's trainer does: as TSV with no header, and with each row's bos_token starting the decoder.
const TRAIN = `
import json
import torch
from datasets import load_dataset
from transformers import ByT5Tokenizer, T5Config, T5ForConditionalGeneration, Trainer, TrainingArguments

files = {"train": "rows.tsv", "validation": "rows.validation.tsv"}
rows = load_dataset("csv", data_files=files, sep="\\t", header=None, column_names=["context", "bos_token", "target"])
tokenizer = ByT5Tokenizer()

def collate(batch):
    texts = {name: [row[name] for row in batch] for name in batch[0]}
    inputs = tokenizer(texts["context"], text_target=texts["target"], padding=True, return_tensors="pt")
    starts = torch.tensor(tokenizer.convert_tokens_to_ids(texts["bos_token"]))[:, None]
    labels = inputs["labels"]
    return {**inputs, "decoder_input_ids": torch.cat([starts, labels[:, :-1]], 1), "labels": labels.masked_fill(labels == 0, -100)}

model = T5ForConditionalGeneration(T5Config(vocab_size=384, d_model=16, d_kv=8, d_ff=32, num_layers=1, num_heads=2, decoder_start_token_id=0))
arguments = TrainingArguments("run", max_steps=2, use_cpu=True, save_strategy="no", remove_unused_columns=False, report_to=[])
result = Trainer(model, arguments, data_collator=collate, train_dataset=rows["train"]).train()
first = collate([rows["validation"][0]])
beams = model.generate(first["input_ids"], decoder_input_ids=first["decoder_input_ids"][:, :1], num_beams=2, num_return_sequences=2, max_new_tokens=4)
json.dump({
    "steps": result.global_step, "loss": result.training_loss, "beams": beams.tolist(),
    "rows": list(rows["train"]), "ids": tokenizer(list(rows["train"]["context"]))["input_ids"],
}, open("result.json", "w"))`;

test.each(["listener", "speaker"])("a tiny ByT5 %s trains for two steps", (role) => {
  const cwd = folderWith({ "mine.txt": ['"[a-z]+"', "a\\tb+", "[0-9]{2} [A-Z]", "x,y?", "é+"].join("\n") });
  const dataset = (output) => {
    const flags = ["--patterns", "mine.txt", "-n", "20", "--role", role, "--prefixes", "--validation", "4"];
    expect(runCli(["regex", "dataset", ...flags, "-o", output], { cwd }).status).toBe(0);
  };
  dataset("rows.tsv");
  dataset("rows.jsonl");
  runIn("trl", ["-c", TRAIN], cwd);

  const { steps, loss, rows, ids, beams } = JSON.parse(readFileSync(join(cwd, "result.json"), "utf8"));
  expect([steps, loss > 0]).toEqual([2, true]);
  expect(rows).toEqual(parseLines(readFileSync(join(cwd, "rows.jsonl"), "utf8")));
  const batch = { context: rows.map(({ context }) => context), target: rows.map(({ target }) => target) };
  expect(preprocessBatch(batch).input_ids.map((list) => [...list])).toEqual(ids);
  expect(decodeBeams(beams)).toEqual(Array(2).fill(expect.stringMatching(/^<extra_id_\d+>/)));
});
