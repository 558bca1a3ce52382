import { notice, option, phrase, TOKEN_COLUMNS } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import type { RowView } from "@x/label-debug";
import * as v from "valibot";
import type { ChatMapping } from "../chat/chat-mapping.js";
import { sampleToRow } from "../chat/sample.js";
import { pathsOf } from "../inputs/inputs.js";
import { AUDIT_OPTIONS, hasTemplate } from "../options/audit.js";
import { SAMPLE_OPTIONS } from "../options/chat.js";
import { count, isText, kind, SWITCH } from "../options/kinds.js";
import { optional, withDefault } from "../options/option.js";
import { COLOR_OPTIONS } from "../options/printing.js";
import { INPUT_OPTIONS } from "../options/rows.js";
import { dataError, optionError, rowError } from "../pipeline-error.js";
import { defineJob } from "../run/define-job.js";
import type { RowContext } from "../run/mapping.js";
import type { Report } from "../run/report.js";
import { visitRows } from "../run/run-rows.js";
import { loadChat } from "../setup/chat.js";
import { openPictureFiles } from "../setup/pictures.js";
import { openTokenizer } from "../setup/tokenizer.js";

/** Rows counted from 0: numbers, and ranges such as `[10, 12]` that include both ends. */
const RANGES = kind<readonly (number | readonly [first: number, last: number])[]>(
  v.array(v.union([count(0).schema, v.strictTuple([count(0).schema, count(0).schema])])),
  "a list of numbers and ranges",
  { placeholder: "list", parse: parseRanges },
);

const PLAIN_PAIR = notice(
  "plain-pair",
  "the tokenizer has no chat template, so a preference pair is shown as plain text, with EOS after each answer",
);

/**
 * Each token of some rows and whether it is trained, as `tokenprep show` prints them. The rows may be tokenized, or be
 * conversations. `viewsToText` and `viewsToHtml` of `@x/label-debug` take the views.
 */
export const showRows = defineJob({
  name: "show",
  help: "Show each token of some rows, and whether it is trained",
  details: "The rows may be tokenized, or be conversations, which are tokenized as `chat` would.",
  examples: ["tokenprep show train.parquet --tokenizer Qwen/Qwen3-8B --rows 3,10-12"],
  options: {
    count: withDefault(count(1), 5, "how many of the first rows to show", { letter: "n" }),
    rows: optional(RANGES, "the rows to show, counted from 0, such as 3,10-12"),
    paddingSide: AUDIT_OPTIONS.paddingSide,
    ...SAMPLE_OPTIONS,
    ...INPUT_OPTIONS,
  },
  purpose: "other",

  async run(options, run): Promise<Report & { readonly views: readonly RowView[] }> {
    const { isTokenizedRow, viewRow } = await import("@x/label-debug");
    const { chat, loaded } = await loadChat(options, run);
    const reader = chat.createConversationReader(loaded);
    const tokenizer = await openTokenizer(options, run);
    const { count, paddingSide, rows = [[0, count - 1]] } = options;
    const ranges = rows.map((range) => (typeof range === "number" ? [range, range] : range));
    const lastWanted = Math.max(...ranges.map(([, last]) => last));
    const views: RowView[] = [];
    let mapping: ChatMapping | undefined;
    let lastSeen = -1;

    function tokenizedRowsOf(row: Row, context: RowContext): readonly Row[] {
      if (isTokenizedRow(row)) return [row];
      if (!hasTemplate(tokenizer, options) && isPairOfTexts(row)) {
        run.notify(PLAIN_PAIR);
        return [row];
      }
      // Tokenized rows need no template, so `chat` is set up only for the first conversation.
      if (!mapping) {
        mapping = chat.createChatMapping(tokenizer, loaded, openPictureFiles(options));
        for (const found of mapping.encoder.describeTemplate().notices) run.notify(found);
      }
      return mapping.mapRow(row, context).map(sampleToRow);
    }

    function visit(row: Row, context: RowContext): void {
      const index = context.place.row;
      // The rows of a log are numbered as its lines are, and `where` passes over some, so the first few are found by counting.
      const at = options.rows === undefined && (row.log_format ?? options.where) !== undefined ? lastSeen + 1 : index;
      lastSeen = Math.max(lastSeen, at);
      if (!ranges.some(([first, last]) => at >= first && at <= last)) return;
      const samples = tokenizedRowsOf(row, context);
      for (const [at, sample] of samples.entries()) {
        const title = samples.length > 1 ? `row ${index}, sample ${at + 1} of ${samples.length}` : `row ${index}`;
        views.push({ title, ...viewRow(tokenizer, sample, { paddingSide }) });
      }
    }

    const pictures = chat.createPictures(tokenizer, options.pictureFamilies, openPictureFiles(options));
    const input = {
      ...chat.inputForModel(reader.input, pictures),
      jsonColumns: TOKEN_COLUMNS,
      isDone: (): boolean => lastSeen >= lastWanted,
    };
    const report = await visitRows({ input, visit }, options, run);
    if (views.length > 0) return { ...report, views };
    if (lastSeen < 0 && report.dropped.some(({ code }) => code === "not-chosen"))
      throw dataError(phrase`no row passes ${option("where")}`);
    const [dropped] = report.dropped;
    if (dropped?.place)
      throw rowError({ ...dropped, phrase: phrase`the row is dropped: ${dropped.phrase}` }, dropped.place);
    const reason = lastSeen < 0 ? "there are no rows" : `there is nothing to show; the last row read is ${lastSeen}`;
    throw dataError(phrase`${pathsOf(options.inputs)[0] ?? "inputs"}: ${reason}`);
  },

  printOptions: {
    ids: optional(SWITCH, "put (label, id) beside each token"),
    fold: withDefault(SWITCH, true, "shorten long masked stretches", { whenOff: "show long masked stretches whole" }),
    ...COLOR_OPTIONS,
  },
  async print({ views }, { color, ids, fold }): Promise<string> {
    const { viewsToText } = await import("@x/label-debug");
    return viewsToText(views, { color, ids, fold: fold === false ? Number.POSITIVE_INFINITY : undefined });
  },
  display: async ({ views }) => (await import("@x/label-debug")).viewsToHtml(views),
});

function isPairOfTexts({ prompt, chosen, rejected }: Row): boolean {
  return [prompt, chosen, rejected].every(isText);
}

function parseRanges(text: string): [first: number, last: number][] {
  return text.split(",").map((part) => {
    const [, first, last = first] = /^\s*(\d+)(?:\s*-\s*(\d+))?\s*$/.exec(part) ?? [];
    if (Number(first) <= Number(last)) return [Number(first), Number(last)];
    throw optionError("Give numbers and ranges, such as 3,10-12.");
  });
}
