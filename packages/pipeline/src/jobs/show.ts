import { notice, phrase, TOKEN_COLUMNS } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import type { QaRowOptions, RowView } from "@x/label-debug";
import type { Tokenizer } from "@x/tokenizer-adapter";
import { INPUT_OPTIONS, type InputOptions, pathsOf } from "../inputs/inputs.js";
import { dataError } from "../pipeline-error.js";
import type { RowContext, RowJob } from "../run/job.js";
import { choice, count, isText, type OptionRules, valueThat } from "../run/option-rules.js";
import type { Report } from "../run/report.js";
import { withRun } from "../run/run.js";
import { visitRows } from "../run/run-job.js";
import { CONVERSATION_OPTIONS, type ConversationOptions, openConversationReader } from "../setup/conversations.js";
import { LABEL_OPTIONS, type LabelOptions } from "../setup/labels.js";
import { PICTURE_OPTIONS, type PictureOptions } from "../setup/pictures.js";
import { type ChatTemplateOptions, TEMPLATE_OPTIONS } from "../setup/template.js";
import { openTokenizer, TOKENIZER_OPTIONS, type TokenizerOptions } from "../setup/tokenizer.js";
import { CHAT, type ChatOptions } from "./chat.js";

/** Options of `showRows`. */
export interface ShowRowsOptions
  extends InputOptions,
    TokenizerOptions,
    ChatTemplateOptions,
    ConversationOptions,
    PictureOptions,
    LabelOptions,
    QaRowOptions {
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
  ...PICTURE_OPTIONS,
  ...LABEL_OPTIONS,
  count: count(1),
  paddingSide: choice("left", "right"),
  rows: valueThat(
    (value) => Array.isArray(value) && value.flat().every(Number.isInteger),
    "a list of numbers and ranges",
  ),
};

const PLAIN_PAIR = notice(
  "plain-pair",
  "the tokenizer has no chat template, so a preference pair is shown as plain text, with EOS after each answer",
);

/**
 * Each token of some rows and whether it is trained, as `tokenprep show` prints them. The rows may be tokenized, or be
 * conversations. `viewsToText` and `viewsToHtml` of `@x/label-debug` take the views.
 */
export function showRows(options: ShowRowsOptions): Promise<Report & { readonly views: readonly RowView[] }> {
  return withRun(OPTIONS, options, async (run) => {
    const { isTokenizedRow, viewRow } = await import("@x/label-debug");
    const tokenizer = await openTokenizer(options, run);
    const reader = await openConversationReader(options);
    const hasTemplate = options.template !== undefined || tokenizer.config.chatTemplates.default !== undefined;
    const { count = 5, rows = [[0, count - 1]] } = options;
    const ranges = rows.map((range) => (typeof range === "number" ? [range, range] : range));
    const lastWanted = Math.max(...ranges.map(([, last]) => last));
    const views: RowView[] = [];
    let chat: RowJob | undefined;
    let lastSeen = -1;

    async function samplesOf(row: Row, context: RowContext): Promise<readonly Row[]> {
      if (isTokenizedRow(row)) return [row];
      if (!hasTemplate && isPairOfTexts(row)) {
        run.notify(PLAIN_PAIR);
        return [row];
      }
      // Tokenized rows need no template, so `chat` is set up only for the first conversation.
      chat ??= await CHAT.setUp(withLoadedTokenizer(options, tokenizer), run);
      return [await chat.run(row, context)].flat();
    }

    async function visit(row: Row, context: RowContext): Promise<void> {
      const index = context.place.row;
      lastSeen = Math.max(lastSeen, index);
      if (!ranges.some(([first, last]) => index >= first && index <= last)) return;
      for (const sample of await samplesOf(row, context)) {
        views.push({ title: `row ${index}`, ...viewRow(tokenizer, sample, options) });
      }
    }

    const input = { ...reader.input, jsonColumns: TOKEN_COLUMNS };
    const report = await visitRows({ input, visit, isDone: () => lastSeen >= lastWanted }, options, run);
    if (views.length > 0) return { ...report, views };
    const reason = lastSeen < 0 ? "there are no rows" : `there is nothing to show; the last row read is ${lastSeen}`;
    throw dataError(phrase`${pathsOf(options.inputs)[0] ?? "inputs"}: ${reason}`);
  });
}

function isPairOfTexts({ prompt, chosen, rejected }: Row): boolean {
  return [prompt, chosen, rejected].every(isText);
}

/** The options without those that have made the tokenizer, which must not be applied twice. */
function withLoadedTokenizer(options: ShowRowsOptions, tokenizer: Tokenizer): ChatOptions {
  const others = Object.entries(options).filter(([name]) => !(name in TOKENIZER_OPTIONS));
  return { ...Object.fromEntries(others), inputs: options.inputs, tokenizer };
}
