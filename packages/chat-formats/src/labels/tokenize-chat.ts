// The rule of the turns, on tokens. A sample's text is tokenized once, and the offsets carry its spans over. That is right
// as long as each prompt, tokenized alone, gives the same ids. Where one does not, because the reply's start would merge
// into its last token, the reply is tokenized as a continuation, and the sample ends there.
import { type Notice, option, phrase } from "@x/contracts";
import type { Tokenizer } from "@x/tokenizer-adapter";
import type { Message } from "../conversation.js";
import type { DataMark } from "../templates/origin.js";
import { type ChatEncoderOptions, splitsTurns } from "./chat-options.js";
import { inexact, type TurnSpan } from "./find-spans.js";
import { expandPictures, type PictureSpan } from "./pictures.js";
import type { ProbedTemplate } from "./probed-template.js";
import type { RenderedChat } from "./serve-turns.js";
import { TextTokenizer, type Tokens, tokenAt } from "./text-tokenizer.js";
import { TypedTokens } from "./typed-tokens.js";

/** A sample as tokens. The spans count tokens here. */
export interface TokenizedChat {
  /** They may go on beyond the sample. */
  readonly messages: readonly Message[];
  readonly ids: Int32Array;
  readonly spans: readonly TurnSpan[];
  readonly pictures: readonly PictureSpan[];
  readonly notices: readonly Notice[];
  /** If asked for: for each token, the message whose text or turn it is part of, or -1. */
  readonly messageIndices: Int32Array | undefined;
}

/** `skipped` counts the samples that are not built, since their prompts alone are over `maxLength`. */
export type TokenizeChat = (
  template: ProbedTemplate,
  chat: RenderedChat,
) => { chats: TokenizedChat[]; skipped: number };

export function createChatTokenizer(tokenizer: Tokenizer, options: ChatEncoderOptions): TokenizeChat {
  const typedTokens = options.parseSpecialTokens ? undefined : new TypedTokens(tokenizer);
  const texts = new TextTokenizer(tokenizer, typedTokens !== undefined);
  const { maxLength = Number.POSITIVE_INFINITY } = options;

  return (template, given) => {
    const expander = given.messages.some(({ images }) => images?.length) && options.pictures;
    const { chat, pictures } = expander ? expandPictures(given, expander) : { chat: given, pictures: [] };
    const { text, messages } = chat;
    const data = chat.marks.filter(({ start, end }) => start < end);
    const whole = texts.encode(text, data);
    const typed = typedTokens?.check(template, chat, data, whole) ?? [];
    const notices = typed.length > 0 ? [...chat.notices, ...typed] : chat.notices;

    /** `starts` are the first tokens of the spans, where they are known. `length` is that of the text in `tokens`. */
    function locate(
      tokens: Tokens,
      length: number,
      found: readonly TurnSpan[],
      starts: readonly (number | undefined)[],
    ): TokenizedChat {
      const { ids } = tokens;
      const edges = new TokenEdges(text, tokens.offsets);
      const spans = found.map((span, at): TurnSpan => {
        const { message, stop, closesThought } = span;
        const start = starts[at] ?? edges.start(span.start);
        const end = edges.end(span.end);
        edges.checkOverhang(span, start, end, data);
        if (stop !== undefined && texts.added.get(ids[end - 1]) !== stop) {
          const remedy = phrase`Remove what runs into it from the end of the turn, or use another ${option("template")}`;
          throw inexact(phrase`the stop token of turn ${message + 1} is not encoded as one token`, remedy);
        }
        const answerStart = span.answerStart === span.start ? start : Math.max(start, edges.start(span.answerStart));
        return { message, start, answerStart, end, stop, closesThought, isUnserved: starts[at] === undefined };
      });
      return {
        messages,
        ids,
        spans,
        pictures: pictures
          .filter(({ end }) => end <= length)
          .map(({ image, start, end }) => ({ image, start: edges.start(start), end: edges.end(end) })),
        notices,
        messageIndices: options.messageIndices ? findMessageIndices(ids.length, data, spans, edges) : undefined,
      };
    }

    const starts = chat.spans.map(({ start, isUnserved }) =>
      isUnserved ? undefined : texts.promptLength(text, data, whole, start),
    );
    if (!splitsTurns(options) || !starts.includes(undefined))
      return { chats: [locate(whole, text.length, chat.spans, starts)], skipped: 0 };

    const chats: TokenizedChat[] = [];
    let skipped = 0;
    let first = 0;
    for (const [at, span] of chat.spans.entries()) {
      if (starts[at] !== undefined && at < chat.spans.length - 1) continue;
      const spans = chat.spans.slice(first, at + 1);
      const known = starts.slice(first, at + 1);
      first = at + 1;
      if (tokenAt(whole.offsets, spans[0].start) > maxLength) skipped++;
      else if (starts[at] !== undefined) chats.push(locate(whole, text.length, spans, known));
      else {
        const { tokens, promptLength } = texts.encodeApart(text, data, span.start, span.end);
        chats.push(locate(tokens, span.end, spans, known.with(-1, promptLength)));
      }
    }
    return { chats, skipped };
  };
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
    const at = tokenAt(offsets, edge);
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
