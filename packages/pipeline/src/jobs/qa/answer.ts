import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { ColumnTypes, Row } from "@x/dataset-io";
import type { AnswerSpan, QaExample } from "@x/qa-features";
import type { JobThread, RowJob } from "../../run/job.js";
import { count, number, type OptionRules, required, TEXT } from "../../run/option-rules.js";
import type { Report } from "../../run/report.js";
import { withRun } from "../../run/run.js";
import { ROW_OPTIONS, type RowOptions, runRows } from "../../run/run-job.js";
import { openTokenizer, TOKENIZER_OPTIONS, type TokenizerOptions } from "../../setup/tokenizer.js";
import { exampleInput, WINDOW_OPTIONS, type WindowOptions } from "./examples.js";

/** Options of `answerQuestions`. */
export interface AnswerOptions extends RowOptions, TokenizerOptions, WindowOptions {
  /** A hub name or a folder, with `onnx/model.onnx` and its tokenizer. */
  readonly model: string;
  /** A classifier that judges whether there is an answer, with its tokenizer. */
  readonly sketchModel?: string;
  /** The weights to load, such as `fp32` or `q8`. */
  readonly dtype?: string;
  /** Where the models run, such as `cpu` or `cuda`. */
  readonly device?: string;
  /** The spans to keep for each question. Default: 20. */
  readonly nBest?: number;
  /** The most tokens in an answer. Default: 30. */
  readonly maxAnswerLength?: number;
  /** Give no answer when `no_answer_score` is over this. Default: 0. */
  readonly threshold?: number;
  /** The weight of the sketch model's doubt. Default: 1. */
  readonly beta1?: number;
  /** The weight of the main model's doubt beside it. Default: 1. */
  readonly beta2?: number;
}

const OPTIONS: OptionRules<AnswerOptions> = {
  ...ROW_OPTIONS,
  ...TOKENIZER_OPTIONS,
  ...WINDOW_OPTIONS,
  model: required(TEXT),
  sketchModel: TEXT,
  dtype: TEXT,
  device: TEXT,
  nBest: count(1),
  maxAnswerLength: count(1),
  threshold: number(),
  beta1: number(),
  beta2: number(),
};

/** Answers questions, as `tokenprep qa answer` does. The report counts `answered` and `unanswered`. */
export function answerQuestions(options: AnswerOptions): Promise<Report> {
  // The model runtime has threads of its own, so `workers` goes to it and one copy of the model serves.
  return withRun(OPTIONS, options, async (run) => runRows(await answerJob(options, run), options, run));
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

async function answerJob(options: AnswerOptions, thread: JobThread): Promise<RowJob> {
  const { loadReader } = await import("@x/qa-features/transformers");
  const { model, sketchModel, dtype, device, workers, revision } = options;
  const tokenizer = await openTokenizer({ ...options, tokenizer: options.tokenizer ?? model }, thread);
  const reader = await loadReader(tokenizer, locate(model), {
    ...options,
    sketchModel: sketchModel && locate(sketchModel),
    sketchTokenizer: sketchModel ? await openTokenizer({ tokenizer: sketchModel, revision }, thread) : undefined,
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
  };
}

/** The model library takes a relative path such as `models/qa` for a hub name. */
function locate(model: string): string {
  return existsSync(model) ? resolve(model) : model;
}

function placeOf(span: AnswerSpan | undefined): Row {
  return { answer_start: span?.codePointStart ?? null, score: span?.score ?? null };
}
