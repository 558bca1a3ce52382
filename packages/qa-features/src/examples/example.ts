/** The name of an example. `7` and `"7"` are the same example when predictions are scored. */
export type ExampleId = string | number;

/** One right answer. */
export interface GoldAnswer {
  readonly text: string;
  /** Where the text starts in the context, in code points unless the option `answerStartUnit` says otherwise. */
  readonly answer_start?: number;
}

/** The answers of one question as two columns, which is how the Hugging Face hub stores them. */
export interface GoldAnswerColumns {
  readonly text: readonly string[];
  readonly answer_start?: ArrayLike<number>;
}

/** One question about one context: a row of a dataset, with its column names. */
export interface QaExample {
  readonly id?: ExampleId;
  /** Another name for `id`. */
  readonly guid?: ExampleId;
  readonly question: string;
  readonly context: string;
  /** Empty when the context holds no answer. Left out when the answers are not known. */
  readonly answers?: readonly GoldAnswer[] | GoldAnswerColumns;
  readonly is_impossible?: boolean;
}

/** An example in its one tidy form: `id` rather than `guid`, and the answers as a list. */
export interface TidyExample extends Omit<QaExample, "guid"> {
  readonly answers?: readonly GoldAnswer[];
}

/** Examples as columns of equal length, which is how Python's `datasets` hands a batch to `map`. */
export type QaColumns = { readonly [Name in keyof QaExample]: readonly QaExample[Name][] };
