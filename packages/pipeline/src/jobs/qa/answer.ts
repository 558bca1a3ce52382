// From questions to answers. The logits come from an ONNX model that runs here, or from a file that another program
// saved. Either way the windows are made again, since only they say which text a token stands for.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { isProblem, notice, option, type Phrase, phrase } from "@x/contracts";
import { type ColumnTypes, createRowParser, type Row, type RowPlace } from "@x/dataset-io";
import type {
  Answerer,
  AnswerSpan,
  BestVerification,
  ExampleId,
  QaExample,
  SpanLogits,
  VerifiedAnswer,
} from "@x/qa-features";
import { openSource } from "../../inputs/inputs.js";
import { count, NUMBER, TEXT } from "../../options/kinds.js";
import { notRequired, optional, type Settled, valuesOf, withDefault } from "../../options/option.js";
import { ROW_OPTIONS } from "../../options/rows.js";
import { TOKENIZER_OPTIONS } from "../../options/tokenizer.js";
import { isDrafted } from "../../outputs/outputs.js";
import { optionError, type PipelineError, rowError } from "../../pipeline-error.js";
import { defineJob } from "../../run/define-job.js";
import type { JobInput, Mapping, RowContext } from "../../run/mapping.js";
import type { Report } from "../../run/report.js";
import type { Run } from "../../run/run.js";
import { runRows } from "../../run/run-rows.js";
import { openTokenizer } from "../../setup/tokenizer.js";
import { formatCount } from "../../text.js";
import { EXAMPLE_OPTIONS, openExampleReader, WINDOW_OPTIONS } from "./examples.js";
import { INTENSIVE_OUTPUTS, readSavedLogits, SKETCH_OUTPUTS } from "./saved-logits.js";
import { checkOwner, checkWindows, readFeatures, WindowQueue } from "./window-queue.js";

/** These go to the library's answerer under the same names. */
const ANSWERING_OPTIONS = {
  ...WINDOW_OPTIONS,
  nBest: withDefault(count(1), 20, "the spans to keep for each question"),
  maxAnswerLength: withDefault(count(1), 30, "the most tokens in an answer"),
  threshold: withDefault(NUMBER, 0, "give no answer when no_answer_score is over this; inf always answers"),
  beta1: withDefault(NUMBER, 1, "the weight of the sketch model's doubt"),
  beta2: withDefault(NUMBER, 1, "the weight of the main model's doubt beside it"),
};

const MODEL = { path: "read", mayBeName: true, placeholder: "name" } as const;

const OPTIONS = {
  logits: optional(TEXT, "start_logits and end_logits for each window, as rows, .npz or .npy", { path: "read" }),
  features: optional(TEXT, "the features that the model was given, to check the windows against", { path: "read" }),
  sketchLogits: optional(TEXT, "the sketch reader's two logits for each of its windows", { path: "read" }),
  model: optional(TEXT, "a hub name or a folder, with onnx/model.onnx and its tokenizer", MODEL),
  sketchModel: optional(TEXT, "a classifier that judges whether there is an answer, with its tokenizer", MODEL),
  dtype: optional(TEXT, "the weights to load, such as fp32 or q8", { placeholder: "type" }),
  device: optional(TEXT, "where the models run, such as cpu or cuda", { placeholder: "name" }),
  ...ANSWERING_OPTIONS,
  ...EXAMPLE_OPTIONS,
  ...TOKENIZER_OPTIONS,
  tokenizer: notRequired(TOKENIZER_OPTIONS.tokenizer),
  ...ROW_OPTIONS,
};

type AnswerOptions = Settled<typeof OPTIONS>;

/** What `answerQuestions` did. It counts `answered` and `unanswered`. */
export interface AnswerReport extends Report {
  /** The threshold and betas that give the best F1 on the questions that have gold answers, if some do. */
  readonly best?: BestVerification;
}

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
interface AnswerSource extends Pick<Mapping, "gatherer">, Pick<JobInput, "batchRows"> {
  /** Nothing once the run is bound to fail. */
  answer(example: QaExample, context: RowContext): Promise<Answer> | Answer | undefined;
}

/**
 * Answers questions, as `tokenprep qa answer` does.
 *
 * @example
 * const { best } = await answerQuestions({ inputs: ["dev-v2.0.json"], tokenizer, logits: "logits.npz", output: "answers.jsonl" });
 */
export const answerQuestions = defineJob({
  name: "qa answer",
  help: "Answer questions from a model's saved logits, or with an ONNX model",
  details: phrase`With ${option("logits")}, give the tokenizer and the window settings that the features were made with.\n${option("model")} needs a package: npm install @huggingface/transformers`,
  examples: [
    "tokenprep qa answer dev-v2.0.json --tokenizer google-bert/bert-base-uncased --features dev.parquet --logits logits.npz -o answers.jsonl",
    "tokenprep qa answer dev-v1.1.json --model Xenova/distilbert-base-cased-distilled-squad -o answers.jsonl",
  ],
  options: OPTIONS,
  purpose: "other",

  async run(options, run): Promise<AnswerReport> {
    const { findBestVerification, readExample } = await import("@x/qa-features");
    const reader = await openExampleReader(options);
    const { answer, gatherer, batchRows } = await openAnswerSource(options, run);
    const gold: { id: number; answers: readonly object[] }[] = [];
    const given: (Omit<Answer, "nullScore"> & { id: number })[] = [];

    async function answerRow(row: Row, context: RowContext): Promise<Row> {
      const example = readExample(reader.read(row, context));
      const found = await answer(example, context);
      if (!found) return {};
      context.count(found.span ? "answered" : "unanswered");
      const answers = example.is_impossible ? [] : example.answers;
      if (answers) {
        gold.push({ id: gold.length, answers });
        const { answer: text, spans, noAnswerScore, ext, diff } = found;
        given.push({ id: given.length, answer: text, spans: spans.slice(0, 1), noAnswerScore, ext, diff });
      }
      return toRow(found);
    }

    // It stays on one thread: saved logits are taken in order, and a model's runtime has threads of its own.
    const input = { ...reader.input, batchRows, screen: reader.refuseRepeatedIds };
    const report = await runRows({ input, mapRow: answerRow, gatherer, output: { types: TYPES } }, options, run);
    // A test set may have an empty list for every question.
    const hasGold = gold.some(({ answers }) => answers.length > 0);
    return { ...report, best: hasGold ? findBestVerification(gold, given) : undefined };
  },

  closingLines({ counts: { answered = 0, unanswered = 0 }, best }, { sketchLogits, sketchModel }): (string | Phrase)[] {
    const fates = `${formatCount(answered)} answered, ${formatCount(unanswered)} with no answer`;
    if (!best) return [fates];
    const betas =
      (sketchLogits ?? sketchModel) === undefined
        ? ""
        : phrase` ${option("beta1", best.beta1)} ${option("beta2", best.beta2)}`;
    return [
      fates,
      phrase`best F1 on the gold answers: ${best.score.toFixed(2)}, with ${option("threshold", best.threshold)}${betas}`,
    ];
  },
});

function toRow({ id, answer, span, spans, confidence, noAnswerScore, diff, ext }: Answer): Row {
  return {
    id: id ?? null,
    answer,
    answer_start: span?.codePointStart ?? null,
    score: span?.score ?? null,
    confidence,
    no_answer_score: noAnswerScore,
    diff,
    ext,
    spans: spans.map(toSpanRow),
  };
}

function toSpanRow({ text, codePointStart, score, confidence }: AnswerSpan): Row {
  return { text, answer_start: codePointStart, score, confidence };
}

function openAnswerSource(options: AnswerOptions, run: Run): Promise<AnswerSource> {
  const { model, logits } = options;
  const needs = {
    sketchModel: "model",
    dtype: "model",
    device: "model",
    sketchLogits: "logits",
    features: "logits",
  } as const;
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
  const { pad: _, ...answering } = valuesOf(ANSWERING_OPTIONS, options);
  const reader = await loadReader(tokenizer, locate(model), {
    ...answering,
    signal: run.signal,
    sketchModel: sketchModel && locate(sketchModel),
    sketchTokenizer: sketchModel ? await openTokenizer({ tokenizer: sketchModel, revision }, run) : undefined,
    modelOptions: { dtype, device, revision, session_options: workers ? { intraOpNumThreads: workers } : {} },
  });
  run.defer(() => void reader.dispose());
  return { batchRows: 1, answer: (example) => reader.answer(example) };
}

const UNCHECKED = notice(
  "windows-unchecked",
  phrase`only the number of windows was checked against the logits. To check their tokens, give the model's input as ${option("features")}`,
);

const keyOf = ({ file, row }: Pick<RowPlace, "file" | "row">): string => `${row} ${file}`;

/**
 * One window too many or too few gives every later question the logits of another, and that shows only at the end. So
 * nobody sees the answers until then, and no such fault can be skipped as a bad row.
 */
async function fromSavedLogits(path: string, options: AnswerOptions, run: Run): Promise<AnswerSource> {
  const { createAnswerer } = await import("@x/qa-features");
  const { sketchLogits: sketchPath, features: featuresPath } = options;
  const answerer = createAnswerer(await openTokenizer(options, run), valuesOf(ANSWERING_OPTIONS, options));
  const intensive = new WindowQueue(path, "logits", await readSavedLogits(path, INTENSIVE_OUTPUTS));
  const sketch =
    sketchPath === undefined
      ? undefined
      : new WindowQueue(sketchPath, "logits", await readSavedLogits(sketchPath, SKETCH_OUTPUTS));
  const features =
    featuresPath === undefined
      ? undefined
      : new WindowQueue(featuresPath, "features", await readFeatures(featuresPath));
  if (!features) run.notify(UNCHECKED);
  if (options.shard) {
    const counts = await countWindows(answerer, options, run);
    for (const queue of [intensive, features]) queue?.findStarts(counts.map(({ key, windows }) => [key, windows]));
    sketch?.findStarts(counts.map(({ key, sketchWindows }) => [key, sketchWindows]));
  }
  const held: Row[] | undefined = isDrafted(options.output) ? undefined : [];
  let misfit: PipelineError | undefined;

  return {
    // An answer has many spans, and those of a small batch are written before the garbage collector has to move them.
    batchRows: 64,
    answer(example: QaExample, { place }: RowContext): Answer | undefined {
      const [question, key] = [answerer.open(example), keyOf(place)];
      const sketchRows = sketch?.take(key, question.sketchWindows().length);
      const [rows = [], given] = [intensive, features].map((queue) => queue?.take(key, question.windows.length));
      if (misfit) return undefined;
      try {
        checkOwner([...rows, ...(sketchRows ?? []), ...(given ?? [])], example.id);
        if (given) checkWindows(given, question.windows);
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
    gatherer: {
      types: (namesFiles) => ({ ...(namesFiles && { file: "string" }), row: "int64", ...TYPES }),
      push(row, place): Row[] {
        if (misfit) return [];
        const placed = Object.assign({}, place, row);
        held?.push(placed);
        return held ? [] : [placed];
      },
      end(): Row[] {
        for (const queue of [intensive, sketch, features]) queue?.checkCount();
        if (misfit) throw misfit;
        return held ?? [];
      },
    },
  };
}

interface WindowCount {
  readonly key: string;
  readonly windows: number;
  readonly sketchWindows: number;
}

/** The windows of every shard's questions, by which one shard finds its logits among those of the whole input. */
async function countWindows(answerer: Answerer, options: AnswerOptions, run: Run): Promise<WindowCount[]> {
  const reader = await openExampleReader(options);
  const source = await openSource(options, { input: reader.input });
  const parseRow = createRowParser({ columns: reader.input.columns });
  const counts: WindowCount[] = [];
  if (!source.canReadAgain && !(source.files.length === 0 && Array.isArray(options.inputs))) return counts;
  for await (const batch of source.read()) {
    run.checkSignal();
    for (const { row, content } of reader.refuseRepeatedIds(batch).rows) {
      try {
        const question = answerer.open(reader.read(parseRow(content)));
        const sketchWindows = options.sketchLogits === undefined ? 0 : question.sketchWindows().length;
        counts.push({ key: keyOf({ file: batch.file, row }), windows: question.windows.length, sketchWindows });
      } catch (error) {
        // A bad row has no features either, and its own shard reports it.
        if (!isProblem(error)) throw error;
      }
    }
  }
  return counts;
}
