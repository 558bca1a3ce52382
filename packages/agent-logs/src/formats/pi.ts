// Pi's sessions, in ~/.pi/agent/sessions. Entries name their parents, but for those of version 1, which are a list.
import { isJsonObject, type JsonValue, jsonEntries, type Place } from "@x/contracts";
import type { LogFormat, Reading, RecordReader } from "../format.js";
import { type Answer, DAMAGED_LINE, MISSING_START, type Setup, type Tip } from "../tree.js";
import { endedNaturally, readResult, readTurn, type Turn, textOf } from "../turns.js";
import { listAt, textAt, type Value, valueAt, words } from "../values.js";

const BOOKKEEPING = words(`session model_change thinking_level_change label session_info custom usage bashExecution
  branch_summary`);

// The words in which Pi gives a summary to the model.
const COMPACTED = "The conversation history before this point was compacted into the following summary:";
const BRANCHED = "The following is a summary of a branch that this conversation came back from:";

interface Entry {
  readonly parent?: Entry;
  /** What the entry gives the model: a turn, a compaction's summary, or a gap. */
  readonly said?: Turn | string;
  /** For a compaction, the first entry that it keeps, if any. */
  readonly compaction?: { readonly firstKept?: Entry };
  /** Replaces an earlier entry's turn, or takes it away. */
  readonly edit?: { readonly target: Entry; readonly turn?: Turn };
  readonly prompt?: Prompt;
  /** The context after this entry. After a compaction or an edit, it is built only when an answer needs it. */
  readonly tip: Tip | "stale";
}

class Session implements RecordReader {
  private readonly reading: Reading;
  private readonly byId = new Map<Value, Entry>();
  private entries: Entry[] = [];
  private recorded: Setup | undefined;
  private isDamaged = false;

  constructor(reading: Reading) {
    this.reading = reading;
  }

  add(line: JsonValue, place: Place): void {
    if (valueAt(line, "type") === "session") [this.entries, this.recorded] = [[], undefined];
    const parentId = valueAt(line, "parentId");
    let parent = parentId === undefined ? this.entries.at(-1) : this.byId.get(parentId);
    if (typeof parentId === "string" && !parent) parent = gap(this.isDamaged ? DAMAGED_LINE : MISSING_START);
    const entry = { parent, prompt: parent?.prompt, tip: parent?.tip, ...this.read(line, parent, place) };
    this.entries.push(entry);
    if (textAt(line, "id")) this.byId.set(valueAt(line, "id"), entry);
  }

  addDamaged(): void {
    this.isDamaged = true;
    this.entries.push(gap(DAMAGED_LINE));
  }

  private read(line: JsonValue, parent: Entry | undefined, place: Place): Partial<Entry> {
    const { tree, notices } = this.reading;
    const type = textAt(line, "type");
    const message = type === "message" ? valueAt(line, "message") : line;
    const kind = type === "message" ? textAt(message, "role") : type;
    if (kind === "assistant") return this.readAnswer(line, parent, place);
    if (kind === "system" || kind === "developer") return { prompt: patchPrompt(parent?.prompt, message) };
    if (kind === "compaction") {
      const firstKept =
        this.byId.get(valueAt(line, "firstKeptEntryId")) ??
        this.entries[Number(textOrNumber(line, "firstKeptEntryIndex"))];
      const said = readTurn("user", `${COMPACTED}\n\n<summary>\n${textAt(line, "summary") ?? ""}\n</summary>`);
      return { said, compaction: { firstKept }, tip: "stale" };
    }
    if (kind === "context_edit") {
      const target = this.byId.get(valueAt(line, "targetId"));
      if (typeof target?.said !== "object") return {};
      const { role, tool_call_id: id, is_error: hasFailed = false } = target.said;
      const content = valueAt(line, "replacement", "content");
      const turn = role === "tool" ? readResult(id, content, hasFailed) : readTurn(role, content);
      return { edit: { target, turn: content === undefined ? undefined : turn }, tip: "stale" };
    }
    if (type === "custom") this.recorded = readRecorded(line, this.recorded);
    const said = type === "custom" ? undefined : readSaid(kind, message);
    if (!said) notices.passOver(kind, BOOKKEEPING, place);
    return !said || parent?.tip === "stale" ? { said } : { said, tip: tree.add(parent?.tip, said) };
  }

  private readAnswer(line: JsonValue, parent: Entry | undefined, place: Place): Partial<Entry> {
    const message = valueAt(line, "message");
    const reason = textAt(message, "stopReason");
    // Pi never sends such an answer again.
    if (reason === "aborted" || reason === "error") {
      this.reading.notices.add("unfinished-answer", place);
      return {};
    }
    const said = readTurn("assistant", valueAt(message, "content"));
    const answer: Answer = {
      place,
      id: textOrNumber(message, "timestamp") ?? textAt(line, "id"),
      flaw: endedNaturally(reason) ? undefined : "unfinished",
      model: textAt(message, "model"),
      setup: parent?.prompt?.setup ?? this.recorded,
    };
    const before = parent?.tip === "stale" ? this.buildContext(parent) : parent?.tip;
    return { said, tip: this.reading.tree.add(before, said, answer) };
  }

  /** The latest summary, the entries from the first that it keeps, and of each entry its latest edit. */
  private buildContext(last: Entry): Tip {
    const path: Entry[] = [];
    for (let entry: Entry | undefined = last; entry; entry = entry.parent) path.push(entry);
    path.reverse();
    const end = path.findLastIndex(({ compaction }) => compaction);
    const firstKept = path[end]?.compaction?.firstKept;
    const start = firstKept ? path.indexOf(firstKept) : -1;
    const kept =
      end < 0 ? path : [path[end], ...path.slice(start < 0 ? end : start).filter((entry) => !entry.compaction)];
    const edits = new Map(kept.flatMap(({ edit }) => (edit ? [[edit.target, edit.turn] as const] : [])));
    const { tree } = this.reading;
    return kept.reduce<Tip>((tip, entry) => {
      const said = edits.has(entry) ? edits.get(entry) : entry.said;
      if (said === undefined) return tip;
      return typeof said === "string" ? tree.addGap(tip, said) : tree.add(tip, said);
    }, undefined);
  }
}

function gap(reason: string): Entry {
  return { said: reason, tip: "stale" };
}

function textOrNumber(value: Value, key: string): string | undefined {
  const found = valueAt(value, key);
  return typeof found === "number" ? String(found) : textAt(found);
}

function readSaid(kind: string | undefined, message: Value): Turn | undefined {
  const [content, summary] = [valueAt(message, "content"), textAt(message, "summary")];
  switch (kind) {
    case "toolResult":
      return readResult(textAt(message, "toolCallId"), content, valueAt(message, "isError") === true);
    case "user":
    case "custom":
    case "hookMessage":
    case "custom_message":
      return readTurn("user", content);
    case "bashExecution":
      return valueAt(message, "excludeFromContext") ? undefined : readTurn("user", describeCommand(message));
    case "branch_summary":
      return summary ? readTurn("user", `${BRANCHED}\n\n<summary>\n${summary}</summary>`) : undefined;
    default:
      return undefined;
  }
}

/** The system prompt and the tools. Newer versions log them, and then each change to them, as a system message. */
interface Prompt {
  readonly texts: readonly string[];
  readonly sections: ReadonlyMap<string, JsonValue>;
  readonly setup: Setup;
}

function patchPrompt(before: Prompt | undefined, message: Value): Prompt {
  const texts = [...(before?.texts ?? []), textOf(readTurn("system", valueAt(message, "content")))];
  const changes = valueAt(message, "sections");
  const sections = new Map(before?.sections);
  for (const [name, text] of isJsonObject(changes) ? jsonEntries(changes) : []) {
    if (text === null) sections.delete(name);
    else sections.set(name, text);
  }
  const tools = new Map(before?.setup.tools?.map((tool) => [valueAt(tool, "name"), tool]));
  for (const tool of listAt(message, "toolsRemoved")) tools.delete(valueAt(tool, "name"));
  for (const tool of listAt(message, "toolsAdded")) {
    const [name, description, parameters] = ["name", "description", "parameters"].map((key) => valueAt(tool, key));
    tools.set(name, { name, description, parameters });
  }
  const system = [...texts, ...sections.values()].filter(Boolean).join("\n\n");
  return { texts, sections, setup: { system, tools: [...tools.values()] } };
}

/** Older sessions that teich recorded have the system prompt and the tools as an extension's data. */
function readRecorded(line: JsonValue, before: Setup | undefined): Setup | undefined {
  const type = textAt(line, "customType");
  const system = type === "teich-system-prompt" ? textAt(line, "data", "systemPrompt") : undefined;
  if (system && system !== before?.system) return { ...before, system };
  return type === "teich-available-tools" ? { ...before, tools: listAt(line, "data", "tools") } : before;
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
    // Other agents have entries like Pi's with other meanings, so only the header tells.
    return valueAt(line, "type") === "session" && has("id") && (has("cwd") || has("version")) && !has("messages");
  },
  missingResult: "No result provided",
  open: (reading: Reading): RecordReader => new Session(reading),
};
