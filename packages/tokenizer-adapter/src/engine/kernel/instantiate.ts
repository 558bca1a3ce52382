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
  readonly SOURCE: Exported;
  readonly TOKEN_TRIE: Exported;
  readonly MATCH_PLACES: Exported;
  readonly IDS: Exported;
  readonly OFFSETS: Exported;
  readonly WORD_IDS: Exported;
  allocate(bytes: number): number;
  initializeCache(firstSeed: number, secondSeed: number): void;
  allowSeeding(): void;
  packModel(file: number, bytes: number): void;
  chooseScanner(scanner: number, maxDigits: number): void;
  loadVocabulary(size: number, spellings: number, bounds: number, alphabet: number): void;
  loadMerges(count: number, leftIds: number, rightIds: number, mergedIds: number, ranks: number): void;
  noteSymbol(id: number): void;
  loadBpe(byteIds: number, isByteLevel: boolean, ignoresMerges: boolean, mayCut: boolean): void;
  loadWordPiece(unknownId: number, maxCharacters: number, prefix: number, prefixBytes: number): boolean;
  loadUnigram(scores: number, unknownId: number, unknownScore: number, fallsBackToBytes: boolean): boolean;
  followSentencePiece(byteIds: number, isSinglePrecision: boolean): void;
  loadRewriting(visibleAscii: number, blanks: number, trimsStart: boolean, trimsEnd: boolean): void;
  beginTokens(firstWord: number, detail: number): void;
  countTokens(): number;
  currentWord(): number;
  addToken(id: number, start: number, end: number): void;
  isLatin(start: number, end: number): boolean;
  encodeText(bytes: number, origin: number, goesOn: boolean): number;
  encodeWhole(bytes: number, detail: number): number;
  encodeSource(bytes: number, origin: number, prefix: number, continues: boolean, detail: number): number;
  encodeUnits(start: number, end: number, origin: number, goesOn: boolean): number;
}

interface Exported {
  readonly value: number;
}

/** What `kernel/host.ts` imports. */
export type KernelHost = {
  classify(point: number): number;
  mapCharacter(point: number, target: number): number;
  interacts(first: number, second: number): boolean;
  referWord(start: number, end: number): void;
  takeVocabulary(count: number, size: number, spellings: number, bounds: number, index: number): void;
  takeMerges(count: number, leftIds: number, rightIds: number, mergedIds: number, areTexts: number): void;
  takeStretch(start: number, end: number): void;
};

/** An instance either packs a file or encodes, and so needs only some of the imports. */
const IDLE_HOST: KernelHost = {
  classify: unused,
  mapCharacter: unused,
  interacts: unused,
  referWord: unused,
  takeVocabulary: unused,
  takeMerges: unused,
  takeStretch: unused,
};

function unused(): never {
  throw new Error("The kernel called a function that its host did not give it.");
}

let compiledModule: () => WebAssembly.Module | undefined = once(() =>
  unlessRefused(() => new WebAssembly.Module(bytesOfBase64(TOKENPREP_KERNEL))),
);

/** Edge runtimes compile nothing at run time. Their entries import the module statically, and hand it in. */
export function useKernelModule(module: WebAssembly.Module): void {
  compiledModule = (): WebAssembly.Module => module;
}

export function instantiateKernel(functions: Partial<KernelHost>): KernelExports | undefined {
  const host = { ...IDLE_HOST, ...functions };
  const module = compiledModule();
  const instance = module && unlessRefused(() => new WebAssembly.Instance(module, { host }));
  // A copy, as the runtime's own object is slow to read from.
  return instance && ({ ...instance.exports } as unknown as KernelExports);
}

/** Copies an array into new memory of the kernel, which is followed by zeros, and returns its address. */
export function copyIn(exports: KernelExports, { buffer, byteOffset, byteLength }: ArrayBufferView): number {
  const address = exports.allocate(byteLength);
  new Uint8Array(exports.memory.buffer, address).set(new Uint8Array(buffer, byteOffset, byteLength));
  return address;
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
