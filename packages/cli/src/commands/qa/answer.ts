import { type AnswerOptions, answerQuestions } from "@x/pipeline";
import type { Command } from "commander";
import type { CliCommand, FlagsOf } from "../../command.js";
import { anyNumber, integerFrom } from "../../flags/parsers.js";
import { addRowFlags } from "../../flags/rows.js";
import { addTokenizerFlags } from "../../flags/tokenizer.js";
import { runWriting } from "../../run.js";
import { formatCount } from "../../text/terminal.js";
import { addWindowFlags } from "./flags.js";

/** `tokenprep qa answer`. */
export const qaAnswer: CliCommand<FlagsOf<AnswerOptions>> = {
  name: "qa answer",
  summary: "Answer questions with an ONNX model, from contexts of any length",
  details: "It needs @huggingface/transformers: npm install @huggingface/transformers",
  examples: ["tokenprep qa answer dev-v1.1.json --model Xenova/distilbert-base-cased-distilled-squad -o answers.jsonl"],

  addFlags(command: Command): void {
    command
      .requiredOption("--model <name>", "a hub name or a folder, with onnx/model.onnx and its tokenizer")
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
    addRowFlags(command);
  },

  async run(inputs: string[], flags: FlagsOf<AnswerOptions>): Promise<void> {
    await runWriting(answerQuestions, { ...flags, inputs }, (count) => [
      `${formatCount(count("answered"))} answered, ${formatCount(count("unanswered"))} with no answer`,
    ]);
  },
};
