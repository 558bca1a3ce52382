import type { JsonValue, Place } from "@x/contracts";
import type { LogNotices } from "./notices.js";
import type { Tree } from "./tree.js";

/** The formats that are read. */
export type LogFormatName = "claude-code" | "codex" | "pi" | "atif" | "swe-agent" | "mini-swe-agent" | "opentelemetry";

/** What a format writes to while it reads one log. */
export interface Reading {
  readonly tree: Tree;
  readonly notices: LogNotices;
  /** Facts about the whole run, such as how it ended. Each of its rows gets them. */
  readonly columns: Record<string, JsonValue>;
}

export interface RecordReader {
  add(record: JsonValue, place: Place): void;
  /** Gets a line that is not JSON. */
  addDamaged?(text: string): void;
  end?(): void;
}

export interface LogFormat {
  readonly name: LogFormatName;
  /** Whether only a log of this format has such a record. */
  detect(record: JsonValue, file: string): boolean;
  /** Whether the record is a whole run, so that a file may hold any number of them. */
  isWholeRun?(record: JsonValue): boolean;
  /** What the harness tells the model of a call that got no result. */
  readonly missingResult?: string;
  /** Whether the harness joins the user's consecutive turns before it sends them. */
  readonly joinsQuestions?: boolean;
  open(reading: Reading): RecordReader;
}
