import { checkTokenizer } from "../arguments.js";
import { classStem, isAmong } from "../pretrained/tokenizer-classes.js";
import type { Tokenizer } from "../tokenizer.js";

/** Encoder-decoder families, as model types and as class names, in lower case and without `-` or `_`. */
const SEQ2SEQ =
  "bart barthez bartpho bigbirdpegasus blenderbot blenderbotsmall byt5 encoderdecoder fsmt led longt5 m2m100 " +
  "marian mbart mbart50 mt5 mvp myt5 nllb nllbmoe pegasus pegasusx plbart prophetnet seamlessm4t seamlessm4tv2 " +
  "speecht5 switchtransformers t5 t5gemma udop umt5 whisper xlmprophetnet";

/**
 * The tokenizer's Python class, in lower case and without `Tokenizer` or `TokenizerFast`.
 *
 * @example
 * tokenizerName(llama2); // "llama"; "pretrained" where the files name no class of their own
 */
export function tokenizerName(tokenizer: Tokenizer): string {
  checkTokenizer(tokenizer);
  return classStem(tokenizer.config.tokenizerClass ?? "PreTrainedTokenizerFast").toLowerCase();
}

/** Whether the model is an encoder-decoder: by `is_encoder_decoder`, else by `model_type`, else by the class. */
export function isSeq2SeqTokenizer(tokenizer: Tokenizer): boolean {
  checkTokenizer(tokenizer);
  const { isEncoderDecoder, modelType } = tokenizer.config;
  return isEncoderDecoder ?? isAmong(modelType?.replace(/[-_]/g, "") ?? tokenizerName(tokenizer), SEQ2SEQ);
}

/** The families whose special tokens get defaults or overrides. Many other model types use Llama's class. */
export function specialTokenFamily(tokenizer: Tokenizer): "llama" | "gptNeoX" | undefined {
  for (const name of [tokenizer.config.modelType ?? "", tokenizerName(tokenizer)]) {
    if (/llama|mi[sx]tral|ministral/.test(name)) return "llama";
    if (/gpt_?neox/.test(name)) return "gptNeoX";
  }
  return undefined;
}
