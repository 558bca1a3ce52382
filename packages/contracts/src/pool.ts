// Allocating a buffer costs more than tokenizing a sentence, so short results may be cut from a large one.

/** Whether results may share buffers. */
export interface PoolOption {
  /**
   * Let the arrays lie in a buffer that other calls' results share, which is quicker for many short inputs. No call changes
   * them, but do not transfer that buffer to a worker. Default: false.
   */
  readonly pooled?: boolean;
}

const POOL_BYTES = 2 ** 16;

let pool = new ArrayBuffer(0);
let used = 0;

/** Room for so many bytes, all zero. The size must be a multiple of four. */
export function allocate(size: number, pooled = false): { buffer: ArrayBuffer; start: number } {
  if (!pooled || size > POOL_BYTES / 8) return { buffer: new ArrayBuffer(size), start: 0 };
  if (used + size > pool.byteLength) [pool, used] = [new ArrayBuffer(POOL_BYTES), 0];
  used += size;
  return { buffer: pool, start: used - size };
}

/** So many ids, all zero. */
export function allocateIds(length: number, pooled = false): Int32Array {
  const { buffer, start } = allocate(4 * length, pooled);
  return new Int32Array(buffer, start, length);
}
