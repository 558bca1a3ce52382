// Text that was written for one model marks its pictures with that model's tokens. Left as text, they would be trained.
import { phrase } from "@x/contracts";
import type { Conversation } from "../../conversation.js";
import { IMAGE_MARKER } from "../../pictures/picture-data.js";
import { describe } from "../describe.js";
import { allMessages, mapMessageLists } from "../message-lists.js";
import type { Reading } from "./reading.js";

/** Those of InternVL, Qwen, Llama, Phi, Gemma, Pixtral, DeepSeek-VL, MiniGPT-4 and MiniCPM, alone or in their frames. */
const OTHER_MARKER =
  /(?:<img>)?(?:<IMG_CONTEXT>)+(?:<\/img>)?|(?:<\|vision_start\|>)?(?:<\|image_pad\|>)+(?:<\|vision_end\|>)?|<\|image(?:_1)?\|>|<start_of_image>|\[IMG\]|<image_placeholder>|(?:<Img>)?<ImageHere>(?:<\/Img>)?|\(<image>\.\/<\/image>\)/g;
/** These say which picture they mean, so their order in the text tells nothing. */
const NUMBERED_MARKER = /<\|?image[_ ]\d+\|?>/;
const PART_SLOT = /\uFDD0\d+\uFDD1/g;

/**
 * Makes each marker a picture's place where their numbers agree, and names those that stay text. `listed` is the
 * number of pictures in the row's column.
 */
export function adoptMarkers(conversation: Conversation, listed: number, reading: Reading): Conversation {
  const markers = listed > 0 ? OTHER_MARKER : new RegExp(`${OTHER_MARKER.source}|${IMAGE_MARKER}`, "g");
  const text = allMessages(conversation)
    .map(({ content }) => content)
    .join("\n");
  const standForColumn = listed > 0 && !text.includes(IMAGE_MARKER) && text.match(markers)?.length === listed;

  function adopt(content: string): string {
    const slots = content.match(PART_SLOT) ?? [];
    if (slots.length > 0 && content.match(markers)?.length === slots.length) {
      return content.replace(PART_SLOT, "").replace(markers, () => slots.shift() ?? "");
    }
    if (standForColumn) return content.replace(markers, IMAGE_MARKER);
    const marker = content.match(OTHER_MARKER)?.[0] ?? NUMBERED_MARKER.exec(content)?.[0];
    if (marker) reading.lose("picture-marker", phrase`${describe(marker)} may mark a picture, but stays text`);
    return content;
  }
  return mapMessageLists(conversation, (messages) =>
    messages.map((message) => ({ ...message, content: adopt(message.content) })),
  );
}
