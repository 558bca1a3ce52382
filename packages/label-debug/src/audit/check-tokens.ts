import type { Tokenizer } from "@x/tokenizer-adapter";
import { IGNORED, type Sequence, splitExamples, type TokenRange } from "../rows/sequence.js";
import type { TurnChecker } from "./check-turns.js";
import type { Flag } from "./checks.js";

/** The tokens of a sequence that are not padding, and how many of them are trained. */
export interface SequenceSize {
  readonly length: number;
  readonly trained: number;
}

export function checkSequence(
  tokenizer: Tokenizer,
  turns: TurnChecker | undefined,
  sequence: Sequence,
  flag: Flag,
): SequenceSize {
  const { ids, labels } = sequence;
  checkIds(tokenizer, sequence, flag);
  if (sequence.mismatch) {
    flag("length-mismatch", ids.length, ids.length);
    return { length: ids.length, trained: 0 };
  }
  const content = withoutPadding(tokenizer, sequence);
  const { start, end } = content;
  const examples = splitExamples(sequence, content);
  const bos = tokenizer.specialTokens.bos?.id;
  for (const { start: first } of examples)
    if (ids[first] === bos && ids[first + 1] === bos) flag("double-bos", first, first + 2);
  if (!labels) return { length: end - start, trained: 0 };

  let trained = 0;
  let firstOdd = -1;
  for (let at = 0; at < ids.length; at++) {
    if (labels[at] === IGNORED) continue;
    if (at < start || at >= end || sequence.attentionMask?.[at] === 0)
      flag("padding-trained", at, at < start ? start : ids.length);
    else trained++;
    if (labels[at] === ids[at]) continue;
    if (labels[at] < 0 || labels[at] >= tokenizer.vocabSize) flag("id-out-of-range", at, at + 1);
    else if (firstOdd < 0) firstOdd = at;
  }
  if (trained === 0) flag("no-trained-tokens", end, end);
  else if (firstOdd >= 0) flag("labels-shifted", firstOdd, firstOdd + 1);
  else for (const example of examples) turns?.check(ids, labels, example, flag);
  return { length: end - start, trained };
}

function checkIds(
  { vocabSize, specialTokens: { unk, bos, eos, pad } }: Tokenizer,
  { ids }: Sequence,
  flag: Flag,
): void {
  // GPT-2 has one token for all these roles, and many fine-tunes pad with the unknown token.
  const unknownId = unk && ![bos, eos, pad].some((other) => other?.id === unk.id) ? unk.id : -1;
  for (let at = 0; at < ids.length; at++) {
    if (ids[at] < 0 || ids[at] >= vocabSize) flag("id-out-of-range", at, at + 1);
    else if (ids[at] === unknownId) flag("unknown-tokens", at, at + 1);
  }
}

/** By the attention mask or, without one, by the run of pad tokens at the end, whose first may be the real EOS. */
function withoutPadding({ specialTokens: { pad, eos } }: Tokenizer, { ids, attentionMask }: Sequence): TokenRange {
  let start = 0;
  let end = ids.length;
  if (attentionMask) {
    while (start < end && attentionMask[start] === 0) start++;
    while (start < end && attentionMask[end - 1] === 0) end--;
    return { start, end };
  }
  while (start < end && ids[end - 1] === pad?.id) end--;
  return { start, end: pad?.id === eos?.id ? Math.min(ids.length, end + 1) : end };
}
