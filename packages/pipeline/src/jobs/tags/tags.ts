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
import type { ModelInput } from "@x/tokenizer-adapter";
import * as v from "valibot";
import { choice, count, isText, kind, SWITCH, splitAtCommas, TEXT, TEXTS } from "../../options/kinds.js";
import { optional, type Settled, withDefault } from "../../options/option.js";
import { inputsThatAre, ROW_OPTIONS } from "../../options/rows.js";
import { TOKENIZER_OPTIONS } from "../../options/tokenizer.js";
import { dataError, optionError } from "../../pipeline-error.js";
import { defineJob } from "../../run/define-job.js";
import type { JobInput, JobThread, Mapping, RowContext } from "../../run/mapping.js";
import type { Report } from "../../run/report.js";
import { runRows } from "../../run/run-rows.js";
import { openTokenizer } from "../../setup/tokenizer.js";
import { formatCount } from "../../text.js";
import { type Annotation, listColumns, readAnnotation } from "./annotations.js";
import { CONLL_FILE, checkColumnNumbers, readConll } from "./conll.js";
import { findLabelNames, labelsJson, readLabelNames } from "./label-names.js";

const LABELS = kind<string | readonly string[]>(v.union([TEXT.schema, TEXTS.schema]), "a list of names, or a file", {
  parse: (text) => (text.includes(",") ? splitAtCommas(text) : text),
});

const OPTIONS = {
  as: optional(choice("conll", "rows"), "what the inputs are", { otherwise: "by their names" }),
  wordsColumn: optional(TEXT, "the column of the words or the text; in CoNLL, its number from 1", {
    placeholder: "name",
  }),
  tagsColumn: optional(TEXT, "the column of the tags or the spans; in CoNLL, its number from 1", {
    placeholder: "name",
  }),
  labels: optional(LABELS, "the labels in the order of their ids, with commas between, or a file", {
    otherwise: "those of the input, sorted",
    path: "read",
    placeholder: "names",
  }),
  saveLabels: optional(TEXT, "also save id2label and label2id as JSON", { path: "written" }),
  labelAllTokens: optional(SWITCH, "label every token of a word, and not only its first"),
  alignment: withDefault(choice("strict", "expand"), "strict", "for a span with a part of a token"),
  prefixSpace: optional(SWITCH, "put a space before each word", {
    otherwise: "for GPT-2, RoBERTa and their like",
    whenOff: "put none",
  }),
  maxLength: optional(count(1), "the most tokens in a row", { otherwise: "the model's" }),
  overflow: withDefault(choice("truncate", "split", "drop"), "truncate", "for a longer row"),
  parseSpecialTokens: optional(SWITCH, "let text such as [SEP] become that token"),
  ...TOKENIZER_OPTIONS,
  ...ROW_OPTIONS,
  inputs: inputsThatAre("CoNLL files, or dataset files with tokens and ner_tags, or with text and spans"),
};

type TagsOptions = Settled<typeof OPTIONS>;

const LABELS_SHOWN = 50;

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
export const prepareTags = defineJob({
  name: "tags",
  help: "Turn tagged words or spans into token-classification rows",
  examples: [
    "tokenprep tags train.conll --tokenizer google-bert/bert-base-cased --save-labels labels.json -o train.parquet",
    "tokenprep tags dev.conll --tokenizer google-bert/bert-base-cased --labels labels.json -o dev.parquet",
  ],
  options: OPTIONS,
  purpose: "training",
  map: mapTags,

  async run(options, run): Promise<TagsReport> {
    const { saveLabels } = options;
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
    const report = await runRows(await mapTags(settled, run), settled, run, { workerOptions: settled });
    if (labels && saveLabels !== undefined) writeWholeFile(saveLabels, labelsJson(labels));
    return { ...report, labels };
  },

  closingLines({ counts: { tokens = 0, labelled = 0 }, labels = [] }): string[] {
    const shown = labels.slice(0, LABELS_SHOWN).join(" ") + (labels.length > LABELS_SHOWN ? " …" : "");
    const sizes = `${formatCount(tokens, "token")}, ${formatCount(labelled, "label")}`;
    return labels.length > 0 ? [sizes, `labels from id 0: ${shown}`] : [sizes];
  },
});

function inputOf(options: TagsOptions): JobInput {
  return {
    jsonColumns: listColumns(options),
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

async function mapTags(options: TagsOptions, thread: JobThread): Promise<Mapping> {
  const { encodeInput, encodeWindows, encodeWords, labelWords, tagSpans } = await import("@x/tokenizer-adapter");
  const tokenizer = await openTokenizer(options, thread);
  const { maxLength = tokenizer.config.maxLength, overflow, prefixSpace, alignment } = options;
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
        labels: Int32Array.from(tagSpans(annotation.text, offsets, annotation.spans, { alignment }), (tag) =>
          idOf(tag ?? "O"),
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
    output: {
      types: tokenColumnTypes(
        "input_ids",
        ...(hasTypes ? (["token_type_ids"] as const) : []),
        "attention_mask",
        "labels",
      ),
    },
    mapRow(row, context): Row | Row[] {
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
}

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
