// A layout is the samples of a shape, with gaps for the data. Each sample is cut before each of its added tokens, across
// which no token reaches. A stretch without data has the same ids in every row. One with data is a block, and is tokenized
// once for each row, however many samples hold it.
//
//     text    <start>user↵Q<end>↵<start>bot↵⟦A<end>⟧↵
//     parts   block "<start>user↵" Q,  ids of "<end>↵",  block "<start>bot↵" A,  ids of "<end>↵"
//     span    from token 3 of the third part, to token 1 of the fourth
import type { Notice } from "@x/contracts";
import type { Tokenizer } from "@x/tokenizer-adapter";
import type { TurnSpan } from "./find-spans.js";
import type { RenderedChat } from "./serve-turns.js";
import { spaceAround } from "./shapes.js";
import type { TokenizedChat } from "./tokenize-chat.js";

/** The place of one piece of data, less the white space at its ends, and the template's text after it. */
interface Gap {
  readonly datum: number;
  readonly lead: number;
  readonly trail: number;
  readonly after: string;
}

export interface Block {
  /** The text up to the first gap. */
  readonly before: string;
  /** The last ends in the next added token, since that may take the white space before it. */
  readonly gaps: readonly Gap[];
  /** The id of that token, which belongs to the next part. */
  readonly closer: number | undefined;
  /** Whether it holds only tools and the system message, which many rows may share. */
  readonly isPreamble: boolean;
  /** The ids that it must start with, or else the data has merged with the text before it, and a span has moved. */
  head: Int32Array;
}

/** A place between tokens. */
export interface Edge {
  readonly part: number;
  readonly offset: number;
}

export interface SampleLayout {
  /** Each is ids, or the index of a block. */
  readonly parts: readonly (Int32Array | number)[];
  readonly spans: readonly (Omit<TurnSpan, EdgeName> & Record<EdgeName, Edge>)[];
  readonly notices: readonly Notice[];
  readonly messageCount: number;
}

export interface Layout {
  readonly blocks: readonly Block[];
  readonly samples: readonly SampleLayout[];
}

type EdgeName = "start" | "answerStart" | "end";

/** Where a piece of data stands in a sample's text. */
interface Placed extends Omit<Gap, "after"> {
  readonly start: number;
  readonly end: number;
  readonly isPreamble: boolean;
}

/** The tokens of one part, and where in the text its first gap starts. */
interface Stretch {
  readonly first: number;
  end: number;
  readonly block?: number;
  readonly gapStart: number;
}

/**
 * The layout of a stand-in's samples, which are given as text and as tokens. Nothing if the template has changed some
 * data, or if an edge of a span has data between it and the added token before it.
 */
export function findLayout(
  tokenizer: Tokenizer,
  anchors: ReadonlyMap<number, string>,
  data: readonly string[],
  standIns: readonly { readonly rendered: RenderedChat; readonly tokenized: TokenizedChat }[],
): Layout | undefined {
  const blocks: Block[] = [];
  const blockTexts: string[] = [];
  const samples: SampleLayout[] = [];
  for (const { rendered, tokenized } of standIns) {
    const { text } = rendered;
    const placed = placeData(rendered, data);
    const { ids, offsets } = tokenizer.encode(text, { addSpecialTokens: false, offsets: true });
    if (!placed || ids.length !== tokenized.ids.length) return undefined;

    const stretches: Stretch[] = [];
    const startOf = (token: number): number => text.indexOf(anchors.get(ids[token]) ?? "", offsets[2 * token]);
    for (let first = 0, end = 1; first < ids.length; first = end++) {
      while (end < ids.length && !anchors.has(ids[end])) end++;
      const closer = end < ids.length ? ids[end] : undefined;
      const from = first === 0 ? 0 : startOf(first);
      const to = closer === undefined ? text.length : startOf(end) + (anchors.get(closer) as string).length;
      const inside = placed.filter(({ start }) => from <= start && start < to);
      const last = stretches.at(-1);
      if (inside.length > 0) {
        if (!blockTexts.includes(text.slice(from, to))) {
          blockTexts.push(text.slice(from, to));
          blocks.push({
            before: text.slice(from, inside[0].start),
            gaps: inside.map(({ datum, lead, trail, end }, at) => {
              return { datum, lead, trail, after: text.slice(end, inside[at + 1]?.start ?? to) };
            }),
            closer,
            isPreamble: inside.every(({ isPreamble }) => isPreamble),
            head: ids.slice(first, anchors.has(ids[first]) ? first + 1 : first),
          });
        }
        stretches.push({ first, end, block: blockTexts.indexOf(text.slice(from, to)), gapStart: inside[0].start });
      } else if (last && last.block === undefined) last.end = end;
      else stretches.push({ first, end, gapStart: text.length });
    }

    /** `token` is the edge in tokens, and `position` in the text. */
    function edgeAt(token: number, position: number): Edge | undefined {
      const part = stretches.findIndex(({ end }) => token <= end);
      const { first, block, gapStart } = stretches[part];
      if (block === undefined) return { part, offset: token - first };
      const reached = token === 0 ? 0 : offsets[2 * token - 1];
      if (reached < position || reached > gapStart) return undefined;
      if (token - first > blocks[block].head.length) blocks[block].head = ids.slice(first, token);
      return { part, offset: token - first };
    }

    const spans: SampleLayout["spans"][number][] = [];
    for (const [at, span] of tokenized.spans.entries()) {
      const [start, answerStart, end] = EDGE_NAMES.map((name) => edgeAt(span[name], rendered.spans[at][name]));
      if (!start || !answerStart || !end) return undefined;
      spans.push({ ...span, start, answerStart, end });
    }
    const parts = stretches.map(({ first, end, block }) => block ?? ids.slice(first, end));
    samples.push({ parts, spans, notices: tokenized.notices, messageCount: tokenized.messages.length });
  }
  return { blocks, samples };
}

const EDGE_NAMES: readonly EdgeName[] = ["start", "answerStart", "end"];

/** Nothing if some mark is not a whole piece of data. White space is part of the shape, so it needs no gap. */
function placeData({ text, marks, messages }: RenderedChat, data: readonly string[]): Placed[] | undefined {
  const cores = data.map((datum) => {
    const { lead, trail } = spaceAround(datum);
    return { lead, trail, core: datum.slice(lead, datum.length - trail) };
  });
  const placed: Placed[] = [];
  for (const mark of marks) {
    const space = spaceAround(text.slice(mark.start, mark.end));
    const [start, end] = [mark.start + space.lead, mark.end - space.trail];
    if (start === end) continue;
    const datum = cores.findIndex(({ core }) => core === text.slice(start, end));
    if (datum < 0) return undefined;
    const { field, message } = mark.source;
    const isPreamble = field === "tool" || (message === 0 && messages[0].role === "system");
    placed.push({ datum, lead: cores[datum].lead, trail: cores[datum].trail, start, end, isPreamble });
  }
  return placed;
}
