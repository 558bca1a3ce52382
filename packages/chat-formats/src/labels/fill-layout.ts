// From a layout and a row's data to the row's samples. Only the blocks are tokenized, and all else is copied.
import { allocateIds, withRoom } from "@x/contracts";
import type { Tokenizer, Utf16Span } from "@x/tokenizer-adapter";
import type { Message } from "../conversation.js";
import type { ChatEncoderOptions } from "./chat-options.js";
import type { TurnSpan } from "./find-spans.js";
import type { Block, Layout } from "./layout.js";
import type { TokenizedChat } from "./tokenize-chat.js";

/** How much text the preambles that are remembered may have in all. */
const PREAMBLE_CHARACTERS = 2 ** 20;
const NO_PICTURES: TokenizedChat["pictures"] = [];

/** The same text has other ids if a special token's text is data in one row, and the template's own in another. */
interface Preamble {
  readonly spans: readonly Utf16Span[];
  readonly ids: Int32Array;
}

export class LayoutFiller {
  /** The ids of the row's blocks, one after another. */
  private buffer = new Int32Array(0);
  private readonly preambles = new Map<string, Preamble>();
  private preambleCharacters = 0;

  constructor(
    private readonly tokenizer: Tokenizer,
    private readonly options: Pick<ChatEncoderOptions, "parseSpecialTokens" | "pooled">,
  ) {}

  /** Nothing if some data has merged with the template's text at the edge of a span. */
  fill(
    { blocks, samples }: Layout,
    data: readonly string[],
    messages: readonly Message[],
  ): TokenizedChat[] | undefined {
    const bounds = [0];
    for (let at = 0; at < blocks.length; at++) {
      const { head, closer } = blocks[at];
      const ids = this.tokenize(blocks[at], data);
      for (let token = 0; token < head.length; token++) if (ids[token] !== head[token]) return undefined;
      if (closer !== undefined && ids[ids.length - 1] !== closer) return undefined;
      this.buffer = withRoom(this.buffer, bounds[at] + ids.length);
      this.buffer.set(ids, bounds[at]);
      bounds.push(bounds[at] + ids.length - (closer === undefined ? 0 : 1));
    }

    const chats: TokenizedChat[] = [];
    for (const sample of samples) {
      const starts: number[] = [];
      let length = 0;
      for (const part of sample.parts) {
        starts.push(length);
        length += typeof part === "number" ? bounds[part + 1] - bounds[part] : part.length;
      }
      const ids = allocateIds(length, this.options.pooled);
      for (let at = 0; at < starts.length; at++) {
        const part = sample.parts[at];
        if (typeof part === "number") ids.set(this.buffer.subarray(bounds[part], bounds[part + 1]), starts[at]);
        else for (let token = 0; token < part.length; token++) ids[starts[at] + token] = part[token];
      }
      const spans: TurnSpan[] = [];
      for (const { message, start, answerStart, end, stop, closesThought, isUnserved } of sample.spans)
        spans.push({
          message,
          start: starts[start.part] + start.offset,
          answerStart: starts[answerStart.part] + answerStart.offset,
          end: starts[end.part] + end.offset,
          stop,
          closesThought,
          isUnserved,
        });
      chats.push({
        messages,
        ids,
        spans,
        pictures: NO_PICTURES,
        notices: sample.notices,
        messageIndices: undefined,
      });
    }
    return chats;
  }

  /** The ids are good until the tokenizer's next call. */
  private tokenize({ before, gaps, isPreamble }: Block, data: readonly string[]): Int32Array {
    let text = before;
    const spans: Utf16Span[] = [];
    for (const { datum, lead, trail, after } of gaps) {
      const core = data[datum].slice(lead, data[datum].length - trail);
      spans.push({ start: text.length, end: text.length + core.length });
      text += core + after;
    }
    const known = isPreamble ? this.preambles.get(text) : undefined;
    if (known && areSame(known.spans, spans)) return known.ids;
    const specialTokensAsText = !this.options.parseSpecialTokens && spans;
    const { ids } = this.tokenizer.encode(text, { addSpecialTokens: false, specialTokensAsText, borrow: true });
    if (isPreamble) this.remember(text, { spans, ids: ids.slice() });
    return ids;
  }

  private remember(text: string, preamble: Preamble): void {
    this.preambleCharacters += text.length;
    if (this.preambleCharacters > PREAMBLE_CHARACTERS) {
      this.preambles.clear();
      this.preambleCharacters = text.length;
    }
    this.preambles.set(text, preamble);
  }
}

function areSame(spans: readonly Utf16Span[], others: readonly Utf16Span[]): boolean {
  if (spans.length !== others.length) return false;
  for (let at = 0; at < spans.length; at++)
    if (spans[at].start !== others[at].start || spans[at].end !== others[at].end) return false;
  return true;
}
