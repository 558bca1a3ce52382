// Idefics3 and SmolVLM. A picture is scaled to a set length and cut into square tiles. Each tile takes the same number
// of tokens after a tag with its place, and a small copy of the whole picture comes last.
//
//     640 x 480, scaled to 1456 x 1092, in tiles of 364   gives   3 rows of 4 tiles, and the copy
import {
  checkTokenCount,
  countSetting,
  type PictureFamily,
  type PictureModel,
  type PictureSettings,
  type PictureSize,
  repeatToken,
} from "./family.js";

const MAX_SIDE = 4096;

export const IDEFICS_3: PictureFamily = {
  imageProcessors: ["Idefics3ImageProcessor", "SmolVLMImageProcessor"],
  processors: ["Idefics3Processor", "SmolVLMProcessor"],
  create({ imageProcessor: config, processor, namedTokens }: PictureSettings): PictureModel {
    const { image_token: patch = "<image>", fake_image_token: border = "<fake_token_around_image>" } = namedTokens;
    const tileTokens = countSetting(processor, ["image_seq_len"], 169);
    const tileText = repeatToken(patch, tileTokens);
    const wholeText = `${border}${namedTokens.global_image_token ?? "<global-img>"}${tileText}${border}`;
    const length = countSetting(config, ["size.longest_edge"], 4 * 364);
    const tile = countSetting(config, ["max_image_size.longest_edge"], 364);

    function expand({ width, height }: PictureSize): string {
      if (config.do_image_splitting === false) return wholeText;
      const scaled = config.do_resize === false ? { width, height } : scale({ width, height }, length);
      const tiled = withLongSide(scaled, Math.ceil(Math.max(scaled.width, scaled.height) / tile) * tile);
      const [rows, columns] = [Math.ceil(tiled.height / tile), Math.ceil(tiled.width / tile)];
      if (rows <= 1 && columns <= 1) return wholeText;
      checkTokenCount(rows * columns * tileTokens);
      let text = "";
      for (let row = 1; row <= rows; row++) {
        for (let column = 1; column <= columns; column++) text += `${border}<row_${row}_col_${column}>${tileText}`;
        text += "\n";
      }
      return `${text}\n${wholeText}`;
    }

    return { placeholder: patch, tokens: [patch, border], expand };
  },
};

/** The long side becomes `length`, and the short one even. */
function scale(size: PictureSize, length: number): PictureSize {
  const { width, height } = withLongSide(size, length);
  const even = (side: number): number => Math.max(1, side + (side % 2));
  const scaled = size.width >= size.height ? { width, height: even(height) } : { width: even(width), height };
  if (Math.max(scaled.width, scaled.height) <= MAX_SIDE) return scaled;
  const capped = withLongSide(scaled, MAX_SIDE);
  return { width: Math.max(1, capped.width), height: Math.max(1, capped.height) };
}

/** The operations are Python's, since others would round differently. */
function withLongSide({ width, height }: PictureSize, length: number): PictureSize {
  const ratio = width / height;
  return width >= height
    ? { width: length, height: Math.trunc(length / ratio) }
    : { width: Math.trunc(length * ratio), height: length };
}
