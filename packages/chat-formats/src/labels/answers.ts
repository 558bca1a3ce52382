// Preference and KTO trainers join a prompt to each answer, and train all of the answer unless it comes with a mask.
import { option, phrase, toPhrase } from "@x/contracts";
import { ChatError } from "../chat-error.js";
import type { Message } from "../conversation.js";
import type { ChatEncoderOptions } from "./chat-options.js";
import { inexact } from "./find-spans.js";
import type { Switch } from "./probed-template.js";
import { noAnswerFits, type SampleDetails, withImages } from "./samples.js";
import type { TokenizedChat } from "./tokenize-chat.js";

/** A prompt, and the answers that a trainer joins to it. */
export interface PromptAndAnswers extends SampleDetails {
  readonly promptIds: Int32Array;
  readonly answers: readonly Int32Array[];
  /** With `pairMasks`: for each answer, 1 where a token is trained. */
  readonly masks?: readonly Int8Array[];
}

/** An answer is one turn of the assistant's, or with a mask a whole run. It holds no picture. */
export function checkAnswer(turns: readonly Message[], what: string, hasMask = false): void {
  const whole = phrase`all of ${toPhrase(what)} is trained`;
  const roles = (): string =>
    turns
      .slice(0, 8)
      .map(({ role }) => role)
      .join(", ");
  // Two runs that begin with the same call part at its result.
  const isRun = ["assistant", "tool"].includes(turns[0]?.role) && turns.some(({ role }) => role === "assistant");
  if (hasMask && !isRun) {
    const fault = phrase`${toPhrase(what)} must go on from the prompt with an answer, but is: ${roles()}`;
    throw new ChatError("unsupported-content", phrase`${fault}. Give both sides the same question`);
  }
  if (!hasMask && (turns.length !== 1 || turns[0].role !== "assistant")) {
    const remedy =
      isRun && turns.some(({ role }) => role !== "assistant")
        ? phrase`For a trainer that can mask the other turns, use ${option("pairMasks")}`
        : phrase`Move the other turns to the prompt, or join the assistant's with ${option("mergeTurns")}`;
    throw new ChatError(
      "unsupported-content",
      phrase`${whole}, so it must be one turn of the assistant's, but is: ${roles()}. ${remedy}`,
    );
  }
  if (turns.some(({ images }) => images?.length))
    throw new ChatError("unsupported-content", phrase`${whole}, so it cannot hold a picture. Move that to the prompt`);
}

/** `keeping` is the template's switch that keeps reasoning in the history, if it has one. */
export function runIsSplit(keeping: Switch | undefined): ChatError {
  const fault = phrase`a side of a pair is one sample, but this template prints a turn of the run otherwise once more follow`;
  const keep = keeping ? phrase`${option("variables", { [keeping.name]: keeping.value })}, ` : toPhrase("");
  return inexact(fault, phrase`Use ${keep}${option("train", "last")}, or another ${option("template")}`);
}

export function runIsTooLong(): ChatError {
  const remedy = phrase`Raise ${option("maxLength")}, or use ${option("maxToolTokens")} or ${option("overflow", "drop")}`;
  return new ChatError("nothing-to-train", phrase`a side of a pair must fit in one window. ${remedy}`);
}

/**
 * Splits conversations that differ only in their ends. Gives nothing if they are too long and are dropped. With
 * `partEarly`, they may differ before their first trained turns.
 */
export function splitPrompt(
  chats: readonly TokenizedChat[],
  { maxLength, overflow, pairMasks }: ChatEncoderOptions,
  partEarly: boolean,
): PromptAndAnswers | undefined {
  // The closing of an empty thought can be masked only as a part of the prompt, and so only if every answer has it.
  const isClosed = chats.every(({ spans }) => spans[0].closesThought);
  const starts = chats.map(({ spans }) => (isClosed ? spans[0].answerStart : spans[0].start));
  const shared = chats[0].ids.subarray(0, Math.min(...starts));
  const parting = shared.findIndex((id, at) => chats.some(({ ids }) => ids[at] !== id));
  if (parting >= 0 && (!partEarly || chats[0].pictures.some(({ end }) => end > parting)))
    throw inexact(phrase`the template prints the prompt differently before the two answers`);
  const promptIds = shared.slice(0, parting < 0 ? undefined : parting);
  const promptLength = promptIds.length;

  const ends = chats.map(({ spans }) => spans[spans.length - 1].end);
  const limit = maxLength ?? Math.max(...ends);
  if (Math.max(...ends) > limit && overflow === "drop") return undefined;
  if (Math.max(...ends) > limit && (overflow !== "cut" || Math.max(...starts) >= limit)) throw noAnswerFits(limit);
  const answers = chats.map(({ ids }, at) => ids.slice(promptLength, Math.min(ends[at], limit)));
  const cutTokens = ends.reduce((sum, end) => sum + Math.max(0, end - limit), 0);
  const joined = withImages({ promptIds, answers, cutTokens }, chats[0], promptLength);
  if (!pairMasks) return joined;

  const masks = chats.map(({ spans }, side) => {
    const mask = new Int8Array(answers[side].length);
    for (const [at, { start, answerStart, end, closesThought }] of spans.entries()) {
      const first = at === 0 ? starts[side] : closesThought ? answerStart : start;
      mask.fill(1, first - promptLength, end - promptLength);
    }
    return mask;
  });
  return { ...joined, masks };
}
