import { createLogReader, type LogOptions, type LogRow, type LogTurn } from "../index.js";
import { textOf } from "../turns.js";

export function toLines(records: readonly unknown[]): string {
  return records.map((record) => `${typeof record === "string" ? record : JSON.stringify(record)}\n`).join("");
}

/** A row in one line: `user: Tide? | [Brest] | tool: 06:10 | (old answer)`, where only [an answer] is trained. */
export function outline({ value }: LogRow): string {
  function show(turn: LogTurn): string {
    const calls = turn.tool_calls?.map(({ function: { name } }) => `${name}()`) ?? [];
    const said = [turn.reasoning_content && `~${turn.reasoning_content}`, textOf(turn), ...calls].filter(Boolean);
    if (turn.role !== "assistant") return `${turn.role}${turn.is_error ? "!" : ""}: ${said.join(" ")}`;
    return turn.weight === 0 ? `(${said.join(" ")})` : `[${said.join(" ")}]`;
  }
  return value.messages.map(show).join(" | ");
}

export interface Read {
  readonly rows: LogRow[];
  readonly outlines: string[];
  readonly counts: Record<string, number>;
}

export function read(records: readonly unknown[], options: LogOptions = {}, file: string = "log.jsonl"): Read {
  const reader = createLogReader(options);
  const rows = reader.read(toLines(records), file);
  const counts = Object.fromEntries(reader.notices().map(({ code, count }) => [code, count]));
  return { rows, outlines: rows.map(outline), counts };
}
