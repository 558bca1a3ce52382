// LangChain's messages. They come flat with a `type`, as `{ type, data }` from `messages_to_dict`, or as
// `{ lc, id: [..., "AIMessage"], kwargs }` from `dumpd` and from the classes' own `toJSON`.
import { isJsonArray, type JsonValue, phrase } from "@x/contracts";
import { invalidRow } from "../describe.js";
import { type Fields, isEmpty, isRecord } from "./fields.js";
import type { Reading } from "./reading.js";

/** A message's own keys, and its role where its type gives one. */
export function unwrapLangChain(outer: Fields, what: string, reading: Reading): { turn: Fields; role?: JsonValue } {
  const wrapper = ["kwargs", "data"].find((key) => isRecord(outer.peek(key)));
  const turn = wrapper ? reading.open(outer.take(wrapper), what, "a turn", reading.settings.turnKeys) : outer;
  const path = outer.peek("id");
  let type = outer.take("type");
  if (wrapper === "kwargs" && isJsonArray(path)) {
    outer.take("lc");
    outer.take("id");
    type = path.at(-1);
  }
  turn.take("type");
  if (turn.peek("example") === false) turn.take("example");
  if (!isEmpty(turn.peek("invalid_tool_calls"))) {
    throw invalidRow(phrase`${what} has "invalid_tool_calls", which the model wrote but LangChain could not parse`);
  }
  // A ChatMessage has a role of its own.
  return {
    turn,
    role: turn.takeFirst(["role"]) ?? (typeof type === "string" ? type.replace(/Message(?:Chunk)?$/, "") : type),
  };
}
