import { isRecord } from "@x/contracts";
import { invalidFile, readJson, readText, TEMPLATE_FOLDER, type TokenizerFiles } from "./tokenizer-files.js";

const DEFAULT_FILE = "chat_template.jinja";
const FILE_SAFE_NAME = /^[^/\\:\p{Cc}]+$/u;

/** The name of the template that a file holds, if it holds one. */
export function templateName(file: string): string | undefined {
  if (file === DEFAULT_FILE) return "default";
  if (!file.startsWith(`${TEMPLATE_FOLDER}/`) || !file.endsWith(".jinja")) return undefined;
  const name = file.slice(TEMPLATE_FOLDER.length + 1, -".jinja".length);
  return FILE_SAFE_NAME.test(name) ? name : undefined;
}

/** As in Python, template files replace whatever `tokenizer_config.json` states. */
export function readChatTemplates(files: TokenizerFiles, stated: unknown): Record<string, string> {
  const fromFiles = Object.keys(files).flatMap((file) => {
    const name = templateName(file);
    const template = name && readText(files, file);
    return template === undefined ? [] : [[name, template]];
  });
  if (fromFiles.length > 0) return Object.fromEntries(fromFiles);

  const templates = stated ?? readJson(files, "chat_template.json")?.chat_template ?? {};
  if (typeof templates === "string") return { default: templates };
  const entries = Array.isArray(templates)
    ? templates.map((entry) => [entry?.name, entry?.template])
    : isRecord(templates)
      ? Object.entries(templates)
      : undefined;
  if (entries?.flat().every((part) => typeof part === "string")) return Object.fromEntries(entries);
  throw invalidFile("chat_template", "must be a string, or a list of objects with a name and a template.");
}

export function writeChatTemplates(templates: Readonly<Record<string, string>>): Record<string, string> {
  const files = Object.entries(templates).map(([name, template]) => {
    if (!FILE_SAFE_NAME.test(name)) throw invalidFile("chat_template", `has a name that no file can have: ${name}`);
    return [name === "default" ? DEFAULT_FILE : `${TEMPLATE_FOLDER}/${name}.jinja`, template];
  });
  return Object.fromEntries(files);
}
