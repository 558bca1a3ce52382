// Qwen2-VL to Qwen3-VL. A picture keeps its shape: it is scaled into a range of pixels, and cut into squares of
// `patch_size * merge_size` pixels, each of which is a token.
//
//     640 x 480 in squares of 28   gives   23 x 17 = 391 tokens
import {
  countSetting,
  countWholeSquares,
  type PictureFamily,
  type PictureModel,
  type PictureSettings,
  type PictureSize,
  refusedSize,
  repeatToken,
} from "./family.js";

const MAX_ASPECT_RATIO = 200;

export const QWEN_VL: PictureFamily = {
  imageProcessors: ["Qwen2VLImageProcessor", "Qwen2_5_VLImageProcessor"],
  processors: ["Qwen2VLProcessor", "Qwen2_5_VLProcessor", "Qwen3VLProcessor"],
  create({ imageProcessor: config, namedTokens }: PictureSettings): PictureModel {
    const token = namedTokens.image_token ?? "<|image_pad|>";
    const side = countSetting(config, ["patch_size"], 14) * countSetting(config, ["merge_size"], 2);
    const minPixels = countSetting(config, ["min_pixels", "size.shortest_edge", "size.min_pixels"], 56 * 56);
    const maxPixels = countSetting(config, ["max_pixels", "size.longest_edge", "size.max_pixels"], 28 * 28 * 1280);

    const range = { side, minPixels, maxPixels, frames: 1 };
    const countSquares = (size: PictureSize): number =>
      config.do_resize === false ? countWholeSquares(size, side) : countScaledSquares(size, range);
    return { placeholder: token, tokens: [token], expand: (size) => repeatToken(token, countSquares(size)) };
  },
};

interface PixelRange {
  /** Of a square, in pixels. */
  readonly side: number;
  readonly minPixels: number;
  readonly maxPixels: number;
  /** How many times the picture's pixels count. */
  readonly frames: number;
}

/** The squares in a picture that is scaled into a range of pixels: the processors' `smart_resize`. */
export function countScaledSquares(
  { width, height }: PictureSize,
  { side, minPixels, maxPixels, frames }: PixelRange,
): number {
  if (Math.max(width, height) / Math.min(width, height) > MAX_ASPECT_RATIO) {
    throw refusedSize({ width, height }, `one side is over ${MAX_ASPECT_RATIO} times the other`);
  }
  const squares = roundHalfToEven(height / side) * roundHalfToEven(width / side);
  const pixels = frames * squares * side * side;
  // The operations are in Python's order, since another would round differently.
  if (pixels > maxPixels) {
    const shrink = Math.sqrt((frames * height * width) / maxPixels);
    return Math.max(1, Math.floor(height / shrink / side)) * Math.max(1, Math.floor(width / shrink / side));
  }
  if (pixels >= minPixels) return squares;
  const grow = Math.sqrt(minPixels / (frames * height * width));
  return Math.ceil((height * grow) / side) * Math.ceil((width * grow) / side);
}

/** Python's `round`: 12.5 is 12, and 13.5 is 14. */
function roundHalfToEven(value: number): number {
  const rounded = Math.round(value);
  return value % 1 === 0.5 ? rounded - (rounded % 2) : rounded;
}
