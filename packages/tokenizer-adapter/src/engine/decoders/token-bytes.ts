// A byte-level decoder only joins its tokens' bytes. With those kept by id, decoding makes no string but the last.
import { withRoom } from "@x/contracts";
import { bytesOfTokens, utf8Decoder } from "./bytes.js";

const DECODER = utf8Decoder();
const USUAL_TEXT = new DataView(new ArrayBuffer(2 ** 16));
/** A slot holds a token's bytes, and in its last byte their number. It is copied whole, with no branch on that number. */
const SLOT_BYTES = 16;

/** The bytes of the ordinary tokens that have been decoded so far. */
export class TokenBytes {
  /** One for each id. It is all zeros for a token that is not kept here. */
  private readonly slots: DataView;
  private readonly longTokens = new Map<number, Uint8Array>();

  /** A special token is asked for each time, since a call may leave it out. */
  constructor(
    private readonly vocabSize: number,
    private readonly isSpecial: (id: number) => boolean,
  ) {
    this.slots = new DataView(new ArrayBuffer(SLOT_BYTES * vocabSize));
  }

  /** `spell` gives an id's token, or nothing to leave it out. It is what refuses a wrong id. */
  decode(ids: ArrayLike<number | bigint>, spell: (id: number | bigint) => string | undefined): string {
    const { slots, vocabSize } = this;
    let text: Uint8Array = new Uint8Array(USUAL_TEXT.buffer);
    let view: DataView = USUAL_TEXT;
    let length = 0;
    for (let at = 0; at < ids.length; at++) {
      const given = ids[at];
      const id = typeof given === "bigint" ? Number(given) : given;
      const isId = Number.isInteger(id) && id >= 0 && id < vocabSize;
      const size = isId ? slots.getUint8(SLOT_BYTES * (id + 1) - 1) : 0;
      const bytes = size > 0 ? undefined : (this.longTokens.get(id) ?? this.learn(id, spell(given)));
      const needed = length + (bytes?.length ?? SLOT_BYTES);
      if (needed > text.length) {
        text = withRoom(text, needed);
        view = new DataView(text.buffer);
      }
      if (bytes) text.set(bytes, length);
      else copySlot(slots, SLOT_BYTES * id, view, length);
      length += bytes?.length ?? size;
    }
    return DECODER.decode(text.subarray(0, length));
  }

  private learn(id: number, token: string | undefined): Uint8Array {
    if (token === undefined) return new Uint8Array();
    const bytes = bytesOfTokens([token]);
    if (this.isSpecial(id)) return bytes;
    if (bytes.length >= SLOT_BYTES) this.longTokens.set(id, bytes.slice());
    else {
      for (let at = 0; at < bytes.length; at++) this.slots.setUint8(SLOT_BYTES * id + at, bytes[at]);
      this.slots.setUint8(SLOT_BYTES * (id + 1) - 1, bytes.length);
    }
    return bytes;
  }
}

function copySlot(slots: DataView, from: number, text: DataView, to: number): void {
  text.setInt32(to, slots.getInt32(from, true), true);
  text.setInt32(to + 4, slots.getInt32(from + 4, true), true);
  text.setInt32(to + 8, slots.getInt32(from + 8, true), true);
  text.setInt32(to + 12, slots.getInt32(from + 12, true), true);
}
