// A byte-level decoder only joins its tokens' bytes. With those kept by id, decoding makes no string but the last.
import { withRoom } from "@x/contracts";
import { bytesOfTokens, utf8Decoder } from "./bytes.js";

const DECODER = utf8Decoder();
const USUAL_TEXT = new Uint8Array(2 ** 16);

/** The bytes of the ordinary tokens that have been decoded so far. */
export class TokenBytes {
  /** For each id, a start and an end in `bytes`. The end is 0 for a token that is not kept. */
  private readonly bounds: Int32Array;
  private bytes: Uint8Array = new Uint8Array(2 ** 16);
  private used = 0;

  /** A special token is asked for each time, since a call may leave it out. */
  constructor(
    private readonly vocabSize: number,
    private readonly isSpecial: (id: number) => boolean,
  ) {
    this.bounds = new Int32Array(2 * vocabSize);
  }

  /** `spell` gives an id's token, or nothing to leave it out. It is what refuses a wrong id. */
  decode(ids: ArrayLike<number | bigint>, spell: (id: number | bigint) => string | undefined): string {
    const { bounds, vocabSize } = this;
    let text: Uint8Array = USUAL_TEXT;
    let length = 0;
    for (let at = 0; at < ids.length; at++) {
      const given = ids[at];
      const id = typeof given === "bigint" ? Number(given) : given;
      const isKept = Number.isInteger(id) && id >= 0 && id < vocabSize && bounds[2 * id + 1] > 0;
      const start = isKept ? bounds[2 * id] : this.used;
      const end = isKept ? bounds[2 * id + 1] : this.learn(id, spell(given));
      if (length + end - start > text.length) text = withRoom(text, length + end - start);
      const { bytes } = this;
      for (let byte = start; byte < end; byte++) text[length++] = bytes[byte];
    }
    return DECODER.decode(text.subarray(0, length));
  }

  /** Puts a token's bytes after those that are kept, and returns their end. */
  private learn(id: number, token: string | undefined): number {
    if (token === undefined) return this.used;
    const own = bytesOfTokens([token]);
    const end = this.used + own.length;
    this.bytes = withRoom(this.bytes, end);
    this.bytes.set(own, this.used);
    if (this.isSpecial(id)) return end;
    this.bounds[2 * id] = this.used;
    this.bounds[2 * id + 1] = end;
    this.used = end;
    return end;
  }
}
