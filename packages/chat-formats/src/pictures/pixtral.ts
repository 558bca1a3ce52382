// Pixtral and Mistral 3. A picture is shrunk to fit a box, and each square of it is a token. A mark ends each row.
//
//     40 x 20 in squares of 16   gives   [IMG][IMG][IMG][IMG_BREAK][IMG][IMG][IMG][IMG_END]
import {
  checkTokenCount,
  countSetting,
  type PictureFamily,
  type PictureModel,
  type PictureSettings,
  type PictureSize,
  refusedSize,
} from "./family.js";

export const PIXTRAL: PictureFamily = {
  imageProcessors: ["PixtralImageProcessor"],
  processors: ["PixtralProcessor"],
  create({ imageProcessor: config, processor }: PictureSettings): PictureModel {
    const patch = String(processor.image_token ?? "[IMG]");
    const rowEnd = String(processor.image_break_token ?? "[IMG_BREAK]");
    const end = String(processor.image_end_token ?? "[IMG_END]");
    // The processor overrides the image processor's own `patch_size`.
    const side = countSetting(processor, ["patch_size"], 16) * countSetting(processor, ["spatial_merge_size"], 1);
    const maxWidth = countSetting(config, ["size.longest_edge", "size.width", "size"], 1024);
    const maxHeight = countSetting(config, ["size.longest_edge", "size.height", "size"], 1024);

    function expand(size: PictureSize): string {
      const shrink = Math.max(1, size.height / maxHeight, size.width / maxWidth);
      const [rows, columns] = [size.height, size.width].map((length) =>
        config.do_resize === false ? Math.floor(length / side) : Math.ceil(Math.floor(length / shrink) / side),
      );
      if (checkTokenCount(rows * columns) === 0) throw refusedSize(size, "nothing is left of its short side");
      return Array(rows).fill(patch.repeat(columns)).join(rowEnd) + end;
    }

    return { placeholder: patch, tokens: [patch, rowEnd, end], expand };
  },
};
