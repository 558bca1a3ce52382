import { withRoom } from "@x/contracts";

/** A reusable list of start, end pairs. */
export class Spans {
  bounds: Int32Array = new Int32Array(16384);
  /** Twice the number of spans. */
  size = 0;

  add(start: number, end: number): void {
    if (this.size === this.bounds.length) this.bounds = withRoom(this.bounds, this.size + 2);
    this.bounds[this.size++] = start;
    this.bounds[this.size++] = end;
  }

  clear(): this {
    this.size = 0;
    return this;
  }
}

export function bytesOfBase64(encoded: string): Uint8Array<ArrayBuffer> {
  const binary = atob(encoded);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}
