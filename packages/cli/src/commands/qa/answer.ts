import { type AnswerOptions, type AnswerReport, answerQuestions } from "@x/pipeline";
import type { Command } from "commander";
import type { CliCommand, FlagsOf } from "../../command.js";
import { anyNumber, integerFrom } from "../../flags/parsers.js";
import { addRowFlags } from "../../flags/rows.js";
import { addTokenizerFlags } from "../../flags/tokenizer.js";
import { runWriting } from "../../run.js";
import { formatCount } from "../../text/terminal.js";
import { addColumnFlag, addWindowFlags } from "./flags.js";

/** `tokenprep qa answer`. */
export const qaAnswer: CliCommand<FlagsOf<AnswerOptions>> = {
  name: "qa answer",
  summary: "Answer questions from a model's saved logits, or with an ONNX model",
  details:
    "With --logits, give the tokenizer and window flags that `qa features` had.\n--model needs a package: npm install @huggingface/transformers",
  examples: [
    "tokenprep qa answer dev-v2.0.json --tokenizer google-bert/bert-base-uncased --logits logits.npz -o answers.jsonl",
    "tokenprep qa answer dev-v1.1.json --model Xenova/distilbert-base-cased-distilled-squad -o answers.jsonl",
  ],

  addFlags(command: Command): void {
    command
      .option("--logits <file>", "start_logits and end_logits for each window, as rows, .npz or .npy")
      .option("--sketch-logits <file>", "the sketch reader's two logits for each of its windows")
      .option("--model <name>", "a hub name or a folder, with onnx/model.onnx and its tokenizer")
      .option("--sketch-model <name>", "a classifier that judges whether there is an answer, with its tokenizer")
      .option("--dtype <type>", "the weights to load, such as fp32 or q8")
      .option("--device <name>", "where the models run, such as cpu or cuda");
    addWindowFlags(command);
    command
      .option("--n-best <n>", "the spans to keep for each question", integerFrom(1), 20)
      .option("--max-answer-length <n>", "the most tokens in an answer", integerFrom(1), 30)
      .option("--threshold <x>", "give no answer when no_answer_score is over this; inf always answers", anyNumber, 0)
      .option("--beta1 <x>", "the weight of the sketch model's doubt", anyNumber, 1)
      .option("--beta2 <x>", "the weight of the main model's doubt beside it", anyNumber, 1);
    addTokenizerFlags(command, { optional: true });
    addColumnFlag(command);
    addRowFlags(command);
  },

  async run(inputs: string[], flags: FlagsOf<AnswerOptions>): Promise<void> {
    await runWriting(answerQuestions, { ...flags, inputs }, (count, { best }) => [
      `${formatCount(count("answered"))} answered, ${formatCount(count("unanswered"))} with no answer`,
      ...(best ? [describeBest(best, (flags.sketchLogits ?? flags.sketchModel) !== undefined)] : []),
    ]);
  },
};

function describeBest(best: NonNullable<AnswerReport["best"]>, hasSketchReader: boolean): string {
  const betas = hasSketchReader ? ` --beta1 ${best.beta1} --beta2 ${best.beta2}` : "";
  return `best F1 on the gold answers: ${best.score.toFixed(2)}, with --threshold ${best.threshold}${betas}`;
}
