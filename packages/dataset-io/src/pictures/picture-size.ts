import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { isProblem } from "@x/contracts";
import { errorAt, unreadable } from "../dataset-error.js";
import { measure, measureBytes, type PictureSize, type ReadAt } from "./measure-picture.js";

export type { PictureSize };

/** Most pictures have all their headers in this much, and so take one read. */
const FIRST_READ_BYTES = 16 * 1024;

/**
 * The size of a PNG, JPEG, WebP or GIF picture, given as a path or as bytes. No pixel is decoded.
 *
 * @example
 * pictureSize("photo.jpg"); // { width: 3024, height: 4032 }
 */
export function pictureSize(picture: string | Uint8Array): PictureSize {
  if (typeof picture !== "string") return measureBytes(picture);
  let descriptor: number | undefined;
  try {
    descriptor = openSync(picture, "r");
    return measure(fileReader(descriptor));
  } catch (error) {
    throw isProblem(error) ? errorAt({ file: picture }, "invalid-picture", error.phrase) : unreadable(picture, error);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

function fileReader(descriptor: number): ReadAt {
  const readAt: ReadAt = (start, length) => {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, readSync(descriptor, bytes, 0, length, start));
  };
  const first = readAt(0, FIRST_READ_BYTES);
  const size = first.length < FIRST_READ_BYTES ? first.length : fstatSync(descriptor).size;
  return (start, length) => {
    // A damaged header may state any length.
    const end = Math.max(start, Math.min(size, start + length));
    return end <= first.length ? first.subarray(start, end) : readAt(start, end - start);
  };
}
