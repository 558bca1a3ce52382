// The entry for browsers: the work of `chat` on each row, and the options that describe it.
import { type Notice, phrase, quote } from "@x/contracts";
import { pictureSize } from "@x/dataset-io/web";
import type { Tokenizer } from "@x/tokenizer-adapter";
import { type ChatMapping, createChatMapping } from "./chat/chat-mapping.js";
import type { LoadedOptions } from "./chat/conversations.js";
import type { PictureFiles } from "./chat/pictures.js";
import type { Sample } from "./chat/sample.js";
import { LOG_OPTIONS, SAMPLE_OPTIONS } from "./options/chat.js";
import { isText } from "./options/kinds.js";
import { settleOptions, without } from "./options/option.js";
import { TOKENIZER_OPTIONS } from "./options/tokenizer.js";
import { optionError, PipelineError, problemOf } from "./pipeline-error.js";
import { RowNotes } from "./run/report.js";

export { type Sample, sampleToRow } from "./chat/sample.js";
export { changeTokens } from "./chat/special-tokens.js";
export { describeSplits } from "./chat/split-rows.js";
export { CHAT_OPTIONS } from "./options/chat.js";
export { describeOption, type Option } from "./options/option.js";
export { hyphenate, shellWord, spellFlag } from "./options/spelling.js";
export { PipelineError } from "./pipeline-error.js";

/** Options of `createChatMapper`: those of `prepareChat` that decide a row's samples. `template` is a name or Jinja text. */
export type ChatMapperOptions = Omit<
  LoadedOptions,
  keyof typeof TOKENIZER_OPTIONS | "imageRoot" | "limit" | "usedColumns"
>;

/** Turns rows into samples, exactly as `tokenprep chat` does. */
export interface ChatMapper extends Pick<ChatMapping, "encoder"> {
  /** A row that is dropped gives no samples, and its last notice says why. It throws for a row that is refused. */
  map(row: Readonly<Record<string, unknown>>): {
    readonly samples: readonly Sample[];
    readonly notices: readonly Notice[];
    /** What the row adds to the `counts` of a report, such as `tokens`. */
    readonly counts: Readonly<Record<string, number>>;
  };
}

const MAPPER_OPTIONS = without(SAMPLE_OPTIONS, { ...TOKENIZER_OPTIONS, ...LOG_OPTIONS, imageRoot: true, limit: true });

/** A page cannot open a path, and it fetches no row's URL, so only the pictures that a row holds itself are measured. */
const HELD_PICTURES: PictureFiles = {
  find(source): Uint8Array {
    if (!isText(source)) return source;
    const header = /^data:[^,]*;base64,/.exec(source);
    if (header) return Uint8Array.from(atob(source.slice(header[0].length)), (byte) => byte.charCodeAt(0));
    const remedy = "A page reads only pictures that are inside the dataset; the command also reads files";
    throw new PipelineError("unsupported-content", phrase`the picture ${quote(source)} is not in the row. ${remedy}`);
  },
  sizeOf: (found) => pictureSize(found as Uint8Array),
  nameOf: (path) => path,
};

/**
 * The work of `tokenprep chat` on each row, without files or threads.
 *
 * @example
 * const { samples, notices } = createChatMapper(tokenizer, { maxLength: 512 }).map({ instruction: "Hi", output: "Hello" });
 */
export function createChatMapper(tokenizer: Tokenizer, options: ChatMapperOptions = {}): ChatMapper {
  const { formats, tools, ...settled } = settleOptions(MAPPER_OPTIONS, options);
  if (isText(formats)) throw optionError("a page loads no module of formats. Give the formats themselves");
  if (isText(tools)) throw optionError("a page reads no file of tools. Give the tools themselves");
  const { encoder, input, mapRow } = createChatMapping(tokenizer, { ...settled, formats, tools }, HELD_PICTURES);
  return {
    encoder,
    map(row): ReturnType<ChatMapper["map"]> {
      const notes = new RowNotes({ file: "", row: 0 });
      let samples: Sample[] = [];
      try {
        if (input.where?.(row, notes) !== false) samples = mapRow(row, notes);
      } catch (error) {
        const problem = problemOf(error);
        if (!problem || !notes.dropsFor(problem)) throw error;
      }
      const counts: Record<string, number> = {};
      for (const [name, amount] of notes.counts) counts[name] = (counts[name] ?? 0) + amount;
      return { samples, counts, notices: [...notes.notices, ...(samples.length === 0 ? [notes.dropReason] : [])] };
    },
  };
}
