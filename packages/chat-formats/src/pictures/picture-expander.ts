// From a model's files to the rule by which its pictures become tokens. Each family has a module beside this one, and
// `labels/pictures.ts` puts the tokens in their place.
import { isProblem, type OptionNames, optionChecks, phrase, quote } from "@x/contracts";
import type { Tokenizer } from "@x/tokenizer-adapter";
import { ChatError } from "../chat-error.js";
import type { MessageImage } from "../conversation.js";
import { noPictureModel, type PictureExpander } from "../labels/pictures.js";
import type { PictureFamily, PictureModel, PictureSettings, PictureSize } from "./family.js";
import { GEMMA_3 } from "./gemma3.js";
import { GEMMA_4 } from "./gemma4.js";
import { GLM_4V, GLM_5 } from "./glm-v.js";
import { IDEFICS_3 } from "./idefics3.js";
import { INTERNVL } from "./internvl.js";
import { LLAMA_4 } from "./llama4.js";
import { LLAVA } from "./llava.js";
import { PIXTRAL } from "./pixtral.js";
import { QWEN_VL } from "./qwen-vl.js";

const FAMILIES: readonly PictureFamily[] = [
  QWEN_VL,
  GEMMA_3,
  GEMMA_4,
  PIXTRAL,
  GLM_4V,
  GLM_5,
  INTERNVL,
  LLAMA_4,
  IDEFICS_3,
  LLAVA,
];

/** Options of `createPictureExpander`. */
export interface PictureExpanderOptions {
  /** A picture's size. In Node, `pictureSize` of `@x/dataset-io` reads it from a path or from bytes. */
  readonly sizeOf: (image: MessageImage) => PictureSize;
  /** Families of your own. They are tried before the built-in ones. */
  readonly families?: readonly PictureFamily[];
}

const PICTURE_EXPANDER_OPTIONS: OptionNames<PictureExpanderOptions> = { sizeOf: true, families: true };

/**
 * Expands pictures as the model's own processor does, for the `pictures` option of `createChatEncoder`. Throws a
 * `ChatError` if the model takes no pictures, or is of an unknown family.
 *
 * @example
 * const pictures = createPictureExpander(tokenizer, { sizeOf: ({ source }) => pictureSize(source) });
 * createChatEncoder(tokenizer, { pictures }).encode(conversation);
 */
export function createPictureExpander(tokenizer: Tokenizer, options: PictureExpanderOptions): PictureExpander {
  const { sizeOf, families } = optionChecks(ChatError).known(options, PICTURE_EXPANDER_OPTIONS);
  const model = pictureModel(tokenizer, families);
  function expand(image: MessageImage): string {
    const size = sizeOf(image);
    try {
      if ([size.width, size.height].every((side) => Number.isSafeInteger(side) && side > 0)) return model.expand(size);
      throw new ChatError("invalid-row", phrase`${size.width} x ${size.height} is not a size in pixels`);
    } catch (error) {
      const { source } = image;
      if (!isProblem(error) || typeof source !== "string" || source.startsWith("data:")) throw error;
      throw new ChatError("unsupported-content", phrase`${source}: ${error.phrase}`, { cause: error });
    }
  }
  return { placeholder: model.placeholder, expand: (images) => images.map(expand) };
}

function pictureModel(tokenizer: Tokenizer, own: readonly PictureFamily[] = []): PictureModel {
  const settings = settingsOf(tokenizer);
  const { imageProcessor, processor } = settings;
  const type = imageProcessor.image_processor_type;
  if (typeof type !== "string") throw noPictureModel();
  const processorClass = processor.processor_class ?? imageProcessor.processor_class;
  const family = [...own, ...FAMILIES].find(
    ({ imageProcessors, processors }) =>
      imageProcessors.includes(type.replace(/(?:Fast|Pil)$/, "")) &&
      (!processors || typeof processorClass !== "string" || processors.includes(processorClass)),
  );
  if (!family) {
    const name = processorClass ? `${quote(type)} under ${quote(processorClass)}` : quote(type);
    const known =
      "Those of Qwen2-VL to Qwen3-VL, Gemma 3 and 4, Pixtral, Mistral 3, GLM, InternVL, Llama 4, Idefics3, SmolVLM and LLaVA 1.5 are; a script can add a family";
    throw new ChatError("unsupported-content", phrase`the image processor ${name} is not known. ${known}`);
  }
  const model = family.create(settings);
  const missing = model.tokens.find((token) => tokenizer.tokenToId(token) === undefined);
  if (missing === undefined) return model;
  throw new ChatError(
    "unsupported-content",
    phrase`the tokenizer has no token ${missing}, which ${type} needs. Use the model's own tokenizer`,
  );
}

/** transformers 5 keeps the image processor's settings inside the processor's, and reads those first. */
function settingsOf({ config }: Tokenizer): PictureSettings {
  const { preprocessorConfig = {}, processorConfig = {} } = config.processor ?? {};
  const nested = processorConfig.image_processor as PictureSettings["imageProcessor"] | undefined;
  return {
    imageProcessor: nested ?? preprocessorConfig,
    processor: processorConfig,
    namedTokens: config.namedTokens ?? {},
  };
}
