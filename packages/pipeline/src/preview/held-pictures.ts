import { phrase, quote } from "@x/contracts";
import { pictureSize } from "@x/dataset-io/web";
import type { PictureFiles } from "../chat/pictures.js";
import { isText } from "../options/kinds.js";
import { PipelineError } from "../pipeline-error.js";

/** A page cannot open a path, and it fetches no row's URL, so only the pictures that a row holds itself are measured. */
export const HELD_PICTURES: PictureFiles = {
  find(source): Uint8Array {
    if (!isText(source)) return source;
    const header = /^data:[^,]*;base64,/.exec(source);
    if (header) return Uint8Array.from(atob(source.slice(header[0].length)), (byte) => byte.charCodeAt(0));
    const remedy = "A page reads only pictures that are inside the dataset; the command also reads files";
    throw new PipelineError("unsupported-content", phrase`the picture ${quote(source)} is not in the row. ${remedy}`);
  },
  sizeOf: (found) => pictureSize(found as Uint8Array),
  nameOf: (path) => path,
};
