import type { Tokenizer } from "@x/tokenizer-adapter";
import { readSpanOptions, type SpanOptions } from "../answers/best-spans.js";
import { type AnswerWindow, findAnswers, type SpanLogits } from "../answers/find-answers.js";
import { readVerifyOptions, type VerifiedAnswer, type VerifyOptions, verifyAnswer } from "../answers/verify-answer.js";
import type { ExampleId, QaExample } from "../examples/example.js";
import { readExample } from "../examples/read-example.js";
import type { InputColumns, ReaderKind } from "../features/feature.js";
import { createSplitter, offsetMapping, type WindowOptions, type WindowSplitter } from "../features/split-windows.js";
import { namingExample, QaError } from "../qa-error.js";
import { loadModel, type WindowModel } from "./load-model.js";

/** Options of `loadReader`. */
export interface ReaderOptions extends WindowOptions, SpanOptions, VerifyOptions {
  /** A classifier of windows, with label 0 for answerable and 1 for unanswerable, whose doubt is weighed in. */
  readonly sketchModel?: string;
  /** Default: the intensive reader's tokenizer. */
  readonly sketchTokenizer?: Tokenizer;
  /** Passed to `from_pretrained` of `@huggingface/transformers`, such as `{ dtype: "q8", device: "webgpu" }`. */
  readonly modelOptions?: Readonly<Record<string, unknown>>;
}

/** Loaded models that answer questions. */
export interface Reader {
  /** Reads all of the context, however long. The result has the example's id, if it has one. */
  answer(example: QaExample): Promise<VerifiedAnswer & { readonly id?: ExampleId }>;
  /** Frees the models. */
  dispose(): Promise<void>;
}

interface Stage {
  readonly model: WindowModel;
  readonly splitter: WindowSplitter;
}

/**
 * Loads an extractive QA model in ONNX form, from a folder or the hub.
 *
 * @example
 * const reader = await loadReader(await loadTokenizer(name), name);
 * const { answer, span } = await reader.answer({ question: "Who did Ann meet?", context: "Ann met Bob in Paris." });
 * // "Bob", and { text: "Bob", utf16Start: 8, utf16End: 11, … }
 */
export async function loadReader(tokenizer: Tokenizer, model: string, options: ReaderOptions = {}): Promise<Reader> {
  const settings = { ...readSpanOptions(options), ...readVerifyOptions(options) };
  const { sketchModel, sketchTokenizer = tokenizer } = options;
  const models: WindowModel[] = [];

  async function loadStage(reader: ReaderKind, name: string, itsTokenizer: Tokenizer): Promise<Stage> {
    const loaded = await loadModel(name, reader === "sketch" ? "classes" : "spans", options.modelOptions);
    models.push(loaded);
    const splitter = createSplitter(itsTokenizer, { ...options, reader, pad: false, modelLength: loaded.maxLength });
    return { model: loaded, splitter };
  }

  async function dispose(): Promise<void> {
    for (const loaded of models.splice(0)) await loaded.dispose();
  }

  try {
    const intensive = await loadStage("intensive", model, tokenizer);
    const sketch = sketchModel === undefined ? undefined : await loadStage("sketch", sketchModel, sketchTokenizer);

    const answer: Reader["answer"] = async (example): ReturnType<Reader["answer"]> => {
      const { id, question, context } = readExample(example);
      const windows = namingExample(id, () => windowsOf(intensive, question, context));
      const sketchWindows = sketch && namingExample(id, () => windowsOf(sketch, question, context));
      const found = findAnswers(tokenizer, context, windows, await spanLogits(intensive, windows), settings);
      const doubts = sketch && sketchWindows && (await classLogits(sketch, sketchWindows));
      return { id, ...verifyAnswer(found, doubts, settings) };
    };
    // A model of the wrong kind fails here, and not once for every example.
    await answer({ question: "", context: "a" });
    return { answer, dispose };
  } catch (error) {
    await dispose();
    throw error;
  }
}

function windowsOf({ splitter }: Stage, question: string, context: string): (InputColumns & AnswerWindow)[] {
  const split = splitter.split(question, context);
  return split.windows.map((window) => ({
    input_ids: window.input.ids,
    attention_mask: window.input.attentionMask,
    token_type_ids: window.input.typeIds,
    offset_mapping: offsetMapping(window, split.context),
  }));
}

async function spanLogits({ model }: Stage, windows: readonly InputColumns[]): Promise<SpanLogits[]> {
  const logits: SpanLogits[] = [];
  for (const window of windows) {
    const [starts, ends] = await model.run(window, "start_logits", "end_logits");
    logits.push({ start_logits: starts, end_logits: ends });
  }
  return logits;
}

async function classLogits({ model }: Stage, windows: readonly InputColumns[]): Promise<ArrayLike<number>[]> {
  const logits: ArrayLike<number>[] = [];
  for (const window of windows) logits.push(...(await model.run(window, "logits")));
  if (logits[0].length === 2) return logits;
  const wanted = "It must give two: answerable, then unanswerable.";
  throw new QaError("invalid-model", `The sketch model gives ${logits[0].length} logits for a window. ${wanted}`);
}
