import type { ChatEncoder } from "@x/chat-formats";
import { phrase, TOKEN_COLUMNS } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import type { RowView } from "@x/label-debug";
import { dataError } from "../pipeline-error.js";
import { INPUT_OPTIONS, type InputOptions, pathsOf } from "../run/inputs.js";
import type { RowContext } from "../run/job.js";
import { count, type OptionRules, valueThat } from "../run/option-rules.js";
import type { Report } from "../run/report.js";
import { withRun } from "../run/run.js";
import { visitRows } from "../run/run-job.js";
import { CONVERSATION_OPTIONS, type ConversationOptions, openConversationReader } from "../setup/conversations.js";
import { LABEL_OPTIONS, type LabelOptions, openChatEncoder, trainerRows } from "../setup/labels.js";
import { type ChatTemplateOptions, TEMPLATE_OPTIONS } from "../setup/template.js";
import { openTokenizer, TOKENIZER_OPTIONS, type TokenizerOptions } from "../setup/tokenizer.js";

/** Options of `showRows`. */
export interface ShowRowsOptions
  extends InputOptions,
    TokenizerOptions,
    ChatTemplateOptions,
    ConversationOptions,
    LabelOptions {
  /** How many of the first rows to show. Default: 5. */
  readonly count?: number;
  /** The rows to show, counted from 0: numbers, and ranges such as `[10, 12]` that include both ends. */
  readonly rows?: readonly (number | readonly [first: number, last: number])[];
}

const OPTIONS: OptionRules<ShowRowsOptions> = {
  ...INPUT_OPTIONS,
  ...TOKENIZER_OPTIONS,
  ...TEMPLATE_OPTIONS,
  ...CONVERSATION_OPTIONS,
  ...LABEL_OPTIONS,
  count: count(1),
  rows: valueThat(
    (value) => Array.isArray(value) && value.flat().every(Number.isInteger),
    "a list of numbers and ranges",
  ),
};

/**
 * Each token of some rows and whether it is trained, as `tokenprep show` prints them. The rows may be tokenized, or be
 * conversations. `viewsToText` and `viewsToHtml` of `@x/label-debug` take the views.
 */
export function showRows(options: ShowRowsOptions): Promise<Report & { readonly views: readonly RowView[] }> {
  return withRun(OPTIONS, options, async (run) => {
    const { isTokenizedRow, viewRow } = await import("@x/label-debug");
    const tokenizer = await openTokenizer(options, run);
    const reader = await openConversationReader(options);
    const { count = 5, rows = [[0, count - 1]] } = options;
    const ranges = rows.map((range) => (typeof range === "number" ? [range, range] : range));
    const lastWanted = Math.max(...ranges.map(([, last]) => last));
    const views: RowView[] = [];
    let encoder: ChatEncoder | undefined;
    let lastSeen = -1;

    async function tokenize(row: Row, context: RowContext): Promise<Row[]> {
      const conversation = reader.read(row, context);
      encoder ??= await openChatEncoder(tokenizer, options, run);
      return trainerRows(encoder, conversation, context);
    }

    async function visit(row: Row, context: RowContext): Promise<void> {
      const index = context.place.row;
      lastSeen = Math.max(lastSeen, index);
      if (!ranges.some(([first, last]) => index >= first && index <= last)) return;
      const samples = isTokenizedRow(row) ? [withPlainNumbers(row)] : await tokenize(row, context);
      for (const sample of samples) views.push({ title: `row ${index}`, ...viewRow(tokenizer, sample) });
    }

    const input = { ...reader.input, jsonColumns: TOKEN_COLUMNS };
    const report = await visitRows({ input, visit, isDone: () => lastSeen >= lastWanted }, options, run);
    if (views.length > 0) return { ...report, views };
    const reason = lastSeen < 0 ? "there are no rows" : `there is nothing to show; the last row read is ${lastSeen}`;
    throw dataError(phrase`${pathsOf(options.inputs)[0] ?? "inputs"}: ${reason}`);
  });
}

/** The exact parser keeps `1.0` as an object, which token columns have no use for. */
function withPlainNumbers(row: Row): Row {
  return JSON.parse(JSON.stringify(row, (_, value) => (typeof value === "bigint" ? Number(value) : value)));
}
