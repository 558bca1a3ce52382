import { Tensor } from "@huggingface/transformers";
import { option, phrase } from "@x/contracts";
import type { ModelInput } from "../inputs/model-input.js";
import { TokenizerError } from "../tokenizer-error.js";

/** A batch as a model of `@huggingface/transformers` takes it: int64, with a row for each input. */
export interface ModelTensors {
  readonly input_ids: Tensor;
  readonly attention_mask: Tensor;
  readonly token_type_ids: Tensor;
}

/**
 * The tensors of inputs that have one length. A model takes those that it knows and passes over the rest.
 *
 * @example
 * await model(toTensors(encodeBatch(tokenizer, texts, { padTo: "longest" })));
 */
export function toTensors(inputs: readonly Pick<ModelInput, "ids" | "attentionMask" | "typeIds">[]): ModelTensors {
  if (
    !Array.isArray(inputs) ||
    inputs.length === 0 ||
    !inputs.every((input) => input?.ids && input.attentionMask && input.typeIds)
  ) {
    throw new TokenizerError("invalid-option", "toTensors takes an array of at least one input, as encodeBatch gives.");
  }
  const { length } = inputs[0].ids;
  const uneven = inputs.findIndex(({ ids }) => ids.length !== length);
  if (uneven >= 0) {
    throw new TokenizerError(
      "invalid-option",
      phrase`Input ${uneven} has ${inputs[uneven].ids.length} tokens and input 0 has ${length}. Pad with ${option("padTo", "longest")}.`,
    );
  }
  function tensor(column: "ids" | "attentionMask" | "typeIds"): Tensor {
    const data = new BigInt64Array(inputs.length * length);
    let at = 0;
    for (const input of inputs) for (const value of input[column]) data[at++] = BigInt(value);
    return new Tensor("int64", data, [inputs.length, length]);
  }
  return { input_ids: tensor("ids"), attention_mask: tensor("attentionMask"), token_type_ids: tensor("typeIds") };
}
