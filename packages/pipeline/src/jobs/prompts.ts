// Prompts for reinforcement learning and evaluation: what the model is asked, as messages and as ids, beside the columns
// that a reward is computed from.
import type { Conversation, EncodedPrompt } from "@x/chat-formats";
import { isProblem, option, phrase, tokenColumnTypes } from "@x/contracts";
import type { ColumnTypes, Row } from "@x/dataset-io";
import { TRAINER_OPTIONS, type TrainerOptions, trainerOutput } from "../outputs/trainers/trainer-folder.js";
import { PipelineError } from "../pipeline-error.js";
import type { JobDefinition, JobThread, RowContext, RowJob } from "../run/job.js";
import { choice, type OptionRules } from "../run/option-rules.js";
import type { Report } from "../run/report.js";
import { ROW_OPTIONS, type RowOptions, runJob } from "../run/run-job.js";
import {
  CONVERSATION_OPTIONS,
  type ConversationOptions,
  keptColumns,
  openConversationReader,
} from "../setup/conversations.js";
import { LABEL_OPTIONS, openChatEncoder } from "../setup/labels.js";
import { openPictures, PICTURE_OPTIONS, type PictureOptions } from "../setup/pictures.js";
import { type ChatTemplateOptions, TEMPLATE_OPTIONS } from "../setup/template.js";
import { openTokenizer, TOKENIZER_OPTIONS, type TokenizerOptions } from "../setup/tokenizer.js";

/** Options of `preparePrompts`. */
export interface PromptsOptions
  extends RowOptions,
    TokenizerOptions,
    ChatTemplateOptions,
    ConversationOptions,
    PictureOptions,
    TrainerOptions {
  /** The most tokens in a prompt. Default: no limit. */
  readonly maxLength?: number;
  /** Leave out a longer prompt's oldest exchanges, or drop its row. Default: `"turn"`. */
  readonly overflow?: "turn" | "drop";
  /** Let a message's `<|im_end|>` become that token, as it does in Python. */
  readonly parseSpecialTokens?: boolean;
}

/**
 * Writes each row's `prompt`, its `prompt_ids` and its other columns, as `tokenprep prompts` does. No answer is in a
 * prompt. The report counts `tokens`.
 *
 * @example
 * await preparePrompts({ inputs: ["math.jsonl"], tokenizer: "Qwen/Qwen3-8B", output: "prompts.parquet" });
 */
export function preparePrompts(options: PromptsOptions): Promise<Report> {
  return runJob(PROMPTS, options);
}

const OPTIONS: OptionRules<PromptsOptions> = {
  ...ROW_OPTIONS,
  ...TOKENIZER_OPTIONS,
  ...TEMPLATE_OPTIONS,
  ...CONVERSATION_OPTIONS,
  ...PICTURE_OPTIONS,
  ...TRAINER_OPTIONS,
  maxLength: LABEL_OPTIONS.maxLength,
  overflow: choice("turn", "drop"),
  parseSpecialTokens: LABEL_OPTIONS.parseSpecialTokens,
};

/** The keys of turns differ from dataset to dataset, so the type of `prompt` is inferred, like those of kept columns. */
const TYPES: ColumnTypes = { ...tokenColumnTypes("prompt_ids"), tools: "json", images: { list: "picture" } };
const OWN_COLUMNS = ["prompt", "tools", "chat_template_kwargs"];

export const PROMPTS: JobDefinition<PromptsOptions> = {
  name: "prompts",
  options: OPTIONS,

  async setUp(options: PromptsOptions, thread: JobThread): Promise<RowJob> {
    const { writeConversation } = await import("@x/chat-formats");
    const { maxLength = Number.POSITIVE_INFINITY, overflow } = options;
    const openOutput = trainerOutput(options);
    const reader = await openConversationReader(options);
    const tokenizer = await openTokenizer(options, thread);
    const pictures = await openPictures(tokenizer, options);
    const encoder = await openChatEncoder(tokenizer, options, thread, pictures.expander);

    function encode(conversation: Conversation): EncodedPrompt {
      if (overflow === "drop") return encoder.encodePrompt(conversation, { maxLength: Number.POSITIVE_INFINITY });
      try {
        return encoder.encodePrompt(conversation);
      } catch (error) {
        if (!isProblem(error) || error.option !== "maxLength") throw error;
        throw new PipelineError("too-long", phrase`${error.phrase}; or use ${option("overflow", "drop")}`);
      }
    }

    function run(row: Row, context: RowContext): Row | [] {
      const conversation = pictures.locate(reader.readPrompt(row, context), context);
      const { ids, messages, images, notices } = encode(conversation);
      if (ids.length > maxLength) return context.drop("too-long", phrase`longer than ${option("maxLength")}`);
      for (const found of notices) context.warn(found);
      context.count("tokens", ids.length);
      const written = writeConversation({ messages, tools: conversation.tools }, { to: "trl" }).row;
      return {
        prompt: written.messages,
        prompt_ids: ids,
        ...(written.tools !== undefined && { tools: written.tools }),
        ...(images && { images: pictures.column(images) }),
        ...(conversation.variables && { chat_template_kwargs: conversation.variables }),
        ...keptColumns(conversation, OWN_COLUMNS),
      };
    }

    return { input: { ...reader.input, forTraining: true }, types: TYPES, keepsColumns: true, openOutput, run };
  },
};
