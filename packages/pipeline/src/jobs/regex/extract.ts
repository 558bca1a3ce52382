// Learns a pattern from a few marked texts, and finds its spans in many. Rows count spans in code points, as Python and
// the labelling tools do; the library counts UTF-16 units.
import { isUtf8 } from "node:buffer";
import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import { option, phrase, quote } from "@x/contracts";
import { type BatchOptions, type InputFile, type RawBatch, type RawRow, type Row, readRows } from "@x/dataset-io";
import type { Extractor, MarkedText } from "@x/regex-synth";
import { dataError, optionError } from "../../pipeline-error.js";
import { textColumn } from "../../run/columns.js";
import type { JobDefinition, RowJob } from "../../run/job.js";
import { BOOLEAN, checkOptions, isRecord, type OptionRules, required, TEXT, TEXTS } from "../../run/option-rules.js";
import type { Report } from "../../run/report.js";
import { ROW_OPTIONS, type RowOptions, runJob } from "../../run/run-job.js";

/** Options of `learnExtractor`. */
export interface LearnExtractorOptions {
  /** Texts with `{{` and `}}` around each span. */
  readonly mark?: readonly string[];
  /** A file of rows with `text`, and `spans` as `[start, end]` or `{start, end}`. Without `spans`, the text has marks. */
  readonly marked?: string;
  /** The column of the text. Default: `"text"`. */
  readonly column?: string;
}

/** Options of `extractSpans`. */
export interface ExtractSpansOptions extends RowOptions {
  /** An extractor's pattern, or any other for JavaScript's `u` flag. */
  readonly pattern: string;
  /** The column of the text. Default: `"text"`. */
  readonly column?: string;
  /** The inputs are plain text in UTF-8, such as logs, and each line is a row. Default: false. */
  readonly lines?: boolean;
}

const BATCH_LINES = 512;
const LEARN_OPTIONS: OptionRules<LearnExtractorOptions> = { mark: TEXTS, marked: TEXT, column: TEXT };

/**
 * The pattern that `tokenprep regex extract` prints.
 *
 * @example
 * const { pattern } = await learnExtractor({ mark: ["from {{10.0.0.7}} to 10.0.0.9", "sent from {{172.16.4.20}}"] });
 * await extractSpans({ pattern, inputs: "logs.jsonl", output: "sources.jsonl" });
 */
export async function learnExtractor(options: LearnExtractorOptions): Promise<Extractor> {
  checkOptions(LEARN_OPTIONS, options);
  const { mark = [], marked, column = "text" } = options;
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

/** Writes each row's `matches` and their `spans`, as `tokenprep regex extract` does. The report counts `matches`. */
export function extractSpans(options: ExtractSpansOptions): Promise<Report> {
  return runJob(REGEX_EXTRACT, options);
}

function compile(pattern: string): RegExp {
  try {
    return new RegExp(pattern, "gu");
  } catch {
    throw optionError(phrase`${option("pattern")} is ${quote(pattern)}, which JavaScript cannot read with the u flag`);
  }
}

/** Lines are cut as bytes, so that one which is not UTF-8 is named. */
async function* readLines(
  files: readonly InputFile[],
  { shard, encoding }: BatchOptions,
  column: string,
): AsyncGenerator<RawBatch> {
  if (encoding !== undefined)
    throw optionError(phrase`${option("lines")} reads UTF-8, and takes no ${option("encoding")}`);
  for (const { path } of files) {
    const input = (path === "-" ? process.stdin : createReadStream(path)).setEncoding("latin1");
    const rows: RawRow[] = [];
    let row = 0;
    for await (const line of createInterface({ input, crlfDelay: Infinity })) {
      const bytes = Buffer.from(line, "latin1");
      if (!isUtf8(bytes)) throw dataError(phrase`line ${row + 1} of ${path} is not UTF-8 text`);
      const value = { [column]: bytes.toString().replace(/^\ufeff/, "") };
      if (!shard || row % shard.count === shard.index) rows.push({ row, line: row + 1, content: { value } });
      row++;
      if (rows.length === BATCH_LINES) yield { file: path, rows: rows.splice(0) };
    }
    if (rows.length > 0) yield { file: path, rows };
  }
}

export const REGEX_EXTRACT: JobDefinition<ExtractSpansOptions> = {
  name: "regex extract",
  options: { ...ROW_OPTIONS, pattern: required(TEXT), column: TEXT, lines: BOOLEAN },

  async setUp({ pattern, column = "text", lines }: ExtractSpansOptions): Promise<RowJob> {
    const search = compile(pattern);
    return {
      input: { columns: [column], ...(lines && { readFiles: (files, options) => readLines(files, options, column) }) },
      types: { matches: { list: "string" }, spans: { list: { list: "int64" } } },
      run(row, { count }): Row {
        const text = textColumn(row, column);
        const found = [...text.matchAll(search)];
        let [units, codePoints] = [0, 0];
        const advanceTo = (end: number): number => {
          for (; units < end; codePoints++) units += (text.codePointAt(units) ?? 0) > 0xffff ? 2 : 1;
          return codePoints;
        };
        count("matches", found.length);
        return {
          matches: found.map(([match]) => match),
          spans: found.map(({ 0: match, index }) => [advanceTo(index), advanceTo(index + match.length)]),
        };
      },
    };
  },
};
