// InternVL. A picture is stretched over the grid of tiles that is nearest to its shape. Each tile takes the same number
// of tokens, and if there are several, so does a small copy of the whole picture.
//
//     640 x 480 with at most 12 tiles   gives   4 x 3 tiles, and the copy
//
// The processor always cuts tiles, whatever its files say for `crop_to_patches`.
import {
  countSetting,
  type PictureFamily,
  type PictureModel,
  type PictureSettings,
  type PictureSize,
  repeatToken,
} from "./family.js";
import { tileGrids } from "./tile-grids.js";

export const INTERNVL: PictureFamily = {
  imageProcessors: ["GotOcr2ImageProcessor"],
  processors: ["InternVLProcessor"],
  create({ imageProcessor: config, processor, namedTokens }: PictureSettings): PictureModel {
    const { start_image_token: start = "<img>", end_image_token: end = "</img>" } = namedTokens;
    const patch = namedTokens.context_image_token ?? "<IMG_CONTEXT>";
    const tileTokens = countSetting(processor, ["image_seq_length"], 256);
    const tileArea =
      countSetting(config, ["size.width", "size"], 384) * countSetting(config, ["size.height", "size"], 384);
    const grids = tileGrids(countSetting(config, ["min_patches"], 1), countSetting(config, ["max_patches"], 12));

    function expand({ width, height }: PictureSize): string {
      let tiles = 1;
      let nearest = Infinity;
      for (const { rows, columns } of grids) {
        const distance = Math.abs(width / height - columns / rows);
        // Of two grids that are as near, the larger wins if the picture would fill over half of it.
        const fills = width * height > 0.5 * tileArea * rows * columns;
        if (distance < nearest || (distance === nearest && fills)) [tiles, nearest] = [rows * columns, distance];
      }
      return `${start}${repeatToken(patch, tileTokens * (tiles > 1 ? tiles + 1 : 1))}${end}`;
    }

    return { placeholder: patch, tokens: [patch, start, end], expand };
  },
};
