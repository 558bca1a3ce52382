import { readFileSync } from "node:fs";
import type { Conversation, MessageImage } from "@x/chat-formats";
import { notice, option, phrase, quote } from "@x/contracts";
import { pictureSize, type Row } from "@x/dataset-io";
import type { JobDefinition, RowContext, RowJob } from "../run/job.js";
import { BOOLEAN, isText, required, TEXT } from "../run/option-rules.js";
import type { Report } from "../run/report.js";
import { ROW_OPTIONS, type RowOptions, runJob } from "../run/run-job.js";
import { CONVERSATION_OPTIONS, type ConversationOptions, openConversationReader } from "../setup/conversations.js";
import { type ImageRootOptions, isUrl, mapImages, pictureFinder } from "../setup/pictures.js";

/** Options of `convertChat`. */
export interface ConvertOptions extends RowOptions, ConversationOptions, ImageRootOptions {
  /** The format to write, such as `openai` or `sharegpt`. */
  readonly to: string;
  /** Put the bytes of pictures that are files into the rows, as vendors' APIs need. Default: paths stay as they are. */
  readonly embedImages?: boolean;
}

/**
 * Rewrites conversations in another dataset format, as `tokenprep convert` does.
 *
 * @example
 * await convertChat({ inputs: ["glaive.json"], to: "openai", output: "train.jsonl" });
 */
export function convertChat(options: ConvertOptions): Promise<Report> {
  return runJob(CONVERT, options);
}

const ONE_EXCHANGE: Conversation = {
  messages: [
    { role: "user", content: "" },
    { role: "assistant", content: "" },
  ],
};

export const CONVERT: JobDefinition<ConvertOptions> = {
  name: "convert",
  options: { ...ROW_OPTIONS, ...CONVERSATION_OPTIONS, to: required(TEXT), embedImages: BOOLEAN, imageRoot: TEXT },

  async setUp(options: ConvertOptions): Promise<RowJob> {
    const { writeConversation } = await import("@x/chat-formats");
    const { input, read, formats } = await openConversationReader(options, { keepOthers: true });
    const findPicture = pictureFinder(options);
    const writing = { to: options.to, formats, strict: options.strict };
    const asked = new Set(options.keep?.map((name) => name.toLowerCase()));
    // A wrong name is to fail as a wrong option, before the first row.
    writeConversation(ONE_EXCHANGE, writing);

    function embed(image: MessageImage, { place }: RowContext): MessageImage {
      if (isUrl(image.source)) return image;
      const source = findPicture(image.source, place.file);
      // A file that is no picture must not be copied into the output.
      pictureSize(source);
      return { ...image, source: isText(source) ? readFileSync(source) : source };
    }

    function namePassedColumns({ kept = {} }: Conversation, { warn }: RowContext): void {
      for (const [key, value] of Object.entries(kept)) {
        if (value === null || value === "" || asked.has(key.toLowerCase())) continue;
        const remedy = phrase`Use ${option("keep", key)} to pass it without a word, or ${option("ignore", key)}`;
        warn(
          notice(
            "passed-column",
            phrase`the column ${quote(key)} is no part of the format, and was passed on. ${remedy}`,
            { subject: key },
          ),
        );
      }
    }

    return {
      input,
      addsPlace: false,
      run(row, context): Row {
        const given = read(row, context);
        const conversation = options.embedImages ? mapImages(given, (image) => embed(image, context)) : given;
        const written = writeConversation(conversation, writing);
        namePassedColumns(given, context);
        for (const found of written.notices) context.warn(found);
        return written.row;
      },
    };
  },
};
