// Learns a pattern from a few marked texts, and finds its spans in many. Rows count spans in code points, as Python and
// the labelling tools do; the library counts UTF-16 units.
import { isRecord, notice, option, phrase, quote } from "@x/contracts";
import {
  type BatchOptions,
  type InputFile,
  type RawBatch,
  type RawRow,
  type Row,
  readLines,
  readRows,
} from "@x/dataset-io";
import type { Extractor, MarkedText } from "@x/regex-synth";
import { SWITCH, TEXT, TEXTS } from "../../options/kinds.js";
import { type Given, notRequired, optional, type Settled, settleOptions, withDefault } from "../../options/option.js";
import { inputsThatAre, ROW_OPTIONS } from "../../options/rows.js";
import { dataError, optionError } from "../../pipeline-error.js";
import { textColumn } from "../../run/columns.js";
import { defineJob } from "../../run/define-job.js";
import type { Mapping } from "../../run/mapping.js";
import { emptyTally, type Report, toReport } from "../../run/report.js";
import { runRows } from "../../run/run-rows.js";
import { formatCount, terminalSafe } from "../../text.js";
import { LIST_WARNING, openSpeller, SPELLING_OPTIONS } from "./patterns.js";

const LEARN_OPTIONS = {
  mark: optional(TEXTS, "a text with {{ and }} around each span"),
  marked: optional(TEXT, "rows of such texts, or of texts with spans: [[start, end]]", { path: "read" }),
  column: withDefault(TEXT, "text", "the column of the text", { placeholder: "name" }),
};

const OPTIONS = {
  ...LEARN_OPTIONS,
  pattern: optional(TEXT, "search with this pattern, for JavaScript's u flag, and learn none", {
    placeholder: "pattern",
  }),
  delimited: optional(TEXT, "with a pattern: count the rows where only this wider one finds something", {
    placeholder: "pattern",
  }),
  lines: optional(SWITCH, "the inputs are plain text, such as logs, and each line is a row"),
  dialect: SPELLING_OPTIONS.dialect,
  ...ROW_OPTIONS,
  inputs: notRequired(inputsThatAre("files or folders of rows to search, or - for standard input")),
};

const BATCH_LINES = 512;
const IS_LIST = notice("only-a-list", `The pattern is ${LIST_WARNING}. Check that every span is marked.`);
const UNMATCHED = notice(
  "delimiters-without-match",
  "the text has the marks' delimiters and no match; if it holds a value, mark it too",
);

/**
 * Writes each row's `matches` and their `spans`, as `tokenprep regex extract` does. The report has the `pattern`. It
 * counts `matches`, and as `unmatched` the rows that have the marks' delimiters and no match.
 */
export const extractSpans = defineJob({
  name: "regex extract",
  help: "Learn a pattern from marked spans, and find more of them",
  details:
    "Mark every span in a few texts. With no inputs, the pattern is printed. With inputs, their matches are written.",
  examples: [
    "tokenprep regex extract --mark 'from {{10.0.0.7}} to 10.0.0.9' --mark 'sent from {{172.16.4.20}}'",
    "tokenprep regex extract app.log --lines --marked marked.jsonl -o found.jsonl",
  ],
  options: OPTIONS,
  purpose: "other",
  map: mapMatches,

  async run(options, run): Promise<Report & { readonly pattern: string }> {
    const { inputs, dialect, mark, marked, column } = options;
    if (inputs === undefined && options.output !== undefined)
      throw optionError(phrase`${option("output")} needs inputs to search`);
    if (options.pattern !== undefined && (mark ?? marked ?? dialect) !== undefined) {
      throw optionError(
        phrase`${option("pattern")} does not go with ${option("mark")}, ${option("marked")} or ${option("dialect")}`,
      );
    }
    if (options.delimited !== undefined && options.pattern === undefined)
      throw optionError(phrase`${option("delimited")} needs ${option("pattern")}`);
    const { pattern, delimited, isList } =
      options.pattern === undefined
        ? await learnExtractor({ mark, marked, column })
        : { pattern: options.pattern, delimited: options.delimited, isList: false };
    if (isList) run.notify(IS_LIST);
    const spelt = dialect ? (await openSpeller({ dialect }))(pattern).pattern : pattern;
    if (inputs === undefined) return { ...toReport(emptyTally(), 0, run), pattern: spelt };
    const search = { ...options, inputs, pattern, delimited };
    return { ...(await runRows(await mapMatches(search), search, run, { workerOptions: search })), pattern: spelt };
  },

  closingLines: ({ pattern, counts: { matches = 0 } }, { inputs }) =>
    inputs === undefined ? [] : [`Pattern: ${pattern}`, `${formatCount(matches, "span")} found`],
  print: ({ pattern }, { inputs }) => (inputs === undefined ? terminalSafe(pattern) : ""),
});

/**
 * The pattern that `tokenprep regex extract` prints.
 *
 * @example
 * const { pattern } = await learnExtractor({ mark: ["from {{10.0.0.7}} to 10.0.0.9", "sent from {{172.16.4.20}}"] });
 * await extractSpans({ pattern, inputs: "logs.jsonl", output: "sources.jsonl" });
 */
export async function learnExtractor(options: Given<typeof LEARN_OPTIONS>): Promise<Extractor> {
  const { mark = [], marked, column } = settleOptions(LEARN_OPTIONS, options);
  if (mark.length === 0 && marked === undefined)
    throw optionError(phrase`give ${option("mark")} or ${option("marked")}`);
  const texts = mark.map(readMarks);
  for await (const { value: row } of marked === undefined ? [] : readRows(marked, { jsonColumns: ["spans"] })) {
    const text = textColumn(row, column);
    texts.push((row.spans ?? "") === "" ? readMarks(text) : readSpans(text, row.spans));
  }
  const { synthesizeExtractor } = await import("@x/regex-synth");
  return synthesizeExtractor(texts);
}

/** Of three braces or more, the inner two are the mark, so `{"id":{{7}}}` marks the 7. */
function readMarks(marked: string): MarkedText {
  const spans: [number, number][] = [];
  const text = marked.replace(/\{\{(?!\{)((?:(?!\{\{).)*?)\}\}/gs, (_, span: string, at: number) => {
    const start = at - 4 * spans.length;
    spans.push([start, start + span.length]);
    return span;
  });
  if (text.includes("{{")) throw dataError(phrase`a {{ is never closed in ${quote(marked)}`);
  return { text, spans };
}

function readSpans(text: string, spans: unknown): MarkedText {
  const units = [0];
  for (const character of text) units.push(units[units.length - 1] + character.length);
  const toUnits = (span: unknown): [number, number] => {
    const ends: unknown[] = isRecord(span) && "start" in span ? [span.start, span.end] : Array.from(Object(span));
    const [start, end] = ends.map((at) => (typeof at === "number" ? units[at] : undefined));
    if (start !== undefined && end !== undefined) return [start, end];
    throw dataError(phrase`"spans" must list [start, end] within the text, but ${quote(text)} has ${quote(span)}`);
  };
  return { text, spans: (Array.isArray(spans) ? spans : [spans]).map(toUnits) };
}

function compile(name: string, pattern: string): RegExp {
  try {
    return new RegExp(pattern, "gu");
  } catch {
    throw optionError(phrase`${option(name)} is ${quote(pattern)}, which JavaScript cannot read with the u flag`);
  }
}

async function* readLineRows(
  files: readonly InputFile[],
  { shard, encoding }: BatchOptions,
  column: string,
): AsyncGenerator<RawBatch> {
  for (const file of files) {
    const { path } = file;
    const rows: RawRow[] = [];
    let row = 0;
    for await (const lines of readLines(file, encoding)) {
      for (const line of lines) {
        if (!shard || row % shard.count === shard.index)
          rows.push({ row, line: row + 1, content: { value: { [column]: line } } });
        row++;
        if (rows.length === BATCH_LINES) yield { file: path, rows: rows.splice(0) };
      }
    }
    if (rows.length > 0) yield { file: path, rows };
  }
}

async function mapMatches({ pattern = "", delimited, column, lines }: Settled<typeof OPTIONS>): Promise<Mapping> {
  const search = compile("pattern", pattern);
  const wider = delimited === undefined ? undefined : compile("delimited", delimited);
  return {
    input: { columns: [column], ...(lines && { readFiles: (files, options) => readLineRows(files, options, column) }) },
    output: { types: { matches: { list: "string" }, spans: { list: { list: "int64" } } } },
    mapRow(row, { count, warn }): Row {
      const text = textColumn(row, column);
      const found = [...text.matchAll(search)];
      let [units, codePoints] = [0, 0];
      const advanceTo = (end: number): number => {
        for (; units < end; codePoints++) units += (text.codePointAt(units) ?? 0) > 0xffff ? 2 : 1;
        return codePoints;
      };
      count("matches", found.length);
      if (found.length === 0 && wider && text.search(wider) >= 0) {
        count("unmatched");
        warn(UNMATCHED);
      }
      return {
        matches: found.map(([match]) => match),
        spans: found.map(({ 0: match, index }) => [advanceTo(index), advanceTo(index + match.length)]),
      };
    },
  };
}
