import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { isProblem } from "@x/contracts";
import { naming, TokenizerError } from "../tokenizer-error.js";

/** What `work` gives, or nothing where its file or folder does not exist. */
export async function ifPresent<Result>(work: Promise<Result>): Promise<Result | undefined> {
  try {
    return await work;
  } catch (error) {
    if (["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw error;
  }
}

/** Writes a file that appears only when it is whole, even with other processes writing the same one. */
export async function writeWhole(
  path: string,
  content: string | Uint8Array | AsyncIterable<Uint8Array>,
): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const partial = `${path}.${crypto.randomUUID()}.incomplete`;
  try {
    await writeFile(partial, content);
    await rename(partial, path);
  } finally {
    await rm(partial, { force: true });
  }
}

/** Runs work that uses the disk, whose failures become errors of ours. */
export function onDisk<Result>(source: string, work: () => Promise<Result>): Promise<Result> {
  return naming(source, () =>
    work().catch((cause: Error) => {
      throw isProblem(cause) || !("syscall" in cause)
        ? cause
        : new TokenizerError("file-access", cause.message, { cause });
    }),
  );
}
