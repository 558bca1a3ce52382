// The engine: from a `tokenizer.json` to something that encodes and decodes as Python's `tokenizers` does.
//
// `staged-encoder.ts` takes a text through the stages, and each kind of stage has a folder. `kernel/` runs the last
// stages in WebAssembly where it can. `docs/engine.md` has the whole picture.
import { checkEncodeOptions, checkList, DECODE_OPTIONS, refuseUnknownId, toNumber } from "../arguments.js";
import { checkText } from "../inputs/check-text.js";
import type { DecodeOptions, EncodeOptions, Encoding, StreamDecoder, TokenIds } from "../tokenizer.js";
import { check } from "../tokenizer-error.js";
import { numberTokens, readAddedToken, type UnnumberedToken, writeAddedToken } from "./added-tokens.js";
import { createDecoder, type Decoder } from "./decoders/create-decoder.js";
import { streamTokens } from "./decoders/stream-tokens.js";
import { TokenBytes } from "./decoders/token-bytes.js";
import { IDS_ONLY, WITH_OFFSETS, WITH_WORD_IDS } from "./kernel/protocol.js";
import { MAX_WHOLE_UNITS } from "./kernel/whole-text.js";
import { createModel } from "./models/create-model.js";
import type { Model } from "./models/model.js";
import { once } from "./once.js";
import { unpackModel } from "./packed-json.js";
import type { Pipeline } from "./pipeline.js";
import { frameTokens } from "./post-processors/frame-tokens.js";
import { readPostProcessor, writePostProcessor } from "./post-processors/read-post-processor.js";
import { trimOffsets } from "./post-processors/trim-offsets.js";
import { StageConfig } from "./stage-config.js";
import { StagedEncoder } from "./staged-encoder.js";
import { StageKeeper } from "./stages.js";
import type { TokenList } from "./token-list.js";

/** What every pipeline made from one file shares. */
interface Core {
  readonly model: Model;
  readonly stages: StageKeeper;
  readonly decoder: Decoder;
  readonly isByteLevel: boolean;
}

export function createPipeline(json: Readonly<Record<string, unknown>>): Pipeline {
  const file = new StageConfig(json, "the top level");
  const normalizers = file.optionalChild("normalizer")?.flatten("normalizers") ?? [];
  const preTokenizers = file.optionalChild("pre_tokenizer")?.flatten("pretokenizers") ?? [];
  const model = createModel(file.child("model"));
  const core: Core = {
    model,
    stages: new StageKeeper(normalizers, preTokenizers, model, true),
    decoder: createDecoder(file.optionalChild("decoder")),
    isByteLevel: [...normalizers, ...preTokenizers].some((stage) => stage.fields.type === "ByteLevel"),
  };
  return assemble(core, file, file.has("added_tokens") ? file.children("added_tokens").map(readAddedToken) : []);
}

function assemble(core: Core, file: StageConfig, tokensToAdd: readonly UnnumberedToken[]): Pipeline {
  const { vocabulary, unknownToken } = core.model;
  const { layout, trims } = readPostProcessor(file.optionalChild("post_processor"));
  const addedTokens = numberTokens(tokensToAdd, vocabulary);
  const addedByText = new Map(addedTokens.map((token) => [token.text, token]));
  const addedById = new Map(addedTokens.map((token) => [token.id, token]));
  const vocabSize = addedTokens.reduce((size, { id }) => Math.max(size, id + 1), vocabulary.size);
  const encoder = new StagedEncoder(addedTokens, core.stages.usual, trims.length > 0);
  const wholeText = once(() => core.stages.wholeTextEncoder(addedTokens));
  const toJson = (): Record<string, unknown> => ({ ...file.fields, added_tokens: addedTokens.map(writeAddedToken) });

  function idToToken(given: number | bigint): string | undefined {
    const id = toNumber(given);
    return addedById.get(id)?.text ?? (Number.isInteger(id) ? vocabulary.tokenOf(id) : undefined);
  }

  /** Nothing for an id that the options leave out of the text. */
  function tokenToDecode(given: number | bigint, options: DecodeOptions): string | undefined {
    const id = toNumber(given);
    const token = idToToken(id);
    if (token === undefined) refuseUnknownId(id, vocabSize, options);
    return options.skipSpecialTokens && addedById.get(id)?.special ? undefined : token;
  }

  const isByteDecoder = core.decoder.types.join() === "ByteLevel";
  const tokenBytes = once(() => new TokenBytes(vocabSize, (id) => addedById.get(id)?.special ?? false));
  const spell = (id: number): string => tokenToDecode(id, {}) as string;

  function encode(text: string, options: EncodeOptions = {}): Encoding {
    checkEncodeOptions(options);
    const detail = options.wordIds ? WITH_WORD_IDS : options.offsets ? WITH_OFFSETS : IDS_ONLY;
    const isShort = typeof text === "string" && text.length <= MAX_WHOLE_UNITS;
    const whole = isShort ? wholeText()?.(text, detail, options) : undefined;
    const tokens = whole ?? encodeInStages(text, detail, options);
    if (options.offsets && trims.length > 0) trim(text, tokens, whole ? undefined : encoder.matchedTexts);
    return frameTokens(text, tokens, layout, options);
  }

  function encodeInStages(text: string, detail: number, { specialTokensAsText }: EncodeOptions): TokenList {
    checkText(text);
    const stages = core.stages.stagesFor(text);
    stages.tokens.clear(detail);
    encoder.encode(text, stages, specialTokensAsText);
    // The runtime holds on to the subject of the last match, as `RegExp.input`.
    if (stages !== core.stages.usual) /^/.test("");
    return stages.tokens;
  }

  function trim(text: string, tokens: TokenList, matchedTexts?: ReadonlyMap<number, string>): void {
    for (const rule of trims) trimOffsets(text, tokens, rule, (at) => matchedTexts?.get(at) ?? spell(tokens.ids[at]));
  }

  return {
    vocabSize,
    addedTokens,
    layout,
    isByteLevel: core.isByteLevel,
    unknownToken,
    encode: encode as Pipeline["encode"],
    idToToken,
    tokenToId(token: string): number | undefined {
      const id = addedByText.get(check.text("token", token))?.id ?? vocabulary.idOf(token);
      return id >= 0 ? id : undefined;
    },
    decode(ids: TokenIds, options: DecodeOptions = {}): string {
      checkList("ids", ids);
      check.known(options, DECODE_OPTIONS);
      if (isByteDecoder) return tokenBytes().decode(ids, (id) => tokenToDecode(id, options));
      const tokens: string[] = [];
      for (let at = 0; at < ids.length; at++) {
        const token = tokenToDecode(ids[at], options);
        if (token !== undefined) tokens.push(token);
      }
      return core.decoder.decode(tokens);
    },
    createDecoder(options: DecodeOptions = {}): StreamDecoder {
      check.known(options, DECODE_OPTIONS);
      const stream = streamTokens(core.decoder);
      function push(id: number | bigint): string {
        const token = tokenToDecode(id, options);
        return token === undefined ? "" : stream.push(token);
      }
      return { push, end: stream.end };
    },
    withAddedTokens: (tokens) => assemble(core, file, [...addedTokens, ...tokens]),
    withLayout(newLayout: Pipeline["layout"]): Pipeline {
      const json = { ...file.fields, post_processor: writePostProcessor({ layout: newLayout, trims }, spell) };
      return assemble(core, new StageConfig(json, file.path), addedTokens);
    },
    withoutKernel: () => assemble({ ...core, stages: core.stages.withoutKernel() }, file, addedTokens),
    usesKernel: () => core.stages.kernel() !== undefined,
    toJson,
    serialize: () => JSON.stringify({ ...toJson(), model: unpackModel(file.child("model").fields) }),
  };
}
