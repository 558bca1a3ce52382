// What a family of picture models is. Its processor turns a picture into a number of tokens that follows from the
// picture's width and height alone, so no pixel has to be decoded.
import { phrase, quote } from "@x/contracts";
import { ChatError } from "../chat-error.js";

/** In pixels, as the picture is shown: after its EXIF orientation. */
export interface PictureSize {
  readonly width: number;
  readonly height: number;
}

/** A model's settings, as its files have them. */
export interface PictureSettings {
  /** `preprocessor_config.json`, or `image_processor` in `processor_config.json`. */
  readonly imageProcessor: Readonly<Record<string, unknown>>;
  /** `processor_config.json`. */
  readonly processor: Readonly<Record<string, unknown>>;
  /** The named tokens of `tokenizer_config.json`, such as `image_token`. */
  readonly namedTokens: Readonly<Record<string, string>>;
}

/** How one model writes a picture. */
export interface PictureModel {
  /** What the chat template prints for a picture. */
  readonly placeholder: string;
  /** The token that stands for a patch of a picture, and those that only mark pictures off. Each must be one token. */
  readonly tokens: readonly string[];
  /** The text that replaces the placeholder. It throws for a size that the processor refuses. */
  expand(size: PictureSize): string;
}

/**
 * A family of models whose processors work alike.
 *
 * @example
 * const paligemma: PictureFamily = {
 *   imageProcessors: ["SiglipImageProcessor"],
 *   create: ({ imageProcessor }) => ({
 *     placeholder: "<image>",
 *     tokens: ["<image>"],
 *     expand: () => "<image>".repeat(Number(imageProcessor.image_seq_length)),
 *   }),
 * };
 */
export interface PictureFamily {
  /** The values of `image_processor_type` that it takes, less an ending `Fast` or `Pil`. */
  readonly imageProcessors: readonly string[];
  /** Other models borrow an image processor and write pictures otherwise, so a `processor_class` must be one of these. */
  readonly processors?: readonly string[];
  create(settings: PictureSettings): PictureModel;
}

/** A setting that is a count, under the first of these paths that has one. `size.longest_edge` is a path. */
export function countSetting(config: unknown, paths: readonly string[], fallback?: number): number {
  const at = (path: string): unknown =>
    path.split(".").reduce((value, key) => (value as Record<string, unknown> | undefined)?.[key], config);
  const value = paths.map(at).find((found) => found !== undefined && found !== null) ?? fallback;
  if (Number.isSafeInteger(value) && Number(value) >= (fallback === 0 ? 0 : 1)) return Number(value);
  const message = phrase`the model's processor has ${quote(value)} for ${paths[0]}, which must be a count. Mend its files`;
  throw new ChatError("unsupported-content", message);
}

/** The largest setting in use, Qwen3-VL's, gives 16,384. */
const MAX_PICTURE_TOKENS = 1 << 20;

export function checkTokenCount(count: number): number {
  if (count <= MAX_PICTURE_TOKENS) return count;
  throw new ChatError(
    "limit-exceeded",
    phrase`a picture would take ${count} tokens, and the limit is ${MAX_PICTURE_TOKENS}`,
  );
}

export function repeatToken(token: string, count: number): string {
  return token.repeat(checkTokenCount(count));
}

export function refusedSize({ width, height }: PictureSize, reason: string): ChatError {
  return new ChatError(
    "unsupported-content",
    phrase`the model's processor refuses ${width} x ${height} pixels: ${reason}. Resize the picture`,
  );
}

/** The squares in a picture that the processor does not resize. */
export function countWholeSquares({ width, height }: PictureSize, side: number): number {
  if (width % side === 0 && height % side === 0) return (width / side) * (height / side);
  throw refusedSize({ width, height }, `without resizing, its sides must be multiples of ${side}`);
}
