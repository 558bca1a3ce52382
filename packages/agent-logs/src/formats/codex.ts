// Codex's rollouts, in ~/.codex/sessions. The response items are the context. Events repeat them for the screen.
import type { JsonValue, Place } from "@x/contracts";
import type { LogFormat, Reading, RecordReader } from "../format.js";
import { DAMAGED_LINE, type LogEvent, MISSING_START, MISSING_SUMMARY, pathTo, type Setup } from "../tree.js";
import { readTurn, textOf } from "../turns.js";
import { listAt, textAt, type Value, valueAt, words } from "../values.js";
import { ItemChain } from "./response-items.js";

const LINES = words("session_meta response_item compacted turn_context event_msg");
const BOOKKEEPING = words(`event_msg turn_context world_state inter_agent_communication_metadata token_usage_record
  ghost_snapshot state`);
const ENCRYPTED = words("compaction compaction_summary context_compaction");

/** Codex gives these in the user's name, but does not count them as the user's turns. */
const INJECTED =
  /^\s*(?:# AGENTS\.md instructions|<(?:environment_context|user_instructions|user_shell_command|turn_aborted|skill|subagent_notification)>)/;

class Rollout implements RecordReader {
  private readonly reading: Reading;
  private readonly chain: ItemChain;
  private readonly sessions = new Set<Value>();
  private readonly summaries = new WeakSet<LogEvent>();
  private session: string | undefined;
  private setup: Setup | undefined;
  private model: string | undefined;
  private firstOwnOrdinal = 0;
  /** The open answer so far only announces what it will do. */
  private isPreamble = false;

  constructor(reading: Reading) {
    this.reading = reading;
    this.chain = new ItemChain(reading.tree);
  }

  add(line: JsonValue, place: Place): void {
    const type = textAt(line, "type") ?? textAt(line, "record_type");
    const payload = valueAt(line, "payload");
    if (type === "session_meta" || isOldHeader(line)) this.startSession(payload ?? line, place);
    else if (type === "compacted") this.compact(payload, place);
    else if (type === "response_item" || (payload === undefined && textAt(line, "type"))) {
      const isCopied = Number(valueAt(line, "ordinal")) < this.firstOwnOrdinal;
      this.addItem(payload ?? line, place, isCopied ? "copied" : "own");
    } else {
      if (type === "turn_context") this.model = textAt(payload, "model");
      if (type === "event_msg") this.readEvent(payload);
      this.reading.notices.passOver(type, BOOKKEEPING, place);
    }
  }

  addDamaged(text: string): void {
    if (/"type": ?"(?:event_msg|turn_context)"/.test(text.slice(0, 120))) return;
    if (/"type": ?"(?:reasoning|\w+_call)"|"role": ?"assistant"/.test(text.slice(0, 200))) this.chain.abort();
    this.end();
    this.chain.moveTo(this.reading.tree.addGap(this.chain.tip, DAMAGED_LINE));
  }

  end(): void {
    if (this.isPreamble && !this.chain.open?.turn?.tool_calls) this.chain.abort();
  }

  private startSession(meta: JsonValue, place: Place): void {
    this.reading.notices.add("bookkeeping-lines", place);
    const [id, origin] = [textAt(meta, "id"), textAt(meta, "forked_from_id")];
    // A fork repeats its origin's header. Any other header starts another log, in files that were joined.
    if (!this.sessions.has(id)) {
      this.sessions.clear();
      this.chain.moveTo(valueAt(meta, "history_base") ? this.reading.tree.addGap(undefined, MISSING_START) : undefined);
      this.setup = { system: textAt(meta, "base_instructions", "text") ?? textAt(meta, "base_instructions") };
      this.firstOwnOrdinal = Number(valueAt(meta, "subagent_history_start_ordinal") ?? 0);
    }
    if (!this.sessions.has(id) || id === this.session) this.session = origin ?? id;
    this.sessions.add(id).add(origin ?? id);
  }

  private addItem(item: JsonValue, place: Place, origin: "own" | "copied" | "history"): void {
    const { chain, session: id, model, setup } = this;
    const type = textAt(item, "type");
    const flaw = origin === "copied" ? origin : undefined;
    if (ENCRYPTED.has(type ?? "")) chain.moveTo(this.reading.tree.addGap(chain.tip, MISSING_SUMMARY));
    else if (!chain.add(item, origin === "history" ? undefined : { place, id, model, setup, flaw })) {
      this.reading.notices.passOver(type, BOOKKEEPING, place);
    } else if (type === "message") this.isPreamble = valueAt(item, "phase") === "commentary";
  }

  private readEvent(event: Value): void {
    const { chain } = this;
    const type = textAt(event, "type");
    if (type === "task_complete" || type === "turn_complete") {
      if (valueAt(event, "error") && !chain.open?.turn?.tool_calls) chain.abort();
      chain.moveTo(chain.tip);
    } else if (type === "turn_aborted" || type === "error") {
      // An answer that made a call was whole, and it was the tool that was stopped.
      chain.close(chain.open?.turn?.tool_calls ? undefined : type);
    } else if (type === "thread_rolled_back") this.rollBack(Number(valueAt(event, "num_turns")));
  }

  private rollBack(questions: number): void {
    for (let event = this.chain.tip, left = questions; event && left > 0; event = event.parent) {
      if (event.turn?.role !== "user" || INJECTED.test(textOf(event.turn))) continue;
      this.chain.moveTo(event.parent);
      left--;
    }
  }

  private compact(compaction: Value, place: Place): void {
    const { chain } = this;
    const { tree } = this.reading;
    const summary = textAt(compaction, "message") ?? "";
    // The summary is logged as an answer, but the request that it answers is not.
    const last = chain.tip?.turn && textOf(chain.tip.turn).trim();
    if (chain.tip?.answer && last && summary.trimEnd().endsWith(last)) chain.tip.answer.flaw ??= "harness";
    const history = valueAt(compaction, "replacement_history");
    if (history) {
      chain.moveTo(undefined);
      for (const item of listAt(history)) this.addItem(item, place, "history");
      chain.moveTo(chain.tip);
      return;
    }
    // Older versions log only the summary, which follows all that the user said.
    const said = pathTo(chain.tip).filter(
      (event) =>
        event.turn && event.turn.role !== "assistant" && event.turn.role !== "tool" && !this.summaries.has(event),
    );
    const kept = tree.copy(undefined, said);
    const tip = summary ? tree.add(kept, readTurn("user", summary)) : tree.addGap(kept, MISSING_SUMMARY);
    this.summaries.add(tip);
    chain.moveTo(tip);
  }
}

/** The first versions wrote a bare header, and then bare items. */
function isOldHeader(line: JsonValue): boolean {
  const has = (key: string): boolean => valueAt(line, key) !== undefined;
  return has("id") && has("timestamp") && has("instructions") && !has("type");
}

export const CODEX: LogFormat = {
  name: "codex",
  detect: (line: JsonValue): boolean =>
    (LINES.has(textAt(line, "type") ?? "") && valueAt(line, "payload") !== undefined) ||
    valueAt(line, "record_type") === "state",
  missingResult: "aborted",
  open: (reading: Reading): RecordReader => new Rollout(reading),
};
