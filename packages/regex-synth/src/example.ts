/** `"+"` if the pattern must match the whole text, `"-"` if it must not. */
export type Label = "+" | "-";

/** A text and its label, such as `["2024-05", "+"]`. */
export type Example = readonly [text: string, label: Label];

export function isLabel(value: unknown): value is Label {
  return value === "+" || value === "-";
}
