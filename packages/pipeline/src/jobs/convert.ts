import { readFileSync } from "node:fs";
import type { Conversation, MessageImage } from "@x/chat-formats";
import { notice, option, phrase, quote } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import { CONVERSATION_OPTIONS, PICTURE_OPTIONS } from "../options/chat.js";
import { isText, SWITCH, TEXT } from "../options/kinds.js";
import { optional, required } from "../options/option.js";
import { ROW_OPTIONS } from "../options/rows.js";
import { defineJob } from "../run/define-job.js";
import type { Mapping, RowContext } from "../run/mapping.js";
import { loadChat } from "../setup/chat.js";
import { isUrl, openPictureFiles } from "../setup/pictures.js";

const ONE_EXCHANGE: Conversation = {
  messages: [
    { role: "user", content: "" },
    { role: "assistant", content: "" },
  ],
};

/**
 * Rewrites conversations in another dataset format, as `tokenprep convert` does.
 *
 * @example
 * await convertChat({ inputs: ["glaive.json"], to: "openai", output: "train.jsonl" });
 */
export const convertChat = defineJob({
  name: "convert",
  help: "Rewrite conversations in another dataset format",
  examples: ["tokenprep convert glaive.json --to openai -o train.jsonl"],
  options: {
    to: required(TEXT, "openai, sharegpt, anthropic, gemini, bedrock, alpaca or trl", { placeholder: "format" }),
    embedImages: optional(SWITCH, "put the bytes of picture files into the rows, as vendors' APIs need"),
    ...CONVERSATION_OPTIONS,
    imageRoot: PICTURE_OPTIONS.imageRoot,
    ...ROW_OPTIONS,
  },
  purpose: "other",

  async map(options, thread): Promise<Mapping> {
    const { writeConversation } = await import("@x/chat-formats");
    const { chat, loaded } = await loadChat(options, thread);
    const { input, read, formats } = chat.createConversationReader(loaded, { keepOthers: true });
    const files = openPictureFiles(options);
    const writing = { to: options.to, formats, strict: options.strict };
    const asked = new Set(options.keep?.map((name) => name.toLowerCase()));
    // A wrong name is to fail as a wrong option, before the first row.
    writeConversation(ONE_EXCHANGE, writing);

    function embed(image: MessageImage, { place }: RowContext): MessageImage {
      if (isUrl(image.source)) return image;
      const source = files.find(image.source, place.file);
      // A file that is no picture must not be copied into the output.
      files.sizeOf(source);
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
      output: { addsPlace: false, marksSplits: true },
      mapRow(row, context): Row {
        const given = read(row, context);
        const conversation = options.embedImages ? chat.mapImages(given, (image) => embed(image, context)) : given;
        const written = writeConversation(conversation, writing);
        namePassedColumns(given, context);
        for (const found of written.notices) context.warn(found);
        return written.row;
      },
    };
  },
});
