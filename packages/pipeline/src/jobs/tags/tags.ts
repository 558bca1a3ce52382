// Rows for token classification, such as named entities: each token's id, and the id of its label.
import {
  countTrained,
  IGNORED_LABEL,
  type LabelledTokens,
  notice,
  option,
  phrase,
  quote,
  tokenColumnTypes,
} from "@x/contracts";
import { type Row, readBatches, writeWholeFile } from "@x/dataset-io";
import type { ModelInput, SpanOptions, WordOptions } from "@x/tokenizer-adapter";
import { pathsOf } from "../../inputs/inputs.js";
import { protectInputs } from "../../outputs/outputs.js";
import { dataError, optionError } from "../../pipeline-error.js";
import type { JobDefinition, JobInput, JobThread, RowContext, RowJob } from "../../run/job.js";
import { BOOLEAN, choice, count, isText, TEXT, valueThat } from "../../run/option-rules.js";
import type { Report } from "../../run/report.js";
import { withRun } from "../../run/run.js";
import { ROW_OPTIONS, type RowOptions, runRows } from "../../run/run-job.js";
import { openTokenizer, TOKENIZER_OPTIONS, type TokenizerOptions } from "../../setup/tokenizer.js";
import { type Annotation, listColumns, readAnnotation } from "./annotations.js";
import { CONLL_FILE, type ColumnOptions, checkColumnNumbers, readConll } from "./conll.js";
import { findLabelNames, labelsJson, readLabelNames } from "./label-names.js";

/** Options of `prepareTags`. */
export interface TagsOptions
  extends RowOptions,
    TokenizerOptions,
    ColumnOptions,
    SpanOptions,
    Pick<WordOptions, "prefixSpace"> {
  /** Read the inputs as CoNLL or as dataset rows. Default: by their names. */
  readonly as?: "conll" | "rows";
  /** The labels' names in the order of their ids, or a file that has them. Default: those of the input, sorted. */
  readonly labels?: string | readonly string[];
  /** A JSON file in which to save `id2label` and `label2id`. */
  readonly saveLabels?: string;
  /** Label every token of a word, with I- for B-. Default: only its first. */
  readonly labelAllTokens?: boolean;
  /** Default: the model's. */
  readonly maxLength?: number;
  /** What becomes of a longer row. Default: `"truncate"`. */
  readonly overflow?: "truncate" | "split" | "drop";
  /** Let text such as `[SEP]` become that token. */
  readonly parseSpecialTokens?: boolean;
}

/** What `prepareTags` did. */
export interface TagsReport extends Report {
  /** The labels' names in the order of their ids; none if the input has only ids. */
  readonly labels?: readonly string[];
}

/**
 * Turns tagged words or labelled spans into rows for token classification, as `tokenprep tags` does. The report counts
 * `tokens`, and those that are `labelled`.
 *
 * @example
 * await prepareTags({ inputs: ["train.conll"], tokenizer: "google-bert/bert-base-cased", output: "train.parquet" });
 */
export function prepareTags(options: TagsOptions): Promise<TagsReport> {
  return withRun(TAGS.options, options, async (run) => {
    const { saveLabels, output } = options;
    protectInputs(pathsOf(options.inputs), { output, saveLabels });
    const labels = options.labels
      ? readLabelNames(options.labels)
      : await findLabelNames(options, inputOf(options), run);
    if (!labels && (saveLabels !== undefined || options.labelAllTokens)) {
      const needy = option(saveLabels === undefined ? "labelAllTokens" : "saveLabels");
      throw optionError(
        phrase`${needy} needs the labels' names, which the input does not show. Give ${option("labels")}`,
      );
    }
    const settled = { ...options, labels };
    const job = await TAGS.setUp(settled, run);
    const report = await runRows(job, settled, run, { job: TAGS.name, options: settled });
    if (labels && saveLabels !== undefined) writeWholeFile(saveLabels, labelsJson(labels));
    return { ...report, labels };
  });
}

function inputOf(options: TagsOptions): JobInput {
  return {
    jsonColumns: listColumns(options),
    forTraining: true,
    readFiles(files, reading): ReturnType<typeof readBatches> {
      const conll = files.filter(({ path }) => (options.as ? options.as === "conll" : CONLL_FILE.test(path)));
      if (conll.length === 0) return readBatches(files, reading);
      if (conll.length < files.length)
        throw optionError(phrase`only some inputs are named as CoNLL files. Give ${option("as")}`);
      checkColumnNumbers(options);
      return readConll(files, reading);
    },
  };
}

export const TAGS: JobDefinition<TagsOptions> = {
  name: "tags",
  options: {
    ...ROW_OPTIONS,
    ...TOKENIZER_OPTIONS,
    as: choice("conll", "rows"),
    wordsColumn: TEXT,
    tagsColumn: TEXT,
    labels: valueThat((value) => isText(value) || Array.isArray(value), "a list of names, or a file"),
    saveLabels: TEXT,
    labelAllTokens: BOOLEAN,
    alignment: choice("strict", "expand"),
    prefixSpace: BOOLEAN,
    maxLength: count(1),
    overflow: choice("truncate", "split", "drop"),
    parseSpecialTokens: BOOLEAN,
  },

  async setUp(options: TagsOptions, thread: JobThread): Promise<RowJob> {
    const { encodeInput, encodeWindows, encodeWords, labelWords, tagSpans } = await import("@x/tokenizer-adapter");
    const tokenizer = await openTokenizer(options, thread);
    const { maxLength = tokenizer.config.maxLength, overflow = "truncate", prefixSpace } = options;
    const names = options.labels as readonly string[] | undefined;
    const idOf = labelIds(names);
    const encoding = { addSpecialTokens: false, specialTokensAsText: !options.parseSpecialTokens };
    const insideIds = names?.map((name, id) => (names.includes(inside(name)) ? names.indexOf(inside(name)) : id));
    const continueLabel = options.labelAllTokens ? (id: number): number => insideIds?.[id] ?? id : undefined;
    const gluesWords =
      prefixSpace === undefined &&
      "isByteLevel" in tokenizer &&
      tokenizer.isByteLevel &&
      tokenizer.decode(encodeWords(tokenizer, ["a", "b"], encoding).ids) === "ab";
    // Models take a missing column for zeros, and only XLNet and its like have others in a single text.
    const hasTypes = tokenizer.layout.single.some(({ typeId }) => typeId !== 0);

    function label(annotation: Annotation, { warn }: RowContext): LabelledTokens {
      if ("spans" in annotation) {
        const { ids, offsets } = tokenizer.encode(annotation.text, { ...encoding, offsets: true });
        return {
          ids,
          labels: Int32Array.from(
            tagSpans(annotation.text, offsets, annotation.spans, { alignment: options.alignment }),
            (tag) => idOf(tag ?? "O"),
          ),
        };
      }
      const { ids, wordIds } = encodeWords(tokenizer, annotation.words, { ...encoding, prefixSpace });
      if (gluesWords) warn(GLUED_WORDS);
      if (new Set(wordIds).size < annotation.words.length) warn(WORD_WITHOUT_TOKENS);
      return { ids, labels: labelWords(wordIds, annotation.tags.map(idOf), { continueLabel }) };
    }

    function toRow({ ids, attentionMask, typeIds, sequences }: ModelInput, all: Int32Array, context: RowContext): Row {
      const [{ start, end, position }] = sequences;
      const labels = new Int32Array(ids.length).fill(IGNORED_LABEL);
      labels.set(all.subarray(start, end), position);
      context.count("tokens", ids.length);
      context.count("labelled", countTrained(labels));
      return { input_ids: ids, token_type_ids: hasTypes ? typeIds : undefined, attention_mask: attentionMask, labels };
    }

    return {
      input: inputOf(options),
      types: tokenColumnTypes(
        "input_ids",
        ...(hasTypes ? (["token_type_ids"] as const) : []),
        "attention_mask",
        "labels",
      ),
      run(row, context): Row | Row[] {
        // Prodigy exports the examples that its annotator turned down or skipped, beside the accepted ones.
        if (row.answer === "reject" || row.answer === "ignore") {
          return context.drop("not-accepted", phrase`its "answer" is "${row.answer}"`);
        }
        const { ids, labels } = label(readAnnotation(row, options), context);
        if (overflow === "split")
          return encodeWindows(tokenizer, { ids }, { maxLength }).map((input) => toRow(input, labels, context));
        const input = encodeInput(tokenizer, { ids }, { maxLength });
        const [{ start, end }] = input.sequences;
        if (end - start < ids.length) {
          if (overflow === "drop") return context.drop("too-long", phrase`it has more than ${maxLength ?? 0} tokens`);
          const message = phrase`the row is cut to ${maxLength ?? 0} tokens, and its other labels are lost. To keep them, use ${option("overflow", "split")}`;
          context.warn(notice("truncated", message));
        }
        return toRow(input, labels, context);
      },
    };
  },
};

const GLUED_WORDS = notice(
  "glued-words",
  phrase`the words are encoded with no space between them, as in Python. The model knows them better with ${option("prefixSpace", true)}`,
);
const WORD_WITHOUT_TOKENS = notice("word-without-tokens", "a word gives no token, so its tag is lost");

function inside(name: string): string {
  return name.replace(/^B-/, "I-");
}

/** A tag that is a number is its label's id already. -100 leaves a word out of the loss. */
function labelIds(names: readonly string[] | undefined): (tag: string | number) => number {
  const ids = new Map(names?.map((name, id) => [name, id]));
  return (tag) => {
    const id = isText(tag) ? ids.get(tag) : tag;
    if (id !== undefined && (id === IGNORED_LABEL || (id >= 0 && id < (names?.length ?? 2 ** 31)))) return id;
    if (names || !isText(tag)) throw dataError(phrase`the tag ${quote(tag)} is not among the labels`);
    throw dataError(
      phrase`the tag ${quote(tag)} is a name, and this input cannot be searched for them all. Give ${option("labels")}`,
    );
  };
}
