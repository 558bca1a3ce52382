import { EXAMPLE_TOKENIZER } from "@x/testing";
import type { Tokenizer, TurnMarkers } from "@x/tokenizer-adapter";
import { loadTokenizer } from "@x/tokenizer-adapter/node";

export const tokenizer: Tokenizer = (await loadTokenizer(EXAMPLE_TOKENIZER)).withSpecialTokens({
  bos: "<s>",
  unk: "<unk>",
});

export const turnMarkers: TurnMarkers = {
  assistantHeaders: ["<|im_start|>assistant\n"],
  promptHeaders: ["<|im_start|>user\n"],
  stopTokens: ["<|im_end|>"],
};

/** A tokenized row from text in which braces mark what is trained, `U:` and `A:` are headers, and `$` ends a turn. */
export function rowOf(marked: string): { input_ids: number[]; labels: number[] } {
  const text = marked
    .replaceAll("U:", "<|im_start|>user\n")
    .replaceAll("A:", "<|im_start|>assistant\n")
    .replaceAll("$", "<|im_end|>");
  const parts = text.split(/[{}]/).map((part) => [...tokenizer.encode(part).ids]);
  return { input_ids: parts.flat(), labels: parts.flatMap((ids, at) => ids.map((id) => (at % 2 ? id : -100))) };
}
