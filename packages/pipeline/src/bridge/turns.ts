// Messages that come alone, with no row around them, and replies as Python gets them.
import { type Message, type ParsedReply, readConversation, writeConversation } from "@x/chat-formats";
import { phrase, quote } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import type { LoadedOptions } from "../chat/conversations.js";
import { mapImages, type PictureFiles } from "../chat/pictures.js";
import { dataError, problemOf } from "../pipeline-error.js";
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

interface DescribedReply {
  readonly message: Row & { readonly tool_calls?: readonly { readonly id: string }[] };
  readonly finishReason: string;
}

/** In OpenAI's shape, so each call has an id, though the model may have given it none. */
export function describeReply({ message, finishReason }: ParsedReply): DescribedReply {
  const [written] = writeConversation({ messages: [message] }, { to: "openai" }).row.messages as readonly Row[];
  return { message: written, finishReason };
}

/**
 * Tools that run at once answer in any order, but most templates tie a result to its call only by its place. `open` are
 * the ids of the calls that have no result yet.
 */
export function inCallOrder(messages: readonly Message[], open: readonly string[]): readonly Message[] {
  const results = leadingResults(messages);
  const idOf = (result: Message & { readonly tool_call_id?: string }): string =>
    result.tool_call_id ?? result.toolCallId ?? "";
  if (results.every((result, at) => idOf(result) === open[at])) return messages;
  const placeOf = (result: Message): number => open.indexOf(idOf(result));
  const isEachKnown = results.every((result) => placeOf(result) >= 0);
  const ordered = isEachKnown ? results.toSorted((one, other) => placeOf(one) - placeOf(other)) : results;
  const early = ordered.find((result, at) => placeOf(result) >= 0 && idOf(result) !== open[at]);
  if (!early) return [...ordered, ...messages.slice(results.length)];
  const remedy = phrase`Add the results of a reply together, one for each call`;
  throw dataError(phrase`the result of ${quote(idOf(early))} would stand in the place of another call's. ${remedy}`);
}

export function leadingResults(messages: readonly Message[]): readonly Message[] {
  if (!Array.isArray(messages)) return [];
  const end = messages.findIndex((message) => message?.role !== "tool");
  return end < 0 ? messages : messages.slice(0, end);
}
