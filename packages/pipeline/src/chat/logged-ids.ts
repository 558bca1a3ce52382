// A sampler's log has the very ids that a model saw and wrote. Tokenizing their text again may give others, so they are
// trained as they are. They are read as a format, which accounts for the row's other columns.
import type { ChatEncoder, ChatEncoderOptions, Conversation, DatasetFormat, EncodedAny } from "@x/chat-formats";
import { countTrained, IGNORED_LABEL, option, phrase, quote } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import type { Tokenizer } from "@x/tokenizer-adapter";
import { dataError } from "../pipeline-error.js";
import { idsColumn } from "../run/columns.js";
import type { LoadedOptions } from "./conversations.js";
import { spellOutLists } from "./ignored-columns.js";

/** Its messages are the decoded ids, by which a recipe finds copies. */
interface LoggedConversation extends Conversation {
  readonly logged?: {
    readonly promptIds: Int32Array;
    readonly completionIds: Int32Array;
    /** The labels of the completion. */
    readonly labels: Int32Array;
  };
}

const IDS = ["prompt_ids", "completion_ids"];
/** Loggers of several turns mark the tools' results within a completion with 0. */
const MASKS = ["completion_mask", "env_mask", "tool_mask"];
export const LOGGED_COLUMNS: readonly string[] = [...IDS, ...MASKS];
const CHANGING_OPTIONS = ["system", "tools", "maxToolTokens"] as const;

const isGiven = (value: unknown): boolean => value !== undefined && value !== null && value !== "";

/** The ids win over any text in the row, unless the user says how to read it. */
export function readsAsLogged(row: Row, { from, prompt, ignore }: LoadedOptions): boolean {
  if (!isGiven(row?.prompt_ids) || !isGiven(row.completion_ids)) return false;
  const isIgnored = ignore !== undefined && spellOutLists(ignore, row).some((name) => IDS.includes(name));
  return from === undefined && prompt === undefined && !isIgnored;
}

export function loggedFormat(tokenizer: Tokenizer, options: LoadedOptions): DatasetFormat {
  function knownIds(row: Row, name: string): Int32Array {
    const ids = idsColumn(row, name);
    if (ids.length === 0) throw dataError(phrase`${quote(name)} is empty`);
    const unknown = ids.find((id) => tokenizer.idToToken(id) === undefined);
    if (unknown === undefined) return ids;
    const remedy = phrase`Use the ${option("tokenizer")} of the model that was sampled`;
    throw dataError(phrase`${quote(name)} has the id ${unknown}, which this tokenizer lacks. ${remedy}`);
  }

  function read(row: Row): LoggedConversation {
    const changing = CHANGING_OPTIONS.find((name) => options[name]);
    if (changing) throw dataError(phrase`logged ids are trained as they are. Leave out ${option(changing)}`);
    if ([row.image, row.images].flat().some(isGiven))
      throw dataError("a row of logged ids cannot have pictures. Give its messages instead");
    const [promptIds, completionIds] = IDS.map((name) => knownIds(row, name));
    const labels = completionIds.slice();
    for (const name of MASKS) if (isGiven(row[name])) applyMask(labels, row[name], name);
    return {
      messages: [
        { role: "user", content: tokenizer.decode(promptIds) },
        { role: "assistant", content: tokenizer.decode(completionIds) },
      ],
      logged: { promptIds, completionIds, labels },
    };
  }
  return { name: "logged-ids", columns: [...LOGGED_COLUMNS, "image", "images"], read };
}

function applyMask(labels: Int32Array, mask: unknown, name: string): void {
  const isBit = (bit: unknown): boolean => bit === 0 || bit === 1 || typeof bit === "boolean";
  if (!Array.isArray(mask) || mask.length !== labels.length || !mask.every(isBit))
    throw dataError(phrase`${quote(name)} must have a 0 or a 1 for each of the ${labels.length} "completion_ids"`);
  for (const [at, bit] of mask.entries()) if (!bit) labels[at] = IGNORED_LABEL;
}

/** The encoder, with an `encodeAny` that passes logged ids through. */
export function withLoggedIds(encoder: ChatEncoder, options: ChatEncoderOptions): ChatEncoder {
  function encodeAny(conversation: LoggedConversation): EncodedAny {
    const { logged, label } = conversation;
    if (!logged) return encoder.encodeAny(conversation);
    const { train, reasoning = "train", maxLength = Number.POSITIVE_INFINITY, overflow } = options;
    if (reasoning !== "train")
      throw dataError(phrase`logged ids are trained as they are. Leave out ${option("reasoning", reasoning)}`);
    const { promptIds, completionIds } = logged;
    const whole = promptIds.length + completionIds.length;
    const cutTokens = Math.max(0, whole - maxLength);
    const rest = { unservedTurns: 0, notices: [] };
    if (cutTokens > 0 && overflow === "drop")
      return { kind: label === undefined ? "sft" : "kto", samples: [], ...rest };
    if (cutTokens > 0 && (overflow !== "cut" || cutTokens >= completionIds.length)) {
      const remedy = phrase`Raise ${option("maxLength")}, or use ${option("overflow", "drop")}`;
      throw dataError(phrase`the logged ids are ${whole} tokens, more than ${maxLength}. ${remedy}`);
    }
    const kept = completionIds.subarray(0, completionIds.length - cutTokens);
    const trained = logged.labels.subarray(0, kept.length);
    if (label !== undefined) {
      if (trained.includes(IGNORED_LABEL))
        throw dataError("a KTO trainer trains the whole completion, so it cannot have a mask");
      return { kind: "kto", samples: [{ promptIds, completionIds: kept, label, cutTokens }], ...rest };
    }
    if (train !== "all" && trained.every((id) => id === IGNORED_LABEL))
      throw dataError("the row has nothing to train: its mask is 0 throughout");
    const ids = new Int32Array(whole - cutTokens);
    ids.set(promptIds);
    ids.set(kept, promptIds.length);
    const labels = ids.slice();
    if (train !== "all") labels.fill(IGNORED_LABEL).set(trained, promptIds.length);
    return { kind: "sft", samples: [{ ids, labels, trainedTokens: countTrained(labels), cutTokens }], ...rest };
  }
  return { ...encoder, encodeAny };
}
