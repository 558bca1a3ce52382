type Buffer = Int32Array | Uint32Array | Uint16Array | Uint8Array | Float64Array;

/** `buffer` if it has room for `size` entries, else a larger copy. Hot loops reuse buffers, as allocating one is slow. */
export function withRoom<Kind extends Buffer>(buffer: Kind, size: number): Kind {
  if (size <= buffer.length) return buffer;
  const larger = new (buffer.constructor as new (length: number) => Kind)(Math.max(size, 2 * buffer.length));
  larger.set(buffer);
  return larger;
}
