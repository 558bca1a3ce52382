import { expect, test } from "vitest";
import { runIn } from "../../testing/environments.js";
import { folderWith, runCli } from "../../testing/run-cli.js";

const WORDS = "[PAD] [UNK] [CLS] [SEP] [MASK] who ann met bob then".split(" ");
const QUESTIONS = Array.from({ length: 12 }, (_, id) => {
  const context = `${"then ".repeat(id)}ann met${id % 3 ? " bob" : ""}`;
  return { id, question: "who", context, answers: id % 3 ? [{ text: "bob" }] : [] };
});

const TRAIN = `
import numpy as np
from datasets import Dataset
from transformers import BertConfig, BertForQuestionAnswering, BertForSequenceClassification, Trainer, TrainingArguments, set_seed

set_seed(0)
config = BertConfig(vocab_size=${WORDS.length}, hidden_size=32, num_hidden_layers=1, num_attention_heads=2, intermediate_size=32)
arguments = TrainingArguments("run", max_steps=100, learning_rate=0.01, use_cpu=True, save_strategy="no", remove_unused_columns=False, report_to=[])
logits = {}
for reader, model in (("intensive", BertForQuestionAnswering), ("sketch", BertForSequenceClassification)):
    trainer = Trainer(model(config), arguments, train_dataset=Dataset.from_parquet(f"{reader}-train.parquet"))
    trainer.train()
    logits[reader] = trainer.predict(Dataset.from_parquet(f"{reader}-eval.parquet")).predictions
np.savez("logits.npz", *logits["intensive"])
np.save("sketch.npy", logits["sketch"])`;

test("two tiny readers learn from the features under the default collator, and their logits give the answers", () => {
  const cwd = folderWith({ "bert/vocab.txt": WORDS.join("\n"), "in.jsonl": QUESTIONS });
  const windows = "--tokenizer bert --max-length 10 --stride 2 --sketch-labels window".split(" ");
  const qa = (command, ...flags) => runCli(["qa", command, "in.jsonl", ...flags], { cwd });
  for (const reader of ["intensive", "sketch"]) {
    for (const mode of ["train", "eval"]) {
      const flags = ["--reader", reader, "--mode", mode, "--trainer", "transformers"];
      expect(qa("features", ...windows, ...flags, "-o", `${reader}-${mode}.parquet`).status).toBe(0);
    }
  }
  runIn("trl", ["-c", TRAIN], cwd);
  qa("answer", ...windows, "--logits", "logits.npz", "--sketch-logits", "sketch.npy", "-o", "answers.jsonl");
  expect(qa("score", "--predictions", "answers.jsonl", "--json").rows).toMatchObject([{ exact: 100, total: 12 }]);
});
