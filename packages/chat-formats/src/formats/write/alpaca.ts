import { PYTHON_LAYOUT } from "@x/contracts";
import { ChatError } from "../../chat-error.js";
import type { Conversation, Message } from "../../conversation.js";
import { stringifyJson } from "../../json/json.js";
import type { DatasetRow, Warn } from "../dataset-format.js";
import { allMessages } from "../message-lists.js";
import { withThinkBlock } from "../think-block.js";
import { warnOfLosses, withImageMarkers } from "./parts.js";

const textOf = (message: Message): string => withThinkBlock(message.content, message);

function cannotHold(what: string): ChatError {
  return new ChatError("unsupported-content", `Alpaca cannot hold ${what}. Convert to openai or sharegpt instead`);
}

/** The earlier exchanges go in `history`. Turns that cannot be told as exchanges are an error, not a loss. */
export function writeAlpaca(conversation: Conversation, warn: Warn): DatasetRow {
  const { marked, images } = withImageMarkers(conversation);
  const { messages, preference, tools } = marked;
  if (allMessages(marked).some(({ role, toolCalls }) => role === "tool" || toolCalls?.length)) {
    throw cannotHold("tool calls and their results");
  }
  warnOfLosses("Alpaca", conversation, ["name", "weight", "detail"], warn);
  const system = messages[0]?.role === "system" ? messages[0] : undefined;
  const shared = messages.slice(system ? 1 : 0);
  const prompt = preference ? shared : shared.slice(0, -1);
  const answers = preference ? [preference.chosen, preference.rejected] : [shared.slice(-1)];
  const alternates =
    prompt.length % 2 === 1 && prompt.every(({ role }, at) => role === (at % 2 ? "assistant" : "user"));
  if (!alternates || !answers.every((side) => side.length === 1 && side[0].role === "assistant")) {
    throw cannotHold("turns that are not pairs of a question and its answer");
  }
  const history = prompt.flatMap((turn, at) => (at % 2 ? [[textOf(prompt[at - 1]), textOf(turn)]] : []));
  const [chosen, rejected] = answers.map(([answer]) => textOf(answer));
  return {
    instruction: prompt[prompt.length - 1].content,
    input: "",
    ...(preference ? { chosen, rejected } : { output: chosen }),
    ...(system && { system: system.content }),
    ...(history.length > 0 && { history }),
    ...(tools?.length && { tools: stringifyJson(tools, PYTHON_LAYOUT) }),
    ...images,
  };
}
