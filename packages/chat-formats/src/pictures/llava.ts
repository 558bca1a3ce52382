// LLaVA 1.5. Every picture is cropped to one size, and each patch of it is a token.
//
//     336 x 336 in patches of 14   gives   24 x 24 = 576 tokens
import { countSetting, type PictureFamily, type PictureModel, type PictureSettings, repeatToken } from "./family.js";

export const LLAVA: PictureFamily = {
  imageProcessors: ["CLIPImageProcessor", "LlavaImageProcessor"],
  processors: ["LlavaProcessor"],
  create({ imageProcessor: config, processor, namedTokens }: PictureSettings): PictureModel {
    const token = namedTokens.image_token ?? String(processor.image_token ?? "<image>");
    const box = config.do_center_crop === false ? "size" : "crop_size";
    const patch = countSetting(processor, ["patch_size"]);
    const patches = (side: string): number => Math.floor(countSetting(config, [`${box}.${side}`, box]) / patch);
    // The vision tower adds a class token, which the default strategy takes off again.
    const added = countSetting(processor, ["num_additional_image_tokens"], 0);
    const removed = processor.vision_feature_select_strategy === "default" ? 1 : 0;
    const text = repeatToken(token, patches("height") * patches("width") + added - removed);
    return { placeholder: token, tokens: [token], expand: () => text };
  },
};
