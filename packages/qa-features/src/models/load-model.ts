import type * as Transformers from "@huggingface/transformers";
import type { InputColumns } from "../features/feature.js";
import { QaError } from "../qa-error.js";

type Peer = typeof Transformers;

/** An ONNX model that takes one window at a time, so that nothing is padded and memory does not grow with the context. */
export interface WindowModel {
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
      "Running a model needs @huggingface/transformers. Install it beside this package: " +
        `npm install @huggingface/transformers (${reasonOf(cause)})`,
      { cause },
    );
  }
}

export async function loadModel(name: string, head: keyof typeof HEADS, options?: object): Promise<WindowModel> {
  const peer = await importPeer();
  const { loader, task } = HEADS[head];
  const model = await failingAs(
    `The model ${name} cannot be loaded. It must be a folder or a hub repository with config.json and onnx/model.onnx.`,
    () => peer[loader].from_pretrained(name, options),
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
      `The model ${name} failed on a window of ${window.input_ids.length} tokens. Is the tokenizer its own?`,
      () => model(inputs),
    );
    return outputs.map((output) => {
      const tensor = result[output];
      if (tensor) return tensor.to("float32").data as Float32Array;
      throw new QaError("invalid-model", `The model ${name} gives no ${output}. Use one that is trained for ${task}.`);
    });
  }

  const positions = model.config.max_position_embeddings;
  return { maxLength: positions > 0 ? positions : undefined, run, dispose: (): Promise<unknown> => model.dispose() };
}

async function failingAs<Result>(message: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (cause) {
    throw new QaError("invalid-model", `${message} (${reasonOf(cause)})`, { cause });
  }
}

function reasonOf(error: unknown): string {
  return (error instanceof Error ? error.message : String(error)).split("\n")[0];
}
