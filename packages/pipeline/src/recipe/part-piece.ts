// Gathers a batch's rows straight into columns. An object and some small arrays for each row would cost more to keep, and
// to send between threads, than a short row costs to tokenize.
import { withRoom } from "@x/contracts";
import type { Sample } from "../chat/sample.js";
import type { PartPiece } from "./part-file.js";
import { storeSample } from "./stored-samples.js";

/** What one row of the input gave. */
export interface PartRow {
  readonly row: number;
  /** An index of `KINDS`. */
  readonly kind: number;
  readonly samples: readonly { sample: Sample; fingerprint: Int32Array; tokens: number; trained: number }[];
  /** The evaluation question that it overlaps. */
  readonly overlap?: number;
  readonly shingles?: Int32Array;
  readonly signature?: Uint8Array;
  readonly promptKeys?: Float64Array;
  /** Stands for the value of the recipe's `group` column. */
  readonly group?: number;
  /** The value of the recipe's `best` column. */
  readonly score?: number;
  /** For a row of an agent's log: the record that it came from, which may have given others too. */
  readonly record?: number;
}

/** Lists end to end, in an array that is used again for each batch. */
class Joined<List extends Uint8Array | Int32Array | Float64Array> {
  #list: List;
  #length = 0;

  constructor(List: new (length: number) => List) {
    this.#list = new List(0);
  }

  push(number: number): void {
    this.#list = withRoom(this.#list, this.#length + 1);
    this.#list[this.#length++] = number;
  }

  add(numbers: List | undefined): void {
    if (!numbers?.length) return;
    this.#list = withRoom(this.#list, this.#length + numbers.length);
    this.#list.set(numbers, this.#length);
    this.#length += numbers.length;
  }

  take(): List {
    const list = this.#list.slice(0, this.#length) as List;
    this.#length = 0;
    return list;
  }
}

export class PieceBuilder {
  readonly #rows: PartRow[] = [];
  readonly #sampleBytes: number[] = [];
  readonly #tokens: number[] = [];
  readonly #trained: number[] = [];
  readonly #samples = new Joined<Int32Array>(Int32Array);
  readonly #fingerprints = new Joined<Int32Array>(Int32Array);
  readonly #shingles = new Joined<Int32Array>(Int32Array);
  readonly #signatures = new Joined<Uint8Array>(Uint8Array);
  readonly #promptKeys = new Joined<Float64Array>(Float64Array);

  add(row: PartRow): void {
    this.#rows.push(row);
    for (const { sample, fingerprint, tokens, trained } of row.samples) {
      this.#sampleBytes.push(storeSample(sample, this.#samples));
      this.#fingerprints.add(fingerprint);
      this.#tokens.push(tokens);
      this.#trained.push(trained);
    }
    this.#shingles.add(row.shingles);
    this.#signatures.add(row.signature);
    this.#promptKeys.add(row.promptKeys);
  }

  /** The rows that were added since the last call. */
  take(): PartPiece {
    const rows = this.#rows.splice(0);
    return {
      samples: this.#samples.take(),
      shingles: this.#shingles.take(),
      columns: {
        rows: new Float64Array(rows.map(({ row }) => row)),
        kinds: new Uint8Array(rows.map(({ kind }) => kind)),
        sampleCounts: new Int32Array(rows.map(({ samples }) => samples.length)),
        overlaps: new Int32Array(rows.map(({ overlap = -1 }) => overlap)),
        shingleBytes: new Int32Array(rows.map(({ shingles }) => shingles?.byteLength ?? 0)),
        signatures: this.#signatures.take(),
        promptKeys: this.#promptKeys.take(),
        groups: new Float64Array(rows.map(({ group = Number.NaN }) => group)),
        scores: new Float64Array(rows.map(({ score = Number.NaN }) => score)),
        records: new Float64Array(rows.map(({ row, record = row }) => record)),
        sampleBytes: new Int32Array(this.#sampleBytes.splice(0)),
        fingerprints: this.#fingerprints.take(),
        tokens: new Int32Array(this.#tokens.splice(0)),
        trained: new Int32Array(this.#trained.splice(0)),
      },
    };
  }
}
