import { isUtf8 } from "node:buffer";
import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import type { InputFile } from "./find-inputs.js";
import type { RawContent, ReadStep } from "./raw-row.js";

/** A file as one row. Nothing is changed, not even a byte order mark, so that the text can be restored exactly. */
export async function readWholeText(file: InputFile, maxRowBytes: number): Promise<ReadStep> {
  return { rows: [{ row: 0, line: 1, content: await contentOf(file, maxRowBytes) }], progress: 1 };
}

async function contentOf({ path, bytes = 0 }: InputFile, maxRowBytes: number): Promise<RawContent> {
  if (bytes > maxRowBytes) return { text: "", fault: `the file is over the limit of ${maxRowBytes / 2 ** 20} MiB` };
  const content = await (path === "-" ? buffer(process.stdin) : readFile(path));
  const text = content.toString();
  return isUtf8(content) ? { value: { text } } : { text, fault: "the file is not UTF-8 text. Convert it first" };
}
