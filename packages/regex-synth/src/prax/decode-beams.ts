import { RegexError } from "../regex-error.js";
import { byT5, EOS_ID, FIRST_BYTE_ID, FIRST_EXTRA_ID } from "./byt5.js";

/** Options of `decodeBeams`. */
export interface DecodeBeamsOptions {
  /** Leave out padding, EOS, unknown and negative ids, which are otherwise written like `<1>`. Default: true. */
  readonly skipSpecialTokens?: boolean;
  /** Leave out every `<extra_id_N>`. Default: false. */
  readonly skipPositionTokens?: boolean;
  /** Ignore what follows the first EOS. Default: false. */
  readonly stopAtEos?: boolean;
}

function decodeBeam(beam: ArrayLike<number | bigint>, options: DecodeBeamsOptions): string {
  const { skipSpecialTokens = true, skipPositionTokens = false, stopAtEos = false } = options;
  const tokenizer = byT5();
  const decoder = tokenizer.createDecoder();
  let text = "";
  for (const id of Array.from(beam, Number)) {
    if (!Number.isInteger(id) || id >= tokenizer.vocabSize) {
      throw new RegexError("unknown-id", `The id ${id} is not one of ByT5's, which end at ${tokenizer.vocabSize - 1}.`);
    }
    if (id < FIRST_BYTE_ID) text += skipSpecialTokens ? "" : `${decoder.end()}<${id}>`;
    else if (id < FIRST_EXTRA_ID || !skipPositionTokens) text += decoder.push(id);
    if (stopAtEos && id === EOS_ID) break;
  }
  return text + decoder.end();
}

/**
 * The text of each beam of each input, from a ByT5 model's ids. Bytes that are not UTF-8 become U+FFFD.
 *
 * @example
 * decodeBeams([[[0, 100, 46, 1], [0, 198, 172, 1]]]); // [["a+", "é"]]
 */
export function decodeBeams(
  outputs: readonly (readonly ArrayLike<number | bigint>[])[],
  options: DecodeBeamsOptions = {},
): string[][] {
  return outputs.map((beams) => beams.map((beam) => decodeBeam(beam, options)));
}
