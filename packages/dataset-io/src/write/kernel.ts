// The way into `kernel/`, which has the writers' loops over every token. Without it they write the same values
// by their general paths, more slowly.
import { readFileSync } from "node:fs";

/** The binary in base 64. The build defines it, with `scripts/compile-kernel.js`. */
declare const TOKENPREP_WRITER_KERNEL: string;

/** What `kernel/index.ts` exports. Lists and `out` are addresses. */
interface Kernel {
  readonly memory: WebAssembly.Memory;
  readonly FREE: { readonly value: number };
  widenBytes(bytes: number, count: number, values: number): void;
  replaceByIndices(values: number, count: number, distinct: number): number;
  writeHybrid(values: number, count: number, bits: number, out: number): number;
  writeMask(bytes: number, count: number, out: number, limit: number): number;
  writeDeltas(values: number, count: number, out: number): number;
  writeRepetitions(lengths: number, rows: number, out: number): number;
  writeDefinitions(lengths: number, rows: number, item: number, out: number): number;
  listNestedLevels(lengths: number, rows: number, inner: number, repetitions: number, definitions: number): void;
  spellList(values: number, count: number, out: number): number;
  spellPairs(values: number, count: number, out: number): number;
}

const PAGE_BYTES = 2 ** 16;
/** The kernel writes a little past the end of a list. */
const SPARE_BYTES = 64;
/** Memory cannot shrink, so a kernel that one huge row has grown is not kept. */
const MAX_KEPT_BYTES = 64 * 2 ** 20;

/** The kernel's memory, for one piece of work. A view of it lasts until the next `reserve`. */
export class Workspace {
  readonly kernel: Kernel;
  #free: number;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    this.#free = kernel.FREE.value;
  }

  /** The address of this many bytes. */
  reserve(size: number): number {
    const address = this.#free;
    this.#free += 16 * Math.ceil(size / 16) + SPARE_BYTES;
    const { memory } = this.kernel;
    const missing = this.#free - memory.buffer.byteLength;
    if (missing > 0) memory.grow(Math.ceil(missing / PAGE_BYTES));
    return address;
  }

  /** The address of a copy. */
  put(list: Int32Array): number {
    const address = this.reserve(list.byteLength);
    this.integers(address, list.length).set(list);
    return address;
  }

  integers(address: number, count: number): Int32Array {
    return new Int32Array(this.kernel.memory.buffer, address, count);
  }

  bytes(): Buffer {
    return Buffer.from(this.kernel.memory.buffer);
  }
}

let compiled: WebAssembly.Module | undefined;
/** Null where the host refuses it. */
let kernel: Kernel | null | undefined;

/** It takes the memory of the last one. Nothing where the host refuses WebAssembly. */
export function openWorkspace(): Workspace | undefined {
  if (kernel === undefined || (kernel && kernel.memory.buffer.byteLength > MAX_KEPT_BYTES)) kernel = startKernel();
  return kernel ? new Workspace(kernel) : undefined;
}

function startKernel(): Kernel | null {
  if (limitsAddressSpace()) return null;
  try {
    compiled ??= new WebAssembly.Module(Buffer.from(TOKENPREP_WRITER_KERNEL, "base64"));
    return new WebAssembly.Instance(compiled).exports as unknown as Kernel;
  } catch {
    // A host may have no WebAssembly (`node --jitless`) or no SIMD, or forbid compiling.
    return null;
  }
}

/**
 * Each memory reserves 10 GB of addresses. Under `ulimit -v` some threads would get one and others not, and a Parquet
 * file's bytes would depend on which thread made each group.
 */
function limitsAddressSpace(): boolean {
  try {
    return /^Max address space +\d/m.test(readFileSync("/proc/self/limits", "utf8"));
  } catch {
    return false;
  }
}
