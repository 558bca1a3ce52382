// Gemma 4. A picture keeps its shape, and is scaled up or down until its squares nearly fill `max_soft_tokens`.
//
//     640 x 480 with room for 280   gives   19 x 14 = 266 tokens
import {
  countSetting,
  countWholeSquares,
  type PictureFamily,
  type PictureModel,
  type PictureSettings,
  type PictureSize,
  repeatToken,
} from "./family.js";

export const GEMMA_4: PictureFamily = {
  imageProcessors: ["Gemma4ImageProcessor", "Gemma4UnifiedImageProcessor"],
  processors: ["Gemma4Processor", "Gemma4UnifiedProcessor"],
  create({ imageProcessor: config, namedTokens }: PictureSettings): PictureModel {
    const {
      boi_token: start = "<|image>",
      eoi_token: end = "<image|>",
      image_token: patch = "<|image|>",
    } = namedTokens;
    const side = countSetting(config, ["patch_size"], 16) * countSetting(config, ["pooling_kernel_size"], 3);
    const maxTokens = countSetting(config, ["max_soft_tokens"], 280);

    function countSquares({ width, height }: PictureSize): number {
      if (config.do_resize === false) return countWholeSquares({ width, height }, side);
      const scale = Math.sqrt((maxTokens * side * side) / (height * width));
      const squares = Math.floor((scale * height) / side) * Math.floor((scale * width) / side);
      // A strip that is thinner than one square becomes a single line of them.
      return squares || Math.min(Math.floor(Math.max(width, height) / Math.min(width, height)), maxTokens);
    }

    const expand = (size: PictureSize): string => `${start}${repeatToken(patch, countSquares(size))}${end}`;
    return { placeholder: patch, tokens: [patch, start, end], expand };
  },
};
