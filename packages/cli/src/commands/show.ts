import type { RowView } from "@x/label-debug";
import { type Command, InvalidArgumentError } from "commander";
import {
  addColorFlags,
  addReadFlags,
  type CliCommand,
  type ColorFlags,
  consumeRows,
  dataError,
  integerFrom,
  printWarning,
  type Row,
  type RowContext,
  type RowFlags,
  usesColor,
} from "../frame/index.js";
import { addTokenizerFlags, loadFlaggedTokenizer, type TokenizerFlags } from "../tokenizer-flags.js";
import { addFormatFlags, type FormatFlags, loadConversationReader } from "./chat/format-flags.js";
import { addLabelFlags, type LabelFlags, loadChatEncoder, trainerRows } from "./chat/label-flags.js";
import { addTemplateFlags, type TemplateFlags } from "./chat/template-flags.js";
import { TOKEN_COLUMNS } from "./token-columns.js";

type Range = readonly [first: number, last: number];

interface ShowFlags extends RowFlags, TokenizerFlags, TemplateFlags, FormatFlags, LabelFlags, ColorFlags {
  readonly count: number;
  readonly rows?: readonly Range[];
  readonly ids?: boolean;
  readonly fold: boolean;
}

/** `tokenprep show`. */
export const show: CliCommand<ShowFlags> = {
  name: "show",
  summary: "Show each token of some rows, and whether it is trained",
  details: "The rows may be tokenized, or be conversations, which are tokenized as `chat` would.",
  examples: ["tokenprep show train.parquet --tokenizer Qwen/Qwen3-8B --rows 3,10-12"],

  addFlags(command: Command): void {
    command
      .argument("<input>", "a dataset file or folder, or - for standard input")
      .option("-n, --count <n>", "how many of the first rows to show", integerFrom(1), 5)
      .option("--rows <list>", "the rows to show, counted from 0, such as 3,10-12", parseRanges)
      .option("--ids", "put (label, id) beside each token")
      .option("--no-fold", "show long masked stretches whole");
    addColorFlags(command);
    addTokenizerFlags(command);
    addTemplateFlags(command);
    addFormatFlags(command);
    addLabelFlags(command);
    addReadFlags(command);
  },

  async run(inputs: string[], flags: ShowFlags): Promise<void> {
    const { parseJson } = await import("@x/chat-formats");
    const { isTokenizedRow, viewRow, viewsToText } = await import("@x/label-debug");
    const tokenizer = await loadFlaggedTokenizer(flags);
    const reader = await loadConversationReader(flags);
    tokenizer.warnings.forEach(printWarning);
    const { rows: ranges = [[0, flags.count - 1]] } = flags;
    const lastWanted = Math.max(...ranges.map(([, last]) => last));
    const views: RowView[] = [];
    let encoder: ReturnType<typeof loadChatEncoder> | undefined;
    let lastSeen = -1;

    async function tokenize(row: Row, context: RowContext): Promise<Row[]> {
      const conversation = reader.read(row, context);
      encoder ??= loadChatEncoder(tokenizer, flags);
      return trainerRows(await encoder, conversation, context);
    }

    await consumeRows(inputs, flags, {
      input: { parse: parseJson, jsonColumns: TOKEN_COLUMNS },
      async take(row, context): Promise<void> {
        const index = context.place.row;
        lastSeen = Math.max(lastSeen, index);
        if (!ranges.some(([first, last]) => index >= first && index <= last)) return;
        const samples = isTokenizedRow(row) ? [withPlainNumbers(row)] : await tokenize(row, context);
        for (const sample of samples) views.push({ title: `row ${index}`, ...viewRow(tokenizer, sample) });
      },
      isDone: () => lastSeen >= lastWanted,
    });
    if (views.length === 0)
      throw dataError(
        `${inputs[0]}: ${lastSeen < 0 ? "there are no rows" : `there is nothing to show; the last row read is ${lastSeen}`}`,
      );
    const options = {
      color: usesColor(flags),
      ids: flags.ids,
      fold: flags.fold ? undefined : Number.POSITIVE_INFINITY,
    };
    process.stdout.write(`${viewsToText(views, options)}\n`);
  },
};

/** The exact parser keeps `1.0` as an object, which token columns have no use for. */
function withPlainNumbers(row: Row): Row {
  return JSON.parse(JSON.stringify(row, (_, value) => (typeof value === "bigint" ? Number(value) : value)));
}

function parseRanges(text: string): Range[] {
  return text.split(",").map((part) => {
    const [, first, last = first] = /^\s*(\d+)(?:\s*-\s*(\d+))?\s*$/.exec(part) ?? [];
    if (Number(first) <= Number(last)) return [Number(first), Number(last)];
    throw new InvalidArgumentError("Give numbers and ranges, such as 3,10-12.");
  });
}
