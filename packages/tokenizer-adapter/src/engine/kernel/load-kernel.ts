// Puts a model into a new instance of the kernel. The instance is freed with the last tokenizer that uses it.
import { type Merges, mergesAnyOf } from "../models/merges.js";
import { type Model, type ModelTables, Symbols, type WordModel } from "../models/model.js";
import { byteTokenIds, type Vocabulary } from "../models/vocabulary.js";
import { once } from "../once.js";
import { CHARACTER_OF_BYTE } from "../text/byte-alphabet.js";
import { readCharacters } from "../word-encoder.js";
import { copyIn, instantiateKernel, type KernelExports } from "./instantiate.js";
import * as protocol from "./protocol.js";
import type { Rewriting } from "./rewriting.js";
import { createClassifier, type Scanner } from "./scanners.js";

/** No sum of a window's scores within this overflows, even in single precision. */
const LARGEST_SCORE = 1e30;

const ENCODER = new TextEncoder();
const DECODER = new TextDecoder("utf-8", { ignoreBOM: true });

/** What the kernel stands for beside the model. */
export interface KernelPlan {
  readonly scanner: Scanner;
  /** One of the alphabets of `protocol.ts`. */
  readonly alphabet: number;
  readonly rewriting: Rewriting | undefined;
}

/** An instance, with views of its buffers. */
export interface Kernel extends KernelPlan {
  readonly exports: KernelExports;
  readonly text: Uint8Array;
  readonly source: Uint8Array;
  readonly units: Uint16Array;
  readonly ids: Int32Array;
  readonly offsets: Uint32Array;
  readonly wordIds: Int32Array;
  /** The number of added tokens in the last whole text, and then the place of each among its tokens. */
  readonly matchPlaces: Int32Array;
  /** Tokenizers that share the kernel have added tokens of their own. */
  useTokenTrie(trie: Int32Array): void;
  /** Whether a text that it rewrites can be cut before any blank between two letters. */
  hasSeams(): boolean;
}

/** Nothing if the host refuses WebAssembly, or if the model is of a kind that only the TypeScript engine has. */
export function loadKernel(model: Model, plan: KernelPlan): Kernel | undefined {
  const { vocabulary } = model;
  const { scanner, alphabet, rewriting } = plan;
  const tables = vocabulary.size > protocol.MAX_KERNEL_IDS ? undefined : model.tables?.();
  if (!tables) return undefined;
  const isPlainBpe = tables.type === "BPE" && !tables.fallsBackToBytes && !tables.sentencePiece;
  if (alphabet === protocol.BYTE_ALPHABET && !isPlainBpe) return undefined;
  if (alphabet === protocol.MARKED_ALPHABET && tables.type === "WordPiece" && /[ ▁]/.test(tables.prefix))
    return undefined;
  const encodeWord = once(() => model.createEncoder());
  const exports: KernelExports | undefined = instantiateKernel({
    classify: createClassifier(scanner),
    mapCharacter: (point, target) => mapCharacter(exports as KernelExports, rewriting as Rewriting, point, target),
    interacts: (first, second) => rewriting?.context.joins(first, second) === true,
    referWord: (start, end) => encodeInTypeScript(exports as KernelExports, start, end, encodeWord(), alphabet),
  });
  const spellings = exports && (tables.spellings ?? vocabulary.spellings());
  if (!exports || !spellings || spellings.bytes.length > protocol.MAX_KERNEL_SPELLINGS) return undefined;
  if (tables.type === "BPE" && tables.merges.mergedIds.length > protocol.MAX_KERNEL_MERGES) return undefined;

  exports.initializeCache(Math.random() * 2 ** 32, Math.random() * 2 ** 32);
  exports.chooseScanner(scanner.kind, scanner.maxDigits ?? 1);
  const [bytes, bounds] = [copyIn(exports, spellings.bytes), copyIn(exports, spellings.bounds)];
  exports.loadVocabulary(vocabulary.size, bytes, bounds, alphabet);
  const loaded = loadTables(exports, tables, vocabulary, alphabet);
  if (!loaded) return undefined;
  const { takesStretches } = loaded;
  if (rewriting)
    exports.loadRewriting(rewriting.visibleAscii, rewriting.blanks, rewriting.trimsStart, rewriting.trimsEnd);

  function hasSeams(): boolean {
    if (rewriting?.visibleAscii === protocol.OTHER_ASCII) return false;
    if (scanner.kind !== protocol.NO_SCANNER) return true;
    return takesStretches && !vocabulary.tokens().some((token) => /[a-z]▁/i.test(token ?? ""));
  }

  const { buffer } = exports.memory;
  const trieMemory = new Int32Array(buffer, exports.TOKEN_TRIE.value, 4 * protocol.MAX_TRIE_NODES);
  let loadedTrie: Int32Array | undefined;
  function useTokenTrie(trie: Int32Array): void {
    if (trie !== loadedTrie) trieMemory.set(trie);
    loadedTrie = trie;
  }

  return {
    ...plan,
    exports,
    text: new Uint8Array(buffer, exports.TEXT.value, protocol.WINDOW_BYTES),
    source: new Uint8Array(buffer, exports.SOURCE.value, protocol.WINDOW_BYTES),
    units: new Uint16Array(buffer, exports.UNITS.value, protocol.WINDOW_UNITS),
    ids: new Int32Array(buffer, exports.IDS.value, protocol.WINDOW_BYTES),
    offsets: new Uint32Array(buffer, exports.OFFSETS.value, 2 * protocol.WINDOW_BYTES),
    wordIds: new Int32Array(buffer, exports.WORD_IDS.value, protocol.WINDOW_BYTES),
    matchPlaces: new Int32Array(buffer, exports.MATCH_PLACES.value, protocol.WINDOW_BYTES),
    useTokenTrie,
    hasSeams: once(hasSeams),
  };
}

/** Nothing if the tables do not fit. It says whether the model can take one word in stretches that no token spans. */
function loadTables(
  exports: KernelExports,
  tables: ModelTables,
  vocabulary: Vocabulary,
  alphabet: number,
): { takesStretches: boolean } | undefined {
  if (tables.type === "WordPiece") {
    const prefix = ENCODER.encode(tables.prefix);
    const fits = exports.loadWordPiece(tables.unknownId, tables.maxCharacters, copyIn(exports, prefix), prefix.length);
    return fits ? { takesStretches: false } : undefined;
  }
  if (tables.type === "Unigram") {
    const { scores, unknownId, unknownScore, fallsBackToBytes, sentencePiece } = tables;
    // The kernel takes an infinite sum for a place that no path reaches.
    if (!(Math.abs(unknownScore) < LARGEST_SCORE) || scores.some((score) => score > LARGEST_SCORE)) return undefined;
    const fits = exports.loadUnigram(
      copyIn(exports, scores),
      unknownId,
      unknownScore,
      fallsBackToBytes && !sentencePiece,
    );
    const byteIds = sentencePiece && fallsBackToBytes ? copyIn(exports, byteTokenIds(vocabulary)) : 0;
    if (sentencePiece) exports.followSentencePiece(byteIds, sentencePiece.isSinglePrecision);
    return fits ? { takesStretches: sentencePiece !== undefined } : undefined;
  }

  const { merges, fallsBackToBytes, ignoresMerges, sentencePiece } = tables;
  const isByteLevel = alphabet === protocol.BYTE_ALPHABET;
  const fallbackIds = fallsBackToBytes ? byteTokenIds(vocabulary) : new Int32Array(256).fill(-1);
  const byteIds = fallbackIds.map((fallbackId, byte) => {
    if (byte === 0x20 && alphabet === protocol.MARKED_ALPHABET) return vocabulary.idOf("▁");
    const character = isByteLevel ? CHARACTER_OF_BYTE[byte] : byte;
    const id = isByteLevel || byte < 0x80 ? vocabulary.idOf(String.fromCharCode(character)) : -1;
    return id >= 0 ? id : fallbackId;
  });
  // SentencePiece's unknown token merges with nothing, so the kernel has only to keep unknown characters together.
  const mayCut = (sentencePiece !== undefined && !fallsBackToBytes) || mayCutWords(merges, byteIds, fallbackIds);
  const columns = [merges.leftIds, merges.rightIds, merges.mergedIds, byteIds];
  const [left, right, merged, bytes] = columns.map((column) => copyIn(exports, column));
  exports.loadMerges(
    merges.mergedIds.length,
    left,
    right,
    merged,
    sentencePiece ? copyIn(exports, sentencePiece.ranks) : 0,
  );
  exports.loadBpe(bytes, isByteLevel, ignoresMerges, mayCut);
  for (const id of sentencePiece?.symbolIds ?? []) exports.noteSymbol(id);
  if (isByteLevel && mayCut) exports.allowSeeding();
  return { takesStretches: mayCut && !ignoresMerges };
}

function mapCharacter(exports: KernelExports, { replace, context }: Rewriting, point: number, target: number): number {
  const text = replace(String.fromCodePoint(point), point);
  if (text === undefined) return protocol.IN_CONTEXT;
  const room = new Uint8Array(exports.memory.buffer, target, protocol.MAX_REPLACEMENT_BYTES);
  const { read, written } = ENCODER.encodeInto(text, room);
  return read < text.length ? protocol.IN_CONTEXT : written | (context.leads(point) ? protocol.LEADS : 0);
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
  alphabet: number,
): void {
  const text = DECODER.decode(new Uint8Array(exports.memory.buffer, start, end - start));
  const word = alphabet === protocol.MARKED_ALPHABET ? text.replaceAll(" ", "▁") : text;
  const isByteLevel = alphabet === protocol.BYTE_ALPHABET;
  const units = Uint16Array.from({ length: word.length }, (_, at) => word.charCodeAt(at));
  const tokens = new Symbols();
  encodeWord(readCharacters(units, 0, units.length, isByteLevel, new Symbols()), tokens);
  for (let at = 0; at < tokens.length; at++) exports.addToken(tokens.values[at], tokens.starts[at], tokens.ends[at]);
}
