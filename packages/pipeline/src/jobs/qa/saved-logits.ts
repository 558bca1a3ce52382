// A model's output for each window, from a file that Python saved: rows, or NumPy arrays whose first axis is the window.
import { readFile } from "node:fs/promises";
import { type Phrase, phrase, quote } from "@x/contracts";
import { type Row, readRows } from "@x/dataset-io";
import { dataError, PipelineError, rowError } from "../../pipeline-error.js";

/** The names of what a model gives, in the order in which `Trainer.predict` gives it. */
type Outputs = readonly string[];

export const INTENSIVE_OUTPUTS: readonly Outputs[] = [
  ["start_logits", "end_logits"],
  ["start_top_log_probs", "start_top_index", "end_top_log_probs", "end_top_index", "cls_logits"],
];
export const SKETCH_OUTPUTS: readonly Outputs[] = [["logits"]];

/** A row for each window, with the columns of one of `kinds`. */
export function readSavedLogits(path: string, kinds: readonly Outputs[]): Promise<Row[]> {
  return /\.np[yz]$/i.test(path) ? readNumpyLogits(path, kinds) : readLogitRows(path, kinds);
}

const listed = (kinds: readonly Outputs[]): string => kinds[0].join(" and ");

async function readLogitRows(path: string, kinds: readonly Outputs[]): Promise<Row[]> {
  const rows: Row[] = [];
  for await (const { value, ...place } of readRows(path, { columns: ["example_id"], jsonColumns: kinds.flat() })) {
    const names = kinds.find((kind) => kind.every((name) => name in value));
    if (!names) {
      const found = Object.keys(value).slice(0, 12).map(quote).join(", ");
      throw rowError(dataError(phrase`a row of logits needs ${listed(kinds)}, but this one has ${found}`), place);
    }
    rows.push(Object.fromEntries([...names, "example_id"].map((name) => [name, value[name]])));
  }
  return rows;
}

interface NumpyArray {
  readonly name: string;
  readonly shape: readonly number[];
  readonly data: Float32Array | Float64Array;
}

/** The names that `np.savez` gives to arrays without one, and that `Trainer.predict` gives to all its outputs. */
const UNNAMED = /^(arr_\d+|predictions|logits|)$/;

async function readNumpyLogits(path: string, kinds: readonly Outputs[]): Promise<Row[]> {
  const arrays = await readNumpyFile(path);
  const unnamed = arrays.filter(({ name }) => UNNAMED.test(name));
  // Saving the pair of outputs as one value stacks them.
  const inOrder = unnamed.length === 1 && unnamed[0].shape.length === 3 ? unstack(unnamed[0]) : unnamed;
  for (const names of kinds) {
    const named = names.flatMap((wanted) => arrays.filter(({ name }) => name === wanted));
    const outputs = named.length === names.length ? named : inOrder;
    const windows = outputs[0]?.shape[0];
    const fits = ({ shape }: NumpyArray, at: number): boolean =>
      shape[0] === windows && shape.length === (names[at] === "cls_logits" ? 1 : 2) && shape[1] !== 0;
    if (outputs.length !== names.length || !outputs.every(fits)) continue;
    const columns = outputs.map((array) => unstack(array).map(({ shape, data }) => (shape.length ? data : data[0])));
    return columns[0].map((_, window) => Object.fromEntries(names.map((name, at) => [name, columns[at][window]])));
  }
  const found = arrays.map(({ name, shape }) => `${quote(name || "array")} of shape (${shape.join(", ")})`).join(", ");
  throw unreadable(
    path,
    phrase`it must hold ${listed(kinds)}, with a row for each window, but it holds ${found || "nothing"}`,
  );
}

/** An array of shape (2, 3, 4) is two of shape (3, 4), which share its memory. */
function unstack({ name, shape: [length, ...shape], data }: NumpyArray): NumpyArray[] {
  const size = data.length / length;
  return Array.from({ length }, (_, at) => ({ name, shape, data: data.subarray(at * size, (at + 1) * size) }));
}

const NUMBER_TYPE = /'descr': *'[<|][fiu]\d'/;
const SAVE_NUMBERS = phrase`Save arrays of numbers, as np.savez(path, start_logits=…, end_logits=…) does`;

/** A buffer that holds these bytes and no others. */
function wholeBuffer(bytes: Uint8Array): ArrayBuffer {
  return (bytes.byteLength === bytes.buffer.byteLength ? bytes : new Uint8Array(bytes)).buffer as ArrayBuffer;
}

async function readNumpyFile(path: string): Promise<NumpyArray[]> {
  const { parse } = await import("npyjs");

  function readArray([entry, bytes]: [string, Uint8Array]): NumpyArray[] {
    // Such as the pickled `metrics` beside the predictions.
    if (!NUMBER_TYPE.test(Buffer.from(bytes.subarray(0, 128)).toString("latin1"))) return [];
    const { shape, data, fortranOrder } = parse(wholeBuffer(bytes));
    const values = data as unknown as ArrayLike<number | bigint>;
    if (fortranOrder) throw new Error("it is in Fortran's order; save np.ascontiguousarray of it");
    if (values.length !== shape.reduce((size, length) => size * length, 1)) throw new Error("it is cut short");
    const floats = values instanceof Float32Array ? values : Float64Array.from(values, Number);
    return [{ name: entry.replace(/\.npy$/, ""), shape, data: floats }];
  }

  let arrays: NumpyArray[];
  try {
    const bytes = await readFile(path);
    arrays = Object.entries(/\.npz$/i.test(path) ? await unzip(bytes) : { "": bytes }).flatMap(readArray);
  } catch (cause) {
    throw unreadable(path, phrase`it cannot be read as NumPy's file: ${(cause as Error).message}`, cause);
  }
  if (arrays.length > 0) return arrays;
  throw unreadable(path, phrase`it holds no array of numbers. ${SAVE_NUMBERS}`);
}

/** In a zip's directory, an entry's name follows a header of this many bytes, which has its CRC-32. */
const [ENTRY_HEADER, CRC_AT] = [46, 16];

/** The library that unpacks a zip passes over its checksums. */
async function unzip(bytes: Buffer): Promise<Record<string, Uint8Array>> {
  const [{ unzipSync }, { default: crc32 }] = await Promise.all([import("fflate"), import("crc-32")]);
  const entries = unzipSync(bytes);
  for (const [name, content] of Object.entries(entries)) {
    let at = bytes.length;
    do at = bytes.lastIndexOf(name, at - 1);
    while (
      at >= ENTRY_HEADER &&
      !bytes
        .subarray(at - ENTRY_HEADER, at)
        .toString("latin1")
        .startsWith("PK\x01\x02")
    );
    if (at < ENTRY_HEADER || bytes.readInt32LE(at - ENTRY_HEADER + CRC_AT) !== crc32.buf(content))
      throw new Error(`the checksum of ${name} fails, so the file is damaged`);
  }
  return entries;
}

function unreadable(file: string, reason: Phrase, cause?: unknown): PipelineError {
  return new PipelineError("invalid-logits", phrase`${file}: ${reason}`, { place: { file }, cause });
}
