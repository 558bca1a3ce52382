// Rows for token classification, such as named entities: each token's id, and the id of its label.

import { countTrained, IGNORED_LABEL, notice, option, phrase, quote, tokenColumnTypes } from "@x/contracts";
import { type Row, writeWholeFile } from "@x/dataset-io";
import type { LabelledSpan, ModelInput } from "@x/tokenizer-adapter";
import * as v from "valibot";
import { choice, count, isText, kind, SWITCH, splitAtCommas, TEXT, TEXTS } from "../../options/kinds.js";
import { optional, type Settled, withDefault } from "../../options/option.js";
import { inputsThatAre, ROW_OPTIONS } from "../../options/rows.js";
import { TOKENIZER_OPTIONS } from "../../options/tokenizer.js";
import { dataError, optionError } from "../../pipeline-error.js";
import { defineJob } from "../../run/define-job.js";
import type { JobThread, Mapping, RowContext } from "../../run/mapping.js";
import type { Report } from "../../run/report.js";
import { runRows } from "../../run/run-rows.js";
import { openTokenizer } from "../../setup/tokenizer.js";
import { formatCount } from "../../text.js";
import { readAnnotation } from "./annotations.js";
import { cutQuality, cutRows } from "./cut-rows.js";
import { findLabelNames, labelsJson, readLabelNames } from "./label-names.js";
import { longestSpans, type SpanAnnotation, type WordAnnotation } from "./spans.js";
import { inputOf } from "./tag-files.js";

const LABELS = kind<string | readonly string[]>(v.union([TEXT.schema, TEXTS.schema]), "a list of names, or a file", {
  parse: (text) => (text.includes(",") ? splitAtCommas(text) : text),
});

const OPTIONS = {
  as: optional(choice("conll", "rows"), "what the inputs are", { otherwise: "by their content" }),
  wordsColumn: optional(TEXT, "the column of the words or the text; in CoNLL, its number from 1", {
    placeholder: "name",
  }),
  tagsColumn: optional(TEXT, "the column of the tags or the spans; in CoNLL, its number from 1", {
    placeholder: "name",
  }),
  labels: optional(LABELS, "the labels in the order of their ids, with commas between, or a file", {
    otherwise: "those of the dataset, sorted",
    path: "read",
    placeholder: "names",
  }),
  saveLabels: optional(TEXT, "also save id2label and label2id as JSON", { path: "written" }),
  labelAllTokens: optional(SWITCH, "label every token of a word, and not only its first"),
  alignment: withDefault(choice("strict", "expand"), "strict", "for a span with a part of a token"),
  overlaps: withDefault(choice("refuse", "longest"), "refuse", "for spans that overlap"),
  prefixSpace: optional(SWITCH, "put a space before each word", {
    otherwise: "where words would run together",
    whenOff: "put none",
  }),
  maxLength: optional(count(1), "the most tokens in a row", { otherwise: "the model's" }),
  overflow: withDefault(choice("split", "truncate", "drop"), "split", "for a longer row"),
  parseSpecialTokens: optional(SWITCH, "let text such as [SEP] become that token"),
  ...TOKENIZER_OPTIONS,
  ...ROW_OPTIONS,
  inputs: inputsThatAre("CoNLL or brat files, or dataset files with tokens and ner_tags, or with text and spans"),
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
    const sizes = `${formatCount(tokens, "token")}, ${formatCount(labelled)} of them labelled`;
    return labels.length > 0 ? [sizes, `labels from id 0: ${shown}`] : [sizes];
  },
});

/** A whole row as the model would take it, before it is cut, and a label for each of its tokens. */
interface Tagged {
  readonly input: ModelInput;
  readonly labels: Int32Array;
  /** How well a row can start at one of the text's own tokens, which are counted without the special ones. */
  qualityAt(token: number): number;
}

async function mapTags(options: TagsOptions, thread: JobThread): Promise<Mapping> {
  const { encodeInput, encodeWords, labelWords, tagSpans } = await import("@x/tokenizer-adapter");
  const tokenizer = await openTokenizer(options, thread);
  const { maxLength = tokenizer.config.maxLength, overflow, prefixSpace, alignment } = options;
  const names = options.labels as readonly string[] | undefined;
  const idOf = labelIds(names);
  const specialTokensAsText = !options.parseSpecialTokens;
  const textOptions = { addSpecialTokens: false, specialTokensAsText, offsets: true, borrow: true } as const;
  const insideIds = names?.map((name, id) => (names.includes(inside(name)) ? names.indexOf(inside(name)) : id));
  const continueLabel = options.labelAllTokens ? (id: number): number => insideIds?.[id] ?? id : undefined;
  // Python encodes each word alone, so under Qwen or Gemma the model would read "Romefell".
  const gluesWords =
    prefixSpace === undefined &&
    tokenizer.decode(encodeWords(tokenizer, ["a", "b"], { addSpecialTokens: false }).ids) === "ab";
  const wordOptions = { specialTokensAsText, prefixSpace: gluesWords ? "between" : prefixSpace, pooled: true } as const;
  const room = (maxLength ?? Number.POSITIVE_INFINITY) - encodeInput(tokenizer, "").ids.length;
  if (room < 1) throw optionError(phrase`${option("maxLength")} leaves no room beside the special tokens`);
  // Models take a missing column for zeros, and only XLNet and its like have others in a single text.
  const hasTypes = tokenizer.layout.single.some(({ typeId }) => typeId !== 0);

  function tagText(annotation: SpanAnnotation, { warn }: RowContext): Tagged {
    const { text, isPartial, notice: remark } = annotation;
    if (remark) warn(remark);
    const spans = longestSpans(annotation.spans, text.length);
    if (spans.length < annotation.spans.length) {
      if (options.overlaps === "refuse") throw overlapError(text, annotation.spans, spans);
      warn(SPAN_LEFT_OUT);
    }
    const { ids, offsets } = tokenizer.encode(text, textOptions);
    const tags = tagSpans(text, offsets, spans, { alignment });
    const input = encodeInput(tokenizer, { ids }, { pooled: true });
    const labels = tags.map((tag = "O") => (isPartial && tag === "O" ? IGNORED_LABEL : idOf(tag)));
    const startsWord = (at: number): boolean => /\s/.test(text.slice(offsets[2 * at] - 1, offsets[2 * at] + 1));
    return { input, labels: placeLabels(input, labels), qualityAt: (at) => cutQuality(startsWord(at), tags[at]) };
  }

  function tagWords({ words, tags }: WordAnnotation, { warn }: RowContext): Tagged {
    const input = encodeWords(tokenizer, words, wordOptions);
    const { wordIds, sequences } = input;
    if (countWords(wordIds) < words.length) warn(WORD_WITHOUT_TOKENS);
    function qualityAt(token: number): number {
      const at = sequences[0].position + token;
      const tag = tags[wordIds[at]];
      return wordIds[at] === wordIds[at - 1] ? 0 : cutQuality(true, isText(tag) ? tag : names?.[tag]);
    }
    return { input, labels: labelWords(wordIds, tags.map(idOf), { continueLabel, pooled: true }), qualityAt };
  }

  function toRow({ ids, attentionMask, typeIds }: ModelInput, labels: Int32Array, context: RowContext): Row {
    context.count("tokens", ids.length);
    context.count("labelled", countTrained(labels));
    return { input_ids: ids, token_type_ids: hasTypes ? typeIds : undefined, attention_mask: attentionMask, labels };
  }

  function cutToFit({ input, labels, qualityAt }: Tagged, context: RowContext): Row[] {
    if (overflow === "drop") return context.drop("too-long", phrase`it has more than ${maxLength ?? 0} tokens`);
    const [{ position, end: length }] = input.sequences;
    if (overflow === "truncate") {
      const message = phrase`the row is cut to ${maxLength ?? 0} tokens, and its other labels are lost. To keep them, use ${option("overflow", "split")}`;
      context.warn(notice("truncated", message));
    }
    const stretches = overflow === "split" ? cutRows(length, room, qualityAt) : [[0, length]];
    return stretches.map(([from, to]) => {
      const cut = encodeInput(tokenizer, { ids: input.ids.subarray(position + from, position + to) }, { maxLength });
      const [{ start, end }] = cut.sequences;
      return toRow(cut, placeLabels(cut, labels.subarray(position + from + start, position + from + end)), context);
    });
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
      const annotation = readAnnotation(row, options);
      if ("dropReason" in annotation) return context.drop("not-accepted", annotation.dropReason);
      const tagged = "spans" in annotation ? tagText(annotation, context) : tagWords(annotation, context);
      const length = tagged.input.sequences[0].end;
      if (length === 0) return context.drop("no-words", "it has no words");
      return length > room ? cutToFit(tagged, context) : toRow(tagged.input, tagged.labels, context);
    },
  };
}

/** The labels of a text's own tokens, with -100 on the special tokens around them. */
function placeLabels({ ids, sequences }: ModelInput, own: ArrayLike<number>): Int32Array {
  const labels = new Int32Array(ids.length).fill(IGNORED_LABEL);
  labels.set(own, sequences[0].position);
  return labels;
}

/** How many words have a token. */
function countWords(wordIds: Int32Array): number {
  let words = 0;
  for (let at = 0, last = -1; at < wordIds.length; last = wordIds[at++]) if (wordIds[at] > last) words++;
  return words;
}

const SPAN_LEFT_OUT = notice("span-left-out", "a span was left out for a longer one that it overlaps");
const WORD_WITHOUT_TOKENS = notice("word-without-tokens", "a word gives no token, so its tag is lost");

function overlapError(text: string, all: readonly LabelledSpan[], kept: readonly LabelledSpan[]): Error {
  const { start = 0, end = 0 } = all.find((span) => !kept.includes(span)) ?? {};
  return dataError(
    phrase`the span ${quote(text.slice(start, end))} and another overlap, and a token has only one tag. To keep the longer, use ${option("overlaps", "longest")}`,
  );
}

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
