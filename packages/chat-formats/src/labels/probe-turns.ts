import type { Tokenizer, TurnMarkers } from "@x/tokenizer-adapter";
import type { Message } from "../conversation.js";
import { marksByMessage } from "../templates/origin.js";
import { ANSWER, callTurn, QUESTION, RESULT, SYSTEM, THOUGHT } from "../templates/probes.js";
import type { Renderer } from "../templates/renderer.js";
import { matchStart, sharedStart, withoutStart } from "./match-text.js";

/** How one kind of the assistant's turn ends. */
export interface Ending {
  /** The stop token where more turns follow, and where none does. */
  readonly inMiddle?: string;
  readonly atEnd?: string;
  /** What the last turn lacks, in a template that prints its stop token only as part of the next turn. */
  readonly appended?: string;
}

/** The text around turns, as one template prints it for one tokenizer. */
export interface TurnStyle {
  /** What opens the assistant's turn after a user's. */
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

/** The template's own text after message `at` of a probe: up to the next data, or else to the end. */
function textAfter(renderer: Renderer, messages: readonly Message[], at: number, addGenerationPrompt = false): string | undefined {
  const rendered = renderer.probe(messages, addGenerationPrompt);
  const marks = rendered && marksByMessage(rendered, messages.length);
  const start = at < 0 ? 0 : marks?.[at].at(-1)?.end;
  const end = at + 1 < messages.length ? marks?.[at + 1][0]?.start : rendered?.text.length;
  return start === undefined || end === undefined ? undefined : rendered?.text.slice(start, end);
}

export function probeTurns(renderer: Renderer, tokenizer: Tokenizer): TurnStyle {
  const after = (messages: readonly Message[], at: number, prompts = false): string => textAfter(renderer, messages, at, prompts) ?? "";
  const added = new Map(tokenizer.addedTokens.filter(({ text }) => text.trim()).map(({ id, text }) => [id, text]));
  const controlsIn = (text: string): string[] =>
    Array.from(tokenizer.encode(text, { addSpecialTokens: false }).ids).flatMap((id) => added.get(id) ?? []);

  /** The generation prompt after a prompt's last message, less what only closes that message. */
  function openingAfter(prompt: readonly Message[]): { header: string; lacksPrompt: boolean } {
    const at = prompt.length - 1;
    const history = after([...prompt, ANSWER, QUESTION, ANSWER], at);
    const prompted = sharedStart(history, after(prompt, at, true));
    const isBare = !withoutStart(history, prompted).trim();
    const header = withoutStart(prompted, after(prompt, at)).trimStart();
    if (header.trim()) return { header, lacksPrompt: false };
    const lastControl = controlsIn(prompted).at(-1);
    const closer = prompted.slice(lastControl ? prompted.lastIndexOf(lastControl) : 0);
    const isUnasked = matchStart(after([...prompt, ANSWER], at + 1).slice(-closer.length), closer).isWhole;
    if (isBare || (isUnasked && controlsIn(prompted).length > 1)) return { header: closer, lacksPrompt: false };
    return { header: withoutStart(history, prompted).trimStart(), lacksPrompt: true };
  }

  const { header, lacksPrompt } = openingAfter([QUESTION]);
  const afterLastAnswer = after([QUESTION, ANSWER], 1);
  const unaskedPrompt = findUnaskedPrompt(after([QUESTION], 0), afterLastAnswer, after([QUESTION, ANSWER, QUESTION, ANSWER], 1), header);

  function endingOf(turn: Message, next: Message, knownStop?: string): Ending & { rest: string } {
    const between = after([QUESTION, turn, next, ANSWER], 1);
    const last = withoutEnd(after([QUESTION, turn], 1), unaskedPrompt);
    const shared = sharedStart(between, last);
    const following = between.slice(shared.length);
    const nextControl = controlsIn(following).find((control) => following.trimStart().startsWith(control));
    // The closing tag of a call is a control token too, but it stops nothing where only the next header does.
    const closesItself = turn === ANSWER ? shared.trim() !== "" : !answerEnding.appended;
    const inMiddle = knownStop && between.includes(knownStop) ? knownStop : closesItself ? controlsIn(shared).at(-1) : nextControl;
    const atEnd = inMiddle && last.includes(inMiddle) ? inMiddle : controlsIn(last.slice(matchStart(between, last).inExpected))[0];
    const stopEnd = inMiddle ? between.indexOf(inMiddle) + inMiddle.length : shared.trimEnd().length;
    const appended = inMiddle && !atEnd ? withoutStart(between.slice(0, stopEnd), last) : undefined;
    const rest = between.slice(appended && !between.slice(stopEnd).trim() ? between.indexOf(inMiddle ?? "") : stopEnd);
    return { inMiddle, atEnd: appended ? inMiddle : atEnd, appended, rest };
  }

  const answerEnding = endingOf(ANSWER, QUESTION);
  const callEnding = endingOf(callTurn(), RESULT, answerEnding.inMiddle);
  const systemHeader = withoutStart(after([SYSTEM, QUESTION, ANSWER], -1), tokenizer.specialTokens.bos?.text ?? "");
  const stops = [answerEnding, callEnding].flatMap(({ inMiddle, atEnd }) => [inMiddle, atEnd]);
  return {
    header: header.trim(),
    lacksPrompt,
    unaskedPrompt,
    afterAnswer: answerEnding,
    afterCall: callEnding.atEnd ? callEnding : answerEnding,
    afterReasoning: textAfterReasoning(renderer),
    markers: {
      assistantHeaders: distinct([header, openingAfter([QUESTION, callTurn(), RESULT]).header]),
      promptHeaders: distinct([answerEnding.rest, callEnding.rest, systemHeader]),
      stopTokens: distinct(stops),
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

/** What follows a last answer and no other, if it ends like the header and also follows a last question. */
function findUnaskedPrompt(afterQuestion: string, afterAnswer: string, between: string, header: string): string {
  const extra = withoutStart(afterAnswer, between).trim();
  if (!extra || !header.trim() || !afterQuestion.trimEnd().endsWith(extra) || !extra.includes(header.trim())) return "";
  return extra;
}

function textAfterReasoning(renderer: Renderer): string {
  for (const turn of [ANSWER, callTurn()]) {
    const rendered = renderer.probe([QUESTION, { ...turn, reasoning: THOUGHT }]);
    const marks = rendered ? marksByMessage(rendered, 2)[1] : [];
    const at = marks.findLastIndex(({ source }) => source.field === "reasoning");
    if (rendered && at >= 0 && marks[at + 1]) return rendered.text.slice(marks[at].end, marks[at + 1].start);
  }
  return "";
}
