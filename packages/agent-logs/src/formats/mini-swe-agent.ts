// mini-swe-agent's .traj.json files: a list of messages that only grows. The first versions saved the bare list.
import type { JsonValue, Place } from "@x/contracts";
import type { LogFormat, Reading, RecordReader } from "../format.js";
import { endedNaturally, readChatMessage } from "../turns.js";
import { listAt, textAt, valueAt, words } from "../values.js";
import { ItemChain } from "./response-items.js";

const BOOKKEEPING = words("exit");

function isWholeRun(record: JsonValue): boolean {
  return valueAt(record, "messages") !== undefined;
}

function open({ tree, notices, columns }: Reading): RecordReader {
  const chain = new ItemChain(tree);

  function addMessage(message: JsonValue, place: Place, model?: string): void {
    const role = textAt(message, "role");
    const hasFailed = Boolean(valueAt(message, "extra", "returncode"));
    if (role === "exit") notices.passOver(role, BOOKKEEPING, place);
    else if (valueAt(message, "object") === "response") {
      for (const item of listAt(message, "output")) chain.add(item, { place, model, id: textAt(message, "id") });
      chain.close(textAt(message, "status"));
    } else if (role !== undefined) {
      const response = valueAt(message, "extra", "response");
      const reason = textAt(listAt(response, "choices")[0], "finish_reason");
      const flaw = endedNaturally(reason) ? undefined : "unfinished";
      const answer = { place, model, flaw, id: textAt(response, "id") } as const;
      chain.moveTo(tree.add(chain.tip, readChatMessage(message, hasFailed), role === "assistant" ? answer : undefined));
    } else if (!chain.add(message, undefined, hasFailed)) notices.passOver(textAt(message, "type"), BOOKKEEPING, place);
  }

  return {
    add(record: JsonValue, place: Place): void {
      const status = textAt(record, "info", "exit_status");
      if (status) columns.exit_status = status;
      const model = textAt(record, "info", "config", "model", "model_name");
      for (const message of isWholeRun(record) ? listAt(record, "messages") : [record])
        addMessage(message, place, model);
    },
  };
}

export const MINI_SWE_AGENT: LogFormat = {
  name: "mini-swe-agent",
  detect: (record: JsonValue, file: string): boolean =>
    (textAt(record, "trajectory_format")?.startsWith("mini-swe-agent") ?? false) ||
    (/\.traj\.json$/i.test(file) && (isWholeRun(record) || valueAt(record, "role") !== undefined)),
  isWholeRun,
  open,
};
