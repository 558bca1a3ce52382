// Tokenizes the texts of samples. No token reaches across an added one, so the text from an added token on has the same
// ids alone as in its place. That lets a shared history be tokenized once, and a prompt be checked by its end alone.
import { withRoom } from "@x/contracts";
import type { Tokenizer } from "@x/tokenizer-adapter";
import type { DataMark } from "../templates/origin.js";

export interface Tokens {
  readonly ids: Int32Array;
  /** A start and an end for each token. */
  readonly offsets: Uint32Array;
}

/** A prompt with no added token among so many last ones is checked by the later half of them. */
const SEAM_TOKENS = 48;
/** A template has a handful of headers, unless it prints ids in them. */
const MOST_HEADERS = 256;
/** A character that merges with nothing, and so takes the space that some tokenizers put before a text. */
export const LEAD = "☺";

/** The index of the first token that ends after a place in the text. */
export function tokenAt(offsets: Uint32Array, position: number): number {
  let at = 0;
  for (let high = offsets.length / 2; at < high; ) {
    const middle = (at + high) >> 1;
    if (offsets[2 * middle + 1] <= position) at = middle + 1;
    else high = middle;
  }
  return at;
}

/** The added tokens that are found whatever stands around them, with their texts. */
export function anchorsOf({ addedTokens }: Tokenizer): ReadonlyMap<number, string> {
  const firm = addedTokens.filter(({ text, singleWord, normalized }) => text.trim() && !singleWord && !normalized);
  return new Map(firm.map(({ id, text }) => [id, text]));
}

/** An anchor's id may also stand for other text, as that of `<unk>` does, and then it cuts nothing. */
export function isAnchor(
  anchors: ReadonlyMap<number, string>,
  text: string,
  { ids, offsets }: Tokens,
  at: number,
): boolean {
  const anchor = anchors.get(ids[at]);
  return anchor !== undefined && text.slice(offsets[2 * at], offsets[2 * at + 1]).includes(anchor.trim());
}

export class TextTokenizer {
  /** The text of each added token. */
  readonly added: ReadonlyMap<number, string>;
  private readonly anchors: ReadonlyMap<number, string>;
  private readonly headers = new Map<string, Int32Array>();
  /** A processor lets its tokenizer put BOS before a text that lacks it, as LLaVA's does. A tokenizer alone does not. */
  private readonly addedBos: string | undefined;
  private readonly longestAdded: number;
  /** The last text, with its data and its tokens. */
  private last: { readonly text: string; readonly data: readonly DataMark[] } = { text: "", data: [] };
  private count = 0;
  private ids = new Int32Array(0);
  private offsets = new Uint32Array(0);

  constructor(
    private readonly tokenizer: Tokenizer,
    private readonly keepsDataAsText: boolean,
  ) {
    const { addedTokens, config, layout, specialTokens } = tokenizer;
    const hasProcessor = (config.processor?.preprocessorConfig ?? config.processor?.processorConfig) !== undefined;
    const addsBos = layout.single.length === 2 && "id" in layout.single[0];
    this.addedBos = hasProcessor && addsBos ? specialTokens.bos?.text : undefined;
    this.added = new Map(addedTokens.map(({ id, text }) => [id, text]));
    this.longestAdded = addedTokens.reduce((most, { text }) => Math.max(most, text.length), 0);
    this.anchors = anchorsOf(tokenizer);
  }

  /**
   * `data` are the marks that are not empty. The ids are the caller's, and the offsets good until the next call. What the
   * text shares with the last one, such as a history or the tools, is not tokenized again.
   */
  encode(text: string, data: readonly DataMark[]): Tokens {
    // The refusal of half a character names its index, which must not depend on the row before.
    const kept = text.isWellFormed() ? this.sharedTokens(text, data) : 0;
    const from = kept === 0 ? 0 : this.offsets[2 * kept];
    const rest = this.borrow(text, data, from, text.length);
    const count = kept + rest.ids.length;
    this.ids = withRoom(this.ids, count);
    this.offsets = withRoom(this.offsets, 2 * count);
    const { ids, offsets } = this;
    ids.set(rest.ids, kept);
    offsets.set(rest.offsets, 2 * kept);
    if (kept > 0) for (let at = 2 * kept; at < 2 * count; at++) offsets[at] += from;
    this.last = { text, data };
    this.count = count;
    return { ids: ids.slice(0, count), offsets: offsets.subarray(0, 2 * count) };
  }

  /** How many tokens of the last text stand before an added token that this text has in the same place. */
  private sharedTokens(text: string, data: readonly DataMark[]): number {
    const other = this.last.text;
    let shared = 0;
    for (let most = Math.min(text.length, other.length, sameDataUpTo(data, this.last.data)); shared < most; ) {
      const middle = (shared + most + 1) >> 1;
      if (text.slice(shared, middle) === other.slice(shared, middle)) shared = middle;
      else most = middle - 1;
    }
    const tokens = { ids: this.ids, offsets: this.offsets.subarray(0, 2 * this.count) };
    let at = tokenAt(tokens.offsets, shared - this.longestAdded) - 1;
    while (at > 0 && !isAnchor(this.anchors, other, tokens, at)) at--;
    return at > 0 && this.offsets[2 * at] > 0 ? at : 0;
  }

  /** How many of a text's tokens are those of its start up to `end`; nothing if that start has other tokens alone. */
  promptLength(text: string, data: readonly DataMark[], tokens: Tokens, end: number): number | undefined {
    const { ids, offsets } = tokens;
    const next = tokenAt(offsets, end);
    // A token that takes the white space after it may reach past the prompt's end.
    let first = next < ids.length && offsets[2 * next] < end ? next : next - 1;
    while (first > 0 && first > next - SEAM_TOKENS && !isAnchor(this.anchors, text, tokens, first)) first--;
    if (first < 0) return 0;
    if (offsets[2 * first] === 0) first = 0;
    const from = first === 0 ? 0 : offsets[2 * first];
    if (first > 0 && !isAnchor(this.anchors, text, tokens, first)) {
      const alone = this.borrow(text, data, from, end).ids.subarray(-SEAM_TOKENS / 2);
      return alone.every((id, at) => id === ids[next - alone.length + at]) ? next : undefined;
    }
    const alone = this.headerIds(text, data, from, end);
    for (let at = 0; at < alone.length; at++) if (alone[at] !== ids[first + at]) return undefined;
    return first + alone.length;
  }

  /** The tokens of the text up to `start`, and then those of its continuation up to `end`. */
  encodeApart(
    text: string,
    data: readonly DataMark[],
    start: number,
    end: number,
  ): { tokens: Tokens; promptLength: number } {
    const borrowed = this.borrow(text, data, 0, start);
    const prompt = { ids: borrowed.ids.slice(), offsets: borrowed.offsets.slice() };
    const reply = this.continuation(text, data, start, end);
    const ids = new Int32Array(prompt.ids.length + reply.ids.length);
    const offsets = new Uint32Array(2 * ids.length);
    ids.set(prompt.ids);
    ids.set(reply.ids, prompt.ids.length);
    offsets.set(prompt.offsets);
    offsets.set(reply.offsets, prompt.offsets.length);
    return { tokens: { ids, offsets }, promptLength: prompt.ids.length };
  }

  private continuation(text: string, data: readonly DataMark[], start: number, end: number): Tokens {
    const plain = (piece: string): Int32Array => this.tokenizer.encode(piece, { addSpecialTokens: false }).ids;
    const lead = /^[▁Ġ]/.test(this.tokenizer.idToToken(plain("a")[0]) ?? "") ? LEAD : "";
    const leadIds = plain(lead);
    const { ids, offsets } = this.borrow(text, data, start, end, lead);
    if (!leadIds.every((id, at) => ids[at] === id))
      return this.continuationAfter(this.borrow(text, data, start, end), start);
    const rest = { ids: ids.subarray(leadIds.length), offsets: offsets.subarray(2 * leadIds.length) };
    return this.continuationAfter(rest, start - lead.length);
  }

  private continuationAfter({ ids, offsets }: Tokens, shift: number): Tokens {
    return { ids, offsets: offsets.map((offset) => offset + shift) };
  }

  private headerIds(text: string, data: readonly DataMark[], from: number, end: number): Int32Array {
    const header = text.slice(from, end);
    if ((data[firstEndingAfter(data, from)]?.start ?? end) < end) return this.borrow(text, data, from, end).ids;
    let ids = this.headers.get(header);
    if (!ids) {
      ids = this.borrow(text, data, from, end).ids.slice();
      if (this.headers.size < MOST_HEADERS) this.headers.set(header, ids);
    }
    return ids;
  }

  /** The tokens of a stretch of the text, after `lead`. They are good until the tokenizer's next call. */
  private borrow(text: string, data: readonly DataMark[], from: number, end: number, lead = ""): Tokens {
    const isWhole = from === 0 && end === text.length;
    const specialTokensAsText = this.keepsDataAsText && (isWhole ? data : within(data, from, end, lead.length));
    const addSpecialTokens = from === 0 && this.addedBos !== undefined && !text.startsWith(this.addedBos);
    const options = { addSpecialTokens, offsets: true, specialTokensAsText, borrow: true } as const;
    return this.tokenizer.encode(lead + text.slice(from, end), options);
  }
}

/** Up to here, two texts have data in the same places. That matters, since a special token in data stays text. */
function sameDataUpTo(ours: readonly DataMark[], theirs: readonly DataMark[]): number {
  let at = 0;
  while (at < ours.length && ours[at].start === theirs[at]?.start && ours[at].end === theirs[at].end) at++;
  const [own, other] = [ours.at(at), theirs.at(at)];
  if (own && own.start === other?.start) return Math.min(own.end, other.end);
  return Math.min(own?.start ?? Number.POSITIVE_INFINITY, other?.start ?? Number.POSITIVE_INFINITY);
}

function firstEndingAfter(data: readonly DataMark[], position: number): number {
  let low = 0;
  for (let high = data.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (data[middle].end <= position) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The data in a stretch, counted from `shift` characters before it. */
function within(data: readonly DataMark[], from: number, end: number, shift: number): { start: number; end: number }[] {
  const spans: { start: number; end: number }[] = [];
  for (let at = firstEndingAfter(data, from); at < data.length && data[at].start < end; at++)
    spans.push({
      start: Math.max(data[at].start, from) - from + shift,
      end: Math.min(data[at].end, end) - from + shift,
    });
  return spans;
}
