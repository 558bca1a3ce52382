/** The prior of the grammar: what each rule costs, as the logarithm of the odds against it. */
export const COSTS = {
  field: 2.8,
  symbol: 1.5,
  symbolClass: 3,
  brackets: 1.5,
  optional: 2,
  list: 1.2,
  /** A list whose number of items never varies. */
  fixedCount: 1,
  /** Two numbers at most are more often a range or a fraction than a list. */
  shortList: 4.5,
  /** A loop with no punctuation between its rounds, as in `1h30m`. */
  bareLoop: 3,
  /** The later items of a list, read apart from its first. */
  unpooled: 2,
  option: 3,
  /** A code has a few outlines, each of fixed lengths, and seldom has lists or optional parts. */
  inCode: 3,
  fieldInCode: 1.2,
  optionInCode: 2,
  /** Two numbers that share a fixed count of digits. */
  splitNumber: 6,
  /** A part that holds punctuation which binds more loosely than its own, as `(?:-[0-9]+,[0-9]+)*` does. */
  crossing: 4,
  /** For each token of a part that one value alone shows: `my-first-post` may be any slug. */
  thinToken: 1,
  /** A list or a loop that must have one round more than the least. */
  moreRounds: 1.5,
  /** Structure inside a word, where a wider class would do: `[a-z]+[0-9]?` for `web` and `eu1`. */
  withinWord: 2.5,
  /** Punctuation in a class: the kind that names hold, any other, and the extra if every value has it. */
  joinerInClass: 3,
  markInClass: 6,
  sharedInClass: 3,
  eachInClass: 0.4,
  /** A short number of fixed length, in a format whose other parts vary. */
  fixedNumber: 3,
} as const;
