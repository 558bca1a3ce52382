// From a row to its samples: what `chat`, `show`, `stats`, recipes and the playground all do. It needs no file.
import {
  type ChatEncoder,
  type ChatEncoderOptions,
  type Conversation,
  createChatEncoder,
  type EncodedAny,
  type TemplateOptions,
} from "@x/chat-formats";
import { isProblem, type Notice, notice, option, type PoolOption, phrase } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import type { Tokenizer } from "@x/tokenizer-adapter";
import { LABEL_OPTIONS, timeOf } from "../options/chat.js";
import { valuesOf } from "../options/option.js";
import { dataError, PipelineError } from "../pipeline-error.js";
import type { JobInput, JobOutput, Mapping, RowContext } from "../run/mapping.js";
import { createConversationReader, inputForModel, keptColumns, type LoadedOptions } from "./conversations.js";
import { LOGGED_COLUMNS, loggedFormat, readsAsLogged, withLoggedIds } from "./logged-ids.js";
import { createPictures, type PictureFiles, type Pictures } from "./pictures.js";
import {
  IMAGE_TYPES,
  MASK_TYPES,
  measure,
  SAMPLE_TYPES,
  type Sample,
  sampleToRow,
  tokensOf,
  typesOf,
} from "./sample.js";
import { countSplit } from "./split-rows.js";

/** The work of `chat` on each row, and its two halves. */
export interface ChatMapping extends Mapping<Sample> {
  readonly tokenizer: Tokenizer;
  readonly encoder: ChatEncoder;
  readonly input: JobInput;
  readonly output: JobOutput<Sample>;
  read(row: Row, context: RowContext): Conversation;
  /** None if the conversation is dropped. */
  samplesOf(conversation: Conversation, context: RowContext): Sample[];
  mapRow(row: Row, context: RowContext): Sample[];
}

const WAS_CUT = notice("cut", phrase`cut to ${option("maxLength")}`);

export function createChatMapping(
  tokenizer: Tokenizer,
  options: LoadedOptions & PoolOption & { readonly pack?: boolean },
  files: PictureFiles,
): ChatMapping {
  // To keep `images` is to have the output's own column of that name on every row.
  const keepsImages = options.keep?.includes("images");
  const keep = options.keep?.filter((name) => name !== "images");
  const reader = createConversationReader({ ...options, keep });
  const logged = loggedFormat(tokenizer, options);
  const loggedReader = createConversationReader({ ...options, keep, formats: [logged], from: logged.name });
  const pictures = createPictures(tokenizer, options.pictureFamilies, files);
  const encoder = createEncoder(tokenizer, options, pictures);
  const { maxLength: modelLength = Number.POSITIVE_INFINITY } = tokenizer.config;
  const overModelLength = notice(
    "over-model-length",
    phrase`longer than the model's ${modelLength} tokens; see ${option("maxLength")}`,
  );
  const toolless = new WeakSet<Conversation>();

  function read(row: Row, context: RowContext): Conversation {
    if (readsAsLogged(row, options)) return loggedReader.read(row, context);
    const conversation = pictures.locate(reader.read(row, context), context);
    if (row.log_format !== undefined && !conversation.tools?.length) toolless.add(conversation);
    return conversation;
  }

  function encodePair(conversation: Conversation): EncodedAny {
    try {
      return encoder.encodeAny(conversation);
    } catch (error) {
      if (!isProblem(error) || error.option !== "pairMasks") throw error;
      const trainers = phrase`${option("trainer", "trl")} and ${option("trainer", "llama-factory")}`;
      throw new PipelineError(error.code, phrase`${error.phrase}. ${trainers} do that, and set the trainer up for it`);
    }
  }

  function samplesOf(conversation: Conversation, { count, warn, drop }: RowContext): Sample[] {
    if (options.maskFailedCalls && options.train !== "all" && hasOnlyFailed(conversation))
      return drop("only-failed-calls", phrase`${option("maskFailedCalls")} leaves it nothing to train`);
    const encoded = conversation.preference ? encodePair(conversation) : encoder.encodeAny(conversation);
    const { kind, samples, unservedTurns } = encoded;
    // That a log lacks its tools is said once, of the whole run.
    const isSaid = ({ code }: Notice): boolean => code === "undefined-tool" && toolless.has(conversation);
    for (const found of encoded.notices) if (!isSaid(found)) warn(found);
    if (samples.length === 0) return drop("too-long", phrase`longer than ${option("maxLength")}`);
    if (options.pack && kind !== "sft") throw dataError("preference and KTO rows cannot be packed");
    if (unservedTurns > 0) count("unserved_turns", unservedTurns);
    const kept = conversation.kept && keptColumns(conversation, ["label"]);
    const made: Sample[] = [];
    const sizes: number[] = [];
    for (const tokens of tokensOf(encoded)) {
      const { cutTokens, images = [] } = samples[made.length];
      const named = images.length > 0 || keepsImages ? pictures.column(images) : undefined;
      const sample = named || kept ? Object.assign(tokens, { images: named, kept }) : tokens;
      const size = measure(sample);
      if (images.length > 0) count("pictures", images.length);
      if (cutTokens > 0) {
        count("cut_tokens", cutTokens);
        warn(WAS_CUT);
      }
      count("tokens", size.tokens);
      count("trained_tokens", size.trained);
      if (kind === "sft" && size.length > modelLength) warn(overModelLength);
      made.push(sample);
      sizes.push(size.length);
    }
    if (encoded.split) countSplit(sizes, count);
    return made;
  }

  return {
    tokenizer,
    encoder,
    read,
    samplesOf,
    input: { ...inputForModel(reader.input, pictures), jsonColumns: LOGGED_COLUMNS },
    mapRow: (row, context) => samplesOf(read(row, context), context),
    output: {
      types: {
        ...SAMPLE_TYPES.sft,
        ...SAMPLE_TYPES.preference,
        ...(options.pairMasks && MASK_TYPES),
        ...SAMPLE_TYPES.kto,
        ...IMAGE_TYPES,
      },
      keepsColumns: Boolean(keep?.length),
      vocabularySize: tokenizer.vocabSize,
      toRow: sampleToRow,
      optionalColumn: pictures.expander && "images",
      tableTypes: (first) => ({
        ...typesOf(first[0]),
        ...((keepsImages || first.some(({ images }) => images)) && IMAGE_TYPES),
      }),
    },
  };
}

function hasOnlyFailed({ messages, preference, notices = [] }: Conversation): boolean {
  if (!notices.some(({ code }) => code === "failed-call-masked")) return false;
  return !(preference?.chosen ?? messages).some(({ role, weight }) => role === "assistant" && weight !== 0);
}

export function createEncoder(
  tokenizer: Tokenizer,
  options: LoadedOptions & PoolOption & Pick<ChatEncoderOptions, "messageIndices">,
  pictures?: Pictures,
): ChatEncoder {
  const labels = valuesOf(LABEL_OPTIONS, options);
  const encoder = createChatEncoder(tokenizer, {
    ...labels,
    ...templateOptionsOf(options),
    pictures: pictures?.expander,
    pooled: options.pooled,
    messageIndices: options.messageIndices,
  });
  return withLoggedIds(encoder, labels);
}

export function templateOptionsOf({ template, var: variables, now, strict }: LoadedOptions): TemplateOptions {
  return { template, variables, now: now === undefined ? undefined : new Date(timeOf(now)), strict };
}
