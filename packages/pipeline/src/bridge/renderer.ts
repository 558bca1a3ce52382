// What the plug-in for PrimeIntellect's `renderers` needs beyond an encoder's own calls.
import {
  type ChatEncoder,
  type ChatEncoderOptions,
  createChatEncoder,
  type JsonObject,
  type Message,
  type Rollout,
} from "@x/chat-formats";
import { IGNORED_LABEL } from "@x/contracts";
import type { Tokenizer } from "@x/tokenizer-adapter";
import { dataError } from "../pipeline-error.js";
import type { RowNotes } from "../run/report.js";
import type { UseMessages } from "./turns.js";

type Tools = readonly JsonObject[] | undefined;

/** The protocol has one sequence for a conversation, and counts the caller's own messages. */
export interface RendererCalls {
  stopIds(): readonly number[];
  /** The whole conversation, with no generation prompt. */
  render(messages: readonly Message[], tools: Tools, notes: RowNotes): object;
  start(messages: readonly Message[], tools: Tools, notes: RowNotes): Rollout;
  /** Gives, for each message that the rollout now ends with, its place among the given ones. */
  extend(rollout: Rollout, messages: readonly Message[], notes: RowNotes): number[];
  parse(ids: readonly number[], tools: Tools, promptIds: readonly number[] | undefined): object;
}

const ASKED: readonly Message[] = [{ role: "user", content: "Hi" }];

export function createRendererCalls(
  tokenizer: Tokenizer,
  encoder: ChatEncoder,
  options: ChatEncoderOptions,
  useMessages: UseMessages,
): RendererCalls {
  const whole = createChatEncoder(tokenizer, { ...options, splitTurns: false, messageIndices: true });
  // It takes a conversation that has no answer to train.
  const unanswered = createChatEncoder(tokenizer, { ...options, train: "all", messageIndices: true });
  const { opener, closer } = encoder.describeTemplate().spelling.reasoning;

  const useEach: UseMessages = (given, notes, use) =>
    useMessages(given, notes, (messages) => {
      if (messages.length !== given.length) throw dataError("a message holds several turns. Give each on its own");
      if (messages.some((message) => message?.images?.length))
        throw dataError("the renderer takes no pictures. Use a rollout of tokenprep.Encoder");
      return use(messages);
    });

  return {
    stopIds: () => encoder.encodePrompt(ASKED).stopIds,
    render: (given, tools, notes) =>
      useEach(given, notes, (messages) => {
        const hasAnswer = messages.some((message) => message?.role === "assistant" && message.weight !== 0);
        const { samples, notices } = (hasAnswer ? whole : unanswered).encode({ messages, tools });
        for (const found of notices) notes.warn(found);
        const [{ ids, labels, messageIndices }] = samples;
        return { ids, messageIndices, sampled: Array.from(labels, (label) => hasAnswer && label !== IGNORED_LABEL) };
      }),
    start: (given, tools, notes) => useEach(given, notes, (messages) => encoder.startRollout({ messages, tools })),
    extend(rollout, given, notes): number[] {
      const keys: (string | undefined)[] = useEach(given, notes, (messages) => {
        rollout.addMessages(messages);
        return messages.map(orderKey);
      });
      return rollout.messages.slice(-given.length).map((message) => {
        const place = keys.indexOf(orderKey(message));
        keys[place] = undefined;
        return place;
      });
    },
    parse(ids, tools, promptIds): object {
      const { message, finishReason } = encoder.parseReply({ messages: ASKED, tools }, ids, { promptIds });
      const { content, reasoning, toolCalls = [] } = message;
      const text = content || toolCalls.length > 0 ? undefined : tokenizer.decode(ids, { skipUnknownIds: true });
      const hasThought = Boolean(reasoning) || (opener.trim() !== "" && text?.includes(opener.trim()));
      const endsInThought = Boolean(hasThought) && text?.includes(closer.trim()) === false;
      return { content, reasoning, calls: toolCalls, hasBadCall: finishReason === "invalid", endsInThought };
    },
  };
}

/** All that decides where a rollout puts a message. Those that share it keep their order. */
function orderKey({ role, name, toolCallId, tool_call_id }: Message & { readonly tool_call_id?: string }): string {
  return JSON.stringify([role, name, toolCallId ?? (tool_call_id || undefined)]);
}

/** The origins of a prompt's tokens from `start` on. `places` are the caller's numbers for the rollout's last messages. */
export function lastMessageIndices(rollout: Rollout, start: number, places: readonly number[]): Int32Array {
  const first = rollout.messages.length - places.length;
  return rollout
    .promptMessageIndices()
    .subarray(start)
    .map((at) => (at < first ? -1 : places[at - first]));
}
