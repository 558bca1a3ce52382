// Writes Parquet or Arrow when some columns have no declared type. Those types are known only after the last row, so
// until then the batches wait in a temporary file. There a value of unknown type is JSON text, from which it can become
// any type, and a declared one stays as it is, so that tokens are never turned into text and back.
import { closeSync, mkdtempSync, openSync, readSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Writable } from "node:stream";
import { deserialize, serialize } from "node:v8";
import type { Row } from "../../row.js";
import type { Codec, EncodeOptions, Output } from "../codec.js";
import type { ColumnType } from "../column-types.js";
import { typedJson } from "../json-text.js";
import { type OpenSink, type Sink, writing } from "../sinks.js";
import { type Inferred, settle, widenColumn } from "./infer-types.js";
import type { TableFormat } from "./table-format.js";
import { tableCodec } from "./typed-table.js";

export function inferredTableCodec(format: TableFormat, openSink: OpenSink, options: EncodeOptions): Codec<Uint8Array> {
  const { types = {}, columns, samples = [] } = options;
  const isDeclared = (name: string): boolean => Object.hasOwn(types, name);

  function waitingRow(row: Row): Row {
    return mapValues(row, (name, value) => {
      if (isDeclared(name) && types[name] !== "json") return value;
      return typedJson(value, undefined);
    });
  }

  async function writeTable(spool: Spool, target: string | Writable, sink: Sink): Promise<void> {
    const inferred = new Map<string, Inferred>();
    const used = new Set(columns);
    function learnFrom(row: Row): void {
      for (const [name, cell] of Object.entries(row)) {
        used.add(name);
        if (!isDeclared(name)) inferred.set(name, widenColumn(inferred.get(name), cell as string));
      }
    }
    for (const row of samples) learnFrom(waitingRow(row as Row));
    for (const rows of spool.read()) rows.forEach(learnFrom);

    const all = { ...types, ...Object.fromEntries(Array.from(inferred, ([name, type]) => [name, settle(type)])) };
    const settled = { types: all, columns: used.size > 0 ? [...used] : undefined, hasJsonAsText: true };
    const codec = tableCodec(format, () => sink, settled);
    const table = codec.open(target);
    const restore = (name: string, cell: unknown): unknown =>
      isDeclared(name) && types[name] !== "json" ? cell : parseCell(cell as string, all[name]);
    for (const rows of spool.read()) await table.write(codec.encode(rows.map((row) => mapValues(row, restore))));
    await table.commit();
  }

  function open(target: string | Writable): Output<Uint8Array> {
    const spool = openSpool();
    let sink: Sink;
    try {
      sink = openSink(target);
    } catch (error) {
      spool.remove();
      throw error;
    }
    return {
      write: spool.add,
      commit: () => writeTable(spool, target, sink).finally(spool.remove),
      abort(): void {
        sink.abort();
        spool.remove();
      },
    };
  }

  return { encode: (rows) => serialize(rows.map(waitingRow)), open };
}

function mapValues(row: Row, change: (name: string, value: unknown) => unknown): Row {
  const present = Object.entries(row).filter(([, value]) => value !== undefined);
  return Object.fromEntries(present.map(([name, value]) => [name, change(name, value)]));
}

function parseCell(json: string, type: ColumnType): unknown {
  if (json === "null") return null;
  if (type === "json") return json;
  return type === "int64" ? BigInt(json) : type === "float64" ? Number(json) : JSON.parse(json);
}

/** Batches in a temporary file. */
interface Spool {
  add(batch: Uint8Array): void;
  read(): Generator<Row[]>;
  remove(): void;
}

function openSpool(): Spool {
  const where = `to the temporary folder ${tmpdir()} (TMPDIR names another)`;
  const folder = writing(where, () => mkdtempSync(join(tmpdir(), "tokenprep-")));
  let descriptor: number | undefined = writing(where, () => openSync(join(folder, "rows"), "w+"));
  const lengths: number[] = [];
  function file(): number {
    if (descriptor === undefined) throw new Error("the output is closed");
    return descriptor;
  }
  return {
    add(batch: Uint8Array): void {
      writing(where, () => writeFileSync(file(), batch));
      lengths.push(batch.length);
    },
    *read(): Generator<Row[]> {
      let start = 0;
      for (const length of lengths) {
        const batch = Buffer.allocUnsafeSlow(length);
        start += writing(where, () => readSync(file(), batch, 0, length, start));
        yield deserialize(batch);
      }
    },
    remove(): void {
      if (descriptor !== undefined) closeSync(descriptor);
      descriptor = undefined;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
