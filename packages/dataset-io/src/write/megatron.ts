// Megatron's indexed dataset. `FILE.bin` is the ids of all the rows, end to end. `FILE.idx` is, in little-endian:
//
//     "MMIDIDX\0\0"   version 1 (8 bytes)   the ids' type (1)   sequences (8)   documents + 1 (8)
//     each sequence's length (4)   each one's first byte in FILE.bin (8)   each document's first sequence (8), and the end
//
// Each row is one sequence and one document.
import { existsSync, realpathSync, rmSync } from "node:fs";
import type { Writable } from "node:stream";
import { IGNORED_LABEL, type Phrase, phrase, quote } from "@x/contracts";
import { check, DatasetError } from "../dataset-error.js";
import type { Row } from "../row.js";
import type { Codec, EncodeOptions, Output } from "./codec.js";
import { fileSink, pathOf, type Sink, writing } from "./sinks.js";

/** Megatron's own bound, a little under 2 ** 16. */
const SMALL_VOCABULARY = 65_500;
const ID_TYPES = {
  small: { List: Uint16Array, code: 8, most: 2 ** 16 - 1 },
  large: { List: Int32Array, code: 4, most: 2 ** 31 - 1 },
};

type IdType = (typeof ID_TYPES)[keyof typeof ID_TYPES];

interface Sequences {
  readonly ids: Uint8Array;
  readonly lengths: Int32Array;
}

export function megatronCodec({ vocabularySize = SMALL_VOCABULARY }: EncodeOptions): Codec<Sequences> {
  const type = check.count("vocabularySize", vocabularySize, 1) < SMALL_VOCABULARY ? ID_TYPES.small : ID_TYPES.large;
  return { encode: (rows) => encode(rows, type), open: (target) => open(target, type) };
}

/** The ids, what only repeats them, and where the row came from. Any other column would be lost. */
const KNOWN_COLUMN = /^(input_ids|labels|attention_mask|rows?|files?|datasets?)$/;

/** The ids of a row, or an error if Megatron would not train on it as the row says: it trains on every token. */
export function megatronIds(row: Row): ArrayLike<number> {
  const { input_ids: ids, labels, attention_mask: mask } = row;
  const refusal = (reason: Phrase): Error => new DatasetError("invalid-row", phrase`${reason}. Write Parquet instead`);
  if (!isList(ids)) throw refusal(phrase`Megatron's files hold input_ids, which this row lacks`);
  // The first token is never predicted, so its label says nothing.
  if (labels !== undefined && (!isList(labels) || labels.includes(IGNORED_LABEL, 1))) {
    throw refusal(phrase`the row has labels that leave tokens out, but Megatron would train on them all`);
  }
  if (isList(mask) && mask.includes(0))
    throw refusal(phrase`the row is padded, and Megatron would train on the padding`);
  const other = Object.keys(row).find((name) => row[name] !== undefined && !KNOWN_COLUMN.test(name));
  if (other !== undefined) throw refusal(phrase`Megatron's files have no place for the column ${quote(other)}`);
  return ids;
}

function isList(value: unknown): value is readonly number[] | Int32Array {
  return Array.isArray(value) || ArrayBuffer.isView(value);
}

function encode(rows: readonly Row[], { List, most }: IdType): Sequences {
  const lists = rows.map(megatronIds);
  const lengths = Int32Array.from(lists, ({ length }) => length);
  const ids = new List(lengths.reduce((sum, length) => sum + length, 0));
  let at = 0;
  for (const list of lists) {
    for (let index = 0; index < list.length; index++) {
      const id = list[index];
      if (!Number.isInteger(id) || id < 0 || id > most) {
        throw new DatasetError(
          "invalid-row",
          phrase`input_ids holds ${String(id)}, which is not an id from 0 to ${most}`,
        );
      }
      ids[at++] = id;
    }
  }
  return { ids: new Uint8Array(ids.buffer), lengths };
}

function open(target: string | Writable, type: IdType): Output<Sequences> {
  const path = pathOf(target, "bin");
  const indexPath = `${path.replace(/\.bin$/i, "")}.idx`;
  const data = fileSink(path);
  const lengths: Int32Array[] = [];
  let index: Sink;
  try {
    index = fileSink(indexPath);
  } catch (error) {
    data.abort();
    throw error;
  }
  return {
    write(sequences: Sequences): void | Promise<void> {
      lengths.push(sequences.lengths);
      return data.write(sequences.ids);
    },
    commit(): void {
      for (const part of indexParts(lengths, type)) index.write(bytesOf(part));
      // A kill between the two renames must not leave new ids beside an old index, which would look whole.
      if (existsSync(indexPath)) writing(indexPath, () => rmSync(realpathSync(indexPath)));
      data.commit();
      index.commit();
    },
    abort(): void {
      data.abort();
      index.abort();
    },
  };
}

function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

function* indexParts(batches: readonly Int32Array[], { List, code }: IdType): Generator<ArrayBufferView> {
  const count = batches.reduce((sum, { length }) => sum + length, 0);
  yield new TextEncoder().encode("MMIDIDX\0\0");
  yield BigUint64Array.of(1n);
  yield Uint8Array.of(code);
  yield BigUint64Array.of(BigInt(count), BigInt(count + 1));
  yield* batches;
  let end = 0;
  for (const lengths of batches) {
    yield BigInt64Array.from(lengths, (length) => {
      end += length;
      return BigInt((end - length) * List.BYTES_PER_ELEMENT);
    });
  }
  let sequence = 0n;
  for (const lengths of batches) yield BigInt64Array.from(lengths, () => sequence++);
  yield BigInt64Array.of(sequence);
}
