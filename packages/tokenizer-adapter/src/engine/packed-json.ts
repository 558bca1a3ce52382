// Reads a BPE model's `tokenizer.json` from its bytes.
//
// Nearly all of such a file is its vocabulary and merges. `JSON.parse` makes half a million strings and arrays of them,
// only for us to turn them into ids, and that was two thirds of loading. So those two fields are read here, straight
// into typed arrays, and `JSON.parse` gets the rest. This reader knows only the form in which `tokenizers` writes
// them. At anything else it gives up, and the caller parses the file in the usual way, with the usual errors.
import { arePacked, type Merges } from "./models/merges.js";
import { findSlot, isPacked, isSpelled, MAX_ID, type PackedVocabulary, unpackTokens } from "./models/vocabulary.js";
import { withRoom } from "./text/buffers.js";

type Json = Readonly<Record<string, unknown>>;

interface PackedMerges extends Merges {
  /** Older files write `"a b"` for `["a", "b"]`. */
  readonly areTexts: boolean;
}

const ENCODER = new TextEncoder();
const STRICT_DECODER = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
const [QUOTE, BACKSLASH, COMMA, COLON, BLANK, ZERO] = ENCODER.encode('"\\,: 0');
const [OPEN_OBJECT, CLOSE_OBJECT, OPEN_LIST, CLOSE_LIST] = ENCODER.encode("{}[]");

/** The file as an object whose `model.vocab` and `model.merges` are packed, or nothing. */
export function readPackedJson(content: unknown): Json | undefined {
  const file = bytesOf(content);
  if (!file) return undefined;
  const reader = new ByteReader(file);
  try {
    if (!reader.findField("model") || !reader.findField("vocab") || reader.peek() !== OPEN_OBJECT) return undefined;
    const head = STRICT_DECODER.decode(file.subarray(0, reader.at));
    const vocab = readVocabulary(reader);
    STRICT_DECODER.decode(vocab.bytes);
    reader.expect(COMMA);
    if (reader.readKey() !== "merges") return undefined;
    const merges = readMerges(reader, vocab);
    const json = JSON.parse(`${head}0,"merges":0${STRICT_DECODER.decode(file.subarray(reader.at))}`);
    const { model } = json;
    const isPlainBpe = (model.type ?? "BPE") === "BPE" && !model.continuing_subword_prefix;
    return isPlainBpe && model.vocab === 0 && model.merges === 0
      ? { ...json, model: { ...model, vocab, merges } }
      : undefined;
  } catch {
    return undefined;
  }
}

/** Always a plain `Uint8Array`, even for Node's subclass, so that the reader is compiled for one type. */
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

/** `{"a": 0, "b": 1}`, in the order of the ids. */
function readVocabulary(reader: ByteReader): PackedVocabulary {
  let bounds: Int32Array = new Int32Array(1 << 16);
  let size = 0;
  let count = 0;
  reader.length = 0;
  reader.expect(OPEN_OBJECT);
  do {
    const start = reader.length;
    reader.readString();
    reader.expect(COLON);
    const id = reader.readId();
    if (id < size || reader.length === start) giveUp();
    if (id + 2 > bounds.length) bounds = withRoom(bounds, id + 2);
    while (size <= id) bounds[size++] = start;
    count++;
  } while (reader.skip(COMMA));
  reader.expect(CLOSE_OBJECT);
  bounds[size] = reader.length;

  const bytes = reader.strings.slice(0, reader.length);
  const index = new Int32Array(4 << (31 - Math.clz32(count)));
  const vocabulary = { count, bytes, bounds: bounds.slice(0, size + 1), index };
  for (let id = 0; id < size; id++) {
    if (bounds[id] === bounds[id + 1]) continue;
    const slot = findSlot(vocabulary, bytes, bounds[id], bounds[id + 1]);
    if (index[slot] !== 0 || (bytes[bounds[id]] & 0xc0) === 0x80) giveUp();
    index[slot] = id + 1;
  }
  return vocabulary;
}

/** `[["a", "b"]]` or `["a b"]`. */
function readMerges(reader: ByteReader, vocabulary: PackedVocabulary): PackedMerges {
  const { strings } = reader;
  const idOf = (start: number, end: number): number => vocabulary.index[findSlot(vocabulary, strings, start, end)] - 1;
  let columns: Int32Array[] = [0, 1, 2].map(() => new Int32Array(vocabulary.count));
  let count = 0;
  let mergedId = -1;
  reader.expect(OPEN_LIST);
  const areTexts = reader.peek() === QUOTE;
  do {
    reader.length = 0;
    const middle = areTexts ? reader.readSpacedPair() : reader.readListedPair();
    const end = reader.length;
    // Most vocabularies list their tokens in the order of the merges, and a comparison is cheaper than a lookup.
    mergedId = isSpelled(vocabulary, mergedId + 1, strings, 0, end) ? mergedId + 1 : idOf(0, end);
    const leftId = idOf(0, middle);
    const rightId = idOf(middle, end);
    if (leftId < 0 || rightId < 0 || mergedId < 0) giveUp();
    if (count === columns[0].length) columns = columns.map((column) => withRoom(column, 2 * count));
    columns[0][count] = leftId;
    columns[1][count] = rightId;
    columns[2][count++] = mergedId;
  } while (reader.skip(COMMA));
  reader.expect(CLOSE_LIST);
  const [leftIds, rightIds, mergedIds] = columns.map((column) => column.slice(0, count));
  return { leftIds, rightIds, mergedIds, areTexts };
}

function giveUp(): never {
  throw new SyntaxError("The file is not in the usual form.");
}

class ByteReader {
  at = 0;
  /** The strings read so far, end to end and without escapes. The system gives only the pages that are used. */
  readonly strings: Uint8Array;
  length = 0;

  constructor(private readonly file: Uint8Array) {
    this.strings = new Uint8Array(file.length);
  }

  /** The next byte that is not white space. */
  peek(): number {
    const { file } = this;
    let { at } = this;
    let byte = file[at];
    while (byte === BLANK || byte === 0x0a || byte === 0x0d || byte === 0x09) byte = file[++at];
    this.at = at;
    return byte;
  }

  skip(byte: number): boolean {
    const isNext = this.peek() === byte;
    if (isNext) this.at++;
    return isNext;
  }

  expect(byte: number): void {
    if (!this.skip(byte)) giveUp();
  }

  /** Goes to the value of a field of the object that starts here. */
  findField(key: string): boolean {
    this.expect(OPEN_OBJECT);
    while (this.readKey() !== key) {
      for (let depth = 0; depth > 0 || !this.skip(COMMA); ) {
        const byte = this.peek();
        if (byte === OPEN_OBJECT || byte === OPEN_LIST) depth++;
        if (byte === undefined || ((byte === CLOSE_OBJECT || byte === CLOSE_LIST) && --depth < 0)) return false;
        if (byte === QUOTE) this.readString();
        else this.at++;
      }
    }
    return true;
  }

  readKey(): string {
    this.length = 0;
    this.readString();
    this.expect(COLON);
    return STRICT_DECODER.decode(this.strings.subarray(0, this.length));
  }

  readId(): number {
    const { file } = this;
    let id = this.peek() - ZERO;
    if (!(id >= 0 && id <= 9)) giveUp();
    for (this.at++; id > 0 && file[this.at] >= ZERO && file[this.at] <= ZERO + 9; this.at++) {
      id = 10 * id + file[this.at] - ZERO;
      if (id >= MAX_ID) giveUp();
    }
    return id;
  }

  /** Adds the string that comes next to `strings`. */
  readString(): void {
    this.expect(QUOTE);
    const { file, strings } = this;
    let { at, length } = this;
    for (let byte = file[at]; byte !== QUOTE; byte = file[++at]) {
      if (!(byte >= BLANK)) giveUp();
      if (byte === BACKSLASH) {
        this.readEscapedString();
        return;
      }
      strings[length++] = byte;
    }
    this.at = at + 1;
    this.length = length;
  }

  /** Few tokens have an escape, so `JSON.parse` reads those. */
  private readEscapedString(): void {
    const { file, at: start } = this;
    let end = start;
    while (end < file.length && file[end] !== QUOTE) end += file[end] === BACKSLASH ? 2 : 1;
    const text: string = JSON.parse(STRICT_DECODER.decode(file.subarray(start - 1, end + 1)));
    if (!text.isWellFormed()) giveUp();
    this.at = end + 1;
    this.length += ENCODER.encodeInto(text, this.strings.subarray(this.length)).written;
  }

  /** Reads `["a", "b"]` as `ab`, and returns where `b` starts. */
  readListedPair(): number {
    this.expect(OPEN_LIST);
    this.readString();
    const middle = this.length;
    this.expect(COMMA);
    this.readString();
    this.expect(CLOSE_LIST);
    return middle;
  }

  /** The same for `"a b"`. */
  readSpacedPair(): number {
    this.readString();
    const { strings } = this;
    let middle = 0;
    while (middle < this.length && strings[middle] !== BLANK) middle++;
    if (middle === this.length--) giveUp();
    for (let at = middle; at < this.length; at++) {
      strings[at] = strings[at + 1];
      if (strings[at] === BLANK) giveUp();
    }
    return middle;
  }
}
