// Shows the rule of the turns at work: where a row's samples, which are what a model is served, differ from the render
// of its whole conversation.
import type { ChatSample, Conversation } from "@x/chat-formats";
import { IGNORED_LABEL, isProblem, type LabelledTokens } from "@x/contracts";
import type { Tokenizer } from "@x/tokenizer-adapter";
import { createEncoder } from "../chat/chat-mapping.js";
import type { LoadedOptions } from "../chat/conversations.js";
import type { Pictures } from "../chat/pictures.js";

/** Tokens from `start` up to `end`. It is empty where the other side has tokens that this one lacks. */
export interface TokenRange {
  readonly start: number;
  readonly end: number;
}

/** A turn that a sample trains. */
export interface ServedTurn {
  /** Its index among the conversation's messages. */
  readonly message: number;
  /** Where it or its prompt differs, in the sample and in the whole render. A turn that is alike in both has none. */
  readonly difference?: { readonly served: TokenRange; readonly whole: TokenRange };
}

/** A row's samples beside the one sample that `splitTurns: false` would give, with no limit on its length. */
export interface TurnComparison {
  readonly whole: LabelledTokens;
  /** The turns of each sample. */
  readonly samples: readonly (readonly ServedTurn[])[];
}

/** The function gives nothing where there is no such pair of things to compare. */
export function createTurnComparer(
  tokenizer: Tokenizer,
  options: LoadedOptions,
  pictures: Pictures,
): (conversation: Conversation) => TurnComparison | undefined {
  if (options.splitTurns === false || options.train === "all") return () => undefined;
  const traced = { ...options, messageIndices: true, strict: false };
  const unsplit = { ...traced, splitTurns: false, maxLength: undefined, overflow: undefined };
  const [servedEncoder, wholeEncoder] = [traced, unsplit].map((each) => createEncoder(tokenizer, each, pictures));
  return (conversation) => {
    try {
      const served = servedEncoder.encodeAny(conversation);
      // A window leaves steps out on purpose, and logged ids have no render.
      if (served.kind !== "sft" || served.notices.some(({ code }) => code === "windows")) return undefined;
      if (!served.samples[0]?.messageIndices) return undefined;
      const [whole] = wholeEncoder.encode(conversation).samples;
      const wholeEnds = endsOfTurns(whole);
      return { whole, samples: served.samples.map((sample) => compareTurns(sample, whole, wholeEnds)) };
    } catch (error) {
      // A row may be sound although its whole render is refused.
      if (isProblem(error)) return undefined;
      throw error;
    }
  };
}

/** Where each trained turn ends, by its message. */
function endsOfTurns({ labels, messageIndices }: ChatSample): Map<number, number> {
  const ends = new Map<number, number>();
  messageIndices?.forEach((message, at) => {
    if (labels[at] !== IGNORED_LABEL) ends.set(message, at + 1);
  });
  return ends;
}

/** Each turn is compared from the end of the one before it. What differs lies between a common start and a common end. */
function compareTurns(sample: ChatSample, whole: ChatSample, wholeEnds: ReadonlyMap<number, number>): ServedTurn[] {
  let [from, wholeFrom] = [0, 0];
  return Array.from(endsOfTurns(sample), ([message, to]) => {
    const wholeTo = wholeEnds.get(message) ?? wholeFrom;
    const [served, rendered] = [sample.ids.subarray(from, to), whole.ids.subarray(wholeFrom, wholeTo)];
    const shorter = Math.min(served.length, rendered.length);
    let [head, tail] = [0, 0];
    while (head < shorter && served[head] === rendered[head]) head++;
    while (head + tail < shorter && served.at(-1 - tail) === rendered.at(-1 - tail)) tail++;
    const isCut = sample.cutTokens > 0 && to === sample.ids.length;
    const isAlike = head === served.length && (isCut || head === rendered.length);
    const difference = {
      served: { start: from + head, end: to - tail },
      whole: { start: wholeFrom + head, end: wholeTo - tail },
    };
    [from, wholeFrom] = [to, wholeTo];
    return isAlike ? { message } : { message, difference };
  });
}
