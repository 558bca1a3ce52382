// From questions to answers. The logits come from an ONNX model that runs here, or from a file that another program
// saved. Either way the windows are made again, since only they say which text a token stands for.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { isProblem, option, phrase, quote } from "@x/contracts";
import type { ColumnTypes, Row } from "@x/dataset-io";
import type { AnswerSpan, BestVerification, ExampleId, QaExample, SpanLogits, VerifiedAnswer } from "@x/qa-features";
import { protectInputs } from "../../outputs/outputs.js";
import { optionError, PipelineError, rowError } from "../../pipeline-error.js";
import type { RowContext, RowJob } from "../../run/job.js";
import { count, number, type OptionRules, TEXT } from "../../run/option-rules.js";
import type { Report } from "../../run/report.js";
import { type Run, withRun } from "../../run/run.js";
import { ROW_OPTIONS, type RowOptions, runRows } from "../../run/run-job.js";
import { openTokenizer, TOKENIZER_OPTIONS, type TokenizerOptions } from "../../setup/tokenizer.js";
import {
  EXAMPLE_OPTIONS,
  type ExampleOptions,
  openExampleReader,
  WINDOW_OPTIONS,
  type WindowOptions,
} from "./examples.js";
import { INTENSIVE_OUTPUTS, readSavedLogits, SKETCH_OUTPUTS } from "./saved-logits.js";

/** Options of `answerQuestions`. Give `model` or `logits`. */
export interface AnswerOptions extends RowOptions, TokenizerOptions, ExampleOptions, WindowOptions {
  /** A hub name or a folder, with `onnx/model.onnx` and its tokenizer. */
  readonly model?: string;
  /** A classifier that judges whether there is an answer, with its tokenizer. */
  readonly sketchModel?: string;
  /** Rows or a NumPy file, with a model's output for each window that `prepareQa` makes under the same options. */
  readonly logits?: string;
  /** The same from the sketch reader. */
  readonly sketchLogits?: string;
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

/** What `answerQuestions` did. It counts `answered` and `unanswered`. */
export interface AnswerReport extends Report {
  /** The threshold and betas that give the best F1 on the questions that have gold answers, if some do. */
  readonly best?: BestVerification;
}

const OPTIONS: OptionRules<AnswerOptions> = {
  ...ROW_OPTIONS,
  ...TOKENIZER_OPTIONS,
  ...EXAMPLE_OPTIONS,
  ...WINDOW_OPTIONS,
  model: TEXT,
  sketchModel: TEXT,
  logits: TEXT,
  sketchLogits: TEXT,
  dtype: TEXT,
  device: TEXT,
  nBest: count(1),
  maxAnswerLength: count(1),
  threshold: number(),
  beta1: number(),
  beta2: number(),
};

const SPAN_TYPES: ColumnTypes = { answer_start: "int64", score: "float64", confidence: "float64" };

const TYPES: ColumnTypes = {
  id: "string",
  answer: "string",
  ...SPAN_TYPES,
  no_answer_score: "float64",
  diff: "float64",
  ext: "float64",
  spans: { list: { struct: { text: "string", ...SPAN_TYPES } } },
};

type Answer = VerifiedAnswer & { readonly id?: ExampleId };

/** Where answers come from. */
interface AnswerSource extends Pick<RowJob, "stage" | "batchRows"> {
  /** Nothing once the run is bound to fail. */
  answer(example: QaExample, context: RowContext): Promise<Answer> | Answer | undefined;
}

/**
 * Answers questions, as `tokenprep qa answer` does.
 *
 * @example
 * const { best } = await answerQuestions({ inputs: ["dev-v2.0.json"], tokenizer, logits: "logits.npz", output: "answers.jsonl" });
 */
export function answerQuestions(options: AnswerOptions): Promise<AnswerReport> {
  return withRun(OPTIONS, options, async (run) => {
    const { findBestVerification, readExample } = await import("@x/qa-features");
    const reader = await openExampleReader(options);
    const { answer, ...source } = await openAnswerSource(options, run);
    const gold: { id: number; answers: readonly object[] }[] = [];
    const given: (Answer & { id: number })[] = [];

    async function answerRow(row: Row, context: RowContext): Promise<Row> {
      const example = readExample(reader.read(row, context));
      const found = await answer(example, context);
      if (!found) return {};
      context.count(found.span ? "answered" : "unanswered");
      const answers = example.is_impossible ? [] : example.answers;
      if (answers) {
        gold.push({ id: gold.length, answers });
        given.push({ ...found, id: given.length, spans: found.spans.slice(0, 1) });
      }
      return toRow(found);
    }

    // It stays on one thread: saved logits are taken in order, and a model's runtime has threads of its own.
    const job = { ...source, input: reader.input, types: TYPES, screen: reader.refuseRepeatedIds, run: answerRow };
    const report = await runRows(job, options, run);
    // A test set may have an empty list for every question.
    const hasGold = gold.some(({ answers }) => answers.length > 0);
    return { ...report, best: hasGold ? findBestVerification(gold, given) : undefined };
  });
}

function toRow({ id, answer, span, spans, confidence, noAnswerScore, diff, ext }: Answer): Row {
  const placeOf = (each?: AnswerSpan): Row => ({
    answer_start: each?.codePointStart ?? null,
    score: each?.score ?? null,
  });
  const best = spans.map((each) => ({ text: each.text, ...placeOf(each), confidence: each.confidence }));
  return {
    id: id ?? null,
    answer,
    ...placeOf(span),
    confidence,
    no_answer_score: noAnswerScore,
    diff,
    ext,
    spans: best,
  };
}

function openAnswerSource(options: AnswerOptions, run: Run): Promise<AnswerSource> {
  const { model, logits } = options;
  const needs = { sketchModel: "model", dtype: "model", device: "model", sketchLogits: "logits" } as const;
  for (const [name, needed] of Object.entries(needs)) {
    const isStray = options[name as keyof typeof needs] !== undefined && options[needed] === undefined;
    if (isStray) throw optionError(phrase`${option(name)} needs ${option(needed)}`);
  }
  if (model !== undefined && logits === undefined) return fromModel(model, options, run);
  if (logits !== undefined && model === undefined) return fromSavedLogits(logits, options, run);
  throw optionError(
    phrase`give either ${option("model")}, to run an ONNX model, or ${option("logits")} that a model saved`,
  );
}

async function fromModel(model: string, options: AnswerOptions, run: Run): Promise<AnswerSource> {
  const { loadReader } = await import("@x/qa-features/transformers");
  const { sketchModel, dtype, device, workers, revision } = options;
  // The model library takes a relative path such as `models/qa` for a hub name.
  const locate = (name: string): string => (existsSync(name) ? resolve(name) : name);
  const tokenizer = await openTokenizer({ ...options, tokenizer: options.tokenizer ?? model }, run);
  const reader = await loadReader(tokenizer, locate(model), {
    ...options,
    sketchModel: sketchModel && locate(sketchModel),
    sketchTokenizer: sketchModel ? await openTokenizer({ tokenizer: sketchModel, revision }, run) : undefined,
    modelOptions: { dtype, device, revision, session_options: workers ? { intraOpNumThreads: workers } : {} },
  });
  run.defer(() => void reader.dispose());
  return { batchRows: 1, answer: (example) => reader.answer(example) };
}

/**
 * One window too many or too few gives every later question the logits of another, and that shows only at the end. So
 * the answers are held back until then, and no such fault can be skipped as a bad row.
 */
async function fromSavedLogits(path: string, options: AnswerOptions, run: Run): Promise<AnswerSource> {
  const { createAnswerer } = await import("@x/qa-features");
  const { sketchLogits: sketchPath, output, rejects, summary } = options;
  protectInputs([path, sketchPath ?? []].flat(), { output, rejects, summary });
  const answerer = createAnswerer(await openTokenizer(options, run), { ...options, pad: options.pad ?? true });
  const intensive = new LogitQueue(path, await readSavedLogits(path, INTENSIVE_OUTPUTS));
  const sketch =
    sketchPath === undefined
      ? undefined
      : new LogitQueue(sketchPath, await readSavedLogits(sketchPath, SKETCH_OUTPUTS));
  const held: Row[] = [];
  let misfit: PipelineError | undefined;

  return {
    answer(example: QaExample, { place }: RowContext): Answer | undefined {
      const question = answerer.open(example);
      const sketchRows = sketch?.take(question.sketchWindows().length);
      const rows = intensive.take(question.windows.length);
      if (misfit) return undefined;
      try {
        checkOwner([...rows, ...(sketchRows ?? [])], example.id);
        return question.answer(
          rows as (Row & SpanLogits)[],
          sketchRows?.map(({ logits }) => logits as number[]),
        );
      } catch (error) {
        if (!isProblem(error, "invalid-logits")) throw error;
        misfit = rowError(error, place);
        return undefined;
      }
    },
    stage: {
      types: (namesFiles) => ({ ...(namesFiles && { file: "string" }), row: "int64", ...TYPES }),
      push(row: Row): Row[] {
        held.push(row);
        return [];
      },
      end(): Row[] {
        intensive.checkCount();
        sketch?.checkCount();
        if (misfit) throw misfit;
        return held;
      },
    },
  };
}

/** A file's logits, which the questions take in turn. */
class LogitQueue {
  readonly #file: string;
  readonly #rows: readonly Row[];
  #windows = 0;

  constructor(file: string, rows: readonly Row[]) {
    this.#file = file;
    this.#rows = rows;
  }

  take(windows: number): Row[] {
    this.#windows += windows;
    return this.#rows.slice(this.#windows - windows, this.#windows);
  }

  checkCount(): void {
    if (this.#windows === this.#rows.length) return;
    throw new PipelineError(
      "invalid-logits",
      phrase`${this.#file} has logits for ${this.#rows.length} windows, but the questions give ${this.#windows}. Give the questions, tokenizer, ${option("maxLength")} and ${option("stride")} that the features were made with`,
      { place: { file: this.#file } },
    );
  }
}

/** Rows that kept their feature's `example_id` also show an order that has changed. */
function checkOwner(rows: readonly Row[], id: ExampleId | undefined): void {
  const stranger = rows.find((row) => String(row.example_id ?? id) !== String(id));
  if (!stranger) return;
  const message = phrase`the logits in this question's place are those of ${quote(stranger.example_id)}. Keep them in the order of the features`;
  throw new PipelineError("invalid-logits", message);
}
