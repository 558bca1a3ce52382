import { EXAMPLE_TOKENIZER } from "@x/testing";
import type { Tokenizer, TurnMarkers } from "@x/tokenizer-adapter";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import { type AuditOptions, type AuditReport, createAuditor } from "../index.js";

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
export function rowOf(marked: string, model: Tokenizer = tokenizer): { input_ids: number[]; labels: number[] } {
  const text = marked
    .replaceAll("U:", "<|im_start|>user\n")
    .replaceAll("A:", "<|im_start|>assistant\n")
    .replaceAll("$", "<|im_end|>");
  const parts = text.split(/[{}]/).map((part) => [...model.encode(part, { addSpecialTokens: false }).ids]);
  return { input_ids: parts.flat(), labels: parts.flatMap((ids, at) => ids.map((id) => (at % 2 ? id : -100))) };
}

/** The report on some rows, under ChatML's markers unless the options say otherwise. */
export function audit(rows: readonly object[], options?: AuditOptions, model: Tokenizer = tokenizer): AuditReport {
  const auditor = createAuditor(model, { turnMarkers, ...options });
  for (const row of rows) auditor.add(row);
  return auditor.report();
}

/** Each finding as its check and its rows, such as `stop-untrained 1,4`. */
export function found(...given: Parameters<typeof audit>): string[] {
  return audit(...given).findings.map(({ check, rows }) => `${check} ${rows}`);
}
