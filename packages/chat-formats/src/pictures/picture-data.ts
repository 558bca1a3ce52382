// A picture's bytes, as rows hold them in text.
import type { MessageImage } from "../conversation.js";

/** Where a picture stands in the text of LLaVA's, LLaMA-Factory's and ms-swift's rows. */
export const IMAGE_MARKER = "<image>";

/** How each kind of file begins, in base 64. */
const OPENINGS: Readonly<Record<string, string>> = {
  "image/png": "iVBORw0KGg",
  "image/jpeg": "/9j/",
  "image/gif": "R0lGOD",
  "image/webp": "UklGR",
};

/** The type of the picture that a text holds in base 64, if it holds one. A path has a dot, and is never taken for one. */
export function mediaTypeOfBase64(text: string): string | undefined {
  const type = Object.keys(OPENINGS).find((name) => text.startsWith(OPENINGS[name]));
  return type && !text.includes(".") ? type : undefined;
}

/** The picture in base 64, if the row holds its bytes and not only its address. */
export function inlineData({ source, mediaType }: MessageImage): { mediaType: string; data: string } | undefined {
  if (typeof source !== "string") {
    const data = toBase64(source);
    return { mediaType: mediaTypeOfBase64(data) ?? mediaType ?? "application/octet-stream", data };
  }
  const header = /^data:([^;,]*)[^,]{0,200};base64,/.exec(source);
  return header ? { mediaType: header[1], data: source.slice(header[0].length) } : undefined;
}

/** The picture as one text: its path, its URL, or its bytes in a `data:` URL. */
export function sourceAsText(image: MessageImage): string {
  if (typeof image.source === "string") return image.source;
  const inline = inlineData(image);
  return `data:${inline?.mediaType};base64,${inline?.data}`;
}

/** A function call takes only so many arguments. */
const BYTES_AT_ONCE = 8192;

function toBase64(bytes: Uint8Array): string {
  let binary = "";
  for (let at = 0; at < bytes.length; at += BYTES_AT_ONCE) {
    binary += String.fromCharCode(...bytes.subarray(at, at + BYTES_AT_ONCE));
  }
  return btoa(binary);
}

/** The picture's type: by its bytes, by what the row says, or by its name. */
export function mediaTypeOf(image: MessageImage, warn: (warning: string) => void): string {
  const inline = inlineData(image);
  const ending = typeof image.source === "string" && /\.(png|jpe?g|webp|gif)(?:$|[?#])/i.exec(image.source)?.[1];
  const type =
    (inline && (mediaTypeOfBase64(inline.data) ?? inline.mediaType)) ??
    image.mediaType ??
    (ending && `image/${ending}`);
  if (type && /^image\/\w+$/.test(type)) return type.toLowerCase().replace("jpg", "jpeg");
  warn("a picture's type is not known, and was written as JPEG");
  return "image/jpeg";
}
