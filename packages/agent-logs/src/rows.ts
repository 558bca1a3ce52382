// From the tree to rows. A row is the path to an answer, and trains each answer on that path that no other row trains.
import { type JsonValue, type Place, stringifyExactJson } from "@x/contracts";
import type { LogFormat, Reading } from "./format.js";
import { hash } from "./hash.js";
import { type Answer, type LogEvent, MISSING_START, pathTo } from "./tree.js";
import { joinContent, type LogTurn, type Turn, textOf } from "./turns.js";

/** One context of a log, as a conversation. */
export interface LogRow {
  /** Where the first answer that the row trains stands. */
  readonly place: Place;
  /** A row in OpenAI's format, as `readConversation` of `@x/chat-formats` takes one. */
  readonly value: { readonly messages: LogTurn[]; readonly tools?: readonly JsonValue[] };
  /** Facts to choose rows by: `log_format`, and `model` and `exit_status` where the log has them. */
  readonly columns: Readonly<Record<string, JsonValue>>;
}

/** What an event's context holds, up to and with the event. */
interface Context {
  readonly gap?: string;
  readonly hasTurn?: boolean;
  readonly hasPicture?: boolean;
  readonly question?: Turn;
  readonly callId?: string;
}

/** An answer that is trained. */
interface Trained {
  readonly event: LogEvent;
  readonly answer: Answer;
  readonly hasPicture: boolean;
}

export interface RowPlan {
  /** In order. The row ends with the last of them. */
  readonly trained: readonly Trained[];
}

/** Vendors make such ids at random, so one tells a run from all others, in whatever format it was saved. */
const RANDOM_ID = /[A-Za-z0-9]{16}/;

/** Decides which answers are trained, and in which rows. `known` has the answers of earlier logs, and gains these. */
export function planRows({ tree, notices }: Reading, known: Set<number>, allowGaps: boolean): RowPlan[] {
  const contexts = new Map<LogEvent | undefined, Context>();
  const waiting = new Map<LogEvent, Trained>();
  const keys: number[] = [];
  for (const event of tree.events) {
    const before = contexts.get(event.parent) ?? {};
    const context = extend(before, event);
    contexts.set(event, context);
    const { turn, answer } = event;
    if (!turn || !answer) continue;
    const { place } = answer;
    const isEmpty = !turn.tool_calls && !textOf(turn).trim();
    const own = keysOf(turn, answer, context);
    if (answer.flaw) notices.add(`${answer.flaw}-answer`, place);
    else if (turn.unreadPart) notices.add("unread-answer", place, turn.unreadPart);
    else if (isEmpty || turn.hasBrokenCall) notices.add("unfinished-answer", place);
    else if (own.some((key) => known.has(key))) notices.add("copied-answer", place);
    else if (!before.hasTurn || (before.gap && !allowGaps)) {
      if (before.hasTurn) notices.add("missing-context", place, before.gap);
      else notices.add("unasked-answer", place);
    } else {
      notices.trainedAnswers++;
      if (before.gap) notices.add("partial-context", place, before.gap);
      waiting.set(event, { event, answer, hasPicture: context.hasPicture ?? false });
      keys.push(...own);
    }
  }
  for (const key of keys) known.add(key);

  // The latest branch goes first, so that what was kept of a session is one row.
  const order = new Map(Array.from(waiting.keys(), (event, at) => [event, at]));
  const plans: RowPlan[] = [];
  for (const last of [...waiting.values()].reverse()) {
    if (!waiting.has(last.event)) continue;
    const trained = pathTo(last.event)
      .flatMap((event) => waiting.get(event) ?? [])
      // Answers before the first picture get a row of their own, which any model can learn from.
      .filter(({ hasPicture }) => hasPicture === last.hasPicture)
      // Rows are chosen by their `model`, so it must have written all that a row trains.
      .filter(({ answer }) => answer.setup === last.answer.setup && answer.model === last.answer.model);
    for (const { event } of trained) waiting.delete(event);
    plans.push({ trained });
  }
  const startOf = ({ trained }: RowPlan): number => order.get(trained[0].event) ?? 0;
  return plans.sort((a, b) => startOf(a) - startOf(b));
}

function extend(before: Context, { turn, gap }: LogEvent): Context {
  if (!turn) return { ...before, gap };
  // A context that starts with an answer lacks its question.
  const lacksStart = !before.hasTurn && turn.role === "assistant";
  let context = before.hasTurn ? before : { gap: lacksStart ? MISSING_START : undefined, ...before, hasTurn: true };
  if (turn.role === "user") context = { ...context, question: turn };
  if (typeof turn.content !== "string") context = { ...context, hasPicture: true };
  // The result of a tool that the vendor's server ran is a part of an answer, and later requests hold it.
  if (turn.unreadPart && (turn.role !== "assistant" || turn.unreadPart.endsWith("_result"))) {
    const other = `a part of the type "${turn.unreadPart}", which a row cannot hold`;
    const part = turn.unreadPart === "picture" ? "a picture, and the model takes none" : other;
    context = { ...context, gap: `they follow ${part}` };
  }
  const callId = turn.tool_calls?.[0].id;
  return callId && RANDOM_ID.test(callId) ? { ...context, callId } : context;
}

/** A resumed or forked session copies its history into a new file, where an answer has one of the same keys. */
function keysOf(turn: Turn, { id }: Answer, { callId, question }: Context): number[] {
  if (id === undefined && callId === undefined) return [];
  const said = String(
    hash(textOf(turn).trim(), stringifyExactJson(turn.tool_calls?.map((call) => call.function) ?? [])),
  );
  const keys = callId === undefined ? [] : [hash(said, callId)];
  // A call with a new id is a new answer, though a fork may have made the same call for the same words.
  const hasOwnId = callId !== undefined && turn.tool_calls?.[0].id === callId;
  if (id !== undefined && !hasOwnId) keys.push(hash(said, id, question ? textOf(question).slice(0, 200) : ""));
  return keys;
}

export interface RowSettings {
  readonly format: LogFormat;
  readonly reading: Reading;
  readonly dropRoles: readonly string[];
}

export function* writeRows(plans: readonly RowPlan[], settings: RowSettings): Generator<LogRow> {
  const { format, reading, dropRoles } = settings;
  const nextResults = new Map<LogEvent | undefined, LogEvent>();
  for (const event of reading.tree.events) if (event.turn?.role === "tool") nextResults.set(event.parent, event);

  for (const { trained } of plans) {
    const { place, setup } = trained[0].answer;
    const last = trained[trained.length - 1];
    // The last answer's results show whether its calls failed.
    let end = last.event;
    for (let next = nextResults.get(end); next; next = nextResults.get(end)) end = next;
    const system: Turn[] = setup?.system ? [{ role: "system", content: setup.system }] : [];
    const turns = system.concat(pathTo(end).flatMap(({ turn }) => turn ?? []));
    const isTrained = new Set(trained.map(({ event }) => event.turn));
    const kept = turns.filter(({ role }) => !dropRoles.includes(role));
    const messages = arrange(kept, isTrained, settings, place);

    const tools = setup?.tools?.length ? setup.tools : undefined;
    if (messages[0]?.role !== "system") reading.notices.add("no-system-prompt", place);
    if (!tools && messages.some((turn) => turn.tool_calls)) reading.notices.add("no-tools", place);
    const { model } = last.answer;
    const columns = { log_format: format.name, ...(model && { model }), ...reading.columns };
    yield { place, value: { messages, ...(tools && { tools }) }, columns };
  }
}

/** Puts the turns into the shape that templates know: one system turn at the start, and each call's result after it. */
function arrange(
  turns: readonly Turn[],
  trained: ReadonlySet<Turn | undefined>,
  { format, reading, dropRoles }: RowSettings,
  place: Place,
): LogTurn[] {
  const messages: LogTurn[] = [];
  let answer: Turn | undefined;
  let results: Turn[] = [];
  let others: Turn[] = [];

  function closeStep(isLast: boolean): void {
    const missingResult = isLast || dropRoles.includes("tool") ? undefined : format.missingResult;
    const { placed, hasStrays } = placeResults(answer, results, missingResult);
    for (const { unreadPart: _, ...result } of placed) messages.push({ ...result, role: "tool" });
    if (hasStrays) reading.notices.add("stray-result", place);
    for (const { role: given, content } of others) {
      const previous = messages.at(-1);
      // Many templates refuse a system turn that is not the first.
      const role = given !== "user" && (!previous || previous.role === "system") ? "system" : "user";
      if (previous?.role !== role || (role === "user" && !format.joinsQuestions)) messages.push({ role, content });
      else previous.content = joinContent(previous.content, content, role === "user" ? "\n" : "\n\n");
    }
    [results, others] = [[], []];
  }

  for (const turn of turns) {
    if (turn.role === "tool") results.push(turn);
    else if (turn.role !== "assistant") others.push(turn);
    else if (turn.tool_calls || textOf(turn).trim()) {
      closeStep(false);
      answer = turn;
      const { unreadPart: _, hasBrokenCall: __, ...said } = turn;
      messages.push({ ...said, role: "assistant", ...(!trained.has(turn) && { weight: 0 }) });
    }
  }
  closeStep(true);
  return messages;
}

/** Results in the order of their calls. Most templates print no ids, so a gap before a later result must be filled. */
function placeResults(
  answer: Turn | undefined,
  results: readonly Turn[],
  missingResult: string | undefined,
): { placed: Turn[]; hasStrays: boolean } {
  const calls = answer?.tool_calls ?? [];
  const byId = new Map<string | undefined, Turn[]>();
  for (const result of results)
    if (!byId.get(result.tool_call_id)?.push(result)) byId.set(result.tool_call_id, [result]);
  const unnamed = byId.get(undefined)?.reverse() ?? [];
  // Some servers give every call one id, and a call that was run again has two results. The later one counts.
  const named = [...calls].reverse().map(({ id }) => (id === undefined ? undefined : byId.get(id)?.pop()));
  const found = named.reverse().map((result) => result ?? unnamed.pop());
  const count = missingResult === undefined ? found.findLastIndex(Boolean) + 1 : found.length;
  const placed = found.slice(0, count).map((result, at): Turn => {
    const lacking: Turn = { role: "tool", content: missingResult ?? "", ...(missingResult && { is_error: true }) };
    return { ...(result ?? lacking), ...(calls[at].id !== undefined && { tool_call_id: calls[at].id }) };
  });
  // One call may be followed by several observations with no id.
  const last = placed.at(-1);
  while (last && unnamed.length > 0) last.content = joinContent(last.content, unnamed.pop()?.content ?? "", "\n");
  return { placed, hasStrays: [...byId.values()].some((left) => left.length > 0) };
}
