// A model that is not trained on its stop token never stops, and one that is trained on a wrong one stops nowhere that a
// server listens for. So a stop token is what the model declares, or what its template closes a plain answer with. It is
// never just the control token that happens to stand next to a call. In the examples, ⟦ ⟧ is the stop token.
import { ANSWER, CALL, QUESTION, RESULT } from "../templates/probes.js";
import { sharedStart, withoutEnd, withoutStart } from "./match-text.js";
import type { Prober } from "./prober.js";

/** How one kind of the assistant's turn ends. */
export interface Ending {
  /** The stop token where more turns follow, and where none does. */
  readonly inMiddle?: string;
  readonly atEnd?: string;
  /** What the last turn lacks, in a template that prints its stop token only as part of the next turn. */
  readonly appended?: string;
  /** The text from there to the next turn's data. */
  readonly nextHeader: string;
}

export interface Endings {
  readonly afterAnswer: Ending;
  readonly afterCall: Ending;
  /** Empty only where plain answers have none. */
  readonly stopTokens: readonly string[];
  /** The control token that opens the turns of both speakers. Nothing from there on is part of a reply. */
  readonly opener: string | undefined;
}

/**
 * The tokens at which models stop to wait for a tool, as their makers publish them. A tokenizer often comes without the
 * `generation_config.json` that would declare them, and nothing in a template tells one from a call's closing tag.
 */
const CALL_STOP_TOKENS = [
  "<|call|>",
  "<|eom_id|>",
  "<|eom|>",
  "<|observation|>",
  "<|tool_response>",
  "<|tools_suffix|>",
];

export function probeEndings(prober: Prober, unaskedPrompt: string, header: string): Endings {
  const opener = findOpener(prober, header);
  const afterAnswer = findAnswerEnding(prober, unaskedPrompt, opener);
  const answerStops = [afterAnswer.inMiddle, afterAnswer.atEnd].filter((stop) => stop !== undefined);
  // Some are printed only under a variable, as Llama 3.1 prints `<|eom_id|>` under `builtin_tools`.
  const { source } = prober.renderer.template;
  const callStops = CALL_STOP_TOKENS.filter((stop) => source.includes(stop) && prober.leadingControl(stop) === stop);
  const isStop = (control: string): boolean =>
    answerStops.length > 0 &&
    (answerStops.includes(control) || CALL_STOP_TOKENS.includes(control) || prober.isDeclaredStop(control));
  const afterCall = findCallEnding(prober, isStop, unaskedPrompt, opener) ?? afterAnswer;
  const all = [...answerStops, afterCall.inMiddle, afterCall.atEnd, ...callStops];
  const stopTokens = [...new Set(all.filter((stop) => stop !== undefined).filter(isStop))];
  return { afterAnswer, afterCall, stopTokens, opener };
}

/**
 * The opener: the token that starts the assistant's header, if it also stands before a question and does not close one.
 *
 *     ⟦<|im_start|>⟧user Q<|im_end|>⟦<|im_start|>⟧assistant
 */
function findOpener(prober: Prober, header: string): string | undefined {
  const control = prober.leadingControl(header);
  if (control === undefined || prober.isDeclaredStop(control)) return undefined;
  const opensQuestion = prober.after([QUESTION, ANSWER], -1).includes(control);
  return opensQuestion && prober.after([QUESTION, ANSWER, QUESTION, ANSWER], 1).includes(control) ? control : undefined;
}

function before(text: string, opener: string | undefined): string {
  return opener === undefined ? text : text.split(opener, 1)[0];
}

function findAnswerEnding(prober: Prober, unaskedPrompt: string, opener: string | undefined): Ending {
  const between = prober.after([QUESTION, ANSWER, QUESTION, ANSWER], 1);
  const last = before(withoutEnd(prober.after([QUESTION, ANSWER], 1), unaskedPrompt), opener);
  const closing = sharedStart(between, last);
  const atEnd = closingToken(prober, withoutStart(last, closing));
  const inMiddle = closing.trim()
    ? closingToken(prober, closing)
    : tokenBeforeQuestion(prober, before(between, opener), atEnd);
  return ending(between, last, inMiddle, inMiddle !== undefined && closing.includes(inMiddle) ? inMiddle : atEnd);
}

/**
 * The closing token: of the control tokens that follow every answer, the first that the model declares, or else the last.
 *
 *     in the middle  Hi<|END_RESPONSE|><|END_OF_TURN|><|START_OF_TURN|><|USER|>
 *     at the end     Hi<|END_RESPONSE|><|END_OF_TURN|>
 *     gives          Hi<|END_RESPONSE|>⟦<|END_OF_TURN|>⟧
 */
function closingToken(prober: Prober, closing: string): string | undefined {
  const controls = prober.controlsIn(closing);
  return controls.find((control) => prober.isDeclaredStop(control)) ?? controls.at(-1);
}

/**
 * The token before the question: where the last answer ends otherwise, or in nothing, what comes right after the others.
 * If that is only the user's header, as with GLM, it counts if the model declares it, or if no other stop token is known.
 *
 *     in the middle  Hi<|user|>
 *     at the end     Hi
 *     gives          Hi⟦<|user|>⟧
 */
function tokenBeforeQuestion(prober: Prober, between: string, atEnd: string | undefined): string | undefined {
  const control = prober.leadingControl(between);
  const knowsOthers = atEnd !== undefined || prober.tokenizer.config.stopTokenIds !== undefined;
  if (control === undefined || !knowsOthers || prober.isDeclaredStop(control)) return control;
  const opensQuestion = prober.after([QUESTION, ANSWER], -1).trimEnd().endsWith(between.trim());
  const closesQuestion = prober.after([QUESTION], 0).includes(control);
  return opensQuestion && !closesQuestion ? undefined : control;
}

/**
 * The stop after a call: the first true stop token before the result. A call that has none gets none.
 *
 *     Qwen3        …}</tool_call>⟦<|im_end|>⟧<|im_start|>user
 *     Gemma 4      …}<tool_call|>⟦<|tool_response>⟧
 *     DeepSeek-V3  …}<｜tool▁call▁end｜><｜tool▁outputs▁begin｜>
 */
function findCallEnding(
  prober: Prober,
  isStop: (control: string) => boolean,
  unaskedPrompt: string,
  opener: string | undefined,
): Ending | undefined {
  const between = prober.after([QUESTION, CALL, RESULT, ANSWER], 1);
  if (!between || !prober.renderer.shows("tool calls")) return undefined;
  const last = withoutEnd(prober.after([QUESTION, CALL], 1), unaskedPrompt);
  const [inMiddle, atEnd] = [between, last].map((text) => prober.controlsIn(before(text, opener)).find(isStop));
  return ending(between, last, inMiddle, atEnd);
}

function ending(between: string, last: string, inMiddle: string | undefined, atEnd: string | undefined): Ending {
  if (inMiddle === undefined) return { atEnd, nextHeader: between.slice(sharedStart(between, last).trimEnd().length) };
  const stopEnd = between.indexOf(inMiddle) + inMiddle.length;
  const rest = between.slice(stopEnd);
  if (atEnd !== undefined) return { inMiddle, atEnd, nextHeader: rest };
  const appended = withoutStart(between.slice(0, stopEnd), last);
  return { inMiddle, atEnd: inMiddle, appended, nextHeader: rest.trim() ? rest : inMiddle };
}
