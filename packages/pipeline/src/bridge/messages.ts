// What is sent to Python: one line of exact JSON each.
import { inspect } from "node:util";
import { isWholeFloat, type JsonValue, type Problem, stringifyExactJson } from "@x/contracts";
import { problemOf } from "../pipeline-error.js";
import { terminalSafe } from "../text.js";
import { keywordOf } from "./keywords.js";

export function toLine(message: object): string {
  return `${toJson(message)}\n`;
}

function toJson(value: unknown): string {
  if (value === undefined || typeof value === "function") return "null";
  if (typeof value !== "object" || value === null || isWholeFloat(value)) return stringifyExactJson(value as JsonValue);
  // Ids are most of what is sent, and are written much faster in one call.
  if (value instanceof Int32Array || value instanceof Int8Array) return `[${value.join()}]`;
  if (value instanceof RegExp) return toJson(value.source);
  if (value instanceof Uint8Array) return toJson({ $bytes: Buffer.from(value).toString("base64") });
  if (Array.isArray(value) || value instanceof Set || ArrayBuffer.isView(value))
    return `[${Array.from(value as Iterable<unknown>, toJson).join()}]`;
  const entries = (value instanceof Map ? [...value] : Object.entries(value)).filter(([, item]) => item !== undefined);
  return `{${entries.map(([key, item]) => `${toJson(String(key))}:${toJson(item)}`).join()}}`;
}

/** A notice or an error, once its message names Python's keywords. Python prints it, so it is safe for a terminal. */
export function describeProblem({ code, message, place, option, rows }: Problem & { readonly rows?: number }): object {
  return { code, message: terminalSafe(message), place, option: option && keywordOf(option), rows };
}

export function describeError(error: unknown): object {
  const problem = problemOf(error);
  if (problem) return describeProblem(problem);
  if (error instanceof Error && "syscall" in error) return { code: "system", message: terminalSafe(error.message) };
  return {
    code: "fault",
    message: `tokenprep failed through a fault of its own. Please report this:\n${inspect(error)}`,
  };
}
