// Prompts for reinforcement learning and evaluation: what the model is asked, as messages and as ids, beside the columns
// that a reward is computed from.
import type { Conversation, EncodedPrompt } from "@x/chat-formats";
import { isProblem, option, phrase, tokenColumnTypes } from "@x/contracts";
import type { ColumnTypes, Row } from "@x/dataset-io";
import {
  CONVERSATION_OPTIONS,
  LABEL_OPTIONS,
  PICTURE_OPTIONS,
  TEMPLATE_OPTIONS,
  TRAINER_OPTIONS,
} from "../options/chat.js";
import { choice, count } from "../options/kinds.js";
import { optional, type Settled, withDefault } from "../options/option.js";
import { ROW_OPTIONS } from "../options/rows.js";
import { TOKENIZER_OPTIONS } from "../options/tokenizer.js";
import { trainerOutput } from "../outputs/trainers/trainer-folder.js";
import { PipelineError } from "../pipeline-error.js";
import { defineJob } from "../run/define-job.js";
import type { JobThread, Mapping, RowContext } from "../run/mapping.js";
import type { Report } from "../run/report.js";
import { runRows } from "../run/run-rows.js";
import { loadChat } from "../setup/chat.js";
import { openPictureFiles } from "../setup/pictures.js";
import { openTokenizer } from "../setup/tokenizer.js";
import { formatCount } from "../text.js";

const OPTIONS = {
  maxLength: optional(count(1), "the most tokens in a prompt"),
  overflow: withDefault(
    choice("turn", "drop", "window"),
    "turn",
    "leave out a longer prompt's oldest exchanges, drop its row, or give the window that training would",
  ),
  maxToolTokens: { ...LABEL_OPTIONS.maxToolTokens, heading: undefined },
  parseSpecialTokens: { ...LABEL_OPTIONS.parseSpecialTokens, heading: undefined },
  ...TRAINER_OPTIONS,
  ...TOKENIZER_OPTIONS,
  ...TEMPLATE_OPTIONS,
  ...CONVERSATION_OPTIONS,
  ...PICTURE_OPTIONS,
  ...ROW_OPTIONS,
};

/** The keys of turns differ from dataset to dataset, so the type of `prompt` is inferred, like those of kept columns. */
const TYPES: ColumnTypes = { ...tokenColumnTypes("prompt_ids"), tools: "json", images: { list: "picture" } };
const OWN_COLUMNS = ["prompt", "tools", "chat_template_kwargs"];

/**
 * Writes each row's `prompt`, its `prompt_ids` and its other columns, as `tokenprep prompts` does. No answer is in a
 * prompt. The report counts `tokens`.
 *
 * @example
 * await preparePrompts({ inputs: ["math.jsonl"], tokenizer: "Qwen/Qwen3-8B", output: "prompts.parquet" });
 */
export const preparePrompts = defineJob({
  name: "prompts",
  help: "Turn questions into prompts for GRPO and its like",
  details: "Each row gets prompt and prompt_ids, and keeps its other columns. No answer is in a prompt.",
  examples: ["tokenprep prompts math.jsonl --tokenizer Qwen/Qwen3-8B -o prompts.parquet"],
  options: OPTIONS,
  purpose: "training",
  map: mapPrompts,

  async run(options, run): Promise<Report> {
    const openFolder = trainerOutput(options);
    return runRows(await mapPrompts(options, run), options, run, {
      workerOptions: options,
      openOutput: openFolder && ((writing, owner) => openFolder(writing, owner, "prompt")),
    });
  },

  closingLines: ({ counts: { tokens = 0 } }) => [formatCount(tokens, "token")],
});

async function mapPrompts(options: Settled<typeof OPTIONS>, thread: JobThread): Promise<Mapping> {
  const { writeConversation } = await import("@x/chat-formats");
  const { maxLength = Number.POSITIVE_INFINITY, overflow } = options;
  const { chat, loaded } = await loadChat(options, thread);
  const reader = chat.createConversationReader(loaded);
  const tokenizer = await openTokenizer(options, thread);
  const pictures = chat.createPictures(tokenizer, options.pictureFamilies, openPictureFiles(options));
  const encoder = chat.createEncoder(tokenizer, loaded, pictures);

  function encode(conversation: Conversation): EncodedPrompt {
    if (overflow === "drop") return encoder.encodePrompt(conversation, { maxLength: Number.POSITIVE_INFINITY });
    try {
      return encoder.encodePrompt(conversation);
    } catch (error) {
      if (!isProblem(error) || error.option !== "maxLength") throw error;
      throw new PipelineError("too-long", phrase`${error.phrase}; or use ${option("overflow", "drop")}`);
    }
  }

  function mapRow(row: Row, context: RowContext): Row | [] {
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
      ...chat.keptColumns(conversation, OWN_COLUMNS),
    };
  }

  return { input: reader.input, mapRow, output: { types: TYPES, keepsColumns: true } };
}
