// The items of OpenAI's Responses API, which Codex and mini-swe-agent log. An answer is a run of several.
import type { JsonValue } from "@x/contracts";
import type { Answer, LogEvent, Tip, Tree } from "../tree.js";
import {
  addCall,
  addContent,
  addReasoning,
  endedNaturally,
  readResult,
  readTurn,
  roleOf,
  type Turn,
} from "../turns.js";
import { listAt, textAt, type Value, valueAt, words } from "../values.js";

const CALLS = words("function_call custom_tool_call local_shell_call tool_search_call");
const RESULTS = words("function_call_output custom_tool_call_output local_shell_call_output tool_search_output");
/** The vendor's server runs these, and does not give out what the model then read. */
const SERVER_CALLS = words("web_search_call image_generation_call");

/** How Codex's shell tools have reported a command's status: in a header, or in JSON after the output. */
const FAILED_HEADER = /^(?:[A-Z][\w ]+: .*\n)*(?:Exit code:|Process exited with code) -?[1-9]/;
const FAILED_JSON = /"metadata": ?\{"exit_code": ?-?[1-9][^{}]*\}\}$/;
const FAILED_TOOL =
  /^(?:apply_patch verification failed|failed to parse function arguments|unsupported call|aborted|Script failed)/;

export class ItemChain {
  tip: Tip;
  /** The answer that further items of the model belong to. */
  open: LogEvent | undefined;
  private readonly tree: Tree;

  constructor(tree: Tree) {
    this.tree = tree;
  }

  moveTo(tip: Tip): void {
    this.tip = tip;
    this.open = undefined;
  }

  /** Without `answer`, what the model wrote is only history. Returns false for an item of an unknown type. */
  add(item: JsonValue, answer?: Answer, hasFailed: boolean = false): boolean {
    const type = textAt(item, "type") ?? (valueAt(item, "role") ? "message" : "");
    if (RESULTS.has(type)) this.moveTo(this.tree.add(this.tip, readOutput(item, hasFailed)));
    else if (type === "agent_message" || (type === "message" && roleOf(item) !== "assistant")) {
      this.moveTo(this.tree.add(this.tip, readTurn(roleOf(item), valueAt(item, "content"))));
    } else if (type === "message" || type === "reasoning" || CALLS.has(type) || SERVER_CALLS.has(type)) {
      const turn = this.open?.turn ?? readTurn("assistant", "");
      if (!this.open) this.open = this.tip = this.tree.add(this.tip, turn, answer);
      addToAnswer(turn, item, type);
      if (valueAt(item, "status") === "incomplete") this.abort();
    } else return false;
    return true;
  }

  /** Says why the open answer ended. */
  close(reason: string | undefined): void {
    if (!endedNaturally(reason)) this.abort();
    this.open = undefined;
  }

  abort(): void {
    if (this.open?.answer) this.open.answer.flaw ??= "unfinished";
  }
}

function addToAnswer(turn: Turn, item: JsonValue, type: string): void {
  const id = textAt(item, "call_id") ?? textAt(item, "id");
  const name = textAt(item, "name") ?? type.replace(/_call$/, "");
  if (type === "message") addContent(turn, valueAt(item, "content"), "\n\n");
  else if (type === "reasoning") {
    // Closed models give out only a summary of their reasoning.
    const own = listAt(item, "content");
    for (const part of own.length > 0 ? own : listAt(item, "summary")) addReasoning(turn, textAt(part, "text"));
  } else if (SERVER_CALLS.has(type)) turn.unreadPart = type;
  else if (type === "custom_tool_call") addCall(turn, id, name, { input: valueAt(item, "input") ?? "" });
  else addCall(turn, id, name, valueAt(item, "arguments") ?? valueAt(item, "action"));
}

function readOutput(item: JsonValue, hasFailed: boolean): Turn {
  const given = valueAt(item, "output") ?? valueAt(item, "tools");
  const output: Value = valueAt(given, "content") ?? given;
  const text = textAt(output) ?? "";
  const start = text.slice(0, 300);
  const saysFailed = FAILED_HEADER.test(start) || FAILED_TOOL.test(start) || FAILED_JSON.test(text.slice(-200));
  const content = valueAt(item, "tools") ? { tools: output } : output;
  return readResult(textAt(item, "call_id"), content, hasFailed || saysFailed || valueAt(given, "success") === false);
}
