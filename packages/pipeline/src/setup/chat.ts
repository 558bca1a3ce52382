// Reads the files that the options of a conversation's job name: the template, and a module of formats.
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { DatasetFormat } from "@x/chat-formats";
import { option, phrase } from "@x/contracts";
import type { ChatMapping } from "../chat/chat-mapping.js";
import type { LoadedOptions } from "../chat/conversations.js";
import { parseTools } from "../chat/tools-option.js";
import { areFormats, type ChatOptions, timeOf, usesPairMasks } from "../options/chat.js";
import { isText } from "../options/kinds.js";
import { optionError } from "../pipeline-error.js";
import type { JobThread } from "../run/mapping.js";
import { openPictureFiles } from "./pictures.js";
import { readTextFile } from "./read-text-file.js";
import { readTemplate } from "./template.js";
import { openTokenizer } from "./tokenizer.js";

type Chat = typeof import("../chat/index.js");

/** The code of `../chat`, and the options as that takes them. */
export async function loadChat(
  options: ChatOptions,
  thread: JobThread,
): Promise<{ chat: Chat; loaded: LoadedOptions }> {
  const { template, formats, tools } = options;
  // All threads print one time.
  const now = thread.received<number>("now") ?? timeOf(options.now ?? new Date());
  thread.handOver("now", () => now);
  const loaded = {
    ...options,
    now: new Date(now),
    pairMasks: usesPairMasks(options),
    template: template === undefined ? undefined : readTemplate(template),
    formats: isText(formats) ? await importFormats(formats) : formats,
    tools: isText(tools) ? parseTools(readTextFile(tools)) : tools,
  };
  return { chat: await import("../chat/index.js"), loaded };
}

/** The mapping of `chat`, with its tokenizer loaded and its template's notices told. */
export async function openChatMapping(
  options: ChatOptions & Pick<LoadedOptions, "usedColumns">,
  thread: JobThread,
): Promise<ChatMapping> {
  const { chat, loaded } = await loadChat(options, thread);
  const files = openPictureFiles(options);
  // A wrong way to read rows is refused before a tokenizer is downloaded.
  chat.createConversationReader(loaded);
  const mapping = chat.createChatMapping(await openTokenizer(options, thread), { ...loaded, pooled: true }, files);
  for (const found of mapping.encoder.describeTemplate().notices) thread.notify(found);
  return mapping;
}

async function importFormats(path: string): Promise<DatasetFormat[]> {
  const module = await import(pathToFileURL(resolve(path)).href).catch((error: Error) => {
    throw optionError(phrase`${option("formats", path)} cannot be loaded: ${error.message}`);
  });
  const formats: unknown = [module.default].flat();
  if (areFormats(formats)) return formats;
  throw optionError(
    phrase`${option("formats", path)} must export, as its default, formats that have a name and columns`,
  );
}
