import type { EncodeOptions, Encoding, InputLayout } from "../../tokenizer.js";
import { check } from "../../tokenizer-error.js";
import { countInCodePoints } from "../text/code-points.js";
import type { TokenList } from "../token-list.js";

/** Copies the tokens out, with the special tokens that the layout puts around them. */
export function frameTokens(text: string, tokens: TokenList, layout: InputLayout, options: EncodeOptions): Encoding {
  const parts = options.addSpecialTokens === false ? undefined : layout.single;
  const length = tokens.length + (parts ? parts.length - 1 : 0);
  const first = parts ? parts.findIndex((part) => part.kind === "sequence") : 0;

  // Allocating costs more than copying, so the arrays are views of one buffer.
  const columns = 1 + (options.offsets ? 2 : 0) + (options.wordIds ? 1 : 0);
  const buffer = new ArrayBuffer(4 * columns * length);
  const ids = new Int32Array(buffer, 0, length);
  ids.set(tokens.ids.subarray(0, tokens.length), first);
  for (const [at, part] of parts?.entries() ?? []) {
    if (part.kind === "token") ids[at < first ? at : at - 1 + tokens.length] = part.id;
  }
  const encoding: { -readonly [Key in keyof Encoding]: Encoding[Key] } = { ids };
  if (options.offsets) {
    encoding.offsets = new Uint32Array(buffer, 4 * length, 2 * length);
    encoding.offsets.set(tokens.offsets.subarray(0, 2 * tokens.length), 2 * first);
    const unit = check.choice("offsetUnit", options.offsetUnit ?? "utf16", ["utf16", "codePoint"]);
    if (unit === "codePoint") countInCodePoints(text, encoding.offsets);
  }
  if (options.wordIds) {
    encoding.wordIds = new Int32Array(buffer, 4 * (columns - 1) * length, length).fill(-1);
    encoding.wordIds.set(tokens.wordIds.subarray(0, tokens.length), first);
  }
  return encoding;
}
