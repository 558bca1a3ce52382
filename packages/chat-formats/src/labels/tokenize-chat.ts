// The text is tokenized once, whole, as a server would tokenize it. The offsets then carry spans from characters to tokens.

import { type Notice, option, phrase } from "@x/contracts";
import type { Tokenizer } from "@x/tokenizer-adapter";
import type { Message } from "../conversation.js";
import type { DataMark } from "../templates/origin.js";
import type { ChatEncoderOptions } from "./chat-options.js";
import { inexact, type ProbedTemplate, type TurnSpan } from "./find-spans.js";
import { expandPictures, type PictureSpan } from "./pictures.js";
import type { RenderedChat } from "./render-chat.js";
import { TypedTokens } from "./typed-tokens.js";

/** A rendered conversation as tokens. The spans count tokens here. */
export interface TokenizedChat {
  readonly messages: readonly Message[];
  /** Borrowed from the tokenizer, so good only until its next call. */
  readonly ids: Int32Array;
  readonly spans: readonly TurnSpan[];
  readonly pictures: readonly PictureSpan[];
  readonly notices: readonly Notice[];
  /** If asked for: for each token, the message whose text or turn it is part of, or -1. */
  readonly messageIndices: Int32Array | undefined;
}

export type TokenizeChat = (template: ProbedTemplate, chat: RenderedChat) => TokenizedChat;

export function createChatTokenizer(tokenizer: Tokenizer, options: ChatEncoderOptions): TokenizeChat {
  const typedTokens = options.parseSpecialTokens ? undefined : new TypedTokens(tokenizer);
  const addedTexts = new Map(tokenizer.addedTokens.map(({ id, text }) => [id, text]));

  return (template, given) => {
    const expander = given.messages.some(({ images }) => images?.length) && options.pictures;
    const { chat, pictures } = expander ? expandPictures(given, expander) : { chat: given, pictures: [] };
    const data = chat.marks.filter(({ start, end }) => start < end);
    const specialTokensAsText = typedTokens !== undefined && data;
    const encoding = tokenizer.encode(chat.text, {
      addSpecialTokens: false,
      offsets: true,
      specialTokensAsText,
      borrow: true,
    });
    const typed = typedTokens?.check(template, chat, data, encoding) ?? [];
    const { ids } = encoding;
    const edges = new TokenEdges(chat.text, encoding.offsets);

    const spans = chat.spans.map((span): TurnSpan => {
      const { message, stop } = span;
      const start = edges.start(span.start);
      const end = edges.end(span.end);
      edges.checkOverhang(span, start, end, data);
      if (stop !== undefined && addedTexts.get(ids[end - 1]) !== stop) {
        const remedy = phrase`Remove what runs into it from the end of the turn, or use another ${option("template")}`;
        throw inexact(phrase`the stop token of turn ${message + 1} is not encoded as one token`, remedy);
      }
      return {
        message,
        start,
        answerStart: span.answerStart === span.start ? start : edges.start(span.answerStart),
        end,
        stop,
      };
    });

    return {
      messages: chat.messages,
      ids,
      spans,
      pictures: pictures.map(({ image, start, end }) => ({ image, start: edges.start(start), end: edges.end(end) })),
      notices: typed.length > 0 ? [...chat.notices, ...typed] : chat.notices,
      messageIndices: options.messageIndices ? findMessageIndices(ids.length, data, spans, edges) : undefined,
    };
  };
}

export function withOwnIds(chat: TokenizedChat): TokenizedChat {
  return { ...chat, ids: chat.ids.slice() };
}

function findMessageIndices(
  length: number,
  data: readonly DataMark[],
  spans: readonly TurnSpan[],
  edges: TokenEdges,
): Int32Array {
  const indices = new Int32Array(length).fill(-1);
  for (const { start, end, source } of data) indices.fill(source.message, edges.start(start), edges.end(end));
  for (const { message, start, end } of spans) indices.fill(message, start, end);
  return indices;
}

/** Turns the edges of a stretch of text into edges between tokens. */
class TokenEdges {
  constructor(
    private readonly text: string,
    private readonly offsets: Uint32Array,
  ) {}

  start(position: number): number {
    return this.firstTokenAfter(position, true);
  }

  end(position: number): number {
    return this.firstTokenAfter(position, false);
  }

  /**
   * The token across an edge: it goes to the side that has its visible text, and if both or neither do, into the span.
   *
   *     text    Bot: ⟦Yes
   *     tokens  `Bot` `:` ` Yes`
   *     gives   `Bot` `:` ⟦` Yes`
   */
  private firstTokenAfter(edge: number, tieGoesRight: boolean): number {
    const { text, offsets } = this;
    let at = 0;
    for (let high = offsets.length / 2; at < high; ) {
      const middle = (at + high) >> 1;
      if (offsets[2 * middle + 1] <= edge) at = middle + 1;
      else high = middle;
    }
    if (2 * at === offsets.length || offsets[2 * at] >= edge) return at;
    const isVisibleLeft = text.slice(offsets[2 * at], edge).trim() !== "";
    const isVisibleRight = text.slice(edge, offsets[2 * at + 1]).trim() !== "";
    return (isVisibleLeft === isVisibleRight ? tieGoesRight : isVisibleRight) ? at : at + 1;
  }

  /** The tokens `first` to `end` may hang over their span, but not into another message's words. */
  checkOverhang(span: TurnSpan, first: number, end: number, data: readonly DataMark[]): void {
    if (
      this.holdsData(this.offsets[2 * first], span.start, data) ||
      this.holdsData(span.end, this.offsets[2 * end - 1], data)
    )
      throw inexact(phrase`one token holds text of both turn ${span.message + 1} and its neighbour`);
  }

  private holdsData(start: number, end: number, data: readonly DataMark[]): boolean {
    if (!(start < end) || !this.text.slice(start, end).trim()) return false;
    return data.some((mark) => this.text.slice(Math.max(mark.start, start), Math.min(mark.end, end)).trim());
  }
}
