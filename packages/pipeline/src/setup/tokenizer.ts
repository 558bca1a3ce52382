// Loads a job's tokenizer on the main thread, and hands it to the workers.
import { isProblem, notice, option, phrase } from "@x/contracts";
import type { PretrainedTokenizer, Tokenizer, TokenizerSnapshot } from "@x/tokenizer-adapter";
import type { TemplateOptions } from "../options/chat.js";
import { isText } from "../options/kinds.js";
import type { TokenizerOptions } from "../options/tokenizer.js";
import { saveOnSuccess } from "../outputs/saved-tokenizer.js";
import { optionError } from "../pipeline-error.js";
import type { JobThread } from "../run/mapping.js";
import { readTemplate } from "./template.js";

/** The tokenizer that the options and the environment's `EOS_TOKEN` and its like ask for. */
export async function openTokenizer(
  options: TokenizerOptions & Pick<TemplateOptions, "template" | "var"> & { readonly responseTemplate?: boolean },
  thread: JobThread,
): Promise<Tokenizer> {
  const { changeTokens, pretrained } = await import("../chat/special-tokens.js");
  const { tokenizer, notices } = changeTokens(await loadSource(options, thread), options, process.env);
  for (const found of notices) thread.notify(found);
  if (options.saveTokenizer === undefined || !thread.onSuccess) return tokenizer;

  let saved = pretrained(tokenizer);
  // A model must be served with the template that it was trained with.
  if (options.template) {
    const { createChatTemplate } = await import("@x/chat-formats");
    saved = saved.withChatTemplate(createChatTemplate({ tokenizer, template: readTemplate(options.template) }).source);
  }
  const lacksOne = saved.responseTemplate === undefined && saved.config.chatTemplates.default !== undefined;
  if (lacksOne || options.responseTemplate) saved = await withResponseTemplate(saved, options, thread);
  await saveOnSuccess(saved, options, thread);
  return tokenizer;
}

/** A template that has none is no reason to refuse the run, which may not use the template at all. */
async function withResponseTemplate(
  tokenizer: PretrainedTokenizer,
  { var: variables }: Pick<TemplateOptions, "var">,
  thread: JobThread,
): Promise<PretrainedTokenizer> {
  const { createChatEncoder } = await import("@x/chat-formats");
  try {
    const { template, notices } = createChatEncoder(tokenizer, { variables }).responseTemplate();
    for (const found of notices) thread.notify(found);
    return tokenizer.withResponseTemplate(template);
  } catch (error) {
    if (!isProblem(error)) throw error;
    thread.notify(
      notice("no-response-template", phrase`the tokenizer is saved without a response_template: ${error.phrase}`),
    );
    return tokenizer;
  }
}

/** The tokenizer as its files have it. */
export async function openSourceTokenizer(options: TokenizerOptions, thread: JobThread): Promise<PretrainedTokenizer> {
  const { pretrained } = await import("../chat/special-tokens.js");
  const tokenizer = pretrained(await loadSource(options, thread));
  for (const found of tokenizer.notices) thread.notify(found);
  return tokenizer;
}

/** Whether the job has a tokenizer, on any thread. */
export function hasTokenizer({ tokenizer }: TokenizerOptions, thread: JobThread): boolean {
  return (tokenizer ?? thread.received("tokenizer")) !== undefined;
}

/** What a worker makes its tokenizer from. An app's own tokenizer has functions, which keeps the job on one thread. */
type HandedTokenizer = { snapshot: TokenizerSnapshot; restored?: Tokenizer } | { own: Tokenizer };

async function loadSource(options: TokenizerOptions, thread: JobThread): Promise<Tokenizer> {
  const { tokenizer, revision, followConfig, splitPattern } = options;
  const handed = thread.received<HandedTokenizer>("tokenizer");
  if (handed && "snapshot" in handed) {
    // A worker's later loops get the same object, and so a tokenizer whose cache is warm.
    handed.restored ??= (await import("@x/tokenizer-adapter")).restoreTokenizer(handed.snapshot);
    return handed.restored;
  }

  if (!tokenizer) {
    throw optionError(phrase`give ${option("tokenizer")}: a model's name on the hub, a folder or a tokenizer.json`);
  }
  const { loadTokenizer } = await import("@x/tokenizer-adapter/node");
  const isName = isText(tokenizer) || tokenizer instanceof URL;
  const source = isName ? await loadTokenizer(tokenizer, { revision, followConfig, splitPattern }) : tokenizer;
  thread.handOver(
    "tokenizer",
    (): HandedTokenizer =>
      "toSnapshot" in source ? { snapshot: (source as PretrainedTokenizer).toSnapshot() } : { own: source },
  );
  return source;
}
