// The lists that trainers read. Encoders give them, and the packer, the auditor and the writers take them.

/** The label of a token that is left out of the loss. */
export const IGNORED_LABEL = -100;

/** The type of each column of tokens in a file. */
export const TOKEN_COLUMN_TYPES = {
  input_ids: { list: "int32" },
  labels: { list: "int32" },
  attention_mask: { list: "int8" },
  token_type_ids: { list: "int8" },
  position_ids: { list: "int32" },
  seq_lengths: { list: "int32" },
  prompt_ids: { list: "int32" },
  chosen_ids: { list: "int32" },
  rejected_ids: { list: "int32" },
  chosen_mask: { list: "int8" },
  rejected_mask: { list: "int8" },
  completion_ids: { list: "int32" },
} as const;

/** The name of a column of tokens that we write. */
export type TokenColumn = keyof typeof TOKEN_COLUMN_TYPES;

/** Every list that a trainer's rows may have: ours, and those that other tools write. */
export const TOKEN_COLUMNS: readonly string[] = [
  ...Object.keys(TOKEN_COLUMN_TYPES),
  ...["completion_mask", "assistant_masks", "loss_mask"],
  ...["prompt", "chosen", "rejected", "completion"].flatMap((part) => [`${part}_input_ids`, `${part}_labels`]),
];

/** The types of some columns, in the order given. */
export function tokenColumnTypes<Name extends TokenColumn>(...names: Name[]): Pick<typeof TOKEN_COLUMN_TYPES, Name> {
  const entries = names.map((name) => [name, TOKEN_COLUMN_TYPES[name]]);
  return Object.fromEntries(entries) as Pick<typeof TOKEN_COLUMN_TYPES, Name>;
}

/** Tokens with their labels, as the libraries hand them to each other. */
export interface LabelledTokens {
  readonly ids: Int32Array;
  /** The id where a token is trained, else -100. They are not shifted. */
  readonly labels: Int32Array;
}

/** A prompt with a better and a worse answer. */
export interface PreferenceTokens {
  readonly promptIds: Int32Array;
  readonly chosenIds: Int32Array;
  readonly rejectedIds: Int32Array;
  /** For sides that may be whole runs: 1 for each of the side's ids that is trained, and 0 for the rest. */
  readonly chosenMask?: Int8Array;
  readonly rejectedMask?: Int8Array;
}

/** A prompt with one answer, which is good or bad. */
export interface KtoTokens {
  readonly promptIds: Int32Array;
  readonly completionIds: Int32Array;
  readonly label: boolean;
}

/** How many tokens are trained. */
export function countTrained(labels: ArrayLike<number>): number {
  let trained = 0;
  for (let at = 0; at < labels.length; at++) if (labels[at] !== IGNORED_LABEL) trained++;
  return trained;
}
