import type { ExampleId } from "../examples/example.js";

/** The sketch reader judges whether a question has an answer. The intensive reader finds it. */
export type ReaderKind = "sketch" | "intensive";

/** What features are for, which decides their columns. */
export type FeatureMode = "train" | "eval" | "test";

/** A stretch of the context in code points, as Python counts them. */
export type CodePointSpan = readonly [start: number, end: number];

/** What the model takes for one window. */
export interface InputColumns {
  readonly input_ids: Int32Array;
  readonly attention_mask: Uint8Array;
  /** Left out with `tokenTypeIds: false`. */
  readonly token_type_ids?: Uint8Array;
}

interface OffsetColumn {
  /** For each token, its place in the context as given; `null` for a token that is not the context's. */
  readonly offset_mapping: readonly (CodePointSpan | null)[];
}

interface IdColumn {
  readonly example_id: ExampleId;
}

/** Present when the model type is XLNet or XLM. */
interface BeamColumns {
  readonly cls_index?: number;
  /** 0 where an answer may lie (the context and CLS), else 1. */
  readonly p_mask?: Float32Array;
}

/** A window to train the sketch reader on. */
export interface SketchTrainFeature extends InputColumns, OffsetColumn {
  /** 0 for answerable, 1 for unanswerable. */
  readonly labels: 0 | 1;
}

/** A window to evaluate the sketch reader on. */
export interface SketchEvalFeature extends SketchTrainFeature, IdColumn {}

/** A window for the sketch reader to judge. */
export interface SketchTestFeature extends InputColumns, OffsetColumn, IdColumn {}

/** A window to train the intensive reader on. Without the whole answer, both positions are those of CLS. */
export interface IntensiveTrainFeature extends InputColumns, BeamColumns {
  readonly start_positions: number;
  /** The answer's last token, not the one after it. */
  readonly end_positions: number;
  /** 0 if this window holds the answer, else 1. */
  readonly is_impossibles: 0 | 1;
}

/** A window for the intensive reader to answer from, in eval and test modes. */
export interface IntensiveEvalFeature extends InputColumns, OffsetColumn, IdColumn, BeamColumns {}

/** The feature that a reader has in a mode. */
export type Feature<Reader extends ReaderKind = ReaderKind, Mode extends FeatureMode = FeatureMode> = {
  sketch: { train: SketchTrainFeature; eval: SketchEvalFeature; test: SketchTestFeature };
  intensive: { train: IntensiveTrainFeature; eval: IntensiveEvalFeature; test: IntensiveEvalFeature };
}[Reader][Mode];

/** The name of any column of any feature. */
export type FeatureColumn = keyof (SketchEvalFeature & IntensiveTrainFeature);

/** How many examples needed a remark. Answers are looked at only where labels are made. */
export interface FeatureCounts {
  /** `answer_start` was wrong or missing, and the answer was found in the context. */
  readonly repairedOffsets: number;
  /** No window holds the whole answer, so that none is labelled with it. */
  readonly answersInNoWindow: number;
  /** The answer starts or ends inside a token, so that its tokens hold more than the answer. */
  readonly answersOffTokenBoundaries: number;
  /** `is_impossible` is false, but no answer is given. */
  readonly missingAnswers: number;
  /** The question was cut to `maxQuestionLength`. */
  readonly cutQuestions: number;
  /** The question or the context spells a special token, such as `[SEP]`, and it was encoded as one. */
  readonly specialTokensInText: number;
  /** Not examples, but the windows that `keepNoAnswer` left out. */
  readonly droppedWindows?: number;
}
