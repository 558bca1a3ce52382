// The rule of the rows: every key of a row, a turn and a part is read, kept, or named.
//
// A reader never looks into an object directly. It calls `reading.open`, and takes the keys that it understands from
// the `Fields` that it gets. When the reader is done, whatever is left in any of them is named. So a reader cannot lose
// a key by not knowing of it.
import { type JsonValue, type Notice, notice, option, type Phrase, phrase } from "@x/contracts";
import type { Conversation, MessageImage, Role } from "../../conversation.js";
import { describe, invalidRow } from "../describe.js";
import { Fields, isEmpty, isRecord, plainName } from "./fields.js";

/** Who a turn is from. A `function_call` turn is the assistant's, and its text is the calls as JSON. */
export type Sender = Role | "function_call";

/** The options that readers need. Names are plain. */
export interface ReadSettings {
  /** The user's own role names. */
  readonly roles?: ReadonlyMap<string, Sender>;
  /** The names of the roles that are left out. */
  readonly droppedNames?: ReadonlySet<string>;
  readonly masksFailedCalls?: boolean;
  /** The user's own names for a row's columns, and for a turn's keys. */
  readonly columns?: ReadonlyMap<string, string>;
  readonly turnKeys?: ReadonlyMap<string, string>;
  /** The keys that are left out without a word. */
  readonly ignored?: ReadonlySet<string>;
}

/** Reads one format's own columns. What all formats share, such as `system` and `tools`, is added afterwards. */
export interface Reader {
  /** What the `from` option calls it. */
  readonly name: string;
  /** The columns that it may take, besides those of other formats. Users can map their own names to them. */
  readonly columns?: readonly string[];
  /** Whether a row is in this format. It may only `peek` and `find`. */
  readonly detect: (row: Fields) => boolean;
  readonly read: (row: Fields, reading: Reading) => Conversation;
}

/** An object inside a row. */
export interface Opened {
  readonly fields: Fields;
  /** Its kind, as in "the key "id" of a turn". */
  readonly kind: string;
}

/** What is known of one row while it is read. */
export class Reading {
  readonly settings: ReadSettings;
  readonly opened: Opened[] = [];
  /** The pictures of the row's parts. `picture-slots.ts` says how they find their places. */
  readonly pictures: Omit<MessageImage, "at">[] = [];
  hasPictureParts = false;
  /** Whether only the question is wanted, so that no answer is trained. */
  isPrompt = false;
  /** The ids of the calls so far, by which a result is known under any key. */
  callIds: Set<string> | undefined;
  /** The user's turn, where the `prompt` option gives it. */
  prompt: string | undefined;
  /** The first notice of something lost, for which `strict` refuses the row. */
  firstLoss: Notice | undefined;
  #notices: Map<string, Notice> | undefined;

  constructor(settings: ReadSettings = {}) {
    this.settings = settings;
  }

  get notices(): Notice[] {
    return this.#notices ? [...this.#notices.values()] : [];
  }

  /** The keys of an object in the row. `what` says where it stands, for errors, and `kind` what it is, for notices. */
  open(value: JsonValue | undefined, what: string, kind: string, renames?: ReadonlyMap<string, string>): Fields {
    const fields = fieldsOf(value, what, renames);
    this.opened.push({ fields, kind });
    return fields;
  }

  /** Says something that loses nothing. */
  note(code: string, message: string | Phrase, subject?: string): Notice {
    const found = notice(code, message, subject === undefined ? undefined : { subject });
    this.#notices ??= new Map();
    this.#notices.set(found.message, found);
    return found;
  }

  /** Names something that was left out or moved. If it has a key, `ignore` silences it. */
  lose(code: string, message: string | Phrase, key?: string): void {
    if (key !== undefined && this.settings.ignored?.has(plainName(key))) return;
    const found = this.note(code, message, key);
    this.firstLoss ??= found;
  }

  /** Whether nothing is left of the objects that were opened after the first `count`. */
  isAllTakenSince(count: number): boolean {
    for (let at = count; at < this.opened.length; at++) if (!this.opened[at].fields.isAllTaken) return false;
    return true;
  }

  /** Names each key inside the row that no reader took. */
  nameUnreadKeys(): void {
    for (const { fields, kind } of this.opened) {
      if (fields.isAllTaken) continue;
      for (const [key, value] of fields.rest()) {
        if (isEmpty(value)) continue;
        const ignoring = phrase`${option("ignore", key)} to leave it out without a word`;
        const remedy =
          kind === "a turn" ? phrase`${option("columns")} to read it as a known key, or ${ignoring}` : ignoring;
        const message = phrase`the field ${describe(key)} of ${kind} was left out. Use ${remedy}`;
        this.lose("unread-key", { ...message, gist: message.gist + kind }, key);
      }
    }
  }
}

export function fieldsOf(value: JsonValue | undefined, what: string, renames?: ReadonlyMap<string, string>): Fields {
  const data = asData(value);
  if (isRecord(data)) return new Fields(data, renames);
  throw invalidRow(phrase`${what} must be an object, but is ${describe(data)}`);
}

/** An instance of an SDK's class, such as a LangChain message or a `URL`, says itself what its data is. */
export function asData(value: JsonValue | undefined): JsonValue | undefined {
  const { toJSON } = (value ?? {}) as { toJSON?: unknown };
  return typeof toJSON === "function" && !ArrayBuffer.isView(value) ? toJSON.call(value) : value;
}
