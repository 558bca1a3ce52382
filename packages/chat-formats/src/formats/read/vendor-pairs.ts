// Preference pairs as vendors' fine-tuning files hold them: a list of two answers, each with its verdict.
import { isJsonObject, type JsonValue, jsonField, phrase } from "@x/contracts";
import type { Conversation, Message } from "../../conversation.js";
import { describe, invalidRow } from "../describe.js";
import { parseIfJson, readBit, readList } from "./cells.js";
import { type Fields, isEmpty, peekField, plainName } from "./fields.js";
import type { Reading } from "./reading.js";
import { readTurns } from "./turns.js";

interface Side {
  /** Undefined for a verdict that is neither. */
  readonly isChosen: boolean | undefined;
  readonly turns: readonly Message[];
}

const NOVA_VERDICTS: ReadonlyMap<string, boolean> = new Map([
  ["preferred", true],
  ["non_preferred", false],
]);

/** Amazon Nova's last turn has `candidates` in place of its content. Nothing for any other list of turns. */
export function readNovaPair(items: readonly JsonValue[], column: string, reading: Reading): Conversation | undefined {
  const final = items.at(-1);
  const candidates = isJsonObject(final) ? jsonField(final, "candidates") : undefined;
  if (!Array.isArray(candidates) || peekField(candidates[0], "preference_label") === undefined) return undefined;
  const messages = readTurns(items.slice(0, -1), column, reading);
  const last = reading.open(final, `the last turn of "${column}"`, "a turn");
  last.take("role");
  const sides = readList(last.take("candidates"), '"candidates"').map((item): Side => {
    const candidate = reading.open(item, "a candidate", "a candidate");
    const turns = readTurns([{ content: candidate.take("content") ?? null }], "candidates", reading, "assistant");
    return { isChosen: NOVA_VERDICTS.get(plainName(String(candidate.take("preference_label")))), turns };
  });
  return {
    messages,
    preference: pairOf(sides, "candidates", 'a "preferenceLabel" of "preferred" and "non-preferred"'),
  };
}

/** Vertex has `completions` beside the `contents`. */
export function readVertexPair(row: Fields, reading: Reading): Conversation["preference"] {
  const given = parseIfJson(row.peek("completions"));
  if (isEmpty(given)) return undefined;
  row.take("completions");
  const sides = readList(given, '"completions"').map((item): Side => {
    const scored = reading.open(item, "a completion", "a completion");
    const score = readBit(scored.take("score"));
    const turns = readTurns([scored.take("completion") ?? null], "completions", reading, "assistant");
    return { isChosen: score === undefined ? undefined : score === 1, turns };
  });
  return pairOf(sides, "completions", 'a "score" of 1 and 0');
}

function pairOf(sides: readonly Side[], key: string, verdicts: string): Conversation["preference"] {
  const [chosen, rejected] = [true, false].map((verdict) => sides.find(({ isChosen }) => isChosen === verdict));
  if (sides.length === 2 && chosen && rejected) return { chosen: chosen.turns, rejected: rejected.turns };
  throw invalidRow(phrase`${describe(key)} must hold two answers, with ${verdicts}`);
}
