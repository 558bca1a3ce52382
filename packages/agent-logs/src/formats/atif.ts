// The Agent Trajectory Interchange Format, which Harbor writes for OpenHands, Terminus and its other agents.
import type { JsonValue, Place } from "@x/contracts";
import type { LogFormat, Reading, RecordReader } from "../format.js";
import { type Flaw, MISSING_SUMMARY, pathTo, type Tip } from "../tree.js";
import { addCall, addReasoning, readResult, readTurn, type Turn, textOf } from "../turns.js";
import { listAt, textAt, type Value, valueAt, words } from "../values.js";

/** A step must have a message, so converters make one up for an answer that only calls a tool. */
const CAPTION = /^(?:Executed \S+(?: \S+| \(no result\))?|Tool call|\(tool use\)|\[tool call(?:: .*)?\])$/;
/** OpenHands' events have a caption for the screen where the model's words would be. */
const OPENHANDS_CAPTION =
  /^(?:Running command: |Running Python code interactively: |Reading file: |Writing file: |I (?:read|wrote to|edited) the file |I am thinking\.\.\.: |I am (?:browsing the URL|interacting with the browser)|All done! What's next on the agenda\?$|Command `.*` executed with exit code )/s;
const OPENHANDS_STATUS = /^(?:Retrieving content for: |Added workspace context$|Added microagent knowledge$)/;
/** Before the format had a mark for a compaction, Terminus said so in words. */
const HANDOFF = "Performed context summarization and handoff to continue task.";
const NO_KINDS = words("");

function readTrajectory(trajectory: JsonValue, place: Place, reading: Reading): void {
  const { tree, notices } = reading;
  const agent = valueAt(trajectory, "agent");
  const setup = { tools: listAt(agent, "tool_definitions") };
  const isOpenHands = /^openhands/i.test(textAt(agent, "name") ?? "");
  // Claude Code's side chains are written among the main steps.
  const tips = new Map<Value, Tip>();
  const steps = listAt(trajectory, "steps");

  for (const [at, step] of steps.entries()) {
    const chain = valueAt(step, "extra", "is_sidechain") ? (valueAt(step, "extra", "agent_id") ?? "side") : undefined;
    const source = textAt(step, "source");
    const message = valueAt(step, "message");
    const results = listAt(step, "observation", "results").filter((result) => valueAt(result, "content") != null);
    let tip = tips.get(chain);
    let turn: Turn | undefined;

    if (valueAt(step, "extra", "context_management", "boundary") === "replace" || message === HANDOFF) {
      // Terminus has its instructions in the user's first turn, and keeps that.
      const isHandoff = message === HANDOFF;
      const kept = pathTo(tip).filter((event) => (isHandoff ? !event.parent : event.turn?.role === "system"));
      tip = tree.copy(undefined, kept);
      if (isHandoff) notices.add("missing-text", place, "a summary before Terminus's handoff");
      else if (results.length === 0 && valueAt(steps[at + 1], "source") === "agent") {
        tip = tree.addGap(tip, MISSING_SUMMARY);
      }
    } else if (source === "agent") {
      turn = readAnswer(step, isOpenHands);
      const id = textAt(trajectory, "session_id") && textAt(step, "timestamp");
      const model = textAt(step, "model_name") ?? textAt(agent, "model_name");
      tip = tree.add(tip, turn, { place, id, model, setup, flaw: flawOf(step) });
    } else if (source !== "user" && source !== "system") notices.passOver(source, NO_KINDS, place);
    else if (!message || (isOpenHands && OPENHANDS_STATUS.test(textAt(message) ?? ""))) {
      notices.add("bookkeeping-lines", place);
    } else tip = tree.add(tip, readTurn(source, message));

    for (const result of results) tip = tree.add(tip, readObservation(result, step, turn));
    tips.set(chain, tip);
  }
  for (const inner of listAt(trajectory, "subagent_trajectories")) readTrajectory(inner, place, reading);
}

function readAnswer(step: JsonValue, isOpenHands: boolean): Turn {
  const turn = readTurn("assistant", valueAt(step, "message"));
  addReasoning(turn, textAt(step, "reasoning_content"));
  for (const call of listAt(step, "tool_calls")) {
    addCall(turn, textAt(call, "tool_call_id"), textAt(call, "function_name"), valueAt(call, "arguments"));
  }
  const text = textOf(turn);
  if (turn.tool_calls && (CAPTION.test(text) || (isOpenHands && OPENHANDS_CAPTION.test(text)))) turn.content = "";
  return turn;
}

function flawOf(step: JsonValue): Flaw | undefined {
  if (valueAt(step, "is_copied_context") === true) return "copied";
  if (valueAt(step, "llm_call_count") === 0 || valueAt(step, "model_name") === "<synthetic>") return "harness";
  const reason = textAt(step, "extra", "stop_reason") ?? textAt(step, "extra", "finish_reason") ?? "";
  return /^(?:max_tokens|length|refusal|content_filter|error|aborted)$/.test(reason) ? "unfinished" : undefined;
}

/** What follows an answer with no calls was given to the model as the user's turn. */
function readObservation(result: JsonValue, step: JsonValue, answer: Turn | undefined): Turn {
  const content = valueAt(result, "content");
  if (!answer?.tool_calls) return readTurn("user", content);
  const id = textAt(result, "source_call_id");
  const call = listAt(step, "tool_calls").find((made) => valueAt(made, "tool_call_id") === id);
  const holders = [result, call, ...(answer.tool_calls.length === 1 ? [step] : [])];
  const hasFailed = holders.some((holder) =>
    ["is_error", "tool_result_is_error"].some((key) => valueAt(holder, "extra", key) === true),
  );
  return readResult(id, content, hasFailed);
}

export const ATIF: LogFormat = {
  name: "atif",
  detect: (record: JsonValue): boolean =>
    valueAt(record, "steps") !== undefined && /^ATIF/i.test(textAt(record, "schema_version") ?? ""),
  isWholeRun: (): boolean => true,
  open: (reading: Reading): RecordReader => ({
    add: (trajectory: JsonValue, place: Place): void => readTrajectory(trajectory, place, reading),
  }),
};
