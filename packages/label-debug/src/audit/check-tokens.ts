// The checks that look at one token at a time. Where a sequence passes them, its turns are checked too.
import { IGNORED_LABEL } from "@x/contracts";
import type { Tokenizer } from "@x/tokenizer-adapter";
import { splitExamples } from "../rows/read-row.js";
import type { Sequence, TokenRange } from "../rows/sequence.js";
import type { TurnChecker } from "./check-turns.js";
import type { Flag } from "./checks.js";

/** What the checks know of the model. */
export interface AuditedModel {
  readonly tokenizer: Tokenizer;
  readonly pictureIds: ReadonlySet<number>;
  readonly maxLength: number;
  readonly turns?: TurnChecker;
}

/** What checking a sequence learnt about it. Padding is not counted. */
export interface SequenceFacts {
  readonly length: number;
  readonly trained: number;
  /** It holds text that is trained whole and has no turns, as in pre-training. */
  readonly isPlainText?: boolean;
}

export function checkSequence(model: AuditedModel, sequence: Sequence, flag: Flag): SequenceFacts {
  const { tokenizer, pictureIds, turns } = model;
  const { ids, labels } = sequence;
  checkIds(tokenizer, ids, flag);
  if (sequence.mismatch) {
    flag("length-mismatch", ids.length, ids.length);
    return { length: ids.length, trained: 0 };
  }
  const content = withoutPadding(tokenizer, sequence);
  const length = content.end - content.start;
  const examples = splitExamples(sequence, content);
  const { bos, eos } = tokenizer.specialTokens;
  // Where one token is both, a block of documents may start with one's EOS and the next one's BOS.
  const mayStartWithEos = !labels && bos?.id === eos?.id;
  for (const { start, end } of examples) {
    const hasTwoBos = bos && ids[start] === bos.id && ids[start + 1] === bos.id;
    if (hasTwoBos && !mayStartWithEos) flag("double-bos", start, start + 2);
    if (pictureIds.has(ids[end - 1]) && ids[end - 2] === ids[end - 1]) flag("picture-cut-off", end - 1, end);
  }
  if (!labels) return { length, trained: 0 };

  const { trained, firstOdd } = checkLabels(model, sequence, labels, content, flag);
  let isPlainText = false;
  if (trained === 0) flag("no-trained-tokens", content.end, content.end);
  else if (sequence.hasClasses) return { length, trained };
  else if (firstOdd >= 0) flag("labels-shifted", firstOdd, firstOdd + 1);
  else if (turns) {
    for (const example of examples) {
      if (turns.isPlainText({ ids, labels, ...example })) isPlainText = true;
      else turns.check({ ids, labels, ...example }, flag);
    }
  }
  return { length, trained, isPlainText };
}

function checkIds({ vocabSize, specialTokens: { unk, bos, eos, pad } }: Tokenizer, ids: Int32Array, flag: Flag): void {
  // GPT-2 has one token for all these roles, and many fine-tunes pad with the unknown token.
  const unknownId = unk && ![bos, eos, pad].some((other) => other?.id === unk.id) ? unk.id : -1;
  for (let at = 0; at < ids.length; at++) {
    if (ids[at] < 0 || ids[at] >= vocabSize) flag("id-out-of-range", at, at + 1);
    else if (ids[at] === unknownId) flag("unknown-tokens", at, at + 1);
  }
}

/** Counts the trained tokens, and finds the first label that is neither masked nor its own token. */
function checkLabels(
  { tokenizer, pictureIds }: AuditedModel,
  { ids, attentionMask, hasClasses }: Sequence,
  labels: Int32Array,
  { start, end }: TokenRange,
  flag: Flag,
): { trained: number; firstOdd: number } {
  const lowestPictureId = Math.min(...pictureIds);
  let trained = 0;
  let firstOdd = -1;
  let pictureEnd = 0;
  for (let at = 0; at < ids.length; at++) {
    const label = labels[at];
    if (label === IGNORED_LABEL) continue;
    const isPadding = at < start || at >= end || attentionMask?.[at] === 0;
    if (isPadding) flag("padding-trained", at, at < start ? start : ids.length);
    else trained++;
    if (hasClasses) continue;
    if (label >= lowestPictureId && pictureEnd === 0 && pictureIds.has(label)) {
      for (pictureEnd = at + 1; pictureIds.has(labels[pictureEnd]); ) pictureEnd++;
      flag("picture-trained", at, pictureEnd);
    }
    if (label === ids[at]) continue;
    if (label < 0 || label >= tokenizer.vocabSize) flag("id-out-of-range", at, at + 1);
    else if (firstOdd < 0) firstOdd = at;
  }
  return { trained, firstOdd };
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
