// A row's pictures: their tokens, and how the output names them.
import {
  type Conversation,
  createPictureExpander,
  type Message,
  type MessageImage,
  type PictureExpander,
  type PictureFamily,
  type PictureSize,
} from "@x/chat-formats";
import { isProblem } from "@x/contracts";
import type { Tokenizer } from "@x/tokenizer-adapter";
import type { RowContext } from "../run/mapping.js";

type Source = MessageImage["source"];

/** How pictures are reached, which differs between Node and a browser. */
export interface PictureFiles {
  /** The full path of a file that may be read, or the picture's bytes. It throws for any other picture. */
  find(source: Source, datasetFile: string): Source;
  sizeOf(found: Source): PictureSize;
  /** What the output calls a file that was found. */
  nameOf(path: string): string;
}

export interface Pictures {
  /** Missing if the model takes no pictures that we know how to expand. */
  readonly expander?: PictureExpander;
  /** Finds each picture of a row. */
  locate(conversation: Conversation, context: RowContext): Conversation;
  /** The `images` of an output row. */
  column(images: readonly MessageImage[]): Source[];
}

export function createPictures(
  tokenizer: Tokenizer,
  families: readonly PictureFamily[] | undefined,
  files: PictureFiles,
): Pictures {
  let expander: PictureExpander | undefined;
  // A model whose pictures we cannot expand still serves for rows of text.
  let refusal: Error | undefined;
  try {
    expander = createPictureExpander(tokenizer, { sizeOf: ({ source }) => files.sizeOf(source), families });
  } catch (error) {
    if (!isProblem(error)) throw error;
    refusal = error;
  }
  return {
    expander,
    locate: (conversation, { place }) =>
      mapImages(conversation, (image) => {
        if (refusal) throw refusal;
        return { ...image, source: files.find(image.source, place.file) };
      }),
    column: (images) => images.map(({ source }) => (typeof source === "string" ? files.nameOf(source) : source)),
  };
}

/** Changes each picture of a conversation. One that has none is given back as it is. */
export function mapImages(conversation: Conversation, change: (image: MessageImage) => MessageImage): Conversation {
  const { messages, preference } = conversation;
  const lists = preference ? [messages, preference.chosen, preference.rejected] : [messages];
  if (!lists.some((list) => list.some(({ images }) => images))) return conversation;
  const changeTurn = (turn: Message): Message => (turn.images ? { ...turn, images: turn.images.map(change) } : turn);
  const [shared, chosen, rejected] = lists.map((list) => list.map(changeTurn));
  return { ...conversation, messages: shared, ...(preference && { preference: { chosen, rejected } }) };
}
