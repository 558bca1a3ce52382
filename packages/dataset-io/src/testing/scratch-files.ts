import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { scratchFolder } from "@x/testing";
import { afterAll } from "vitest";
import { type PlacedRow, type ReadOptions, type Row, readRows } from "../index.js";

const scratch: ReturnType<typeof scratchFolder> = scratchFolder();
afterAll(scratch.remove);

export function scratchPath(name = ""): string {
  return join(scratch.path, name);
}

export function fileWith(name: string, content: string | Uint8Array): string {
  const path = scratchPath(name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

export async function collect<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}

export function read(path: string, options?: ReadOptions): Promise<PlacedRow[]> {
  return collect(readRows(path, options));
}

export async function values(path: string, options?: ReadOptions): Promise<Row[]> {
  return (await read(path, options)).map(({ value }) => value);
}
