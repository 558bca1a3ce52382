import type { JsonObject, JsonValue, Notice } from "@x/contracts";

/** Who wrote a message. */
export type Role = "system" | "user" | "assistant" | "tool";

/** One call of a tool by the assistant. */
export interface ToolCall {
  readonly id?: string;
  readonly name: string;
  /** Parsed, even where the dataset held a JSON string. */
  readonly arguments: JsonValue;
}

/**
 * A picture in a turn. The turn's `content` holds no marker for it.
 *
 * @example
 * // The text "Compare <image> with this: <image>" and two pictures:
 * { content: "Compare  with this: ", images: [{ source: "a.png", at: 8 }, { source: "b.png", at: 20 }] }
 */
export interface MessageImage {
  /** A path or a URL (`data:` included) as the row has it, or the bytes of the picture's file. */
  readonly source: string | Uint8Array;
  /** The index in `content` before which the picture stands. */
  readonly at: number;
  /** Such as `image/png`, where the row says so. */
  readonly mediaType?: string;
  /** OpenAI's `detail`: how closely its models look. */
  readonly detail?: string;
}

/** One turn. */
export interface Message {
  readonly role: Role;
  /** Empty for a turn that only calls tools. */
  readonly content: string;
  /** The turn's pictures, in the order in which they stand in `content`. */
  readonly images?: readonly MessageImage[];
  /** The assistant's thinking before this turn's content. */
  readonly reasoning?: string;
  /** What stood before and after the reasoning, where the dataset had it in the text as a `<think>` block. */
  readonly reasoningTags?: readonly [opening: string, closing: string];
  readonly toolCalls?: readonly ToolCall[];
  /** The call that a tool's result answers. */
  readonly toolCallId?: string;
  /** The tool that gave a result, or the speaker's name. */
  readonly name?: string;
  /** 0 keeps an assistant's turn out of the loss. */
  readonly weight?: 0 | 1;
}

/** What every dataset format is read into, and written from. */
export interface Conversation {
  /** For a preference pair, the turns that both sides share. */
  readonly messages: readonly Message[];
  /** Function definitions (`name`, `description`, `parameters`), with their keys in the dataset's order. */
  readonly tools?: readonly JsonObject[];
  /** The two continuations of `messages` in a preference pair. */
  readonly preference?: { readonly chosen: readonly Message[]; readonly rejected: readonly Message[] };
  /** A KTO row's verdict on the last answer: true if it is desirable. */
  readonly label?: boolean;
  /** The row's own template variables (`chat_template_kwargs`). They win over the `variables` option. */
  readonly variables?: Readonly<Record<string, JsonValue>>;
  /** The columns that `keep` asks for, or else those that were not read. `writeConversation` writes them back. */
  readonly kept?: Readonly<Record<string, JsonValue>>;
  /** Each key that was not read, and all else that was left out or moved. */
  readonly notices?: readonly Notice[];
}
