import { join } from "node:path";
import { REPOSITORY, runPython } from "@x/testing";
import { expect, test } from "vitest";
import { folderWith, runCli } from "./testing/run-cli.js";

// TOKENPREP_PYTHON must name a Python that has torch, transformers, accelerate and datasets.
const MODEL = "distilbert/distilgpt2";
const TRAIN = `
import os, sys
from datasets import load_dataset
from transformers import AutoModelForCausalLM, AutoTokenizer, DataCollatorForSeq2Seq, Trainer, TrainingArguments
os.chdir(sys.stdin.read())
tokenizer = AutoTokenizer.from_pretrained("${MODEL}", pad_token="<|endoftext|>")
trainer = Trainer(
    AutoModelForCausalLM.from_pretrained("${MODEL}"),
    TrainingArguments("run", max_steps=2, per_device_train_batch_size=2, use_cpu=True, save_strategy="no", report_to=[]),
    data_collator=DataCollatorForSeq2Seq(tokenizer),
    train_dataset=load_dataset("parquet", data_files="train.parquet", split="train", cache_dir="cache"),
)
result = trainer.train()
print(result.global_step, 0 < result.training_loss < 20)`;

test("the transformers Trainer takes the output for two steps", () => {
  const cwd = folderWith({
    "plain.jinja": "{% for m in messages %}{{ m.role }}: {{ m.content }}{{ eos_token }}{% endfor %}",
  });
  const input = join(REPOSITORY, "examples/chat.jsonl");
  expect(
    runCli(
      ["chat", input, "--tokenizer", MODEL, "--template", "plain.jinja", "--on-error", "skip", "-o", "train.parquet"],
      { cwd },
    ).status,
  ).toBe(0);
  expect(runPython(TRAIN, cwd)).toMatch(/2 True\n$/);
});
