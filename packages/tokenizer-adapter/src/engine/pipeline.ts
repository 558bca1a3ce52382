import type { AddedToken, InputLayout, Tokenizer } from "../tokenizer.js";

/** The part of a tokenizer that `tokenizer.json` alone decides. */
export interface Pipeline
  extends Pick<
    Tokenizer,
    "vocabSize" | "addedTokens" | "layout" | "encode" | "decode" | "createDecoder" | "tokenToId" | "idToToken"
  > {
  /** Whether the vocabulary spells bytes in GPT-2's alphabet, so that no text is unknown to it. */
  readonly isByteLevel: boolean;
  /** The model's own token for text that it cannot spell, where it has one. */
  readonly unknownToken: string | undefined;
  /** A pipeline with these tokens too, numbered as Python numbers them. It shares this one's model. */
  withAddedTokens(tokens: readonly Omit<AddedToken, "id">[]): Pipeline;
  /** A pipeline that puts other special tokens around its texts. It shares this one's model. */
  withLayout(layout: InputLayout): Pipeline;
  /** A pipeline that runs in TypeScript alone. It shares this one's model. */
  withoutKernel(): Pipeline;
  usesKernel(): boolean;
  /** Plain data from which `createPipeline` makes this pipeline again, quickly. Its model may be packed. */
  toJson(): Readonly<Record<string, unknown>> | undefined;
  /** The text of a `tokenizer.json` that Python loads with the same ids. */
  serialize(): string;
}
