// SWE-agent's .traj files. `history` has every turn in full, but the model is given it with old observations elided.
import { isJsonArray, type JsonValue, type Place } from "@x/contracts";
import type { LogFormat, Reading, RecordReader } from "../format.js";
import type { Flaw, Tip } from "../tree.js";
import { readChatMessage, type Turn, textOf } from "../turns.js";
import { embedded, listAt, textAt, type Value, valueAt } from "../values.js";

/** Far more answers in a row than SWE-agent tries before it gives up. */
const MOST_UNPARSED = 100;

function readAttempt(attempt: JsonValue, place: Place, { tree, columns }: Reading): void {
  const status = textAt(attempt, "info", "exit_status");
  if (status) columns.exit_status = status;
  const agent = valueAt(embedded(valueAt(attempt, "replay_config")), "agent");
  const processors = [...listAt(agent, "history_processors"), valueAt(agent, "history_processor")];
  const elision = processors.find((processor) => valueAt(processor, "type") === "last_n_observations");
  const model = textAt(agent, "model", "name");
  const history = listAt(attempt, "history");
  const steps = listAt(attempt, "trajectory");
  const lastAnswer = history.findLast((item) => valueAt(item, "role") === "assistant");
  // An old run may have several agents, each with a history of its own.
  const chains = new Map<Value, { items: JsonValue[]; tip: Tip }>();
  let nextStep = 0;

  for (const item of history) {
    const name = valueAt(item, "is_demo") ? valueAt(history[0], "agent") : valueAt(item, "agent");
    const chain = chains.get(name) ?? { items: [], tip: undefined };
    chains.set(name, chain);
    const turn = readChatMessage(item);
    const flaw = flawOf(item, turn, item === lastAnswer ? status : undefined);
    if (turn.role === "assistant" && flaw === undefined) {
      // The steps also have the answers that could not be parsed, which the history leaves out.
      const skipped = steps.slice(nextStep, nextStep + MOST_UNPARSED).findIndex((step) => isStepOf(step, item));
      nextStep += skipped + 1;
      const step = skipped < 0 ? undefined : steps[nextStep - 1];
      const query = listAt(step, "query").filter((message) => valueAt(message, "role"));
      if (query.length > 0) chain.tip = tree.followAll(query.map((message) => readChatMessage(message)));
      else if (elision) chain.tip = tree.followAll(elide(chain.items, elision));
    }
    const event = tree.follow(chain.tip, turn);
    if (turn.role === "assistant") event.answer ??= { place, model, flaw };
    chain.tip = event;
    chain.items.push(item);
  }
}

function isStepOf(step: JsonValue, answer: JsonValue): boolean {
  const same = (stepKey: string, key: string): boolean =>
    (textAt(step, stepKey) ?? "").trim() === (textAt(answer, key) ?? "").trim();
  return same("response", "content") && same("action", "action");
}

/** A run that hits a limit ends in an answer such as "Exit due to cost limit". */
function flawOf(item: JsonValue, turn: Turn, status: string | undefined): Flaw | undefined {
  if (valueAt(item, "is_demo")) return "copied";
  const hasNoAction = /^(?:exit_\w+)?$/.test(textAt(item, "action")?.trim() ?? "") && !turn.tool_calls;
  const isExit = /^Exit(?:ing)? due to /.test(textOf(turn)) || (status?.includes("exit_") ?? false);
  return hasNoAction && isExit ? "harness" : undefined;
}

/** What SWE-agent's `last_n_observations` makes of a history. The first observation is the task, which stays. */
function elide(items: readonly JsonValue[], settings: Value): Turn[] {
  const observations = items.filter(
    (item) => valueAt(item, "message_type") === "observation" && !valueAt(item, "is_demo"),
  );
  const polling = Number(valueAt(settings, "polling") ?? 1);
  const end = Math.floor(observations.length / polling) * polling - Number(valueAt(settings, "n"));
  const old = new Set(observations.slice(1, Math.max(0, end)));
  return items.map((item) => {
    const turn = readChatMessage(item);
    const tags = listAt(item, "tags");
    if (!tags.includes("remove_output") && (!old.has(item) || tags.includes("keep_output"))) return turn;
    const lines = textOf(turn).split(/\r\n|[\n\r]/);
    return { ...turn, content: `Old environment output: (${lines.length - (lines.at(-1) ? 0 : 1)} lines omitted)` };
  });
}

function isAttempt(record: Value, file: string): boolean {
  const history = valueAt(record, "history");
  if (!isJsonArray(history)) return false;
  const isMarked = valueAt(history[0], "role") !== undefined && valueAt(history[0], "agent") !== undefined;
  return (
    /\.traj$/i.test(file) || (isJsonArray(valueAt(record, "trajectory")) && (isMarked || !!valueAt(record, "info")))
  );
}

export const SWE_AGENT: LogFormat = {
  name: "swe-agent",
  detect: (record: JsonValue, file: string): boolean =>
    isAttempt(record, file) || isAttempt(listAt(record, "attempts")[0], file),
  isWholeRun: (): boolean => true,
  open: (reading: Reading): RecordReader => ({
    add(record: JsonValue, place: Place): void {
      // A run with retries repeats its best attempt at the top.
      const attempts = listAt(record, "attempts");
      for (const attempt of attempts.length > 0 ? attempts : [record]) readAttempt(attempt, place, reading);
    },
  }),
};
