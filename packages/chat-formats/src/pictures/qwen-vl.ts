// Qwen2-VL to Qwen3-VL. A picture keeps its shape: it is scaled into a range of pixels, and cut into squares of
// `patch_size * merge_size` pixels, each of which is a token.
//
//     640 x 480 in squares of 28   gives   23 x 17 = 391 tokens
import { phrase } from "@x/contracts";
import { ChatError } from "../chat-error.js";
import {
  countSetting,
  type PictureFamily,
  type PictureModel,
  type PictureSettings,
  type PictureSize,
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

    function countSquares({ width, height }: PictureSize): number {
      if (config.do_resize === false) {
        if (width % side === 0 && height % side === 0) return (width / side) * (height / side);
        throw refused(width, height, `without resizing, its sides must be multiples of ${side}`);
      }
      if (Math.max(width, height) / Math.min(width, height) > MAX_ASPECT_RATIO) {
        throw refused(width, height, `one side is over ${MAX_ASPECT_RATIO} times the other`);
      }
      const squares = roundHalfToEven(height / side) * roundHalfToEven(width / side);
      // The operations are in Python's order, since another would round differently.
      if (squares * side * side > maxPixels) {
        const shrink = Math.sqrt((height * width) / maxPixels);
        return Math.max(1, Math.floor(height / shrink / side)) * Math.max(1, Math.floor(width / shrink / side));
      }
      if (squares * side * side >= minPixels) return squares;
      const grow = Math.sqrt(minPixels / (height * width));
      return Math.ceil((height * grow) / side) * Math.ceil((width * grow) / side);
    }

    return { placeholder: token, tokens: [token], expand: (size) => repeatToken(token, countSquares(size)) };
  },
};

/** Python's `round`: 12.5 is 12, and 13.5 is 14. */
function roundHalfToEven(value: number): number {
  const rounded = Math.round(value);
  return value % 1 === 0.5 ? rounded - (rounded % 2) : rounded;
}

function refused(width: number, height: number, reason: string): ChatError {
  return new ChatError(
    "unsupported-content",
    phrase`the model's processor refuses ${width} x ${height} pixels: ${reason}. Resize the picture`,
  );
}
