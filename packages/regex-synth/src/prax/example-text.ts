import { type Example, isLabel } from "../example.js";
import { RegexError } from "../regex-error.js";
import { MAX_INDEXED_EXAMPLES } from "./special-tokens.js";

/** How examples are written as one text. */
export interface ExampleLayout {
  /** `+ab` or `ab+`. Default: `"suffix"`. */
  readonly labelPosition?: "prefix" | "suffix";
  /** Open example N with `<extra_id_N>`, and use no separator. Default: false. */
  readonly indexed?: boolean;
  /** What stands between two examples. Default: a space. */
  readonly separator?: string;
}

const EXTRA_ID = /<extra_id_\d+>/;

function checkLayout(layout: ExampleLayout): Required<ExampleLayout> {
  const { labelPosition = "suffix", indexed = false, separator = " " } = layout;
  if (labelPosition !== "prefix" && labelPosition !== "suffix") {
    throw new RegexError(
      "invalid-option",
      `labelPosition is ${JSON.stringify(labelPosition)}: use "prefix" or "suffix".`,
    );
  }
  if (!indexed && (separator === "" || /[+-]/.test(separator))) {
    throw new RegexError(
      "invalid-option",
      `The separator ${JSON.stringify(separator)} cannot be told from the examples: use text with no + or -.`,
    );
  }
  return { labelPosition, indexed, separator };
}

function refuse(index: number, text: unknown, cause: string): never {
  throw new RegexError("invalid-example", `Example ${index}, ${JSON.stringify(text)}, ${cause}.`);
}

/**
 * Writes examples as a model's text. Throws on examples that `stringToExamples` would not give back unchanged.
 *
 * @example
 * examplesToString([["ab", "+"], ["b", "-"]]); // "ab+ b-"
 * examplesToString([["ab", "+"]], { labelPosition: "prefix", indexed: true }); // "<extra_id_0>+ab"
 */
export function examplesToString(examples: readonly Example[], layout: ExampleLayout = {}): string {
  const { labelPosition, indexed, separator } = checkLayout(layout);
  if (indexed && examples.length > MAX_INDEXED_EXAMPLES) {
    throw new RegexError(
      "limit-exceeded",
      `${examples.length} examples are more than the ${MAX_INDEXED_EXAMPLES} that can be indexed. Use a separator.`,
    );
  }
  const pieces = examples.map(([text, label], index) => {
    if (typeof text !== "string" || !isLabel(label)) refuse(index, text, 'is not a text with the label "+" or "-"');
    if (EXTRA_ID.test(text)) refuse(index, text, "spells an extra id, which a model would read as a token");
    return labelPosition === "prefix" ? label + text : text + label;
  });
  if (indexed) return pieces.map((piece, index) => `<extra_id_${index}>${piece}`).join("");

  const joined = pieces.join(separator);
  // Splitting again also catches a text that only completes a longer separator.
  const moved = pieces.length === 0 ? -1 : joined.split(separator).findIndex((piece, at) => piece !== pieces[at]);
  if (moved >= 0) {
    refuse(moved, examples[moved][0], `runs into the separator ${JSON.stringify(separator)}: use another, or indices`);
  }
  return joined;
}

/**
 * Reads examples from a model's text. Throws where one has no label.
 *
 * @example
 * stringToExamples("ab+ b-"); // [["ab", "+"], ["b", "-"]]
 */
export function stringToExamples(text: string, layout: ExampleLayout = {}): Example[] {
  const { labelPosition, indexed, separator } = checkLayout(layout);
  return text
    .split(indexed ? EXTRA_ID : separator)
    .filter((piece) => piece !== "")
    .map((piece, index) => {
      const [body, label] =
        labelPosition === "prefix" ? [piece.slice(1), piece[0]] : [piece.slice(0, -1), piece.at(-1)];
      return isLabel(label) ? [body, label] : refuse(index, piece, `has no + or - as its ${labelPosition}`);
    });
}
