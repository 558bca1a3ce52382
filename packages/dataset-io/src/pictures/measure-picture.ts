// A picture's width and height, from its headers, if the rest is whole. A phone stores a photo as its sensor saw it, with a note on how
// to turn it, and `transformers.image_utils.load_image` follows that note: EXIF's orientation, or else XMP's. The library
// gives the stored size. It finds the note in only some of the places where Pillow does, so the notes are found here.
import CRC32 from "crc-32";
import { imageSize } from "image-size";
import { readExifOrientation } from "image-size/types/exif";
import { View } from "image-size/types/view";
import { DatasetError } from "../dataset-error.js";
import { lenientText, startsWith, viewOf } from "../read/bytes/byte-stream.js";

/** In pixels, as the picture is shown. */
export interface PictureSize {
  readonly width: number;
  readonly height: number;
}

/** Gives bytes from any place in a picture; fewer at its end. */
export type ReadAt = (start: number, length: number) => Uint8Array;

interface Headers {
  /** How much of the picture's start the library needs. */
  readonly length: number;
  readonly exif?: Uint8Array;
  readonly xmp?: Uint8Array;
}

const FIXED_HEADER_BYTES = 64;
const EXIF_LEAD = "Exif\0\0";
const XMP_ORIENTATION = /tiff:Orientation(?:="|>)(\d)/;

/** The size of a PNG, JPEG, WebP or GIF picture, from its bytes. No pixel is decoded. */
export function measureBytes(picture: Uint8Array): PictureSize {
  return measure((start, length) => picture.subarray(start, start + length));
}

export function measure(read: ReadAt): PictureSize {
  const { length, exif, xmp } = findHeaders(read);
  let stored: PictureSize;
  try {
    stored = imageSize(read(0, length));
  } catch (cause) {
    throw damaged(cause);
  }
  const { width, height } = stored;
  if (!(width > 0 && height > 0)) throw new DatasetError("invalid-picture", "the picture has no pixels");
  const orientation =
    (exif && readExifOrientation(View.from(exif), startsWith(exif, EXIF_LEAD) ? EXIF_LEAD.length : 0)) ??
    Number(xmp && XMP_ORIENTATION.exec(lenientText(xmp))?.[1]);
  // Orientations 5 to 8 turn the picture by a quarter.
  return orientation >= 5 && orientation <= 8 ? { width: height, height: width } : { width, height };
}

function damaged(cause?: unknown): DatasetError {
  return new DatasetError("invalid-picture", "the picture is damaged, or cut off", { cause });
}

function findHeaders(read: ReadAt): Headers {
  const start = read(0, 12);
  if (startsWith(start, "\xff\xd8")) return jpegHeaders(read);
  if (startsWith(start, "\x89PNG")) return pngHeaders(read);
  if (startsWith(start, "RIFF") && startsWith(start, "WEBP", 8)) return webpHeaders(read);
  if (startsWith(start, "GIF8")) return gifHeaders(read);
  if (startsWith(start, "BM")) {
    if (start.length < 6 || !reaches(read, viewOf(start).getUint32(2, true))) throw damaged();
    return { length: FIXED_HEADER_BYTES };
  }
  throw new DatasetError(
    "invalid-picture",
    "the picture is not PNG, JPEG, WebP, GIF or BMP. Convert it to one of these",
  );
}

const reaches = (read: ReadAt, length: number): boolean => length === 0 || read(length - 1, 1).length === 1;

const [JPEG_METADATA, JPEG_PIXELS, JPEG_END, JPEG_FILL] = [0xe1, 0xda, 0xd9, 0xff];

/** Pixels never spell the mark of the end. It need not be last: a phone may put a video after it. */
function hasJpegEnd(rest: Uint8Array): boolean {
  for (let at = rest.lastIndexOf(JPEG_END); at > 0; at = rest.lastIndexOf(JPEG_END, at - 1)) {
    if (rest[at - 1] === JPEG_FILL) return true;
  }
  return false;
}

/** Segments of `FF`, a kind and a length come before the pixels. */
function jpegHeaders(read: ReadAt): Headers {
  let exif: Uint8Array | undefined;
  let xmp: Uint8Array | undefined;
  let at = 2;
  for (
    let lead = read(at, 4);
    lead.length === 4 && !(lead[0] === JPEG_FILL && lead[1] === JPEG_PIXELS);
    lead = read(at, 4)
  ) {
    if (lead[0] !== JPEG_FILL || lead[1] === JPEG_FILL) {
      at++;
      continue;
    }
    const length = viewOf(lead).getUint16(2);
    const content = lead[1] === JPEG_METADATA ? read(at + 4, length - 2) : undefined;
    if (content && startsWith(content, EXIF_LEAD)) exif ??= content;
    else if (content && startsWith(content, "http://ns.adobe.com/xap/")) xmp = content;
    at += 2 + length;
  }
  if (!hasJpegEnd(read(at, Number.POSITIVE_INFINITY))) throw damaged();
  return { length: at + FIXED_HEADER_BYTES, exif, xmp };
}

/** Chunks of a length, a kind, content and a checksum. The notes may come after the pixels. */
function pngHeaders(read: ReadAt): Headers {
  let exif: Uint8Array | undefined;
  let xmp: Uint8Array | undefined;
  for (let at = 8, lead = read(at, 8); !startsWith(lead, "IEND", 4); lead = read(at, 8)) {
    const length = lead.length === 8 ? viewOf(lead).getUint32(0) : 0;
    const chunk = read(at + 4, length + 8);
    if (chunk.length < length + 8 || CRC32.buf(chunk.subarray(0, -4)) !== viewOf(chunk).getInt32(length + 4))
      throw damaged();
    if (startsWith(lead, "eXIf", 4)) exif = read(at + 8, length);
    if (startsWith(lead, "iTXt", 4) && startsWith(read(at + 8, 17), "XML:com.adobe.xmp")) xmp = read(at + 8, length);
    at += 12 + length;
  }
  return { length: FIXED_HEADER_BYTES, exif, xmp };
}

/** Chunks of a kind, a length and content, padded to an even length. The notes come after the pixels. */
function webpHeaders(read: ReadAt): Headers {
  let exif: Uint8Array | undefined;
  let xmp: Uint8Array | undefined;
  if (!reaches(read, 8 + viewOf(read(4, 4)).getUint32(0, true))) throw damaged();
  for (let at = 12, lead = read(at, 8); lead.length === 8; lead = read(at, 8)) {
    const length = viewOf(lead).getUint32(4, true);
    if (startsWith(lead, "EXIF")) exif = read(at + 8, length);
    if (startsWith(lead, "XMP ")) xmp = read(at + 8, length);
    at += 8 + length + (length % 2);
  }
  return { length: FIXED_HEADER_BYTES, exif, xmp };
}

const [GIF_EXTENSION, GIF_FRAME, GIF_END] = [0x21, 0x2c, 0x3b];

/** Extensions and frames, each a header and then pieces that start with their length. The first frame is the picture. */
function gifHeaders(read: ReadAt): Headers {
  const bytes = read(0, Number.POSITIVE_INFINITY);
  const paletteBytes = (flags: number): number => (flags & 0x80 ? 3 << ((flags & 7) + 1) : 0);
  let at = 13 + paletteBytes(bytes[10]);
  for (let kind = GIF_EXTENSION; kind !== GIF_FRAME; at++) {
    kind = bytes[at];
    if (at >= bytes.length || kind === GIF_END) throw damaged();
    if (kind !== GIF_FRAME && kind !== GIF_EXTENSION) continue;
    at += kind === GIF_FRAME ? 11 + paletteBytes(bytes[at + 9]) : 2;
    while (bytes[at] > 0) at += 1 + bytes[at];
  }
  if (at > bytes.length) throw damaged();
  return { length: FIXED_HEADER_BYTES };
}
