// A template prints one placeholder for each picture, and the model's processor replaces it by the picture's tokens before
// the text is tokenized. The same happens here, and each picture's place is kept, so that it is neither trained nor cut.
import { option, phrase } from "@x/contracts";
import { ChatError } from "../chat-error.js";
import type { MessageImage } from "../conversation.js";
import type { DataMark } from "../templates/origin.js";
import type { RenderedChat } from "./serve-turns.js";

/** How one family of models turns pictures into tokens. */
export interface PictureExpander {
  /** What the template prints for one picture, such as `<start_of_image>`. */
  readonly placeholder: string;
  /** The text that replaces each placeholder. It gets all the pictures of a sample, in order, and throws to refuse them. */
  expand(images: readonly MessageImage[]): readonly string[];
}

/** A picture's expansion, in characters or in tokens. */
export interface PictureSpan {
  readonly image: MessageImage;
  readonly start: number;
  readonly end: number;
}

export function noPictureModel(): ChatError {
  const remedy = phrase`Use a ${option("tokenizer")} whose folder has the model's preprocessor_config.json`;
  return new ChatError("unsupported-content", phrase`the row has pictures, but the model takes none. ${remedy}`);
}

export function expandPictures(
  chat: RenderedChat,
  expander: PictureExpander,
): { chat: RenderedChat; pictures: PictureSpan[] } {
  const images = chat.messages.flatMap((message) => message.images ?? []);
  const { placeholder } = expander;
  const places = findPlaceholders(chat.text, chat.marks, placeholder);
  if (places.length !== images.length) {
    const counts = phrase`the template prints ${placeholder} for ${places.length} of the row's ${images.length} pictures`;
    throw new ChatError("content-dropped", phrase`${counts}. Use the ${option("template")} of the model's processor`);
  }

  let text = "";
  let done = 0;
  const pictures = expander.expand(images).map((expansion, at): PictureSpan => {
    text += chat.text.slice(done, places[at]) + expansion;
    done = places[at] + placeholder.length;
    return { image: images[at], start: text.length - expansion.length, end: text.length };
  });
  text += chat.text.slice(done);

  /** Where a position of the old text is in the new. */
  function move(position: number): number {
    const passed = countBelow(places, position);
    return passed === 0 ? position : position + pictures[passed - 1].end - places[passed - 1] - placeholder.length;
  }
  const marks = chat.marks.map(({ start, end, source }) => ({ start: move(start), end: move(end), source }));
  const spans = chat.spans.map((span) => ({
    ...span,
    start: move(span.start),
    answerStart: move(span.answerStart),
    end: move(span.end),
  }));
  return { chat: { ...chat, text, marks, spans }, pictures };
}

/** Only the template's own text is searched, so a placeholder that a user typed stands for no picture. */
function findPlaceholders(text: string, marks: readonly DataMark[], placeholder: string): number[] {
  const places: number[] = [];
  let from = 0;
  for (const { start, end } of [...marks, { start: text.length, end: text.length }]) {
    const gap = text.slice(from, start);
    for (let at = gap.indexOf(placeholder); at >= 0; at = gap.indexOf(placeholder, at + placeholder.length))
      places.push(from + at);
    from = end;
  }
  return places;
}

function countBelow(sorted: readonly number[], limit: number): number {
  let low = 0;
  for (let high = sorted.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (sorted[middle] < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
