// Arrow data is a run of messages: the schema, dictionaries and record batches. A stream has them in that order, before
// an end marker. A file has an index at its end, and polars puts its dictionaries last and its schema in no frame.
// The library decodes only whole streams, so it gets the schema and the dictionaries again with each batch.
import { type DatasetError, errorAt } from "../../dataset-error.js";
import {
  ByteReader,
  type ByteStream,
  joinBytes,
  type Source,
  seekableOf,
  startsWith,
  viewOf,
} from "../bytes/byte-stream.js";

interface Message {
  readonly bytes: Uint8Array;
  readonly isBatch: boolean;
}

const SIGNATURE = "ARROW1";
const PADDED_SIGNATURE_BYTES = 8;
/** The index's length, and the signature again. */
const TAIL_BYTES = 4 + SIGNATURE.length;
const CONTINUATION = 0xffffffff;
const [DICTIONARY_BATCH, RECORD_BATCH] = [2, 3];
const MESSAGE_FIELDS = { type: 1, header: 2, bodyBytes: 3 };
const DICTIONARY_FIELDS = { id: 0, isDelta: 2 };
const INDEX_FIELDS = { dictionaries: 2, batches: 3 };
const INDEX_ENTRY_BYTES = 24;

/** Cuts the data into short streams that the library can decode one by one. */
export async function* wholeStreams(stream: ByteStream, source: Source): AsyncGenerator<Uint8Array[]> {
  if (startsWith(stream.head, SIGNATURE)) return yield* withShared(fileMessages(stream, source));
  const reader = new ByteReader(stream.chunks);
  // Streams that were joined with `cat` follow one another.
  do yield* withShared(streamMessages(reader, source.name));
  while (!(await reader.isAtEnd()));
}

async function* withShared(messages: AsyncIterable<Message>): AsyncGenerator<Uint8Array[]> {
  const batches: Uint8Array[] = [];
  let shared: Uint8Array[] = [];
  let [sharedBytes, batchBytes] = [0, 0];
  for await (const { bytes, isBatch } of messages) {
    if (isBatch) batchBytes += batches[batches.push(bytes) - 1].length;
    // Small batches wait for each other, so that decoding a large dictionary again never costs more than they do.
    if (batches.length > 0 && (!isBatch || batchBytes >= sharedBytes)) {
      yield [...shared, ...batches.splice(0)];
      batchBytes = 0;
    }
    if (isBatch) continue;
    // A stream may replace its dictionaries before each batch. To decode the old ones again would take quadratic time.
    const dictionary = dictionaryIn(bytes);
    if (dictionary && !dictionary.isDelta) shared = shared.filter((each) => dictionaryIn(each)?.id !== dictionary.id);
    shared.push(bytes);
    sharedBytes = shared.reduce((sum, { length }) => sum + length, 0);
  }
  if (batches.length > 0) yield [...shared, ...batches];
}

function dictionaryIn(message: Uint8Array): { id: bigint; isDelta: boolean } | undefined {
  const view = viewOf(message.subarray(8));
  const [type, pointer] = [findField(view, MESSAGE_FIELDS.type), findField(view, MESSAGE_FIELDS.header)];
  if (type === 0 || view.getUint8(type) !== DICTIONARY_BATCH) return undefined;
  const table = pointer + view.getUint32(pointer, true);
  const [id, delta] = [findField(view, DICTIONARY_FIELDS.id, table), findField(view, DICTIONARY_FIELDS.isDelta, table)];
  return { id: id > 0 ? view.getBigInt64(id, true) : 0n, isDelta: delta > 0 && view.getUint8(delta) !== 0 };
}

function cutOff(file: string): DatasetError {
  return errorAt({ file }, "invalid-file", "the Arrow data ends before its end marker. Is the file cut off?");
}

/** Every writer ends with the marker, so a stream that stops between two batches is cut too. */
async function* streamMessages(reader: ByteReader, file: string): AsyncGenerator<Message> {
  async function take(count: number): Promise<Uint8Array> {
    const bytes = await reader.takeUpTo(count);
    if (bytes.length < count) throw cutOff(file);
    return bytes;
  }
  for (;;) {
    const prefix = await take(8);
    const headerBytes = headerLengthOf(prefix, file);
    if (headerBytes === 0) return;
    const header = await take(headerBytes);
    const view = viewOf(header);
    const [type, body] = [findField(view, MESSAGE_FIELDS.type), findField(view, MESSAGE_FIELDS.bodyBytes)];
    // Joining copies the body to where its numbers are aligned, as typed arrays need.
    const bytes = joinBytes([prefix, header, await take(body && Number(view.getBigInt64(body, true)))]);
    yield { bytes, isBatch: type > 0 && header[type] === RECORD_BATCH };
  }
}

function headerLengthOf(prefix: Uint8Array, file: string): number {
  if (viewOf(prefix).getUint32(0, true) === CONTINUATION) return viewOf(prefix).getUint32(4, true);
  throw errorAt({ file }, "invalid-file", "the Arrow data is damaged, or older than Arrow 0.15. Save it again");
}

async function* fileMessages(stream: ByteStream, source: Source): AsyncGenerator<Message> {
  const file = await seekableOf(stream, source);
  async function read(start: number, end: number): Promise<Uint8Array> {
    if (!(start >= 0 && start <= end && end <= file.byteLength)) throw cutOff(source.name);
    return new Uint8Array(await file.slice(start, end));
  }
  const indexEnd = file.byteLength - TAIL_BYTES;
  const tail = await read(indexEnd, file.byteLength);
  if (!startsWith(tail, SIGNATURE, 4)) throw cutOff(source.name);
  const index = viewOf(await read(indexEnd - viewOf(tail).getUint32(0, true), indexEnd));
  const [dictionaries, batches] = [placesIn(index, INDEX_FIELDS.dictionaries), placesIn(index, INDEX_FIELDS.batches)];
  if (batches.length === 0) return;

  const schema = await read(PADDED_SIGNATURE_BYTES, Math.min(batches[0][0], dictionaries[0]?.[0] ?? indexEnd));
  const isFramed = viewOf(schema).getUint32(0, true) === CONTINUATION;
  const header = isFramed ? schema.subarray(8, 8 + headerLengthOf(schema, source.name)) : schema;
  yield {
    bytes: joinBytes([new Uint8Array(Uint32Array.of(CONTINUATION, header.length).buffer), header]),
    isBatch: false,
  };
  for (const places of [dictionaries, batches]) {
    for (const [start, end] of places) {
      const bytes = await read(start, end);
      headerLengthOf(bytes, source.name);
      yield { bytes, isBatch: places === batches };
    }
  }
}

/** Where each message of one of the index's lists starts and ends. */
function placesIn(index: DataView, field: number): [number, number][] {
  const pointer = findField(index, field);
  const list = pointer && pointer + index.getUint32(pointer, true);
  const places: [number, number][] = [];
  for (let entry = 0, count = list && index.getUint32(list, true); entry < count; entry++) {
    const at = list + 4 + INDEX_ENTRY_BYTES * entry;
    const start = Number(index.getBigInt64(at, true));
    places.push([start, start + index.getInt32(at + 8, true) + Number(index.getBigInt64(at + 16, true))]);
  }
  return places;
}

/** Headers and the index are FlatBuffers tables. It gives the place of a field's value, or 0 if it is left out. */
function findField(buffer: DataView, field: number, table = buffer.getUint32(0, true)): number {
  const offsets = table - buffer.getInt32(table, true);
  const offset = 4 + 2 * field < buffer.getUint16(offsets, true) ? buffer.getUint16(offsets + 4 + 2 * field, true) : 0;
  return offset && table + offset;
}
