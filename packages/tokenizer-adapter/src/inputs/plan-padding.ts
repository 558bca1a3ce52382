import type { Tokenizer } from "../tokenizer.js";
import { TokenizerError } from "../tokenizer-error.js";
import { checkChoice, checkCount } from "./check-option.js";

/** How inputs are filled up to one length. */
export interface PaddingOptions {
  /** A length, or that of the longest input of the call. Longer inputs stay as they are. Default: no padding. */
  readonly padTo?: number | "longest";
  /** Round the padded length up to a multiple of this. Alone, it implies `padTo: "longest"`. */
  readonly padToMultipleOf?: number;
  /** Default: the tokenizer's. */
  readonly paddingSide?: "left" | "right";
  /** Default: the id of the tokenizer's pad token. */
  readonly padId?: number;
  /** The type id of padding. Default: 0, or 3 for XLNet. */
  readonly padTypeId?: number;
}

export interface Padding {
  readonly length: number;
  readonly onLeft: boolean;
  readonly id: number;
  readonly typeId: number;
}

const MAX_PADDED_LENGTH = 2 ** 24;
const NO_PADDING: Padding = { length: 0, onLeft: false, id: 0, typeId: 0 };

export function planPadding(tokenizer: Tokenizer, longest: number, options: PaddingOptions): Padding {
  if (options.padTo === undefined && options.padToMultipleOf === undefined) return NO_PADDING;
  const { config, specialTokens, vocabSize } = tokenizer;
  const { padTo = "longest", padToMultipleOf = 1, paddingSide = config.paddingSide } = options;
  const id = options.padId ?? specialTokens.pad?.id;
  if (id === undefined) {
    throw new TokenizerError(
      "unknown-token",
      "The tokenizer has no pad token. Give padId, or get one from initTokenizer or expandSpecialTokens.",
    );
  }
  const length = padTo === "longest" ? longest : checkCount("padTo", padTo, 0, MAX_PADDED_LENGTH);
  const multiple = checkCount("padToMultipleOf", padToMultipleOf, 1, MAX_PADDED_LENGTH);
  return {
    length: Math.ceil(length / multiple) * multiple,
    onLeft: checkChoice("paddingSide", paddingSide, ["left", "right"]) === "left",
    id: checkCount("padId", id, 0, vocabSize - 1),
    typeId: checkCount("padTypeId", options.padTypeId ?? (config.tokenizerClass?.startsWith("XLNet") ? 3 : 0), 0, 255),
  };
}
