// Pi's sessions, in ~/.pi/agent/sessions. Entries name their parents, but for those of version 1, which are a list.
import type { JsonValue, Place } from "@x/contracts";
import type { LogFormat, Reading, RecordReader } from "../format.js";
import { DAMAGED_LINE, MISSING_START, pathTo, type Setup, type Tip } from "../tree.js";
import { endedNaturally, readResult, readTurn } from "../turns.js";
import { listAt, textAt, type Value, valueAt, words } from "../values.js";

const BOOKKEEPING = words("session model_change thinking_level_change label session_info custom");

// The words in which Pi gives a summary to the model.
const COMPACTED = "The conversation history before this point was compacted into the following summary:";
const BRANCHED = "The following is a summary of a branch that this conversation came back from:";

interface Entry {
  readonly parent: Entry | undefined;
  /** The context after this entry. */
  readonly tip: Tip;
  readonly isCompaction: boolean;
}

class Session implements RecordReader {
  private readonly reading: Reading;
  private readonly byId = new Map<Value, Entry>();
  private entries: Entry[] = [];
  private setup: Setup | undefined;
  private isDamaged = false;

  constructor(reading: Reading) {
    this.reading = reading;
  }

  add(line: JsonValue, place: Place): void {
    const type = textAt(line, "type");
    if (type === "session") {
      this.entries = [];
      this.setup = undefined;
    }
    const parentId = valueAt(line, "parentId");
    let parent = parentId === undefined ? this.entries.at(-1) : this.byId.get(parentId);
    if (typeof parentId === "string" && !parent) parent = this.gap(this.isDamaged ? DAMAGED_LINE : MISSING_START);
    const isCompaction = type === "compaction";
    const entry = {
      parent,
      isCompaction,
      tip: isCompaction ? this.compact(line, parent) : this.read(line, parent?.tip, place),
    };
    this.entries.push(entry);
    if (textAt(line, "id")) this.byId.set(valueAt(line, "id"), entry);
  }

  addDamaged(): void {
    this.isDamaged = true;
    this.entries.push(this.gap(DAMAGED_LINE));
  }

  private gap(reason: string): Entry {
    return { parent: undefined, tip: this.reading.tree.addGap(undefined, reason), isCompaction: false };
  }

  private read(line: JsonValue, tip: Tip, place: Place): Tip {
    const { tree, notices } = this.reading;
    const type = textAt(line, "type");
    const message = type === "message" ? valueAt(line, "message") : line;
    const kind = type === "message" ? textAt(message, "role") : type;
    const content = valueAt(message, "content");
    if (type === "custom") this.readSetup(line);
    else if (kind === "assistant") {
      const reason = textAt(message, "stopReason");
      // Pi never sends such an answer again.
      if (reason === "aborted" || reason === "error") {
        notices.add("unfinished-answer", place);
        return tip;
      }
      const id = String(valueAt(message, "timestamp") ?? valueAt(line, "id"));
      const flaw = endedNaturally(reason) ? undefined : "unfinished";
      const answer = { place, id, flaw, model: textAt(message, "model"), setup: this.setup } as const;
      return tree.add(tip, readTurn("assistant", content), answer);
    } else if (kind === "toolResult") {
      return tree.add(tip, readResult(textAt(message, "toolCallId"), content, valueAt(message, "isError") === true));
    } else if (kind === "system" || kind === "developer") return tree.add(tip, readTurn(kind, content));
    else if (kind === "user" || kind === "custom" || kind === "hookMessage" || kind === "custom_message") {
      return tree.add(tip, readTurn("user", content));
    } else if (kind === "bashExecution") {
      return valueAt(message, "excludeFromContext") ? tip : tree.add(tip, readTurn("user", describeCommand(message)));
    } else if (kind === "branch_summary" || kind === "branchSummary") {
      const summary = textAt(message, "summary");
      return summary ? tree.add(tip, readTurn("user", `${BRANCHED}\n\n<summary>\n${summary}</summary>`)) : tip;
    }
    notices.passOver(kind, BOOKKEEPING, place);
    return tip;
  }

  /** Sessions that teich recorded hold the system prompt and the tools, as an extension's data. */
  private readSetup(line: JsonValue): void {
    const type = textAt(line, "customType");
    const system = type === "teich-system-prompt" ? textAt(line, "data", "systemPrompt") : undefined;
    const tools = type === "teich-available-tools" ? listAt(line, "data", "tools") : [];
    if (system && system !== this.setup?.system) this.setup = { ...this.setup, system };
    if (tools.length > 0) this.setup = { ...this.setup, tools };
  }

  /** The new context is the summary, and then the entries from the first that is kept. */
  private compact(line: JsonValue, parent: Entry | undefined): Tip {
    const { tree } = this.reading;
    const firstKept =
      this.byId.get(valueAt(line, "firstKeptEntryId")) ?? this.entries[Number(valueAt(line, "firstKeptEntryIndex"))];
    const kept: Entry[] = [];
    for (let entry = firstKept && parent; entry && kept.at(-1) !== firstKept; entry = entry.parent) kept.push(entry);
    const events = (kept.at(-1) === firstKept ? kept.reverse() : [])
      .filter((entry) => !entry.isCompaction)
      .flatMap((entry) => pathTo(entry.tip, entry.parent?.tip));
    const summary = readTurn("user", `${COMPACTED}\n\n<summary>\n${textAt(line, "summary") ?? ""}\n</summary>`);
    return tree.copy(tree.add(undefined, summary), events);
  }
}

/** A command that the user ran, as Pi tells the model of it. */
function describeCommand(run: Value): string {
  const [output, status, path] = [textAt(run, "output"), valueAt(run, "exitCode"), textAt(run, "fullOutputPath")];
  const paragraphs = [`Ran \`${textAt(run, "command")}\`\n${output ? `\`\`\`\n${output}\n\`\`\`` : "(no output)"}`];
  if (valueAt(run, "cancelled")) paragraphs.push("(command cancelled)");
  else if (status) paragraphs.push(`Command exited with code ${status}`);
  if (valueAt(run, "truncated") && path) paragraphs.push(`[Output truncated. Full output: ${path}]`);
  return paragraphs.join("\n\n");
}

export const PI: LogFormat = {
  name: "pi",
  detect(line: JsonValue): boolean {
    const has = (key: string): boolean => valueAt(line, key) !== undefined;
    const type = valueAt(line, "type");
    if (type === "session") return has("id") && (has("cwd") || has("version")) && !has("messages");
    return type === "message" && has("parentId") && valueAt(line, "message", "role") !== undefined;
  },
  missingResult: "No result provided",
  open: (reading: Reading): RecordReader => new Session(reading),
};
