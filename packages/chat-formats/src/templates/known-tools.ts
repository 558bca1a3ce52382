// The rows of a dataset mostly offer the same tools, whose definitions may be longer than the conversation. So a definition
// that has been seen is not adapted, or written as JSON, again.
import { isWholeFloat, type JsonObject, jsonField, PYTHON_LAYOUT } from "@x/contracts";
import { isInspected } from "../jinja/values/inspection.js";
import { traced } from "../jinja/values/text.js";
import { Dict } from "../jinja/values/value.js";
import { parseJson, stringifyJson } from "../json/json.js";
import type { Origin } from "./origin.js";

const TOOL_ORIGIN: Origin = { message: -1, field: "tool" };
const MOST_CHARACTERS = 2 ** 21;
/** How many definitions are kept under one name. */
const MOST_VARIANTS = 16;

/** A definition as templates get it. */
export interface AdaptedTool {
  /** What `tojson` gives. */
  readonly text: string;
  readonly value: Dict;
}

interface KnownTool extends AdaptedTool {
  /** A copy, since the caller may change its own. */
  readonly definition: JsonObject;
}

const known = new Map<unknown, KnownTool[]>();
let characters = 0;

export function adaptTool(tool: JsonObject): AdaptedTool {
  // A dict that an earlier render has opened would not tell an inspection that it is read.
  if (isInspected()) return adapt(tool);
  for (const variant of known.get(jsonField(tool, "name")) ?? []) if (isSame(variant.definition, tool)) return variant;

  const adapted = adapt(tool);
  characters += adapted.text.length;
  if (characters > MOST_CHARACTERS) {
    known.clear();
    characters = adapted.text.length;
  }
  const name = jsonField(adapted.definition, "name");
  known.set(name, [adapted, ...(known.get(name) ?? []).slice(0, MOST_VARIANTS - 1)]);
  return adapted;
}

function adapt(tool: JsonObject): KnownTool {
  const text = stringifyJson({ type: "function", function: tool }, PYTHON_LAYOUT);
  const json = parseJson(text) as JsonObject;
  const value = new Dict(undefined, true, json, TOOL_ORIGIN);
  value.dumped = traced(text, TOOL_ORIGIN);
  return { text, value, definition: jsonField(json, "function") as JsonObject };
}

/** With their keys in the same order. Maps are rare, and count as different. */
function isSame(ours: unknown, theirs: unknown): boolean {
  if (typeof ours !== "object" || typeof theirs !== "object" || !ours || !theirs) return ours === theirs;
  if (Array.isArray(ours)) {
    if (!Array.isArray(theirs) || ours.length !== theirs.length) return false;
    for (let at = 0; at < ours.length; at++) if (!isSame(ours[at], theirs[at])) return false;
    return true;
  }
  if (isWholeFloat(ours)) return isWholeFloat(theirs) && Object.is(ours.valueOf(), theirs.valueOf());
  if (Object.getPrototypeOf(ours) !== Object.prototype || Object.getPrototypeOf(theirs) !== Object.prototype)
    return false;
  const keys = Object.keys(ours);
  let at = 0;
  for (const key in theirs) {
    if (key !== keys[at++]) return false;
    if (!isSame((ours as Record<string, unknown>)[key], (theirs as Record<string, unknown>)[key])) return false;
  }
  return at === keys.length;
}
