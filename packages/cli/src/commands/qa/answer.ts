import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { ColumnTypes } from "@x/dataset-io";
import type { AnswerSpan, QaExample } from "@x/qa-features";
import type { Command } from "commander";
import {
  addRowFlags,
  type CliCommand,
  formatCount,
  integerFrom,
  printWarning,
  type Row,
  type RowFlags,
  type RowJob,
  runRows,
} from "../../frame/index.js";
import { addTokenizerFlags, loadFlaggedTokenizer, type TokenizerFlags } from "../../tokenizer-flags.js";
import { addWindowFlags, anyNumber, exampleInput, type WindowFlags } from "./example-flags.js";

interface AnswerFlags extends RowFlags, TokenizerFlags, WindowFlags {
  readonly model: string;
  readonly sketchModel?: string;
  readonly dtype?: string;
  readonly device?: string;
  readonly nBest: number;
  readonly maxAnswerLength: number;
  readonly threshold: number;
  readonly beta1: number;
  readonly beta2: number;
}

const PLACE_TYPES: ColumnTypes = { answer_start: "int64", score: "float64" };

const TYPES: ColumnTypes = {
  id: "string",
  answer: "string",
  ...PLACE_TYPES,
  no_answer_score: "float64",
  diff: "float64",
  ext: "float64",
  spans: { list: { struct: { text: "string", ...PLACE_TYPES } } },
};

/** `tokenprep qa answer`. */
export const qaAnswer: CliCommand<AnswerFlags> = {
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

  async run(inputs: string[], flags: AnswerFlags): Promise<void> {
    // The model runtime has threads of its own, so --workers goes to it and one copy of the model serves.
    await runRows({ name: "qa answer", createJob: (): Promise<RowJob> => answerJob(flags) }, inputs, {
      ...flags,
      workers: 1,
    });
  },
};

async function answerJob(flags: AnswerFlags): Promise<RowJob> {
  const { loadReader } = await import("@x/qa-features/transformers");
  const { model, sketchModel, dtype, device, workers, revision } = flags;
  const tokenizer = await loadFlaggedTokenizer({ ...flags, tokenizer: flags.tokenizer ?? model });
  tokenizer.warnings.forEach(printWarning);
  const reader = await loadReader(tokenizer, locate(model), {
    ...flags,
    sketchModel: sketchModel && locate(sketchModel),
    sketchTokenizer: sketchModel ? await loadFlaggedTokenizer({ tokenizer: sketchModel, revision }) : undefined,
    modelOptions: { dtype, device, revision, session_options: workers ? { intraOpNumThreads: workers } : {} },
  });
  return {
    input: await exampleInput(),
    types: TYPES,
    batchRows: 1,
    async run(row, { count }): Promise<Row> {
      const { id = null, answer, span, spans, noAnswerScore, diff, ext } = await reader.answer(row as Row & QaExample);
      count(span ? "answered" : "unanswered");
      const best = spans.map((each) => ({ text: each.text, ...placeOf(each) }));
      return { id, answer, ...placeOf(span), no_answer_score: noAnswerScore, diff, ext, spans: best };
    },
    summarize: (counts): string[] => [
      `${formatCount(counts.get("answered"))} answered, ${formatCount(counts.get("unanswered"))} with no answer`,
    ],
  };
}

/** The model library takes a relative path such as `models/qa` for a hub name. */
function locate(model: string): string {
  return existsSync(model) ? resolve(model) : model;
}

function placeOf(span: AnswerSpan | undefined): Row {
  return { answer_start: span?.codePointStart ?? null, score: span?.score ?? null };
}
