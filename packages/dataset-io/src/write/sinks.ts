import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Writable } from "node:stream";
import { phrase } from "@x/contracts";
import { DatasetError, reasonOf } from "../dataset-error.js";
import type { Output } from "./codec.js";

/** Somewhere that bytes go. */
export type Sink = Output<Uint8Array>;

/** Opens the sink of a target. */
export type OpenSink = (target: string | Writable) => Sink;

export const openSink: OpenSink = (target) => (typeof target === "string" ? fileSink(target) : streamSink(target));

const CLOSED = "it is closed";

function streamSink(stream: Writable): Sink {
  let isOpen = true;
  return {
    write: (bytes: Uint8Array): Promise<void> =>
      new Promise((resolve, reject) => {
        if (!isOpen) throw writeFailed("the output", CLOSED);
        stream.write(bytes, (error) => (error ? reject(writeFailed("the output", error)) : resolve()));
      }),
    commit(): void {},
    abort(): void {
      isOpen = false;
    },
  };
}

/** Options of `writeWholeFile`. */
export interface FileWriteOptions {
  /** Wait until the disk has the file, so that it outlasts a power cut. A cache with checksums need not. Default: true. */
  readonly sync?: boolean;
}

/** Writes a file that appears, or replaces an earlier one, only when it is whole. */
export function writeWholeFile(
  path: string,
  content: string | Uint8Array | readonly Uint8Array[],
  options?: FileWriteOptions,
): void {
  const sink = fileSink(path, options);
  try {
    for (const bytes of [content].flat()) sink.write(typeof bytes === "string" ? Buffer.from(bytes) : bytes);
    sink.commit();
  } catch (error) {
    sink.abort();
    throw error;
  }
}

/** Writes to a hidden file beside the target and renames it at the end, so the target is old or whole, never partial. */
export function fileSink(path: string, { sync = true }: FileWriteOptions = {}): Sink {
  const attempt = <Result>(action: () => Result): Result => writing(path, action);
  const earlier = attempt(() => fs.statSync(path, { throwIfNoEntry: false, bigint: true }));
  const target = earlier?.isFile() ? fs.realpathSync(path) : path;
  // A rename would replace a device or a named pipe, such as /dev/null, with a file.
  const draft = earlier && !earlier.isFile() ? undefined : draftPath(target);
  const descriptor = attempt(() => {
    if (!earlier) fs.mkdirSync(dirname(target), { recursive: true });
    return draft ? fs.openSync(draft, "wx", earlier && Number(earlier.mode)) : fs.openSync(target, "w");
  });
  let isOpen = true;
  function close(): void {
    if (!isOpen) return;
    isOpen = false;
    fs.closeSync(descriptor);
  }
  // An abort may come between two steps of a write. By then the descriptor's number may be another file's.
  function whileOpen(action: () => void): void {
    if (!isOpen) throw writeFailed(path, CLOSED);
    attempt(action);
  }

  return {
    write: (bytes: Uint8Array): void => whileOpen(() => fs.writeFileSync(descriptor, bytes)),
    commit: (): void =>
      whileOpen(() => {
        if (draft && sync) fs.fsyncSync(descriptor);
        close();
        if (draft) replaceFile(draft, target);
      }),
    abort(): void {
      if (draft) fs.rmSync(draft, { force: true });
      close();
    },
  };
}

function replaceFile(draft: string, target: string): void {
  try {
    fs.renameSync(draft, target);
  } catch (error) {
    // A file that is mounted on its own, as in a container, can be written but not replaced.
    if ((error as NodeJS.ErrnoException).code !== "EBUSY") throw error;
    fs.copyFileSync(draft, target);
    fs.rmSync(draft);
  }
}

export function draftPath(target: string): string {
  return join(dirname(target), `.${basename(target)}.${randomBytes(4).toString("hex")}.partial`);
}

/** The system's error for a write to an open file does not say which file, or so which disk is full. */
export function writing<Result>(name: string, action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    throw writeFailed(name, error);
  }
}

/** For formats of several files. */
export function pathOf(target: string | Writable, format: string): string {
  if (typeof target === "string") return target;
  throw new DatasetError("invalid-option", phrase`the format ${format} has several files, so it needs a path`);
}

function writeFailed(name: string, cause: unknown): DatasetError {
  return new DatasetError("write-failed", phrase`cannot write ${name}: ${reasonOf(cause)}`, { cause });
}
