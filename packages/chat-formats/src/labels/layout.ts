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
import { isAnchor, type Tokens } from "./text-tokenizer.js";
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
interface Edge {
  readonly part: number;
  readonly offset: number;
}

const EDGES = ["start", "answerStart", "end"] as const;

type SpanLayout = Omit<TurnSpan, (typeof EDGES)[number]> & Record<(typeof EDGES)[number], Edge>;

interface SampleLayout {
  /** Each is ids, or the index of a block. */
  readonly parts: readonly (Int32Array | number)[];
  readonly spans: readonly SpanLayout[];
  readonly notices: readonly Notice[];
}

export interface Layout {
  readonly blocks: readonly Block[];
  readonly samples: readonly SampleLayout[];
}

/** Where a piece of data stands in a sample's text. */
interface Placed extends Omit<Gap, "after"> {
  readonly start: number;
  readonly end: number;
  readonly isPreamble: boolean;
}

/** The tokens of one part. */
interface Stretch {
  readonly first: number;
  end: number;
  readonly block: number | undefined;
  /** Where in the text its first gap starts. */
  readonly gapStart: number;
}

/** One sample of a stand-in, as the long way gave it. */
interface StandIn {
  readonly rendered: RenderedChat;
  readonly tokenized: TokenizedChat;
}

/** Nothing if the template has changed some data, or an edge of a span has data between it and the added token before it. */
export function findLayout(
  tokenizer: Tokenizer,
  anchors: ReadonlyMap<number, string>,
  data: readonly string[],
  standIns: readonly StandIn[],
): Layout | undefined {
  const cores = data.map((datum) => {
    const { lead, trail } = spaceAround(datum);
    return datum.slice(lead, datum.length - trail);
  });
  const blocks: Block[] = [];
  const blockByKey = new Map<string, number>();

  function layOut({ rendered, tokenized }: StandIn): SampleLayout | undefined {
    const placed = placeData(rendered, data, cores);
    const tokens = tokenizer.encode(rendered.text, { addSpecialTokens: false, offsets: true });
    if (!placed || tokens.ids.length !== tokenized.ids.length) return undefined;
    const stretches = cutAtAnchors(rendered.text, tokens, placed);
    const spans: SpanLayout[] = [];
    for (const [at, { message, stop, closesThought, isUnserved, ...inTokens }] of tokenized.spans.entries()) {
      const inText = rendered.spans[at];
      const [start, answerStart, end] = EDGES.map((name) => findEdge(stretches, tokens, inTokens[name], inText[name]));
      if (!start || !answerStart || !end) return undefined;
      spans.push({ message, start, answerStart, end, stop, closesThought, isUnserved });
    }
    const parts = Array.from(stretches, ({ first, end, block }) => block ?? tokens.ids.slice(first, end));
    return { parts, spans, notices: tokenized.notices };
  }

  function cutAtAnchors(text: string, tokens: Tokens, placed: readonly Placed[]): Stretch[] {
    const { ids, offsets } = tokens;
    const stretches: Stretch[] = [];
    const startOf = (token: number): number => text.indexOf(anchors.get(ids[token]) ?? "", offsets[2 * token]);
    for (let first = 0, end = 0; first < ids.length; first = end) {
      end = first + 1;
      while (end < ids.length && !isAnchor(anchors, text, tokens, end)) end++;
      const closer = ids.at(end);
      const from = first === 0 ? 0 : startOf(first);
      const to = closer === undefined ? text.length : startOf(end) + (anchors.get(closer) as string).length;
      const inside = placed.filter(({ start }) => from <= start && start < to);
      const last = stretches.at(-1);
      if (inside.length > 0) {
        const head = ids.slice(first, isAnchor(anchors, text, tokens, first) ? first + 1 : first);
        const block = blockOf(text.slice(from, to), from, inside, head, closer);
        const key = JSON.stringify([block.before, block.gaps]);
        if (!blockByKey.has(key)) blockByKey.set(key, blocks.push(block) - 1);
        stretches.push({ first, end, block: blockByKey.get(key), gapStart: inside[0].start });
      } else if (last && last.block === undefined) last.end = end;
      else stretches.push({ first, end, block: undefined, gapStart: text.length });
    }
    return stretches;
  }

  /** `token` is the edge in tokens, and `position` in the text. The tokens before it in a block become part of its head. */
  function findEdge(stretches: Stretch[], { ids, offsets }: Tokens, token: number, position: number): Edge | undefined {
    const part = stretches.findIndex(({ end }) => token <= end);
    const { first, block, gapStart } = stretches[part];
    if (block !== undefined) {
      const reached = token === 0 ? 0 : offsets[2 * token - 1];
      if (reached < position || reached > gapStart) return undefined;
      if (token - first > blocks[block].head.length) blocks[block].head = ids.slice(first, token);
    }
    return { part, offset: token - first };
  }

  const samples = Array.from(standIns, layOut);
  return samples.every((sample) => sample !== undefined) ? { blocks, samples } : undefined;
}

/** `text` stands at `from` in its sample. */
function blockOf(text: string, from: number, inside: readonly Placed[], head: Int32Array, closer?: number): Block {
  const gaps = Array.from(inside, ({ datum, lead, trail, end }, at): Gap => {
    const next = inside[at + 1]?.start ?? from + text.length;
    return { datum, lead, trail, after: text.slice(end - from, next - from) };
  });
  const isPreamble = inside.every((placed) => placed.isPreamble);
  return { before: text.slice(0, inside[0].start - from), gaps, closer, isPreamble, head };
}

/** Nothing if some mark is not a whole piece of data. White space is part of the shape, so it needs no gap. */
function placeData(
  { text, marks, messages }: RenderedChat,
  data: readonly string[],
  cores: readonly string[],
): Placed[] | undefined {
  const placed: Placed[] = [];
  for (const mark of marks) {
    const space = spaceAround(text.slice(mark.start, mark.end));
    const [start, end] = [mark.start + space.lead, mark.end - space.trail];
    if (start === end) continue;
    const datum = cores.indexOf(text.slice(start, end));
    const { field, message } = mark.source;
    const isVariable = message < 0 && field !== "tool";
    if (datum < 0 || isVariable) return undefined;
    const { lead, trail } = spaceAround(data[datum]);
    const isPreamble = field === "tool" || (message === 0 && messages[0].role === "system");
    placed.push({ datum, lead, trail, start, end, isPreamble });
  }
  return placed;
}
