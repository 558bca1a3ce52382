// From an example to features: read it, split it into windows, label it, and give each window the columns that its
// reader takes in this mode.
import { type OptionNames, option, phrase } from "@x/contracts";
import type { Encoding, OffsetUnit, PoolOption, Tokenizer } from "@x/tokenizer-adapter";
import type { ExampleId, QaColumns, QaExample, TidyExample } from "../examples/example.js";
import { readExample, rowsOfColumns } from "../examples/read-example.js";
import { check, namingExample, QaError } from "../qa-error.js";
import type { Feature, FeatureColumn, FeatureCounts, FeatureMode, ReaderKind } from "./feature.js";
import { type ExampleLabel, holds, labelExample } from "./label-example.js";
import { clsLocator, type PaddingSide, paddingSideOf } from "./pair-layout.js";
import {
  createSplitter,
  type EncodedContext,
  offsetMapping,
  WINDOW_OPTIONS,
  type Window,
  type WindowOptions,
} from "./windows.js";

/** Options of `createFeaturizer`. */
export interface FeatureOptions<Reader extends ReaderKind = ReaderKind, Mode extends FeatureMode = FeatureMode>
  extends WindowOptions,
    PoolOption {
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
  /** In train mode, the share to keep, from 0 to 1, of the windows that do not hold an answer. Default: 1. */
  readonly keepNoAnswer?: number;
  /** Decides which of those windows are kept. Default: 0. */
  readonly seed?: number;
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

const OPTIONS: OptionNames<FeatureOptions> = {
  ...WINDOW_OPTIONS,
  reader: true,
  mode: true,
  pad: true,
  tokenTypeIds: true,
  modelType: true,
  sketchLabels: true,
  answerStartUnit: true,
  keepNoAnswer: true,
  seed: true,
  pooled: true,
};

const BEAM_MODEL_TYPES = ["xlnet", "xlm"];

const NO_COUNTS: Required<FeatureCounts> = {
  repairedOffsets: 0,
  answersInNoWindow: 0,
  answersOffTokenBoundaries: 0,
  missingAnswers: 0,
  cutQuestions: 0,
  specialTokensInText: 0,
  droppedWindows: 0,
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
  const reader = check.choice<ReaderKind>("reader", options?.reader, ["sketch", "intensive"]);
  check.known<FeatureOptions>(options, OPTIONS);
  const mode = check.choice<FeatureMode>("mode", options.mode, ["train", "eval", "test"]);
  const labelsByWindow =
    check.choice("sketchLabels", options.sketchLabels ?? "example", ["example", "window"]) === "window";
  const answerStartUnit = check.choice("answerStartUnit", options.answerStartUnit ?? "codePoint", [
    "codePoint",
    "utf16",
  ]);
  const { pad = true, tokenTypeIds = true, modelType = tokenizer.config.modelType ?? "" } = options;
  const beam = BEAM_MODEL_TYPES.includes(modelType.toLowerCase());
  const keepNoAnswer = check.number("keepNoAnswer", options.keepNoAnswer ?? 1, 0, 1);
  const samples = keepNoAnswer < 1;
  const seed = samples ? check.count("seed", options.seed ?? 0, 0) : 0;
  if (samples && mode !== "train") {
    const message = phrase`${option("keepNoAnswer")} needs ${option("mode", "train")}: an answer is looked for in every window.`;
    throw new QaError("invalid-option", message);
  }
  const paddingSide = paddingSideOf(tokenizer, options);
  const makers = columnMakers(tokenizer, { reader, mode, tokenTypeIds, beam, labelsByWindow, paddingSide });
  const columns = makers.map(({ name }) => name);
  const splitter = createSplitter(tokenizer, { ...options, pad });
  const labelled = mode === "train" || (mode === "eval" && reader === "sketch");
  const labelOptions = { needsSpan: reader === "intensive" || labelsByWindow || samples, answerStartUnit };
  const hasSpecialToken = specialTokenFinder(tokenizer);
  let searched: { readonly context: EncodedContext; readonly found: boolean } | undefined;

  function contextHasSpecialToken(context: EncodedContext): boolean {
    if (searched?.context !== context) searched = { context, found: hasSpecialToken(context.encoding) };
    return searched.found;
  }

  function featurize(example: TidyExample): { features: Record<string, unknown>[]; counts: FeatureCounts } {
    if (mode !== "train" && example.id === undefined) {
      throw new QaError(
        "invalid-example",
        phrase`Features in ${mode} mode name their example. Give it an "id" or a "guid".`,
      );
    }
    const split = splitter.split(example.question, example.context);
    const label = labelled ? labelExample(example, split, labelOptions) : undefined;
    const facts = { id: example.id, context: split.context, label };
    const kept = samples
      ? split.windows.filter((window) => holds(window, label?.tokens) || drawLot(window, seed) < keepNoAnswer)
      : split.windows;
    const features = kept.map((window) => {
      const feature: Record<string, unknown> = {};
      for (const { name, make } of makers) feature[name] = make(window, facts);
      return feature;
    });
    const counts = {
      repairedOffsets: label?.counts?.repairedOffsets ?? 0,
      answersInNoWindow: label?.counts?.answersInNoWindow ?? 0,
      answersOffTokenBoundaries: label?.counts?.answersOffTokenBoundaries ?? 0,
      missingAnswers: label?.counts?.missingAnswers ?? 0,
      cutQuestions: Number(split.questionCut),
      specialTokensInText: Number(hasSpecialToken(split.question) || contextHasSpecialToken(split.context)),
      droppedWindows: split.windows.length - kept.length,
    };
    return { features, counts };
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
      for (const result of results) counts[name] += result.counts[name] ?? 0;
    }
    return { features: Object.fromEntries(columns.map((name) => [name, rows.map((row) => row[name])])), counts };
  }

  // `columnMakers` gives each reader and mode the columns of its type.
  const fromExample = (example: QaExample): unknown => fromRow(example);
  return { columns, maxLength: splitter.maxLength, fromExample, fromColumns } as Made;
}

/** From 0 up to 1. It is a hash of the window's tokens, so neither the order of rows nor their sharing out changes it. */
function drawLot({ input }: Window, seed: number): number {
  let hash = seed ^ Math.floor(seed / 2 ** 32) ^ 0x9e3779b9;
  for (let at = 0; at < input.ids.length; at++) {
    if (!input.attentionMask[at]) continue;
    hash = Math.imul(hash ^ input.ids[at], 0x21f0aaad);
    hash ^= hash >>> 15;
  }
  return (Math.imul(hash, 0x735a2d97) >>> 0) / 2 ** 32;
}

/** Makes the test for whether a text's own tokens include a special one. The unknown token stands for text. */
function specialTokenFinder(tokenizer: Tokenizer): (encoding: Encoding) => boolean {
  const isSpecial = new Uint8Array(tokenizer.vocabSize);
  for (const { id, special } of tokenizer.addedTokens) isSpecial[id] = Number(special);
  if (tokenizer.specialTokens.unk) isSpecial[tokenizer.specialTokens.unk.id] = 0;
  return ({ ids }: Encoding): boolean => {
    for (let at = 0; at < ids.length; at++) if (isSpecial[ids[at]]) return true;
    return false;
  };
}

/** What all the windows of one example share. */
interface ExampleFacts {
  readonly id: ExampleId | undefined;
  readonly context: EncodedContext;
  readonly label: ExampleLabel | undefined;
}

/** A column's name, and how a window's value for it is made. */
interface ColumnMaker {
  readonly name: FeatureColumn;
  readonly make: (window: Window, example: ExampleFacts) => unknown;
}

interface ColumnChoice {
  readonly reader: ReaderKind;
  readonly mode: FeatureMode;
  readonly tokenTypeIds: boolean;
  readonly beam: boolean;
  readonly labelsByWindow: boolean;
  readonly paddingSide: PaddingSide;
}

const OFFSETS = column("offset_mapping", (window, { context }) => offsetMapping(window, context));
const EXAMPLE_ID = column("example_id", (_, { id }) => id);

function columnMakers(tokenizer: Tokenizer, choice: ColumnChoice): ColumnMaker[] {
  const columns = [
    column("input_ids", ({ input }) => input.ids),
    column("attention_mask", ({ input }) => input.attentionMask),
  ];
  if (choice.tokenTypeIds) columns.push(column("token_type_ids", ({ input }) => input.typeIds));
  return columns.concat(choice.reader === "sketch" ? sketchColumns(choice) : intensiveColumns(tokenizer, choice));
}

function column(name: FeatureColumn, make: ColumnMaker["make"]): ColumnMaker {
  return { name, make };
}

function sketchColumns({ mode, labelsByWindow }: ColumnChoice): ColumnMaker[] {
  const labels = column("labels", (window, { label }) =>
    Number(labelsByWindow ? !holds(window, label?.tokens) : label?.impossible),
  );
  return { train: [OFFSETS, labels], eval: [OFFSETS, EXAMPLE_ID, labels], test: [OFFSETS, EXAMPLE_ID] }[mode];
}

function intensiveColumns(tokenizer: Tokenizer, { mode, beam, paddingSide }: ColumnChoice): ColumnMaker[] {
  const locateCls = clsLocator(tokenizer, paddingSide);

  function clsIndex({ input, held }: Window): number {
    return locateCls(input.attentionMask, held.end - held.start);
  }

  function position(window: Window, { label }: ExampleFacts, edge: "first" | "last"): number {
    const tokens = label?.tokens;
    return holds(window, tokens) ? window.held.position + tokens[edge] - window.held.start : clsIndex(window);
  }

  function pMask(window: Window): Float32Array {
    const { position, start, end } = window.held;
    const mask = new Float32Array(window.input.ids.length).fill(1).fill(0, position, position + end - start);
    mask[clsIndex(window)] = 0;
    return mask;
  }

  const labels = [
    column("start_positions", (window, example) => position(window, example, "first")),
    column("end_positions", (window, example) => position(window, example, "last")),
    column("is_impossibles", (window, { label }) => Number(!holds(window, label?.tokens))),
  ];
  const columns = mode === "train" ? labels : [OFFSETS, EXAMPLE_ID];
  if (beam) columns.push(column("cls_index", clsIndex), column("p_mask", pMask));
  return columns;
}
