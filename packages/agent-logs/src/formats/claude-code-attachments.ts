// Claude Code adds files, reminders and the output of hooks to the user's turn, and logs each as an attachment. Newer
// versions also log the text that they sent, and a snapshot of the system prompt.
import { type JsonValue, type Place, stringifyExactJson } from "@x/contracts";
import type { LogNotices } from "../notices.js";
import type { Setup } from "../tree.js";
import { addContent, readTurn, type Turn } from "../turns.js";
import { listAt, textAt, valueAt, words } from "../values.js";

const NEVER_SENT = words(`prompt_snapshot command_permissions hook_success hook_cancelled hook_non_blocking_error
  hook_error_during_execution hook_system_message hook_permission_decision structured_output dynamic_skill
  already_read_file edited_image_file deferred_tools_record credential_org max_turns_reached`);

const HOOKS_THAT_SPEAK = words("SessionStart UserPromptSubmit");

/** Where an attachment of an older version has its text. */
const TEXT_PATHS = [["content"], ["content", "file", "content"], ["content", "content"], ["snippet"], ["text"]];

export function readAttachment(line: JsonValue, notices: LogNotices, place: Place): Turn | undefined {
  const attachment = valueAt(line, "attachment");
  const type = textAt(attachment, "type") ?? "";
  const rendered = valueAt(line, "rendered") ?? valueAt(attachment, "rendered");
  const turn = readTurn("user", "");
  for (const piece of listAt(rendered)) addContent(turn, valueAt(piece, "content"), "\n");
  const isSilent = NEVER_SENT.has(type) && !HOOKS_THAT_SPEAK.has(textAt(attachment, "hookEvent") ?? "");
  if (rendered === undefined && type === "queued_command") addContent(turn, valueAt(attachment, "prompt"), "\n");
  else if (rendered === undefined && !isSilent) {
    const text =
      TEXT_PATHS.map((path) => textAt(attachment, ...path)).find(Boolean) ??
      listAt(attachment, "content")
        .filter((item) => typeof item === "string")
        .join("\n");
    if (text) turn.content = `<system-reminder>\n${text}\n</system-reminder>`;
    if (text || !NEVER_SENT.has(type)) notices.add("missing-text", place, "the wording of Claude Code's reminders");
    return text ? turn : undefined;
  }
  if (turn.content !== "") return turn;
  notices.add("bookkeeping-lines", place);
  return undefined;
}

/** The system prompt and the tools, if the line is a snapshot that changes them. */
export function readSnapshot(line: JsonValue, before: Setup | undefined): Setup | undefined {
  const snapshot = valueAt(line, "attachment");
  if (valueAt(snapshot, "type") !== "prompt_snapshot") return undefined;
  // A marker such as __SYSTEM_PROMPT_DYNAMIC_BOUNDARY__ only tells the harness where to cache.
  const pieces = listAt(snapshot, "systemPrompt").filter((piece) => !/^__[A-Z_]+__$/.test(String(piece)));
  const tools = listAt(snapshot, "tools").flatMap((tool) => {
    const definition = valueAt(tool, "schema") ?? tool;
    return valueAt(definition, "input_schema") ? [definition] : [];
  });
  const setup = { system: pieces.join("\n\n") || before?.system, tools: tools.length > 0 ? tools : before?.tools };
  return stringifyExactJson(setup) === stringifyExactJson({ ...before }) ? undefined : setup;
}
