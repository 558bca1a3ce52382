// A spelling is learnt from a few probes, and a template may do what those do not show. So the parser first reads other
// probes back, and refuses a template on which it would be wrong.
import { type JsonObject, jsonEntries, option, phrase, toPhrase } from "@x/contracts";
import { ChatError } from "../chat-error.js";
import type { Message } from "../conversation.js";
import { stringifyJson } from "../json/json.js";
import { AWKWARD, KEY, NAME, PLACE, probeCalls } from "../labels/call-spelling.js";
import type { ProbedTemplate } from "../labels/probed-template.js";
import { learnSpelling } from "../labels/spelling.js";
import { ANSWER, ARGUMENT, QUESTION, THINKING, THOUGHT } from "../templates/probes.js";
import { compileGrammar, type Grammar } from "./grammar.js";
import { ReplyReader } from "./reply-reader.js";

interface Checked {
  readonly grammar: Grammar;
  readonly readsText: boolean;
  readsCalls?: boolean;
}

const TOOLS = [{ name: NAME, parameters: { properties: { count: {}, exact: {}, [KEY]: {} } } }];
const CHECKED = new WeakMap<ProbedTemplate, Checked>();

export function readableGrammar(template: ProbedTemplate, hasTools: boolean): Grammar {
  let checked = CHECKED.get(template);
  if (!checked) {
    const spelling = learnSpelling(template.renderer, template.header(), template.reasoning(), template.style);
    const grammar = compileGrammar(spelling, template.tokenizer, template.stopIds());
    checked = { grammar, readsText: [ANSWER, THINKING].every((turn) => readsBack(template, grammar, turn)) };
    CHECKED.set(template, checked);
  }
  const { grammar } = checked;
  if (!checked.readsText) throw unreadable("answers");
  if (!hasTools) return grammar;
  checked.readsCalls ??= grammar.calls
    ? callProbes().every((turn) => readsBack(template, grammar, turn))
    : !template.renderer.shows("tool calls");
  if (!checked.readsCalls) throw unreadable("calls");
  return grammar;
}

function callProbes(): Message[] {
  const call = probeCalls(PLACE);
  return [
    probeCalls({ count: 2, exact: false, place: ARGUMENT }),
    probeCalls({ place: AWKWARD }),
    probeCalls(PLACE, PLACE, PLACE),
    { ...call, reasoning: THOUGHT },
    { ...call, content: ANSWER.content },
  ];
}

/** What a template leaves out of a probe, or does not print after its prompt, proves nothing. */
function readsBack(template: ProbedTemplate, grammar: Grammar, turn: Message): boolean {
  const { renderer, tokenizer } = template;
  const tools = turn.toolCalls && TOOLS;
  const [prompt, whole] = [renderer.probe([QUESTION], true, tools !== undefined), renderer.probe([QUESTION, turn])];
  if (!prompt || !whole?.text.startsWith(prompt.text) || template.lacksHeader()) return true;
  const stops = tokenizer.addedTokens.filter(({ id }) => grammar.stopIds.has(id));
  const text = stops.reduce((rest, stop) => rest.split(stop.text)[0], whole.text.slice(prompt.text.length));
  const isThinking = template.thoughtAfter(prompt.text.slice(prompt.marks.at(-1)?.end)) === "open";
  const { toolCalls = [] } = turn;
  const isShown = [turn.content, turn.reasoning ?? ""].every((part) => text.includes(part));
  if (!isShown || text.split(KEY).length <= toolCalls.length) return true;
  if (isThinking && !text.includes(grammar.spelling.reasoning.closer.trim())) return true;

  const reply = grammar.controls.fence(text);
  const { message, finishReason } = new ReplyReader(grammar, tools ?? []).readWhole(reply, true, () => isThinking);
  // Some templates print the text beside a call as reasoning.
  const meaning = ({ reasoning = "", content, toolCalls: calls = [] }: Message): string =>
    stringifyJson([
      (reasoning + (calls.length > 0 ? "" : "|") + content).trim(),
      calls.map((call) => [
        grammar.calls?.isNamedById ? (call.id ?? null) : call.name,
        jsonEntries(call.arguments as JsonObject).map(([key, value]) => [key, String(value).toLowerCase()]),
      ]),
    ]);
  return meaning(message) === meaning(turn) || (finishReason === "invalid" && toolCalls.length !== 1);
}

function unreadable(what: string): ChatError {
  const fault = phrase`this template spells ${toPhrase(what)} in a way that cannot be read back exactly`;
  return new ChatError(
    "unsupported-content",
    phrase`${fault}. Use another ${option("template")}, or decode the ids yourself`,
  );
}
