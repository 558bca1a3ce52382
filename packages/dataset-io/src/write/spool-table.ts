import { appendFileSync, createReadStream, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Row } from "../row.js";
import type { ColumnType } from "./column-types.js";
import { type Stringify, typedJson } from "./encode-json.js";
import { type Inferred, settle, widenColumn } from "./infer-types.js";
import type { Sink } from "./sinks.js";
import { createTableWriter, type TableFormat } from "./write-table.js";

type Cells = [name: string, json: string][];

/** A line for each row, with each value as its own JSON text. The lines are ASCII where line readers could differ. */
export function encodeCells(rows: readonly Row[], stringify: Stringify): Uint8Array {
  const lines = rows.map((row) => {
    const cells = Object.entries(row).flatMap(([name, value]) =>
      value === undefined ? [] : [[name, typedJson(value, undefined, stringify)]],
    );
    return `${JSON.stringify(cells)}\n`;
  });
  return Buffer.from(lines.join("").replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029"));
}

function readCell(json: string | undefined, type: ColumnType): unknown {
  if (json === undefined || json === "null") return null;
  return type === "json" ? json : type === "int64" ? BigInt(json) : JSON.parse(json);
}

/** The types of a table are known only after its last row, so until then the rows wait in a temporary file. */
export function spoolTable(
  format: TableFormat,
  sink: Sink,
): { write(lines: Uint8Array): void; end(): Promise<void>; abort(): void } {
  const folder = mkdtempSync(join(tmpdir(), "tokenprep-"));
  const spool = join(folder, "rows");
  const abort = (): void => rmSync(folder, { recursive: true, force: true });
  writeFileSync(spool, "");

  async function* readBack(): AsyncGenerator<Cells> {
    for await (const line of createInterface({ input: createReadStream(spool) })) yield JSON.parse(line);
  }

  async function end(): Promise<void> {
    const inferred = new Map<string, Inferred>();
    for await (const cells of readBack())
      for (const [name, json] of cells) inferred.set(name, widenColumn(inferred.get(name), json));
    const types = Array.from(inferred, ([name, type]) => [name, settle(type)] as const);
    const table = createTableWriter(format, Object.fromEntries(types), String, sink);
    for await (const cells of readBack()) {
      const byName = new Map(cells);
      await table.write([Object.fromEntries(types.map(([name, type]) => [name, readCell(byName.get(name), type)]))]);
    }
    await table.end();
    abort();
  }

  return { write: (lines) => appendFileSync(spool, lines), end, abort };
}
