// OpenTelemetry's GenAI spans. Each holds one request with its whole context, in one of three spellings: lists of
// messages with parts, the events that came before those, or the numbered attributes that OpenLLMetry writes.
import { isJsonArray, type JsonValue, type Place, stringifyExactJson } from "@x/contracts";
import type { LogFormat, Reading, RecordReader } from "../format.js";
import type { Answer, LogEvent, Setup } from "../tree.js";
import { endedNaturally, readChatMessage, readResult, readTurn, roleOf, type Turn, textOf } from "../turns.js";
import { embedded, listAt, textAt, type Value, valueAt, words } from "../values.js";
import { type Attributes, findSpans, readIndexed, type Span } from "./spans.js";

/** A span such as `invoke_agent` has messages too, but without the steps between them. */
const INFERENCE = words("chat generate_content text_completion");

interface Exchange {
  readonly prompt: readonly Turn[];
  readonly choices: readonly { readonly turn: Turn; readonly reason: string | undefined }[];
}

function open({ tree, notices }: Reading): RecordReader {
  const setups = new Map<string, Setup>();
  const answers: { event: LogEvent; answer: Answer; span: Value }[] = [];
  const wrappers = new Set<Value>();
  const failedCalls = new Set<Value>();

  function addSpan(span: Span, place: Place): void {
    const details = span.events.find(({ name }) => name === "gen_ai.client.inference.operation.details");
    const attributes = details ? new Map([...span.attributes, ...details.attributes]) : span.attributes;
    const operation = textAt(attributes.get("gen_ai.operation.name"));
    if (operation === "execute_tool" && span.hasFailed) failedCalls.add(attributes.get("gen_ai.tool.call.id") ?? null);
    const exchange = INFERENCE.has(operation ?? "chat") ? readExchange(attributes, span) : undefined;
    if (!exchange?.choices.length) {
      if (operation && exchange && !span.hasFailed) notices.add("no-content", place);
      else notices.add(operation && exchange ? "unfinished-answer" : "bookkeeping-lines", place);
      return;
    }
    const given = readSetup(attributes, exchange.prompt);
    const key = stringifyExactJson({ ...given });
    const setup = setups.get(key) ?? given;
    setups.set(key, setup);
    const tip = tree.followAll(exchange.prompt);
    const id = textAt(attributes.get("gen_ai.response.id")) ?? span.id;
    const model = textAt(attributes.get("gen_ai.response.model") ?? attributes.get("gen_ai.request.model"));
    for (const { turn, reason } of exchange.choices) {
      const flaw = span.hasFailed || !endedNaturally(reason) ? "unfinished" : undefined;
      answers.push({ event: tree.follow(tip, turn), answer: { place, id, model, setup, flaw }, span: span.id });
    }
    wrappers.add(span.parentId ?? null);
  }

  return {
    add(record: JsonValue, place: Place): void {
      for (const span of findSpans(record)) addSpan(span, place);
    },
    end(): void {
      // A framework and the client that it calls may both record one request. The inner span has what was sent.
      for (const { event, answer, span } of answers) {
        if (!wrappers.has(span) && (!event.answer || event.answer.flaw)) event.answer = answer;
      }
      for (const { turn } of tree.events) if (turn && failedCalls.has(turn.tool_call_id)) turn.is_error = true;
    },
  };
}

function readExchange(attributes: Attributes, { events }: Span): Exchange {
  const reasons = attributes.get("gen_ai.response.finish_reasons");
  const listed = (key: string): readonly JsonValue[] => listAt(embedded(attributes.get(key)));
  const fromEvents = (pattern: RegExp): JsonValue[] =>
    events.flatMap(({ name = "", attributes: own }) => {
      const role = pattern.exec(name)?.[1];
      return role === undefined ? [] : [eventMessage(role || "assistant", own)];
    });
  const firstOf = (...lists: (() => readonly JsonValue[])[]): readonly JsonValue[] =>
    lists.reduce<readonly JsonValue[]>((found, list) => (found.length > 0 ? found : list()), []);

  const inputs = firstOf(
    () => listed("gen_ai.input.messages"),
    () => readIndexed(attributes, "gen_ai.prompt"),
    () => fromEvents(/^gen_ai\.(\w+)\.message$/),
  );
  const outputs = firstOf(
    () => listed("gen_ai.output.messages"),
    () => readIndexed(attributes, "gen_ai.completion"),
    () => fromEvents(/^gen_ai\.()choice$/),
  );
  const choices = outputs.map((output, at) => ({
    turn: { ...(readMessage(output).at(-1) ?? readTurn("assistant", "")), role: "assistant" as const },
    reason: textAt(output, "finish_reason") ?? textAt(listAt(reasons)[at] ?? listAt(embedded(reasons))[at]),
  }));
  return { prompt: inputs.flatMap(readMessage), choices };
}

/** An event has its message as attributes, or as JSON text in one of them. */
function eventMessage(role: string, attributes: Attributes): JsonValue {
  const body = embedded(attributes.get("gen_ai.event.content")) ?? attributes;
  const message = embedded(valueAt(body, "message"));
  const held = message && !isJsonArray(message) ? message : body;
  return {
    role,
    content: isJsonArray(message) ? message : (valueAt(held, "content") ?? (message ? "" : valueAt(body, "message"))),
    tool_calls: embedded(valueAt(held, "tool_calls")),
    tool_call_id: valueAt(held, "id"),
    finish_reason: valueAt(body, "finish_reason"),
  };
}

/** One message may hold the results of several calls, under any role. */
function readMessage(message: JsonValue): Turn[] {
  if (valueAt(message, "parts") === undefined) return [readChatMessage(message)];
  const parts = listAt(message, "parts");
  const isResult = (part: JsonValue): boolean => valueAt(part, "type") === "tool_call_response";
  const turns = parts
    .filter(isResult)
    .map((part) => readResult(textAt(part, "id"), valueAt(part, "response") ?? valueAt(part, "result"), false));
  const others = parts.filter((part) => !isResult(part));
  if (others.length === 0 && turns.length > 0) return turns;
  return [...turns, readTurn(valueAt(message, "role") === "tool" ? "tool" : roleOf(message), others)];
}

function readSetup(attributes: Attributes, prompt: readonly Turn[]): Setup {
  const instructions = attributes.get("gen_ai.system_instructions");
  const parts = embedded(instructions);
  const system = textOf(readTurn("system", isJsonArray(parts) ? parts : instructions));
  const tools = listAt(embedded(attributes.get("gen_ai.tool.definitions"))).concat(
    readIndexed(attributes, "llm.request.functions").map((tool) => ({
      name: valueAt(tool, "name"),
      description: valueAt(tool, "description"),
      parameters: embedded(valueAt(tool, "parameters") ?? valueAt(tool, "input_schema")),
    })),
  );
  return { system: prompt[0]?.role === "system" && prompt[0].content === system ? undefined : system, tools };
}

function isExported({ isTimed, attributes, events }: Span): boolean {
  const names = [...attributes.keys(), ...events.map(({ name = "" }) => name)];
  return isTimed || names.some((name) => name.startsWith("gen_ai."));
}

export const OPENTELEMETRY: LogFormat = {
  name: "opentelemetry",
  detect: (record: JsonValue): boolean =>
    valueAt(record, "messages") === undefined && [...findSpans(record)].some(isExported),
  open,
};
