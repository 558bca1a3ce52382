// GLM's vision models. As with Qwen, a picture keeps its shape, and each square of it is a token. It counts as a video
// of `temporal_patch_size` frames, which share the range of pixels.
import {
  countSetting,
  countWholeSquares,
  type PictureFamily,
  type PictureModel,
  type PictureSettings,
  type PictureSize,
  repeatToken,
} from "./family.js";
import { countScaledSquares } from "./qwen-vl.js";

/** GLM-4.1V to GLM-4.6V, which scale a picture to whole squares. */
export const GLM_4V: PictureFamily = {
  imageProcessors: ["Glm4vImageProcessor", "Glm46VImageProcessor", "GlmgaImageProcessor"],
  processors: ["Glm4vProcessor", "Glm46VProcessor"],
  create(settings: PictureSettings): PictureModel {
    const config = settings.imageProcessor;
    const frames = countSetting(config, ["temporal_patch_size"], 2);
    const minPixels = countSetting(config, ["size.shortest_edge"], 112 * 112);
    const maxPixels = countSetting(config, ["size.longest_edge"], 28 * 28 * 15000);
    const hasBlocks = /^Glmga/.test(String(config.image_processor_type));
    return inBlocks(settings, hasBlocks, ({ width, height }, side) => {
      const grow = Math.max(1, side / height, side / width);
      const grown = { width: Math.trunc(width * grow), height: Math.trunc(height * grow) };
      return countScaledSquares(grown, { side, minPixels, maxPixels, frames });
    });
  },
};

/** GLM-5, which pads a picture to whole squares. */
export const GLM_5: PictureFamily = {
  imageProcessors: ["Glm5NextImageProcessor"],
  processors: ["Glm5NextProcessor"],
  create(settings: PictureSettings): PictureModel {
    const least = countSetting(settings.imageProcessor, ["min_image_tokens"], 16);
    const most = countSetting(settings.imageProcessor, ["max_image_tokens"], 8000);
    return inBlocks(settings, true, ({ width, height }, side) => {
      const cover = (across: number, down: number): number => Math.ceil(across / side) * Math.ceil(down / side);
      const grow = cover(width, height) < least ? Math.sqrt((least * side * side) / (height * width)) : 1;
      const blocks = cover(Math.ceil(width * grow), Math.ceil(height * grow));
      if (blocks <= most) return blocks;
      // The picture is shrunk to the greatest height that fits.
      let best = 1;
      for (let low = 1, high = height; low <= high; ) {
        const middle = Math.floor((low + high) / 2);
        const tried = cover(Math.max(1, Math.floor((width * middle) / height)), middle);
        if (tried <= most) [best, low] = [tried, middle + 1];
        else high = middle - 1;
      }
      return best;
    });
  },
};

/** Some processors size a picture in blocks of `patch_expand_factor` squares each way. To the others, a block is a square. */
function inBlocks(
  { imageProcessor: config, namedTokens }: PictureSettings,
  hasBlocks: boolean,
  countBlocks: (size: PictureSize, blockSide: number) => number,
): PictureModel {
  const token = namedTokens.image_token ?? "<|image|>";
  const side = countSetting(config, ["patch_size"], 14) * countSetting(config, ["merge_size"], 2);
  const block = hasBlocks ? countSetting(config, ["patch_expand_factor"], 1) : 1;
  const countSquares = (size: PictureSize): number =>
    config.do_resize === false ? countWholeSquares(size, side) : countBlocks(size, side * block) * block * block;
  return { placeholder: token, tokens: [token], expand: (size) => repeatToken(token, countSquares(size)) };
}
