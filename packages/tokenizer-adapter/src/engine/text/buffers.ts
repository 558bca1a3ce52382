type Buffer = Int32Array | Uint32Array | Uint16Array | Uint8Array | Float64Array;

/** `buffer` if it has room for `size` entries, else a larger copy. Stages reuse buffers, as allocating one is slow. */
export function withRoom<Kind extends Buffer>(buffer: Kind, size: number): Kind {
  if (size <= buffer.length) return buffer;
  const larger = new (buffer.constructor as new (length: number) => Kind)(Math.max(size, 2 * buffer.length));
  larger.set(buffer);
  return larger;
}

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
