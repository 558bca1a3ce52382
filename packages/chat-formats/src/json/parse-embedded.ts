import { type JsonValue, phrase } from "@x/contracts";
import { ChatError } from "../chat-error.js";
import { parseJson } from "./json.js";

const PYTHON_WORDS: Readonly<Record<string, string>> = { True: "true", False: "false", None: "null" };
const PYTHON_ESCAPE = /\\(?:x([\da-fA-F]{2})|U(00[01][\da-fA-F]{5})|(.))|"/gs;

/** Parses JSON that a row holds as text, or Python's `repr` of the same, which pandas and Hermes data hold. */
export function parseEmbedded(text: string, what: string): JsonValue {
  try {
    return parseJson(text);
  } catch (error) {
    try {
      return parseJson(pythonLiteralToJson(text));
    } catch {
      const { code, message } = error as ChatError;
      throw new ChatError(code, phrase`${what}: ${message}`, { cause: error });
    }
  }
}

function pythonLiteralToJson(text: string): string {
  const opening = /["']|\b(?:True|False|None)\b/g;
  let json = "";
  let done = 0;
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    const [token] = match;
    json += text.slice(done, match.index);
    done = opening.lastIndex;
    if (token.length > 1) {
      json += PYTHON_WORDS[token];
      continue;
    }
    let end = done;
    while (end < text.length && text[end] !== token) end += text[end] === "\\" ? 2 : 1;
    if (end >= text.length) return text;
    json += `"${text.slice(done, end).replace(PYTHON_ESCAPE, toJsonEscape)}"`;
    done = opening.lastIndex = end + 1;
  }
  return json + text.slice(done);
}

function toJsonEscape(found: string, byte?: string, codePoint?: string, character?: string): string {
  if (byte) return `\\u00${byte}`;
  if (codePoint) return String.fromCodePoint(Number.parseInt(codePoint, 16));
  if (character === "'") return "'";
  return found === '"' ? '\\"' : found;
}
