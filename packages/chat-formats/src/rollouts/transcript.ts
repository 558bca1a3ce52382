// The tokens of one sample of a rollout. Nothing up to the last sampled one ever changes.
import { IGNORED_LABEL, type LabelledTokens, withRoom } from "@x/contracts";
import type { MessageImage } from "../conversation.js";

/** One input of a trainer: a prompt, and each reply with what led to it. The labels are the sampled ids. */
export interface RolloutSample extends LabelledTokens {
  /** The sampler's log-probability of each trained token, or NaN if `addReply` got none; 0 for the other tokens. */
  readonly logprobs: Float64Array;
  /** With `messageIndices`: the index in the rollout's `messages` that each token came from, or -1 for the template's text. */
  readonly messageIndices?: Int32Array;
  /** In a conversation with pictures: those whose tokens the sample holds, in order. */
  readonly images?: readonly MessageImage[];
}

interface Sampled {
  readonly start: number;
  readonly end: number;
  readonly logprobs: Float64Array | undefined;
  readonly imageCount: number;
}

export class Transcript {
  length = 0;
  readonly images: MessageImage[] = [];
  private buffer: Int32Array = new Int32Array(0);
  private origins: Int32Array = new Int32Array(0);
  private readonly replies: Sampled[] = [];

  /** A copy. */
  ids(end: number = this.length): Int32Array {
    return this.buffer.slice(0, end);
  }

  /** A copy. */
  messageIndices(end: number = this.length): Int32Array {
    return this.origins.slice(0, end);
  }

  /** `origin` is the message of each token, or of all. */
  addContext(ids: ArrayLike<number>, origin: Int32Array | number = -1, images: readonly MessageImage[] = []): void {
    const end = this.length + ids.length;
    this.buffer = withRoom(this.buffer, end);
    this.origins = withRoom(this.origins, end);
    this.buffer.set(ids, this.length);
    if (typeof origin === "number") this.origins.fill(origin, this.length, end);
    else this.origins.set(origin, this.length);
    this.length = end;
    for (const image of images) this.images.push(image);
  }

  addSampled(ids: Int32Array, message: number, logprobs: Float64Array | undefined): void {
    const start = this.length;
    this.addContext(ids, message);
    this.replies.push({ start, end: this.length, logprobs, imageCount: this.images.length });
  }

  /** Takes back a prompt that got no reply, since more messages have come. */
  rewind(): void {
    const last = this.replies.at(-1);
    this.length = last?.end ?? 0;
    this.images.length = last?.imageCount ?? 0;
  }

  /** It ends with the last sampled token. Without one there is nothing to train. */
  sample(withIndices = false): RolloutSample | undefined {
    const last = this.replies.findLast(({ start, end }) => start < end);
    if (!last) return undefined;
    const ids = this.ids(last.end);
    const labels = new Int32Array(ids.length).fill(IGNORED_LABEL);
    const logprobs = new Float64Array(ids.length);
    for (const { start, end, logprobs: given } of this.replies) {
      labels.set(ids.subarray(start, end), start);
      if (given) logprobs.set(given, start);
      else logprobs.fill(Number.NaN, start, end);
    }
    const images = this.images.slice(0, last.imageCount);
    return {
      ids,
      labels,
      logprobs,
      ...(withIndices && { messageIndices: this.messageIndices(last.end) }),
      ...(images.length > 0 && { images }),
    };
  }
}
