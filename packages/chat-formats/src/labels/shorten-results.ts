// The option `maxToolTokens`: a longer result keeps its start and its end, where a command's purpose and outcome are.
import type { Tokenizer } from "@x/tokenizer-adapter";
import type { Message } from "../conversation.js";
import { copyWith } from "../formats/copy-with.js";

const GAP = "\n[...]\n";
/** Room for the gap and a little text, even if each byte is a token. */
export const LEAST_TOOL_TOKENS = 16;

const AS_TEXT = { addSpecialTokens: false, specialTokensAsText: true } as const;

/** Gives the message itself unless it is a result of more than `most` tokens. So to shorten it again changes nothing. */
export function shortenResult(message: Message, most: number, tokenizer: Tokenizer): Message {
  const { role, content, images } = message;
  if (role !== "tool") return message;
  const count = (text: string): number => tokenizer.encode(text, { ...AS_TEXT, borrow: true }).ids.length;
  if (count(content) <= most) return message;

  const { ids, offsets } = tokenizer.encode(content, { ...AS_TEXT, offsets: true });
  // Tokens may merge otherwise beside the gap, so the outcome is counted again.
  for (let room = most - count(GAP); ; room--) {
    const [before, after] = [Math.ceil(room / 2), Math.floor(room / 2)];
    // A token may hold a part of a character, and its offsets are then the whole character's.
    const start = before > 0 ? offsets[2 * before] : 0;
    const end = after > 0 ? Math.max(start, offsets[2 * (ids.length - after) - 1]) : content.length;
    const shortened = content.slice(0, start) + GAP + content.slice(end);
    if (room > 0 && count(shortened) > most) continue;
    const moved = (at: number): number => (at <= start ? at : start + GAP.length + Math.max(0, at - end));
    return copyWith(message, {
      content: shortened,
      ...(images && { images: images.map((image) => ({ ...image, at: moved(image.at) })) }),
    });
  }
}
