// Reads a BPE model's `tokenizer.json` from its bytes.
//
// Nearly all of such a file is its vocabulary and merges. `JSON.parse` makes half a million strings and arrays of them,
// only for us to turn them into ids, which takes two thirds of loading. So the kernel reads those two fields straight
// into typed arrays, and `JSON.parse` gets the rest. At anything unusual this gives up, and the caller parses the file
// in the usual way, with the usual errors.
import { copyIn, instantiateKernel } from "./kernel/instantiate.js";
import { arePacked, type Merges } from "./models/merges.js";
import { isPacked, type PackedVocabulary, unpackTokens } from "./models/vocabulary.js";

type Json = Readonly<Record<string, unknown>>;

interface PackedMerges extends Merges {
  /** Older files write `"a b"` for `["a", "b"]`. */
  readonly areTexts: boolean;
}

/** The two fields, and the bytes of the file that they took. */
interface PackedModel {
  vocab: PackedVocabulary;
  merges: PackedMerges;
  start: number;
  end: number;
}

/** Packing asks for four times the file's size of the kernel's 4 GB. */
const MAX_FILE_BYTES = 1 << 28;
const ENCODER = new TextEncoder();
const STRICT_DECODER = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** The file as an object whose `model.vocab` and `model.merges` are packed, or nothing. */
export function readPackedJson(content: unknown): Json | undefined {
  const file = bytesOf(content);
  if (!file || file.length > MAX_FILE_BYTES) return undefined;
  try {
    const { vocab, merges, start, end } = packModel(file);
    if (!vocab) return undefined;
    STRICT_DECODER.decode(vocab.bytes);
    const [head, tail] = [file.subarray(0, start), file.subarray(end)].map((bytes) => STRICT_DECODER.decode(bytes));
    const json = JSON.parse(`${head}0,"merges":0${tail}`);
    const { model } = json;
    const isPlainBpe = (model.type ?? "BPE") === "BPE" && !model.continuing_subword_prefix;
    if (!isPlainBpe || model.vocab !== 0 || model.merges !== 0) return undefined;
    return { ...json, model: { ...model, vocab, merges } };
  } catch {
    return undefined;
  }
}

/** It has an instance of its own, which takes the file's bytes with it when it is freed. */
function packModel(file: Uint8Array): Partial<PackedModel> {
  const packed: Partial<PackedModel> = {};
  const memory = (): ArrayBuffer => exports?.memory.buffer as ArrayBuffer;
  const numbersAt = (address: number, count: number): Int32Array => new Int32Array(memory(), address, count).slice();
  const exports = instantiateKernel({
    takeVocabulary(count: number, size: number, spellings: number, boundsAddress: number, index: number): void {
      const bounds = numbersAt(boundsAddress, size + 1);
      const bytes = new Uint8Array(memory(), spellings, bounds[size]).slice();
      packed.vocab = { count, bytes, bounds, index: numbersAt(index, 1 << (32 - Math.clz32(size + (size >> 1)))) };
    },
    takeMerges(count: number, left: number, right: number, merged: number, areTexts: number): void {
      const [leftIds, rightIds, mergedIds] = [left, right, merged].map((address) => numbersAt(address, count));
      packed.merges = { leftIds, rightIds, mergedIds, areTexts: areTexts !== 0 };
    },
    takeStretch: (start, end) => Object.assign(packed, { start, end }),
  });
  exports?.packModel(copyIn(exports, file), file.length);
  return packed;
}

function bytesOf(content: unknown): Uint8Array | undefined {
  if (typeof content === "string") return content.isWellFormed() ? ENCODER.encode(content) : undefined;
  if (ArrayBuffer.isView(content)) return new Uint8Array(content.buffer, content.byteOffset, content.byteLength);
  return content instanceof ArrayBuffer ? new Uint8Array(content) : undefined;
}

/** The `model` of a file as `JSON.parse` gives it. */
export function unpackModel(model: Json): Json {
  if (!isPacked(model.vocab) || !arePacked(model.merges)) return model;
  const tokens = unpackTokens(model.vocab);
  const { leftIds, rightIds, areTexts } = model.merges as PackedMerges;
  const pairs = Array.from(leftIds, (id, rank) => [tokens[id], tokens[rightIds[rank]]]);
  return {
    ...model,
    vocab: Object.fromEntries(tokens.flatMap((token, id) => (token === undefined ? [] : [[token, id]]))),
    merges: areTexts ? pairs.map((pair) => pair.join(" ")) : pairs,
  };
}
