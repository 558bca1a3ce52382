import { isMainThread } from "node:worker_threads";
import type { CodeBlock } from "@x/codegeex-tokenizer";
import type { Command } from "commander";
import {
  addOutputFlag,
  addReadFlags,
  type CliCommand,
  formatCount,
  integerFrom,
  type Row,
  type RowFlags,
  type RowJob,
} from "../../frame/index.js";
import { addCodeFlags, type CodeFlags, loadCodeTokenizer } from "./code-flags.js";
import { addSourceInputFlags, codeOf, type SourceInputFlags, sourceInput } from "./find-sources.js";

interface EncodeFlags extends RowFlags, CodeFlags, SourceInputFlags {
  readonly blockLength?: number;
  readonly saveTokenizer?: string;
}

const toRow = ({ ids, attentionMask }: CodeBlock): Row => ({ input_ids: ids, attention_mask: attentionMask });

/** `tokenprep code encode`. */
export const codeEncode: CliCommand<EncodeFlags> = {
  name: "code encode",
  summary: "Turn source code into CodeGeeX's ids",
  examples: ["tokenprep code encode src/ --block-length 2048 -o blocks.arrow"],

  addFlags(command: Command): void {
    command.argument("<inputs...>", "source files and folders, or dataset files");
    addCodeFlags(command);
    addSourceInputFlags(command);
    command
      .option("--block-length <n>", "join the files, each with an EOS, into blocks of this many tokens", integerFrom(1))
      .option("--save-tokenizer <folder>", "also save a folder that Python loads with the same ids");
    addReadFlags(command);
    addOutputFlag(command);
  },

  async createJob(flags: EncodeFlags): Promise<RowJob> {
    const { createBlockJoiner } = await import("@x/codegeex-tokenizer");
    const { saveTokenizer } = await import("@x/tokenizer-adapter/node");
    const { tokenizer } = await loadCodeTokenizer(flags);
    if (flags.saveTokenizer !== undefined && isMainThread) await saveTokenizer(tokenizer, flags.saveTokenizer);
    const joiner =
      flags.blockLength === undefined ? undefined : createBlockJoiner(tokenizer, { blockLength: flags.blockLength });
    return {
      input: sourceInput(flags),
      types: { input_ids: { list: "int32" }, attention_mask: { list: "int8" } },
      stage: joiner && {
        push: (row) => joiner.push(row.input_ids as Int32Array).map(toRow),
        end: () => joiner.end().map(toRow),
      },
      run(row, { count }): Row {
        const ids = tokenizer.encodeCode(codeOf(row, flags));
        count("tokens", ids.length);
        return { input_ids: ids };
      },
      summarize: (counts) => [formatCount(counts.get("tokens"), "token")],
    };
  },
};
