// A template's turn style is the text that it prints around the assistant's turns. It is learnt once, from probes.
// In the examples, Q is a question, A an answer, and ⟦ ⟧ what the rule finds.
import type { Tokenizer, TurnMarkers } from "@x/tokenizer-adapter";
import type { Message } from "../conversation.js";
import { ANSWER, CALL, QUESTION, RESULT, SYSTEM, TEXT_AND_CALL, THINKING, THINKING_CALL } from "../templates/probes.js";
import type { Renderer } from "../templates/renderer.js";
import { firstUnit, sharedStart, withoutStart } from "./match-text.js";
import { Prober } from "./prober.js";
import { type Endings, probeEndings } from "./stop-tokens.js";

interface Header {
  /** What opens every kind of the assistant's turn, after a user's. */
  readonly header: string;
  /** Set where the generation prompt does not lead to the header, as in a template that ignores it. */
  readonly lacksPrompt: boolean;
}

/** The text around turns, as one template prints it for one tokenizer. */
export interface TurnStyle extends Header, Endings {
  /** A generation prompt that is printed even when it is not asked for. */
  readonly unaskedPrompt: string;
  /** The stop tokens that end a last answer, but that the model's own list lacks. */
  readonly undeclaredStopTokens: readonly string[];
  readonly markers: TurnMarkers;
}

export function probeTurnStyle(renderer: Renderer, tokenizer: Tokenizer): TurnStyle {
  const prober = new Prober(renderer, tokenizer);
  const unaskedPrompt = findUnaskedPrompt(prober);
  const header = findHeader(prober, [QUESTION], unaskedPrompt);
  const endings = probeEndings(prober, unaskedPrompt, header.header);
  const { afterAnswer, afterCall, stopTokens } = endings;
  const afterReasoning = findReasoningEnd(prober);

  const afterLastStop = (text: string): string =>
    stopTokens.reduce((rest, stop) => rest.split(stop).at(-1) ?? "", text);
  // Some templates close one part of a turn with a stop token, and open the next part anew.
  const beforeCall = prober.within(TEXT_AND_CALL, "content") ?? "";
  const innerHeader =
    afterLastStop(beforeCall) === beforeCall ? "" : prober.throughLastControl(afterLastStop(beforeCall));
  const afterResult = findHeader(prober, [QUESTION, CALL, RESULT], unaskedPrompt).header;
  const beforeSystem = withoutStart(
    prober.after([SYSTEM, QUESTION, ANSWER], -1),
    tokenizer.specialTokens.bos?.text ?? "",
  );
  const markers: TurnMarkers = {
    assistantHeaders: distinct([header.header, afterResult, innerHeader.trimStart()]),
    promptHeaders: distinct([afterAnswer.nextHeader, afterCall.nextHeader, afterLastStop(beforeSystem)]),
    stopTokens,
    reasoningEnds: distinct([afterReasoning]),
  };

  const lastStops = tokenizer.config.stopTokenIds ? distinct([afterAnswer.atEnd]) : [];
  const undeclaredStopTokens = lastStops.filter((stop) => !prober.isDeclaredStop(stop));
  return { ...header, ...endings, unaskedPrompt, undeclaredStopTokens, markers };
}

export function distinct(texts: readonly (string | undefined)[]): string[] {
  return [...new Set(texts.flatMap((text) => (text?.trim() ? [text] : [])))];
}

/**
 * The unasked prompt: what follows a last answer but no other, if it also stands before an answer.
 *
 *     in the middle  Q<end><bot>A<end><user>
 *     at the end     Q<end><bot>A<end><bot>
 *     gives          Q<end><bot>A<end>⟦<bot>⟧
 */
function findUnaskedPrompt(prober: Prober): string {
  const last = prober.after([QUESTION, ANSWER], 1).trimEnd();
  const shared = sharedStart(last, prober.after([QUESTION, ANSWER, QUESTION, ANSWER], 1));
  const extra = last.slice(shared.length).trim();
  const first = prober.controlsIn(extra)[0] ?? extra;
  const isEos = first === prober.tokenizer.specialTokens.eos?.text;
  if (!extra || isEos || !prober.after([QUESTION, ANSWER], 0).includes(first)) return "";
  // The token that opens every turn opens the prompt too, although the next turn shares it.
  const opener = prober.turnOpener();
  return opener && shared.trimEnd().endsWith(opener) ? last.slice(shared.lastIndexOf(opener)) : extra;
}

/**
 * The header: the generation prompt, less what only closes the message before it, and less what some answers lack.
 *
 *     prompt   Q<end><bot><think>
 *     history  Q<end><bot>A
 *     gives    Q<end>⟦<bot>⟧
 */
function findHeader(prober: Prober, prompt: readonly Message[], unaskedPrompt: string): Header {
  const at = prompt.length - 1;
  const histories = [[ANSWER, QUESTION, ANSWER], [THINKING], [CALL]].map((turns) =>
    prober.after([...prompt, ...turns], at),
  );
  const history = histories.filter(Boolean).reduce(sharedStart, histories[0]);
  const prompted = sharedStart(history, prober.after(prompt, at, true));

  const unasked = prober.after(prompt, at);
  const opening = unaskedPrompt && (prober.controlsIn(unaskedPrompt)[0] ?? unaskedPrompt);
  const closing = opening && unasked.includes(opening) ? unasked.slice(0, unasked.lastIndexOf(opening)) : unasked;
  const header = withoutStart(prompted, closing).trimStart();
  if (header) return { header, lacksPrompt: false };

  const unprompted = withoutStart(history, prompted).trimStart();
  if (unprompted) return { header: unprompted, lacksPrompt: true };
  // The answer follows right after what closes the prompt, such as [/INST].
  const closer = prober.controlsIn(prompted).at(-1) ?? prompted;
  return { header: prompted.slice(prompted.lastIndexOf(closer)), lacksPrompt: false };
}

/**
 * The reasoning's end: what stands between it and an answer. Where only calls have reasoning, it is the first tag, as the
 * rest opens the call.
 *
 *     before an answer  R⟦</think> ⟧A
 *     before a call     R</think><call>{"name": "
 *     gives             R⟦</think>⟧<call>{"name": "
 */
function findReasoningEnd(prober: Prober): string {
  const beforeCall = (): string => firstUnit(prober.within(THINKING_CALL, "reasoning") ?? "");
  return prober.within(THINKING, "reasoning") ?? beforeCall();
}
