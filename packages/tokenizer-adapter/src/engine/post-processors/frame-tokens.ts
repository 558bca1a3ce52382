import type { EncodeOptions, Encoding, InputLayout, LayoutPart } from "../../tokenizer.js";
import { check } from "../../tokenizer-error.js";
import { IDS_ONLY, WITH_WORD_IDS } from "../kernel/protocol.js";
import { countInCodePoints } from "../text/code-points.js";
import type { TokenList } from "../token-list.js";

/** The tokens as the caller gets them, with the special tokens that the layout puts around them. */
export function frameTokens(text: string, tokens: TokenList, layout: InputLayout, options: EncodeOptions): Encoding {
  if (options.addSpecialTokens !== false && layout.single.length > 1) addSpecialTokens(tokens, layout.single);
  const encoding = options.borrow ? viewsOf(tokens, options) : copyOf(tokens, options);
  if (encoding.offsets && options.offsetUnit !== undefined) {
    const unit = check.choice("offsetUnit", options.offsetUnit ?? "utf16", ["utf16", "codePoint"]);
    if (unit === "codePoint") countInCodePoints(text, encoding.offsets);
  }
  return encoding;
}

function addSpecialTokens(tokens: TokenList, parts: readonly LayoutPart[]): void {
  const first = parts.findIndex((part) => part.kind === "sequence");
  const count = tokens.extend(parts.length - 1);
  const { ids, offsets, wordIds, detail } = tokens;
  ids.copyWithin(first, 0, count);
  if (detail !== IDS_ONLY) offsets.copyWithin(2 * first, 0, 2 * count);
  if (detail === WITH_WORD_IDS) wordIds.copyWithin(first, 0, count);
  for (const [index, part] of parts.entries()) {
    if (part.kind !== "token") continue;
    const at = index < first ? index : index - 1 + count;
    ids[at] = part.id;
    offsets[2 * at] = 0;
    offsets[2 * at + 1] = 0;
    wordIds[at] = -1;
  }
}

type Columns = { -readonly [Key in keyof Encoding]: Encoding[Key] };

function viewsOf({ ids, offsets, wordIds, length }: TokenList, options: EncodeOptions): Encoding {
  const views: Columns = { ids: ids.subarray(0, length) };
  if (options.offsets) views.offsets = offsets.subarray(0, 2 * length);
  if (options.wordIds) views.wordIds = wordIds.subarray(0, length);
  return views;
}

/** Allocating costs more than copying, so the arrays are views of one buffer. */
function copyOf({ ids, offsets, wordIds, length }: TokenList, options: EncodeOptions): Encoding {
  if (!options.offsets && !options.wordIds) return { ids: ids.slice(0, length) };
  const columns = 1 + (options.offsets ? 2 : 0) + (options.wordIds ? 1 : 0);
  const buffer = new ArrayBuffer(4 * columns * length);
  const copy: Columns = { ids: new Int32Array(buffer, 0, length) };
  copy.ids.set(ids.subarray(0, length));
  if (options.offsets) {
    copy.offsets = new Uint32Array(buffer, 4 * length, 2 * length);
    copy.offsets.set(offsets.subarray(0, 2 * length));
  }
  if (options.wordIds) {
    copy.wordIds = new Int32Array(buffer, 4 * (columns - 1) * length, length);
    copy.wordIds.set(wordIds.subarray(0, length));
  }
  return copy;
}
