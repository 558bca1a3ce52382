// Writes Parquet or Arrow with no declared types. They are known only after the last row, so until then the rows wait in
// a temporary file: a line for each, with every value as its own JSON text.
import { appendFileSync, createReadStream, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Writable } from "node:stream";
import type { Row } from "../../row.js";
import type { Codec, EncodeOptions, Output } from "../codec.js";
import type { ColumnType } from "../column-types.js";
import { type Stringify, stringifyValue, typedJson } from "../json-text.js";
import { type OpenSink, writing } from "../sinks.js";
import { type Inferred, settle, widenColumn } from "./infer-types.js";
import type { TableFormat } from "./table-format.js";
import { tableCodec } from "./typed-table.js";

type JsonCells = [name: string, json: string][];

export function inferredTableCodec(format: TableFormat, openSink: OpenSink, options: EncodeOptions): Codec<Uint8Array> {
  const { stringify = stringifyValue } = options;

  function encode(rows: readonly Row[]): Uint8Array {
    const lines = rows.map((row) => `${JSON.stringify(jsonCells(row, stringify))}\n`).join("");
    // Line readers differ on whether these two end a line.
    return Buffer.from(lines.replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029"));
  }

  function open(target: string | Writable): Output<Uint8Array> {
    const where = `to the temporary folder ${tmpdir()} (TMPDIR names another)`;
    const folder = writing(where, () => mkdtempSync(join(tmpdir(), "tokenprep-")));
    const spool = join(folder, "rows");
    const removeSpool = (): void => rmSync(folder, { recursive: true, force: true });
    let sink: ReturnType<OpenSink>;
    try {
      writing(where, () => writeFileSync(spool, ""));
      sink = openSink(target);
    } catch (error) {
      removeSpool();
      throw error;
    }

    async function* readBack(): AsyncGenerator<JsonCells> {
      for await (const line of createInterface({ input: createReadStream(spool) })) yield JSON.parse(line);
    }

    return {
      write: (lines) => writing(where, () => appendFileSync(spool, lines)),
      async commit(): Promise<void> {
        const inferred = new Map<string, Inferred>();
        for await (const cells of readBack()) {
          for (const [name, json] of cells) inferred.set(name, widenColumn(inferred.get(name), json));
        }
        const types = Array.from(inferred, ([name, type]) => [name, settle(type)] as const);
        const codec = tableCodec(format, () => sink, { types: Object.fromEntries(types), stringify: String });
        const table = codec.open(target);
        for await (const cells of readBack()) {
          const byName = new Map(cells);
          const row = Object.fromEntries(types.map(([name, type]) => [name, parseCell(byName.get(name), type)]));
          await table.write(codec.encode([row]));
        }
        await table.commit();
        removeSpool();
      },
      abort(): void {
        sink.abort();
        removeSpool();
      },
    };
  }

  return { encode, open };
}

function jsonCells(row: Row, stringify: Stringify): JsonCells {
  return Object.entries(row).flatMap(([name, value]): JsonCells => {
    if (value === undefined) return [];
    // JSON has no NaN, but a table does.
    return [
      [
        name,
        typeof value === "number" && !Number.isFinite(value) ? String(value) : typedJson(value, undefined, stringify),
      ],
    ];
  });
}

function parseCell(json: string | undefined, type: ColumnType): unknown {
  if (json === undefined || json === "null") return null;
  if (type === "json") return json;
  return type === "int64" ? BigInt(json) : type === "float64" ? Number(json) : JSON.parse(json);
}
