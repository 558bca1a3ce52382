import { existsSync } from "node:fs";
import { phrase } from "@x/contracts";
import { dataError } from "../pipeline-error.js";
import { readTextFile } from "./read-text-file.js";

/** The text of a template's file. A template's name, or Jinja text, is given back as it is. */
export function readTemplate(name: string): string {
  const isNameOrText = /^[\w-]+$|\{[{%]/.test(name);
  if (isNameOrText && !existsSync(name)) return name;
  const text = readTextFile(name);
  if (!/\.json$/i.test(name)) return text;
  try {
    const template: unknown = JSON.parse(text).chat_template;
    if (typeof template === "string") return template;
  } catch {
    // The message below covers this too.
  }
  throw dataError(phrase`${name} is not JSON with one "chat_template". Give a Jinja file`);
}
