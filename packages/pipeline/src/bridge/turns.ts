// Messages that come alone, with no row around them, and replies as Python gets them.
import { type Message, type ParsedReply, readConversation, writeConversation } from "@x/chat-formats";
import type { Row } from "@x/dataset-io";
import type { LoadedOptions } from "../chat/conversations.js";
import { mapImages, type PictureFiles } from "../chat/pictures.js";
import { problemOf } from "../pipeline-error.js";
import type { RowNotes } from "../run/report.js";

/** Gives some messages to `use`, which must change nothing if it refuses their shape. */
export type UseMessages = <Result>(
  given: readonly Message[],
  notes: RowNotes,
  use: (messages: readonly Message[]) => Result,
) => Result;

/**
 * Plain messages go as they are, so that a result which spells `<image>` stays text. The others are read as a row's would
 * be, such as those with a picture, or with a dict for a result.
 */
export function createMessageReader({ role, strict }: LoadedOptions, files: PictureFiles): UseMessages {
  return (given, notes, use) => {
    try {
      return use(given);
    } catch (error) {
      if (problemOf(error)?.code !== "invalid-row") throw error;
    }
    const read = readConversation({ messages: given }, { from: "openai", roles: role, strict });
    for (const found of read.notices ?? []) notes.warn(found);
    return use(mapImages(read, (image) => ({ ...image, source: files.find(image.source, notes.place.file) })).messages);
  };
}

/** In OpenAI's shape, so each call has an id, though the model may have given it none. */
export function describeReply({ message, finishReason }: ParsedReply): { message: Row; finishReason: string } {
  const [written] = writeConversation({ messages: [message] }, { to: "openai" }).row.messages as readonly Row[];
  return { message: written, finishReason };
}
