// Answers with ONNX models, run by `@huggingface/transformers`. That peer is optional, and is loaded only here.
import type * as Transformers from "@huggingface/transformers";
import { type OptionNames, optionChecks, type Phrase, phrase } from "@x/contracts";
import type { Tokenizer } from "@x/tokenizer-adapter";
import { type AnswererOptions, createAnswerer } from "./answers/create-answerer.js";
import type { SpanLogits } from "./answers/find-answers.js";
import type { VerifiedAnswer } from "./answers/verify-answer.js";
import type { ExampleId, QaExample } from "./examples/example.js";
import type { InputColumns } from "./features/feature.js";
import { QaError } from "./qa-error.js";

/** Options of `loadReader`. */
export interface ReaderOptions extends Omit<AnswererOptions, "pad" | "modelLength" | "sketchModelLength"> {
  /** A classifier of windows, with label 0 for answerable and 1 for unanswerable, whose doubt is weighed in. */
  readonly sketchModel?: string;
  /** Passed to `from_pretrained` of `@huggingface/transformers`, such as `{ dtype: "q8", device: "webgpu" }`. */
  readonly modelOptions?: Readonly<Record<string, unknown>>;
  /** Stops the loading, and every later answer. */
  readonly signal?: AbortSignal;
}

type Answer = VerifiedAnswer & { readonly id?: ExampleId };

/** Loaded models that answer questions. */
export interface Reader {
  /** With a signal, it stops before the next window and throws the signal's reason. */
  answer(example: QaExample, options: { readonly signal?: AbortSignal }): Promise<Answer>;
  /** Reads all of the context, however long. The result has the example's id, if it has one. */
  answer(example: QaExample): Promise<Answer>;
  /** Frees the models. */
  dispose(): Promise<void>;
}

const READER_OPTIONS: OptionNames<ReaderOptions> = {
  sketchModel: true,
  modelOptions: true,
  signal: true,
  sketchTokenizer: true,
  maxLength: true,
  stride: true,
  maxQuestionLength: true,
  specialTokensAsText: true,
  paddingSide: true,
  nBest: true,
  maxAnswerLength: true,
  beta1: true,
  beta2: true,
  threshold: true,
  sketchLabels: true,
};

/**
 * Loads an extractive QA model in ONNX form, from a folder or the hub. `HF_ENDPOINT` and `HF_HUB_OFFLINE` are honoured.
 *
 * @example
 * const reader = await loadReader(await loadTokenizer(name), name);
 * const { answer, span } = await reader.answer({ question: "Who did Ann meet?", context: "Ann met Bob in Paris." });
 * // "Bob", and { text: "Bob", utf16Start: 8, utf16End: 11, … }
 */
export async function loadReader(tokenizer: Tokenizer, model: string, options: ReaderOptions = {}): Promise<Reader> {
  optionChecks(QaError).known(options, READER_OPTIONS);
  const { sketchModel, modelOptions, signal, ...answering } = options;
  const models: WindowModel[] = [];

  async function load(name: string, head: keyof typeof HEADS): Promise<WindowModel> {
    signal?.throwIfAborted();
    models.push(await loadModel(name, head, modelOptions));
    return models[models.length - 1];
  }

  async function dispose(): Promise<void> {
    for (const loaded of models.splice(0)) await loaded.dispose();
  }

  try {
    // A wrong option fails before the download.
    createAnswerer(tokenizer, answering);
    const intensive = await load(model, "spans");
    const sketch = sketchModel === undefined ? undefined : await load(sketchModel, "classes");
    const answerer = createAnswerer(tokenizer, {
      ...answering,
      modelLength: intensive.maxLength,
      sketchModelLength: sketch?.maxLength,
    });

    async function answer(example: QaExample, own?: { readonly signal?: AbortSignal }): Promise<Answer> {
      function run(loaded: WindowModel, window: InputColumns, ...outputs: string[]): Promise<ArrayLike<number>[]> {
        for (const signal of [options.signal, own?.signal]) signal?.throwIfAborted();
        return loaded.run(window, ...outputs);
      }
      const question = answerer.open(example);
      const logits: SpanLogits[] = [];
      for (const window of question.windows) {
        const [starts, ends] = await run(intensive, window, "start_logits", "end_logits");
        logits.push({ start_logits: starts, end_logits: ends });
      }
      if (!sketch) return question.answer(logits);
      const sketchLogits: ArrayLike<number>[] = [];
      for (const window of question.sketchWindows()) sketchLogits.push(...(await run(sketch, window, "logits")));
      if (sketchLogits[0].length === 2) return question.answer(logits, sketchLogits);
      const message = phrase`The sketch model gives ${sketchLogits[0].length} logits for a window. It must give two: answerable, then unanswerable.`;
      throw new QaError("invalid-model", message);
    }
    // A model of the wrong kind fails here, and not once for every example.
    await answer({ question: "", context: "a" });
    return { answer, dispose };
  } catch (error) {
    await dispose();
    throw error;
  }
}

type Peer = typeof Transformers;

/** An ONNX model that takes one window at a time, so that nothing is padded and memory does not grow with the context. */
interface WindowModel {
  /** The positions that it has embeddings for, where it says. */
  readonly maxLength?: number;
  /** The named outputs, in that order. */
  run(window: InputColumns, ...outputs: string[]): Promise<ArrayLike<number>[]>;
  dispose(): Promise<unknown>;
}

const HEADS = {
  spans: { loader: "AutoModelForQuestionAnswering", task: "extractive question answering" },
  classes: { loader: "AutoModelForSequenceClassification", task: "sequence classification" },
} as const;

async function importPeer(): Promise<Peer> {
  try {
    return await import("@huggingface/transformers");
  } catch (cause) {
    throw new QaError(
      "missing-peer",
      phrase`Running a model needs @huggingface/transformers. Install it beside this package: npm install @huggingface/transformers (${reasonOf(cause)})`,
      { cause },
    );
  }
}

/** The peer reads none of the variables of Python's hub client. A host that the app itself has set on it stays. */
function followHubVariables({ env }: Peer): { local_files_only: boolean } {
  const variables = globalThis.process?.env ?? {};
  const endpoint = variables.HF_ENDPOINT?.trim();
  if (endpoint && env.remoteHost === "https://huggingface.co/") env.remoteHost = endpoint.replace(/\/?$/, "/");
  const offline = variables.HF_HUB_OFFLINE?.trim() || variables.TRANSFORMERS_OFFLINE?.trim() || "";
  return { local_files_only: /^(?:1|on|yes|true)$/i.test(offline) };
}

async function loadModel(name: string, head: keyof typeof HEADS, options?: object): Promise<WindowModel> {
  const peer = await importPeer();
  const { loader, task } = HEADS[head];
  const model = await failingAs(
    phrase`The model ${name} cannot be loaded. It must be a folder or a hub repository with config.json and onnx/model.onnx.`,
    () => peer[loader].from_pretrained(name, { ...followHubVariables(peer), ...options }),
  );

  function tensorOf(values: ArrayLike<number>): Transformers.Tensor {
    return new peer.Tensor("int64", BigInt64Array.from(values, BigInt), [1, values.length]);
  }

  async function run(window: InputColumns, ...outputs: string[]): Promise<ArrayLike<number>[]> {
    const inputs = {
      input_ids: tensorOf(window.input_ids),
      attention_mask: tensorOf(window.attention_mask),
      token_type_ids: window.token_type_ids && tensorOf(window.token_type_ids),
    };
    const result: Record<string, Transformers.Tensor | undefined> = await failingAs(
      phrase`The model ${name} failed on a window of ${window.input_ids.length} tokens. Is the tokenizer its own?`,
      () => model(inputs),
    );
    return outputs.map((output) => {
      const tensor = result[output];
      if (tensor) return tensor.to("float32").data as Float32Array;
      throw new QaError(
        "invalid-model",
        phrase`The model ${name} gives no ${output}. Use one that is trained for ${task}.`,
      );
    });
  }

  const positions = model.config.max_position_embeddings;
  return { maxLength: positions > 0 ? positions : undefined, run, dispose: (): Promise<unknown> => model.dispose() };
}

async function failingAs<Result>(message: Phrase, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (cause) {
    throw new QaError("invalid-model", phrase`${message} (${reasonOf(cause)})`, { cause });
  }
}

function reasonOf(error: unknown): string {
  return (error instanceof Error ? error.message : String(error)).split("\n")[0];
}
