// Rows for token classification have the columns of a causal model's, so only their values tell them apart.
//
//     ids      [CLS] rome fell [SEP]
//     classes   -100    1    0  -100        small numbers, on words
//     causal    -100 rome fell [SEP]        the row's own ids, even where a slip has moved them
import { IGNORED_LABEL } from "@x/contracts";
import type { Tokenizer } from "@x/tokenizer-adapter";
import { markedIds } from "./marked-ids.js";
import type { Sequence } from "./sequence.js";

/** Even tags of morphology have fewer classes, while nearly every text has a token with a higher id. */
const MOST_CLASSES = 1000;

/** Whether the labels are classes. A mask of ones and zeros is not taken for them, as it covers special tokens too. */
export function hasClassLabels(tokenizer: Tokenizer, { ids, labels, attentionMask, mismatch }: Sequence): boolean {
  if (!labels || mismatch) return false;
  const { specials } = markedIds(tokenizer);
  const classes: number[] = [];
  for (let at = 0; at < ids.length; at++) {
    if (labels[at] === IGNORED_LABEL || attentionMask?.[at] === 0) continue;
    const isOnWord = !specials.has(ids[at]) || ids[at] === tokenizer.specialTokens.unk?.id;
    if (labels[at] < 0 || labels[at] >= MOST_CLASSES || !isOnWord) return false;
    classes.push(labels[at]);
  }
  // A class may happen to be the id of a token in the row, as 0 is both "O" and GPT-2's "!".
  const isShiftedBy = (shift: number): boolean =>
    labels.every((label, at) => label === IGNORED_LABEL || label === (ids[at + shift] ?? label));
  const own = new Set(ids);
  if (!classes.every((label) => own.has(label))) return classes.length > 0;
  return new Set(classes).size <= 2 && ![0, 1, -1].some(isShiftedBy);
}
