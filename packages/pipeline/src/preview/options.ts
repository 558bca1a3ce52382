// Which of a job's options make sense where there is one file, no disk and no output.
import type { Tokenizer } from "@x/tokenizer-adapter";
import type { LoadedOptions } from "../chat/conversations.js";
import { changeTokens } from "../chat/special-tokens.js";
import { parseTools } from "../chat/tools-option.js";
import { AUDIT_OPTIONS } from "../options/audit.js";
import { CHAT_OPTIONS, PACK_OPTIONS, PARSE_OPTIONS, type SampleOptions, TRAINER_OPTIONS } from "../options/chat.js";
import { isText } from "../options/kinds.js";
import { type OptionTable, settleOptions, without } from "../options/option.js";
import { ROW_OPTIONS } from "../options/rows.js";
import { TOKEN_OPTIONS, TOKENIZER_OPTIONS } from "../options/tokenizer.js";
import { optionError } from "../pipeline-error.js";

/** In a preview these hold the file's text, where the command takes its path. */
const HELD_FILES = ["template", "tools"];
const { encoding: _, ...OF_FILES } = { ...ROW_OPTIONS, ...PACK_OPTIONS, ...TRAINER_OPTIONS };

function withoutPaths(table: OptionTable): OptionTable {
  return Object.fromEntries(Object.entries(table).filter(([name, { path }]) => !path || HELD_FILES.includes(name)));
}

/** The options that say how a tokenizer is loaded. They go to `fetchTokenizer`, and no preview takes them. */
export const LOADING_OPTIONS: OptionTable = withoutPaths(without(TOKENIZER_OPTIONS, TOKEN_OPTIONS));

const previewed = (table: OptionTable): OptionTable =>
  withoutPaths(without(table, { ...OF_FILES, ...LOADING_OPTIONS }));

/** The declarations of the options that each preview takes. One that two jobs share is the same object in both. */
export const PREVIEW_OPTIONS: Readonly<Record<"chat" | "audit" | "parse", OptionTable>> = {
  chat: previewed(CHAT_OPTIONS),
  audit: previewed(AUDIT_OPTIONS),
  parse: previewed(PARSE_OPTIONS),
};

/** The options of a preview: those of its job, less files. `template` and `tools` may be the text of theirs. */
export type PreviewOptions<Options = SampleOptions> = Omit<
  Options,
  keyof typeof OF_FILES | "html" | "imageRoot" | Exclude<keyof typeof TOKENIZER_OPTIONS, keyof typeof TOKEN_OPTIONS>
> & { readonly encoding?: string };

/** Checks the options, and does what a job does before its mapping is set up. */
export function loadPreview(
  table: OptionTable,
  source: Tokenizer,
  given: object,
): ReturnType<typeof changeTokens> & { options: LoadedOptions & { readonly encoding?: string } } {
  const { formats, ...others } = given as SampleOptions;
  if (isText(formats)) throw optionError("a page loads no module of formats. Give the formats themselves");
  const { tools, ...settled } = settleOptions(table, others) as SampleOptions;
  const options = { ...settled, formats, tools: isText(tools) ? parseTools(tools) : tools };
  return { ...changeTokens(source, options), options };
}
