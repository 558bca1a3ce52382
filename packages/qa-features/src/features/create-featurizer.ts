import type { OffsetUnit, Tokenizer } from "@x/tokenizer-adapter";
import { checkChoice } from "../check-option.js";
import { rowsOfColumns } from "../examples/columns.js";
import type { QaColumns, QaExample, TidyExample } from "../examples/example.js";
import { readExample } from "../examples/read-example.js";
import { namingExample, QaError } from "../qa-error.js";
import type { Feature, FeatureColumn, FeatureCounts, FeatureMode, ReaderKind } from "./feature.js";
import { columnMakers } from "./feature-columns.js";
import { labelExample } from "./label-example.js";
import { specialTokenFinder } from "./special-token-finder.js";
import { createSplitter, type WindowOptions } from "./split-windows.js";

/** Options of `createFeaturizer`. */
export interface FeatureOptions<Reader extends ReaderKind = ReaderKind, Mode extends FeatureMode = FeatureMode>
  extends WindowOptions {
  readonly reader: Reader;
  readonly mode: Mode;
  /** Pad every window to `maxLength`. Default: true. */
  readonly pad?: boolean;
  /** Include `token_type_ids`. Default: true. */
  readonly tokenTypeIds?: boolean;
  /** `"xlnet"` and `"xlm"` add `cls_index` and `p_mask` to intensive features. Default: the tokenizer's model type. */
  readonly modelType?: string;
  /** Whether a sketch label says that the example has an answer, or that the window holds it. Default: `"example"`. */
  readonly sketchLabels?: "example" | "window";
  /** What `answer_start` counts. Default: `"codePoint"`, as in SQuAD; a JavaScript tool may export `"utf16"`. */
  readonly answerStartUnit?: OffsetUnit;
}

/** Makes features of one kind. It remembers recent contexts, so that each is tokenized once for all its questions. */
export interface Featurizer<Made = Feature> {
  /** The columns of its features, in order. */
  readonly columns: readonly FeatureColumn[];
  /** The length of a window, after the model's own cap. */
  readonly maxLength: number;
  /** One feature for each window of the example. */
  fromExample(example: QaExample): { readonly features: Made[]; readonly counts: FeatureCounts };
  /** The same from columns to columns, as Python's `datasets.map(batched=True)` works. */
  fromColumns(batch: QaColumns): {
    readonly features: { [Name in keyof Made]: Exclude<Made[Name], undefined>[] };
    readonly counts: FeatureCounts;
  };
}

const BEAM_MODEL_TYPES = ["xlnet", "xlm"];

const NO_COUNTS: FeatureCounts = {
  repairedOffsets: 0,
  answersInNoWindow: 0,
  answersOffTokenBoundaries: 0,
  missingAnswers: 0,
  cutQuestions: 0,
  specialTokensInText: 0,
};

/**
 * Makes the features that Retro-Reader's sketch or intensive reader takes.
 *
 * @example
 * const featurizer = createFeaturizer(bert, { reader: "intensive", mode: "train" });
 * featurizer.fromExample({ question: "Who?", context: "Ann met Bob", answers: [{ text: "Bob", answer_start: 8 }] });
 * // one feature, [CLS] who ? [SEP] ann met bob [SEP] [PAD]…, with start_positions and end_positions of 6
 */
export function createFeaturizer<Reader extends ReaderKind, Mode extends FeatureMode>(
  tokenizer: Tokenizer,
  options: FeatureOptions<Reader, Mode>,
): Featurizer<Feature<Reader, Mode>> {
  type Made = Featurizer<Feature<Reader, Mode>>;
  const reader = checkChoice<ReaderKind>("reader", options?.reader, ["sketch", "intensive"]);
  const mode = checkChoice<FeatureMode>("mode", options.mode, ["train", "eval", "test"]);
  const labelsByWindow =
    checkChoice("sketchLabels", options.sketchLabels ?? "example", ["example", "window"]) === "window";
  const answerStartUnit = checkChoice("answerStartUnit", options.answerStartUnit ?? "codePoint", [
    "codePoint",
    "utf16",
  ]);
  const { pad = true, tokenTypeIds = true, modelType = tokenizer.config.modelType ?? "" } = options;
  const beam = BEAM_MODEL_TYPES.includes(modelType.toLowerCase());
  const makers = columnMakers(tokenizer, { reader, mode, tokenTypeIds, beam, labelsByWindow });
  const columns = makers.map(({ name }) => name);
  const splitter = createSplitter(tokenizer, { ...options, pad });
  const labelled = mode === "train" || (mode === "eval" && reader === "sketch");
  const labelOptions = { needsSpan: reader === "intensive" || labelsByWindow, answerStartUnit };
  const hasSpecialToken = specialTokenFinder(tokenizer);

  function featurize(example: TidyExample): { features: Record<string, unknown>[]; counts: FeatureCounts } {
    if (mode !== "train" && example.id === undefined) {
      throw new QaError("invalid-example", `Features in ${mode} mode name their example. Give it an "id" or a "guid".`);
    }
    const split = splitter.split(example.question, example.context);
    const label = labelled ? labelExample(example, split, labelOptions) : undefined;
    const facts = { id: example.id, context: split.context, label };
    const features = split.windows.map((window) => {
      const feature: Record<string, unknown> = {};
      for (const { name, make } of makers) feature[name] = make(window, facts);
      return feature;
    });
    const cutQuestions = Number(split.questionCut);
    const specialTokensInText = Number(hasSpecialToken(split.question) || hasSpecialToken(split.context.encoding));
    return { features, counts: { ...NO_COUNTS, ...label?.counts, cutQuestions, specialTokensInText } };
  }

  function fromRow(row: unknown, index?: number): ReturnType<typeof featurize> {
    const example = readExample(row);
    return namingExample(example.id ?? index, () => featurize(example));
  }

  function fromColumns(batch: QaColumns): { features: Record<string, unknown[]>; counts: FeatureCounts } {
    const results = rowsOfColumns(batch).map(fromRow);
    const rows = results.flatMap(({ features }) => features);
    const counts: Record<keyof FeatureCounts, number> = { ...NO_COUNTS };
    for (const name of Object.keys(counts) as (keyof FeatureCounts)[]) {
      for (const result of results) counts[name] += result.counts[name];
    }
    return { features: Object.fromEntries(columns.map((name) => [name, rows.map((row) => row[name])])), counts };
  }

  // `columnMakers` gives each reader and mode the columns of its type.
  const fromExample = (example: QaExample): unknown => fromRow(example);
  return { columns, maxLength: splitter.maxLength, fromExample, fromColumns } as Made;
}
