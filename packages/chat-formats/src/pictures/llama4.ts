// Llama 4. A picture is laid on the grid of tiles that holds it with the least scaling, and up rather than down. Marks
// part the tiles and end the rows, and a small copy of the whole picture comes last. With one tile, there is only the copy.
//
//     640 x 480 in tiles of 336   gives   2 rows of 2 tiles, and the copy
import {
  checkTokenCount,
  countSetting,
  type PictureFamily,
  type PictureModel,
  type PictureSettings,
  type PictureSize,
  repeatToken,
} from "./family.js";
import { tileGrids } from "./tile-grids.js";

// The processor writes these whatever its files call them.
const [START, END, WHOLE, PATCH] = ["<|image_start|>", "<|image_end|>", "<|image|>", "<|patch|>"];
const [NEXT_TILE, ROW_END] = ["<|tile_x_separator|>", "<|tile_y_separator|>"];

export const LLAMA_4: PictureFamily = {
  imageProcessors: ["Llama4ImageProcessor"],
  processors: ["Llama4Processor"],
  create({ imageProcessor: config, processor }: PictureSettings): PictureModel {
    const tile = countSetting(config, ["size.height", "size"], 336);
    const patches = Math.floor(tile / countSetting(processor, ["patch_size"], 14)) ** 2;
    const tileTokens = Math.floor(patches / Math.round(1 / Number(processor.pixel_shuffle_ratio ?? 0.5) ** 2));
    const tileText = repeatToken(PATCH, tileTokens);
    const grids = tileGrids(1, countSetting(config, ["max_patches"], 16));

    function expand({ width, height }: PictureSize): string {
      // The processor compares scales in 32 bits.
      const scales = grids.map((grid) =>
        Math.fround(Math.min((grid.columns * tile) / width, (grid.rows * tile) / height)),
      );
      const upwards = config.resize_to_max_canvas ? [] : scales.filter((scale) => scale >= 1);
      const { rows, columns } = grids[scales.indexOf(upwards.length > 0 ? Math.min(...upwards) : Math.max(...scales))];
      checkTokenCount(rows * columns * tileTokens);
      const row = Array(columns).fill(tileText).join(NEXT_TILE) + ROW_END;
      return `${START}${rows * columns > 1 ? row.repeat(rows) : ""}${WHOLE}${tileText}${END}`;
    }

    const placeholder = String(processor.image_token ?? WHOLE);
    return { placeholder, tokens: [PATCH, START, END, WHOLE, NEXT_TILE, ROW_END], expand };
  },
};
