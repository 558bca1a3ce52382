import type { Tokenizer } from "@x/tokenizer-adapter";
import { ChatError } from "../chat-error.js";
import type { DataMark } from "../templates/origin.js";
import { inexact, type TurnSpan } from "./find-spans.js";
import type { Layout } from "./lay-out.js";

export const SPECIAL_TEXT = "a message spells a special token, which stays text";

/** A layout as tokens. The spans count tokens here. */
export interface TokenLayout {
  readonly ids: Int32Array;
  readonly spans: readonly TurnSpan[];
  readonly warnings: readonly string[];
  /** For each token, the message whose text or turn it is part of, or -1. */
  messageIndices(): Int32Array;
}

/** Makes the function that tokenizes a layout once, and maps its spans through the offsets. */
export function createLayoutTokenizer(
  tokenizer: Tokenizer,
  parsesSpecialTokens: boolean,
): (layout: Layout) => TokenLayout {
  const added = new Map(tokenizer.addedTokens.map((token) => [token.id, token]));
  const specials = tokenizer.addedTokens.filter(({ special }) => special).map(({ text }) => text);
  const spellsSpecial = new RegExp(
    specials.map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|") || "(?!)",
  );
  const lowestAddedId = tokenizer.addedTokens.reduce(
    (lowest, { id }) => Math.min(lowest, id),
    Number.POSITIVE_INFINITY,
  );

  /** Some tokens cannot be kept as text: those that are not marked special, and those that the model itself spells. */
  function checkTypedTokens(
    { text, style: { markers } }: Layout,
    data: readonly DataMark[],
    ids: Int32Array,
    offsets: Uint32Array,
  ): void {
    for (const { start, end } of data) {
      for (let at = firstEndingAfter(offsets, start); at < ids.length && offsets[2 * at + 1] <= end; at++) {
        const token = ids[at] >= lowestAddedId ? added.get(ids[at]) : undefined;
        if (
          !token ||
          offsets[2 * at] < start ||
          !token.text.trim() ||
          text.slice(offsets[2 * at], offsets[2 * at + 1]).trim() !== token.text
        )
          continue;
        const opensTurn = [...markers.assistantHeaders, ...markers.promptHeaders].some((header) =>
          header.startsWith(token.text),
        );
        if (!token.special && !opensTurn && !markers.stopTokens.includes(token.text)) continue;
        const remedy = "Remove it, or let it be the token with parseSpecialTokens (--parse-special-tokens)";
        throw new ChatError(
          "unsupported-content",
          `a message spells ${token.text}, which this tokenizer cannot keep as text. ${remedy}`,
        );
      }
    }
  }

  return (layout) => {
    const { text } = layout;
    const data = layout.marks.filter(({ start, end }) => start < end);
    const { ids, offsets } = tokenizer.encode(text, {
      addSpecialTokens: false,
      offsets: true,
      specialTokensAsText: !parsesSpecialTokens && data,
    });
    if (!parsesSpecialTokens) checkTypedTokens(layout, data, ids, offsets);
    const hasSpecialText =
      !parsesSpecialTokens && data.some(({ start, end }) => spellsSpecial.test(text.slice(start, end)));

    /** The first token that belongs to the right of an edge. One across it goes to the side that has its visible text. */
    function tokenAt(edge: number, tieGoesRight: boolean): number {
      const at = firstEndingAfter(offsets, edge);
      if (at === ids.length || offsets[2 * at] >= edge) return at;
      const isVisibleLeft = text.slice(offsets[2 * at], edge).trim() !== "";
      const isVisibleRight = text.slice(edge, offsets[2 * at + 1]).trim() !== "";
      return (isVisibleLeft === isVisibleRight ? tieGoesRight : isVisibleRight) ? at : at + 1;
    }

    const spans = layout.spans.map((span): TurnSpan => {
      const [start, end] = [tokenAt(span.start, true), tokenAt(span.end, false)];
      checkEdges(span, text, data, offsets[2 * start], offsets[2 * end - 1]);
      if (span.stop !== undefined && added.get(ids[end - 1])?.text !== span.stop) {
        throw inexact(`the stop token of turn ${span.message + 1} is not encoded as one token`);
      }
      return {
        ...span,
        start,
        answerStart: span.answerStart === span.start ? start : tokenAt(span.answerStart, true),
        end,
      };
    });

    function messageIndices(): Int32Array {
      const indices = new Int32Array(ids.length).fill(-1);
      for (const { start, end, source } of data)
        indices.fill(source.message, tokenAt(start, true), tokenAt(end, false));
      for (const { message, start, end } of spans) indices.fill(message, start, end);
      return indices;
    }

    return {
      ids,
      spans,
      warnings: hasSpecialText ? [...layout.warnings, SPECIAL_TEXT] : layout.warnings,
      messageIndices,
    };
  };
}

/** The tokens at a span's ends may reach past it, but not into another message's words. */
function checkEdges(
  span: TurnSpan,
  text: string,
  data: readonly DataMark[],
  reachStart: number,
  reachEnd: number,
): void {
  for (const [start, end] of [
    [reachStart, span.start],
    [span.end, reachEnd],
  ]) {
    if (!(start < end) || !text.slice(start, end).trim()) continue;
    if (!data.some((mark) => text.slice(Math.max(mark.start, start), Math.min(mark.end, end)).trim())) continue;
    throw inexact(`one token holds text of both turn ${span.message + 1} and its neighbour`);
  }
}

function firstEndingAfter(offsets: Uint32Array, position: number): number {
  let low = 0;
  for (let high = offsets.length / 2; low < high; ) {
    const middle = (low + high) >> 1;
    if (offsets[2 * middle + 1] <= position) low = middle + 1;
    else high = middle;
  }
  return low;
}
