// Puts a model into a new instance of the kernel. The instance is freed with the last tokenizer that uses it.
import { type Merges, mergesAnyOf } from "../models/merges.js";
import { type Model, type ModelTables, Symbols, type WordModel } from "../models/model.js";
import { byteTokenIds, type Vocabulary } from "../models/vocabulary.js";
import { once } from "../once.js";
import { CHARACTER_OF_BYTE } from "../text/byte-alphabet.js";
import { readCharacters } from "../word-encoder.js";
import { copyIn, instantiateKernel, type KernelExports } from "./instantiate.js";
import { GPT2_SCANNER, MAX_KERNEL_ENTRIES, MAX_KERNEL_IDS, WINDOW_BYTES, WINDOW_UNITS } from "./protocol.js";
import { createClassifier, type Scanner } from "./scanners.js";

/** An instance, with views of its buffers. */
export interface Kernel {
  readonly exports: KernelExports;
  readonly scanner: Scanner;
  readonly text: Uint8Array;
  readonly units: Uint16Array;
  readonly ids: Int32Array;
  readonly offsets: Uint32Array;
  readonly wordIds: Int32Array;
}

/** Nothing if the host refuses WebAssembly, or if the model is of a kind that only the TypeScript engine has. */
export function loadKernel(model: Model, scanner: Scanner, isByteLevel: boolean): Kernel | undefined {
  const { tables, vocabulary } = model;
  if (!tables || vocabulary.size > MAX_KERNEL_IDS) return undefined;
  if (isByteLevel && (tables.type !== "BPE" || tables.fallsBackToBytes)) return undefined;
  const encodeWord = once(() => model.createEncoder());
  const exports: KernelExports | undefined = instantiateKernel({
    classify: createClassifier(scanner),
    referWord: (start, end) => encodeInTypeScript(exports as KernelExports, start, end, encodeWord(), isByteLevel),
  });
  const spellings = exports && vocabulary.spellings();
  if (!exports || !spellings) return undefined;
  if ((tables.type === "BPE" ? tables.merges.mergedIds : spellings.bytes).length > MAX_KERNEL_ENTRIES) return undefined;

  exports.initializeCache(Math.random() * 2 ** 32, Math.random() * 2 ** 32);
  exports.chooseScanner(scanner.kind, scanner.maxDigits ?? 1);
  const [bytes, bounds] = [copyIn(exports, spellings.bytes), copyIn(exports, spellings.bounds)];
  exports.loadVocabulary(vocabulary.size, bytes, bounds, isByteLevel);
  loadTables(exports, tables, vocabulary, isByteLevel, scanner);

  const { buffer } = exports.memory;
  return {
    exports,
    scanner,
    text: new Uint8Array(buffer, exports.TEXT.value, WINDOW_BYTES),
    units: new Uint16Array(buffer, exports.UNITS.value, WINDOW_UNITS),
    ids: new Int32Array(buffer, exports.IDS.value, WINDOW_BYTES),
    offsets: new Uint32Array(buffer, exports.OFFSETS.value, 2 * WINDOW_BYTES),
    wordIds: new Int32Array(buffer, exports.WORD_IDS.value, WINDOW_BYTES),
  };
}

function loadTables(
  exports: KernelExports,
  tables: ModelTables,
  vocabulary: Vocabulary,
  isByteLevel: boolean,
  scanner: Scanner,
): void {
  if (tables.type === "WordPiece") {
    const prefix = new TextEncoder().encode(tables.prefix);
    exports.loadWordPiece(tables.unknownId, tables.maxCharacters, copyIn(exports, prefix), prefix.length);
  } else if (tables.type === "Unigram") {
    exports.loadUnigram(copyIn(exports, tables.scores), tables.unknownId, tables.unknownScore, tables.fallsBackToBytes);
  } else {
    const { merges, fallsBackToBytes, ignoresMerges } = tables;
    const fallbackIds = fallsBackToBytes ? byteTokenIds(vocabulary) : new Int32Array(256).fill(-1);
    const byteIds = fallbackIds.map((fallbackId, byte) => {
      const character = isByteLevel ? CHARACTER_OF_BYTE[byte] : byte;
      const id = isByteLevel || byte < 0x80 ? vocabulary.idOf(String.fromCharCode(character)) : -1;
      return id >= 0 ? id : fallbackId;
    });
    const mayCut = mayCutWords(merges, byteIds, fallbackIds);
    const columns = [merges.leftIds, merges.rightIds, merges.mergedIds, byteIds];
    const [left, right, merged, bytes] = columns.map((column) => copyIn(exports, column));
    exports.loadMerges(merges.mergedIds.length, left, right, merged);
    exports.loadBpe(bytes, isByteLevel, ignoresMerges, mayCut);
    if (isByteLevel && mayCut && scanner.kind >= GPT2_SCANNER) exports.seedCache();
  }
}

/** A cut goes by the text that merges join. So no character may be unknown, and `<0x41>` must not merge as an `A`. */
function mayCutWords(merges: Merges, byteIds: Int32Array, fallbackIds: Int32Array): boolean {
  const isNeverInUtf8 = (byte: number): boolean => byte === 0xc0 || byte === 0xc1 || byte >= 0xf5;
  if (!byteIds.every((id, byte) => id >= 0 || isNeverInUtf8(byte))) return false;
  return fallbackIds.every((id) => id < 0) || !mergesAnyOf(merges, fallbackIds);
}

function encodeInTypeScript(
  exports: KernelExports,
  start: number,
  end: number,
  encodeWord: WordModel,
  isByteLevel: boolean,
): void {
  const word = new TextDecoder("utf-8", { ignoreBOM: true }).decode(
    new Uint8Array(exports.memory.buffer, start, end - start),
  );
  const units = Uint16Array.from({ length: word.length }, (_, at) => word.charCodeAt(at));
  const tokens = new Symbols();
  encodeWord(readCharacters(units, 0, units.length, isByteLevel, new Symbols()), tokens);
  for (let at = 0; at < tokens.length; at++) exports.addToken(tokens.values[at], tokens.starts[at], tokens.ends[at]);
}
