// Claude Code's transcripts, in ~/.claude/projects. Each line names its parent, and an answer has a line for each block.
import type { JsonValue, Place } from "@x/contracts";
import type { LogFormat, Reading, RecordReader } from "../format.js";
import { DAMAGED_LINE, type LogEvent, MISSING_START, pathTo, type Setup, type Tip } from "../tree.js";
import { addContent, endedNaturally, readResult, readTurn, type Turn, textOf } from "../turns.js";
import { listAt, textAt, type Value, valueAt, words } from "../values.js";
import { readAttachment, readSnapshot } from "./claude-code-attachments.js";

const BOOKKEEPING = words(`summary progress file-history-snapshot file-history-delta queue-operation custom-title
  ai-title tag agent-name agent-color agent-setting last-prompt mode permission-mode pr-link frame-link worktree-state
  attribution-snapshot bridge-session relocated task-summary speculation-accept atis-latch memory-mode tools-used
  ended-by-model api-request-shape result rate_limit_event stream_event`);

const CLEARED_RESULT = "[Old tool result content cleared]";
const INTERRUPTION = "[Request interrupted by user]";

/**
 * What a line's children follow. Parallel calls are logged as branches, each result under its own call, yet the model
 * gets them all. So the lines of one answer and its results share a link, whose tip moves on as they come.
 */
interface Link {
  tip: Tip;
  readonly reply?: Reply;
}

interface Reply {
  readonly event: LogEvent;
  readonly turn: Turn;
  readonly openCalls: Set<string | undefined>;
  stopReason?: string;
}

class Transcript implements RecordReader {
  private readonly reading: Reading;
  private readonly links = new Map<string, Link>();
  /** The event that each line added, for compactions that keep some. */
  private readonly added = new Map<string, LogEvent>();
  private readonly latestOfChain = new Map<string, Link>();
  private readonly setupOfChain = new Map<string, Setup>();
  private readonly keptAfter = new Map<Value, JsonValue>();
  private readonly results = new Map<Value, Turn>();
  private readonly replies: Reply[] = [];
  private isDamaged = false;

  constructor(reading: Reading) {
    this.reading = reading;
  }

  add(line: JsonValue, place: Place): void {
    const uuid = textAt(line, "uuid");
    // A resumed session may write its earlier lines again.
    if (uuid !== undefined && this.links.has(uuid)) {
      this.reading.notices.add("bookkeeping-lines", place);
      return;
    }
    const chain = String(valueAt(line, "agentId") ?? valueAt(line, "parent_tool_use_id") ?? isSidechain(line));
    const parent = this.parentOf(line, chain, place);
    const count = this.reading.tree.events.length;
    let link = this.read(line, parent, chain, place);
    const isLinked = valueAt(line, "parentUuid") !== undefined;
    if (uuid !== undefined) {
      const own = valueAt(line, "type") === "assistant" ? link.reply?.event : this.reading.tree.events[count];
      if (own) this.added.set(uuid, own);
      link = this.restoreKept(uuid, link);
      this.links.set(uuid, link);
    }
    if (isLinked || link !== parent) this.latestOfChain.set(chain, link);
  }

  addDamaged(text: string): void {
    this.isDamaged = true;
    const answer = this.replies.at(-1)?.event.answer;
    if (answer?.id && text.includes(`"${answer.id}"`)) answer.flaw ??= "unfinished";
  }

  end(): void {
    for (const { event, turn, stopReason } of this.replies) {
      const lacksCall = stopReason === "tool_use" && !turn.tool_calls;
      if (event.answer && (lacksCall || !endedNaturally(stopReason))) event.answer.flaw ??= "unfinished";
    }
  }

  private parentOf(line: JsonValue, chain: string, place: Place): Link {
    const id = valueAt(line, "parentUuid");
    const latest = this.latestOfChain.get(chain);
    // The stream that `claude --print` writes has no links.
    if (id === undefined) return latest ?? { tip: undefined };
    if (typeof id !== "string") return { tip: undefined };
    const parent = this.links.get(id);
    if (parent) return parent;
    if (!latest || this.isDamaged) {
      return { tip: this.reading.tree.addGap(undefined, this.isDamaged ? DAMAGED_LINE : MISSING_START) };
    }
    // Some versions link to a line of progress that they never write.
    this.reading.notices.add("unlinked-line", place);
    return latest;
  }

  private read(line: JsonValue, parent: Link, chain: string, place: Place): Link {
    const type = textAt(line, "type");
    if (type === "assistant") return this.readAnswer(line, parent, chain, place);
    if (type === "user") return this.readUser(line, parent);
    if (type === "system") return this.readSystem(line, parent, place);
    if (type === "attachment") {
      const snapshot = readSnapshot(line, this.setupOfChain.get(chain));
      if (snapshot) this.setupOfChain.set(chain, snapshot);
      const turn = readAttachment(line, this.reading.notices, place);
      return turn ? this.inject(turn, parent) : parent;
    }
    // A result that is too long is replaced before the model sees it.
    for (const replaced of type === "content-replacement" ? listAt(line, "replacements") : []) {
      const result = this.results.get(valueAt(replaced, "toolUseId"));
      if (result) result.content = textAt(replaced, "replacement") ?? result.content;
    }
    if (type !== "content-replacement") this.reading.notices.passOver(type, BOOKKEEPING, place);
    return parent;
  }

  private readAnswer(line: JsonValue, parent: Link, chain: string, place: Place): Link {
    const { tree, notices } = this.reading;
    if (valueAt(line, "isApiErrorMessage") === true) {
      notices.add("harness-answer", place);
      return parent;
    }
    const message = valueAt(line, "message");
    const [id, model] = [textAt(message, "id"), textAt(message, "model")];
    const latest = this.latestOfChain.get(chain);
    let link = [parent, latest].find((known) => id !== undefined && known?.reply?.event.answer?.id === id);
    // Only a line with the same parent goes on with the latest answer. Any other with its id is a retry.
    if (link !== parent && link?.reply?.event.parent !== parent.tip) link = undefined;
    let reply = link?.reply;
    if (!link || !reply) {
      const turn = readTurn("assistant", "");
      const flaw = model === "<synthetic>" ? "harness" : undefined;
      const event = tree.add(parent.tip, turn, { place, id, model, flaw, setup: this.setupOfChain.get(chain) });
      reply = { event, turn, openCalls: new Set() };
      this.replies.push(reply);
      link = { tip: event, reply };
    }
    const { turn, openCalls } = reply;
    addContent(turn, textAt(message, "content"), "\n\n");
    for (const block of listAt(message, "content")) {
      const callId = valueAt(block, "type") === "tool_use" ? textAt(block, "id") : undefined;
      // A line may repeat the blocks so far.
      if (openCalls.has(callId) || valueAt(block, "text") === turn.content) continue;
      if (turn.reasoning_content && valueAt(block, "thinking") === turn.reasoning_content) continue;
      if (callId !== undefined) openCalls.add(callId);
      addContent(turn, [block], "\n\n");
    }
    reply.stopReason = textAt(message, "stop_reason") ?? reply.stopReason;
    return link;
  }

  private readUser(line: JsonValue, parent: Link): Link {
    const content = valueAt(line, "message", "content");
    const isResult = (block: JsonValue): boolean => valueAt(block, "type") === "tool_result";
    let link = parent;
    for (const block of listAt(content).filter(isResult)) {
      const id = textAt(block, "tool_use_id");
      const result = readResult(id, valueAt(block, "content"), valueAt(block, "is_error") === true);
      this.results.set(id, result);
      link = this.inject(result, link);
      link.reply?.openCalls.delete(id);
    }
    const turn = readTurn("user", textAt(content) ?? listAt(content).filter((block) => !isResult(block)));
    if (turn.content === "" && !turn.unreadPart) return link;
    const { reply } = link;
    if (reply?.event.answer && textOf(turn) === INTERRUPTION && !reply.stopReason && link.tip === reply.event) {
      reply.event.answer.flaw ??= "unfinished";
    }
    // A tool such as Skill adds text of the user's while other calls are open.
    const isOfTool = valueAt(line, "isMeta") === true || listAt(content).some(isResult);
    return isOfTool ? this.inject(turn, link) : { tip: this.reading.tree.add(link.tip, turn) };
  }

  /** Adds a turn that may come between the results of one answer. */
  private inject(turn: Turn, link: Link): Link {
    const tip = this.reading.tree.add(link.tip, turn);
    if (!link.reply?.openCalls.size) return { tip, reply: link.reply };
    link.tip = tip;
    return link;
  }

  private readSystem(line: JsonValue, parent: Link, place: Place): Link {
    const subtype = textAt(line, "subtype");
    if (subtype === "local_command") return this.inject(readTurn("user", valueAt(line, "content")), parent);
    if (subtype === "compact_boundary") {
      const metadata = valueAt(line, "compactMetadata");
      const kept = valueAt(metadata, "preservedMessages") ?? valueAt(metadata, "preservedSegment");
      if (kept) this.keptAfter.set(valueAt(kept, "anchorUuid"), kept);
      return { tip: undefined };
    }
    if (subtype === "microcompact_boundary") {
      const cleared = new Set<Value>(listAt(line, "microcompactMetadata", "compactedToolIds"));
      const clear = (turn: Turn): Turn =>
        cleared.has(turn.tool_call_id)
          ? { role: "tool", content: CLEARED_RESULT, tool_call_id: turn.tool_call_id }
          : turn;
      return cleared.size === 0 ? parent : { tip: this.reading.tree.copy(undefined, pathTo(parent.tip), clear) };
    }
    // No other line of the system is sent to the model.
    this.reading.notices.add("bookkeeping-lines", place);
    return parent;
  }

  /** A compaction may keep some lines, by a list or by their two ends. They stand after its anchor. */
  private restoreKept(anchor: string, link: Link): Link {
    const kept = this.keptAfter.get(anchor);
    if (!kept) return link;
    const listed = listAt(kept, "uuids").map(String);
    const uuids = listed.length > 0 ? listed : ["headUuid", "tailUuid"].map((end) => String(valueAt(kept, end)));
    const { tree } = this.reading;
    if (!uuids.every((uuid) => this.links.has(uuid))) return { tip: tree.addGap(link.tip, MISSING_START) };
    const [head, tail] = [uuids[0], uuids[uuids.length - 1]];
    const beforeHead = this.added.has(head) ? this.added.get(head)?.parent : this.links.get(head)?.tip;
    const events =
      listed.length === 0
        ? pathTo(this.links.get(tail)?.tip, beforeHead)
        : [...new Set(uuids.flatMap((uuid) => this.added.get(uuid) ?? []))];
    const restored = { tip: tree.copy(link.tip, events) };
    this.links.set(tail, restored);
    return restored;
  }
}

function isSidechain(line: JsonValue): boolean {
  return valueAt(line, "isSidechain") === true;
}

export const CLAUDE_CODE: LogFormat = {
  name: "claude-code",
  detect(line: JsonValue): boolean {
    const has = (key: string): boolean => valueAt(line, key) !== undefined;
    const type = textAt(line, "type") ?? "";
    if (has("messages")) return false;
    if (type === "user" || type === "assistant") {
      return valueAt(line, "message", "content") !== undefined && ["uuid", "sessionId", "session_id"].some(has);
    }
    const isKnown = BOOKKEEPING.has(type) && ["sessionId", "leafUuid", "messageId"].some(has);
    return isKnown || (has("parentUuid") && has("uuid"));
  },
  missingResult: "[Tool result missing due to internal error]",
  joinsQuestions: true,
  open: (reading: Reading): RecordReader => new Transcript(reading),
};
