// A page cannot open a path, and it fetches no row's URL, so only the pictures that a row holds itself are measured.
import { createPictureExpander, type MessageImage, type PictureExpander, type PictureSize } from "@x/chat-formats";
import { BaseError, phrase, quote } from "@x/contracts";
import { pictureSize } from "@x/dataset-io/web";
import type { Tokenizer } from "@x/tokenizer-adapter";

/** A model whose pictures cannot be expanded still serves for rows of text, so its refusal waits for a picture. */
export function openPictures(tokenizer: Tokenizer): { expander?: PictureExpander; refusal?: unknown } {
  try {
    return { expander: createPictureExpander(tokenizer, { sizeOf }) };
  } catch (refusal) {
    return { refusal };
  }
}

function sizeOf({ source }: MessageImage): PictureSize {
  if (typeof source !== "string") return pictureSize(source);
  const header = /^data:[^,]*;base64,/.exec(source);
  if (header) return pictureSize(Uint8Array.from(atob(source.slice(header[0].length)), (byte) => byte.charCodeAt(0)));
  const remedy = "The page reads only pictures that are inside the dataset; the command also reads files";
  throw new BaseError("unsupported-content", phrase`the picture ${quote(source)} is not in the row. ${remedy}`);
}
