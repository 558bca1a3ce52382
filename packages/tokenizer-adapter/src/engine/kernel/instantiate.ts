// Where the kernel's WebAssembly comes from, and whether this host will run it.
import { once } from "../once.js";
import { bytesOfBase64 } from "../text/buffers.js";

/** The binary in base 64. The build defines it, with `scripts/compile-kernel.js`. */
declare const TOKENPREP_KERNEL: string;

/** What `kernel/index.ts` exports. A `boolean` crosses as a number, and addresses are numbers too. */
export interface KernelExports {
  readonly memory: WebAssembly.Memory;
  readonly TEXT: Exported;
  readonly UNITS: Exported;
  readonly IDS: Exported;
  readonly OFFSETS: Exported;
  readonly WORD_IDS: Exported;
  allocate(bytes: number): number;
  initializeCache(firstSeed: number, secondSeed: number): void;
  seedCache(tokens: number): void;
  chooseScanner(scanner: number, maxDigits: number): void;
  loadVocabulary(size: number, spellings: number, bounds: number, isByteLevel: boolean): void;
  loadBpe(
    mergeCount: number,
    leftIds: number,
    rightIds: number,
    mergedIds: number,
    byteIds: number,
    isByteLevel: boolean,
    ignoresMerges: boolean,
    mayCut: boolean,
  ): void;
  loadWordPiece(unknownId: number, maxCharacters: number, prefix: number, prefixBytes: number): void;
  loadUnigram(scores: number, unknownId: number, unknownScore: number, fallsBackToBytes: boolean): void;
  beginTokens(firstWord: number, detail: number): void;
  countTokens(): number;
  currentWord(): number;
  addToken(id: number, start: number, end: number): void;
  encodeText(bytes: number, origin: number, goesOn: boolean): number;
  encodeUnits(start: number, end: number, origin: number, goesOn: boolean): number;
}

interface Exported {
  readonly value: number;
}

/** What `kernel/host.ts` imports. */
export type KernelHost = {
  classify(point: number): number;
  referWord(start: number, end: number): void;
};

let compiledModule: () => WebAssembly.Module | undefined = once(() =>
  unlessRefused(() => new WebAssembly.Module(bytesOfBase64(TOKENPREP_KERNEL))),
);

/** Edge runtimes compile nothing at run time. Their entries import the module statically, and hand it in. */
export function useKernelModule(module: WebAssembly.Module): void {
  compiledModule = (): WebAssembly.Module => module;
}

export function instantiateKernel(host: KernelHost): KernelExports | undefined {
  const module = compiledModule();
  return module && unlessRefused(() => new WebAssembly.Instance(module, { host }).exports as unknown as KernelExports);
}

/**
 * A host may have no WebAssembly (`node --jitless`) or no SIMD, forbid compiling (a page without `wasm-unsafe-eval`),
 * or lack the address space for a memory (`ulimit -v`). Each throws its own kind of error.
 */
function unlessRefused<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
