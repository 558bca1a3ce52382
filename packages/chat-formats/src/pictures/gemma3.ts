// Gemma 3. Every picture takes the same number of tokens, between its own marks and blank lines.
//
// The processor crops a picture ("pan and scan") only if a call asks for it, whatever its files say.
import { countSetting, type PictureFamily, type PictureModel, type PictureSettings, repeatToken } from "./family.js";

export const GEMMA_3: PictureFamily = {
  imageProcessors: ["Gemma3ImageProcessor"],
  processors: ["Gemma3Processor"],
  create({ processor, namedTokens }: PictureSettings): PictureModel {
    const { boi_token: start = "<start_of_image>", eoi_token: end = "<end_of_image>" } = namedTokens;
    const patch = namedTokens.image_token ?? "<image_soft_token>";
    const text = `\n\n${start}${repeatToken(patch, countSetting(processor, ["image_seq_length"], 256))}${end}\n\n`;
    return { placeholder: start, tokens: [patch, start, end], expand: () => text };
  },
};
