// Options as Python spells them.
import { homedir } from "node:os";
import { isJsonObject, isRecord, isWholeFloat, type JsonValue, jsonEntries, type OptionMention } from "@x/contracts";
import type { OptionTable } from "../options/option.js";
import { hyphenate } from "../options/spelling.js";
import type { AnyJob } from "../run/define-job.js";

const RESERVED = new Set(["from", "in", "as", "class", "global", "lambda", "not", "pass", "with"]);
/** A template prints these, so `100.0` must stay a float in them. */
const EXACT_OPTIONS = new Set(["var", "tools"]);
/** The keys inside these are the user's own. */
const DATA_OPTIONS = new Set([...EXACT_OPTIONS, "column", "role"]);

/** `maxLength` becomes `max_length`, and `from` becomes `from_`. */
export function keywordOf(option: string): string {
  return hyphenate(option).replaceAll("-", "_") + (RESERVED.has(option) ? "_" : "");
}

/** An option as a call has it: `max_length=512`. */
export function spellKeyword({ option, value }: OptionMention): string {
  return value === undefined ? keywordOf(option) : `${keywordOf(option)}=${literalOf(value)}`;
}

function literalOf(value: unknown): string {
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value !== "object" || value === null || Array.isArray(value)) return JSON.stringify(value);
  const entries = Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}: ${literalOf(item)}`);
  return `{${entries.join(", ")}}`;
}

/** The options that Python's function takes: those that need no callback and no terminal. */
export function keywordTable({ options, printOptions }: AnyJob["declaration"]): OptionTable {
  const { color: _color, json: _json, ...printing } = printOptions ?? {};
  const { interactive: _interactive, ...others } = options;
  return Object.fromEntries(Object.entries({ ...others, ...printing }).filter(([, { form }]) => form));
}

/** A table's options from Python's keywords. An unknown one is passed on, to be refused with the others. */
export function optionsOf(table: OptionTable, keywords: JsonValue): Record<string, unknown> {
  const names = new Map(Object.keys(table).map((name) => [keywordOf(name), name]));
  const entries = Object.entries(loosen(keywords) as object).flatMap(([keyword, given]) => {
    const name = names.get(keyword) ?? keyword;
    const value = table[name]?.path ? withHome(given) : given;
    if (name === "recipe") return [[name, withOptionNames(value)]];
    const isLoneItem = table[name]?.form === "list" && typeof value === "string";
    return value === null ? [] : [[name, isLoneItem ? [value] : value]];
  });
  return Object.fromEntries(entries);
}

/** No shell has expanded `~`, and an output would go to a folder of that name. */
function withHome(path: unknown): unknown {
  if (Array.isArray(path)) return path.map(withHome);
  return typeof path === "string" ? path.replace(/^~(?=$|[/\\])/, homedir) : path;
}

/** A recipe's keys are keywords too, since that is how its messages name them. */
function withOptionNames(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withOptionNames);
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).map(([keyword, item]) => [
    keyword.replace(/[_-]([a-z]|$)/g, (_, letter: string) => letter.toUpperCase()),
    DATA_OPTIONS.has(keyword) ? item : withOptionNames(item),
  ]);
  return Object.fromEntries(entries);
}

/** Exact JSON as `JSON.parse` would give it. */
function loosen(value: JsonValue): unknown {
  if (isWholeFloat(value)) return value.valueOf();
  if (Array.isArray(value)) return value.map(loosen);
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(
    jsonEntries(value).map(([key, item]) => [key, EXACT_OPTIONS.has(key) ? item : loosen(item)]),
  );
}
