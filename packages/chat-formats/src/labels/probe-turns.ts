import type { Tokenizer, TurnMarkers } from "@x/tokenizer-adapter";
import type { Message } from "../conversation.js";
import { ANSWER, callTurn, QUESTION, RESULT, SYSTEM, THOUGHT } from "../templates/probes.js";
import type { Renderer } from "../templates/renderer.js";
import { sharedStart, withoutStart } from "./match-text.js";
import { Prober } from "./prober.js";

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

/** The text around turns, as one template prints it for one tokenizer. */
export interface TurnStyle {
  /** What opens every kind of the assistant's turn, after a user's. */
  readonly header: string;
  /** Set where the generation prompt does not lead to the header, as in a template that ignores it. */
  readonly lacksPrompt: boolean;
  /** A generation prompt that is printed even when it is not asked for. */
  readonly unaskedPrompt: string;
  readonly afterAnswer: Ending;
  readonly afterCall: Ending;
  /** What stands between reasoning and the answer. */
  readonly afterReasoning: string;
  readonly markers: TurnMarkers;
}

const CALL = callTurn();
const THINKING: Message = { ...ANSWER, reasoning: THOUGHT };

export function probeTurns(renderer: Renderer, tokenizer: Tokenizer): TurnStyle {
  const prober = new Prober(renderer, tokenizer);
  const unaskedPrompt = findUnaskedPrompt(prober);
  const { header, lacksPrompt } = findHeader(prober, [QUESTION], unaskedPrompt);
  const afterAnswer = findAnswerEnding(prober, unaskedPrompt);
  const afterCall = findCallEnding(prober, afterAnswer);
  const stopTokens = distinct([afterAnswer, afterCall].flatMap(({ inMiddle, atEnd }) => [inMiddle, atEnd]));
  const afterLastStop = (text: string): string =>
    stopTokens.reduce((rest, stop) => rest.split(stop).at(-1) ?? "", text);

  // Some templates close one part of a turn with a stop token, and open the next part anew.
  const beforeCall = prober.within({ ...CALL, content: ANSWER.content }, "content") ?? "";
  const innerHeader =
    afterLastStop(beforeCall) === beforeCall ? "" : prober.throughLastControl(afterLastStop(beforeCall));
  const afterResult = findHeader(prober, [QUESTION, CALL, RESULT], unaskedPrompt).header;
  const systemHeader = withoutStart(
    prober.after([SYSTEM, QUESTION, ANSWER], -1),
    tokenizer.specialTokens.bos?.text ?? "",
  );
  return {
    header,
    lacksPrompt,
    unaskedPrompt,
    afterAnswer,
    afterCall,
    afterReasoning:
      prober.within(THINKING, "reasoning") ?? prober.within({ ...CALL, reasoning: THOUGHT }, "reasoning") ?? "",
    markers: {
      assistantHeaders: distinct([header, afterResult, innerHeader.trimStart()]),
      promptHeaders: distinct([afterAnswer.nextHeader, afterCall.nextHeader, afterLastStop(systemHeader)]),
      stopTokens,
    },
  };
}

function distinct(texts: readonly (string | undefined)[]): string[] {
  return [...new Set(texts.flatMap((text) => (text?.trim() ? [text] : [])))];
}

export function withoutEnd(text: string, end: string): string {
  const trimmed = text.trimEnd();
  return trimmed.endsWith(end) ? trimmed.slice(0, trimmed.length - end.length).trimEnd() : trimmed;
}

/** What follows a last answer but no other, if it also stands before an answer. */
function findUnaskedPrompt(prober: Prober): string {
  const last = prober.after([QUESTION, ANSWER], 1).trimEnd();
  const shared = sharedStart(last, prober.after([QUESTION, ANSWER, QUESTION, ANSWER], 1));
  const extra = last.slice(shared.length).trim();
  const firstUnit = prober.controlsIn(extra)[0] ?? extra;
  if (!extra || !prober.after([QUESTION, ANSWER], 0).includes(firstUnit) || prober.isEos(firstUnit)) return "";
  // The token that opens every turn opens the prompt too, although the next turn shares it.
  const opener = prober.turnOpener();
  return opener && shared.trimEnd().endsWith(opener) ? last.slice(shared.lastIndexOf(opener)) : extra;
}

/** The generation prompt after `prompt`, less what only closes its last message, and less what some answers lack. */
function findHeader(
  prober: Prober,
  prompt: readonly Message[],
  unaskedPrompt: string,
): { header: string; lacksPrompt: boolean } {
  const at = prompt.length - 1;
  const histories = [[ANSWER, QUESTION, ANSWER], [THINKING], [CALL]].map((turns) =>
    prober.after([...prompt, ...turns], at),
  );
  const history = histories.filter(Boolean).reduce(sharedStart, histories[0]);
  const prompted = sharedStart(history, prober.after(prompt, at, true));
  const closing = prober.after(prompt, at);
  const opening = unaskedPrompt && (prober.controlsIn(unaskedPrompt)[0] ?? unaskedPrompt);
  const header = withoutStart(
    prompted,
    opening && closing.includes(opening) ? closing.slice(0, closing.lastIndexOf(opening)) : closing,
  );
  if (header.trim()) return { header: header.trimStart(), lacksPrompt: false };
  const unprompted = withoutStart(history, prompted).trimStart();
  if (unprompted) return { header: unprompted, lacksPrompt: true };
  // The answer follows right after what closes the prompt, such as [/INST].
  return {
    header: prompted.slice(prompted.lastIndexOf(prober.controlsIn(prompted).at(-1) ?? prompted)),
    lacksPrompt: false,
  };
}

function findAnswerEnding(prober: Prober, unaskedPrompt: string): Ending {
  const between = prober.after([QUESTION, ANSWER, QUESTION, ANSWER], 1);
  const last = withoutEnd(prober.after([QUESTION, ANSWER], 1), unaskedPrompt);
  const shared = sharedStart(between, last);
  const inMiddle = shared.trim() ? prober.controlsIn(shared).at(-1) : prober.leadingControl(between);
  const atEnd = shared.includes(inMiddle ?? "\0") ? inMiddle : prober.controlsIn(withoutStart(last, shared))[0];
  return ending(between, last, inMiddle, atEnd);
}

function findCallEnding(prober: Prober, afterAnswer: Ending): Ending {
  const between = prober.after([QUESTION, CALL, RESULT, ANSWER], 1);
  if (!between || !prober.printsCalls()) return afterAnswer;
  const last = prober.after([QUESTION, CALL], 1).trimEnd();
  const shared = sharedStart(between, last);
  if (afterAnswer.atEnd === undefined) return ending(between, last);
  if (between.includes(afterAnswer.inMiddle ?? afterAnswer.atEnd))
    return ending(
      between,
      last,
      afterAnswer.inMiddle,
      last.includes(afterAnswer.atEnd) ? afterAnswer.atEnd : undefined,
    );
  if (afterAnswer.inMiddle === undefined) return ending(between, last, undefined, afterAnswer.atEnd);
  // The tag that closes a call is a control token too, but it stops nothing where only the next header does.
  const nextControl = prober.leadingControl(between.slice(shared.length));
  const stop = afterAnswer.appended && nextControl ? nextControl : prober.controlsIn(shared).at(-1);
  return ending(between, last, stop, stop && last.includes(stop) ? stop : undefined);
}

function ending(between: string, last: string, inMiddle?: string, atEnd?: string): Ending {
  if (inMiddle === undefined) return { atEnd, nextHeader: between.slice(sharedStart(between, last).trimEnd().length) };
  const stopEnd = between.indexOf(inMiddle) + inMiddle.length;
  const nextHeader = between.slice(stopEnd).trim() ? between.slice(stopEnd) : inMiddle;
  if (atEnd !== undefined) return { inMiddle, atEnd, nextHeader: between.slice(stopEnd) };
  return { inMiddle, atEnd: inMiddle, appended: withoutStart(between.slice(0, stopEnd), last), nextHeader };
}
