/** The lists in trainers' rows, which a CSV file holds as text. */
export const TOKEN_COLUMNS: readonly string[] = [
  ...["input_ids", "labels", "attention_mask", "position_ids", "seq_lengths", "completion_mask", "assistant_masks"],
  ...["prompt", "chosen", "rejected", "completion"].flatMap((part) => [
    `${part}_ids`,
    `${part}_input_ids`,
    `${part}_labels`,
  ]),
];
