// Where the parts of a window stand: `[CLS] question [SEP] context [SEP] [PAD]` for BERT, and
// `<pad> context <sep> question <sep> <cls>` for XLNet.
import type { Tokenizer } from "@x/tokenizer-adapter";
import { check, QaError } from "../qa-error.js";

export type PaddingSide = "left" | "right";

export interface PaddingOption {
  /** Where padding goes. On the left, the context also comes before the question. Default: the tokenizer's. */
  readonly paddingSide?: PaddingSide;
}

export function paddingSideOf({ config }: Tokenizer, { paddingSide }: PaddingOption): PaddingSide {
  return check.choice("paddingSide", paddingSide ?? config.paddingSide, ["left", "right"]);
}

/** Which text of the pair is the context. It comes first where padding does, so that CLS and the question stay put. */
export function contextSequence(paddingSide: PaddingSide): 0 | 1 {
  return paddingSide === "left" ? 0 : 1;
}

export function specialTokenCount(tokenizer: Tokenizer): number {
  return tokenizer.layout.pair.filter((part) => part.kind === "token").length;
}

/**
 * Makes the function that gives the position of CLS in a window. The pair template decides it, since a search for its id
 * would also find a `<cls>` that the context spells.
 */
export function clsLocator(
  tokenizer: Tokenizer,
  paddingSide: PaddingSide,
): (attentionMask: ArrayLike<number>, contextLength: number) => number {
  const before = tokenizer.layout.pair.slice(0, clsPart(tokenizer));
  const texts = before.filter((part) => part.kind === "sequence");
  const tokensBefore = before.length - texts.length;
  const afterContext = texts.some((part) => part.sequence === contextSequence(paddingSide));
  const afterQuestion = texts.some((part) => part.sequence !== contextSequence(paddingSide));
  const specials = specialTokenCount(tokenizer);

  return (attentionMask: ArrayLike<number>, contextLength: number): number => {
    let first = 0;
    while (first < attentionMask.length && !attentionMask[first]) first++;
    const position = first + tokensBefore + (afterContext ? contextLength : 0);
    if (!afterQuestion) return position;
    let end = attentionMask.length;
    while (end > first && !attentionMask[end - 1]) end--;
    return position + (end - first - specials - contextLength);
  };
}

/** A lone `tokenizer.json` gives no roles. Then CLS is the token of that name, or the one that opens the input. */
function clsPart(tokenizer: Tokenizer): number {
  const ids = tokenizer.layout.pair.map((part) => (part.kind === "token" ? part.id : undefined));
  const byRole = ids.findIndex((id) => id !== undefined && id === tokenizer.specialTokens.cls?.id);
  if (byRole >= 0) return byRole;
  const byName = ids.findIndex((id) => id !== undefined && /^\W+cls\W+$/i.test(tokenizer.idToToken(id) ?? ""));
  if (byName >= 0) return byName;
  if (ids[0] !== undefined) return 0;
  throw new QaError(
    "missing-special-token",
    "The tokenizer puts no CLS token in a pair of texts, and the intensive reader points at CLS to give no answer. " +
      "Use the tokenizer of an encoder, such as BERT, RoBERTa or XLNet.",
  );
}
