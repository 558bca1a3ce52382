// Examples as one text, in PraX's four layouts: the label before or after each, and a separator or an index between.
import { option, type Phrase, phrase, quote } from "@x/contracts";
import { check } from "../check.js";
import { type Example, isLabel } from "../example.js";
import { RegexError } from "../regex-error.js";

/** How examples are written as one text. */
export interface ExampleLayout {
  /** `+ab` or `ab+`. Default: `"suffix"`. */
  readonly labelPosition?: "prefix" | "suffix";
  /** Open example N with `<extra_id_N>`, and use no separator. Default: false. */
  readonly indexed?: boolean;
  /** What stands between two examples. Default: a space. */
  readonly separator?: string;
}

export const EXTRA_ID = /<extra_id_\d+>/;
/** The extra ids below PraX's three tokens are left to number the examples. */
const MAX_INDEXED_EXAMPLES = 122;
const LAYOUT_NAMES = { labelPosition: true, indexed: true, separator: true } as const;

function readLayout(layout: ExampleLayout): Required<ExampleLayout> {
  const { labelPosition = "suffix", indexed = false, separator = " " } = layout;
  check.choice("labelPosition", labelPosition, ["prefix", "suffix"]);
  if (!indexed && (separator === "" || /[+-]/.test(separator))) {
    check.fail("separator", separator, "text with no + or -, which can be told from the examples");
  }
  return { labelPosition, indexed, separator };
}

function refuse(index: number, text: unknown, cause: Phrase): never {
  throw new RegexError("invalid-example", phrase`Example ${index}, ${quote(text)}, ${cause}.`);
}

/**
 * Writes examples as a model's text. Throws on examples that `stringToExamples` would not give back unchanged.
 *
 * @example
 * examplesToString([["ab", "+"], ["b", "-"]]); // "ab+ b-"
 * examplesToString([["ab", "+"]], { labelPosition: "prefix", indexed: true }); // "<extra_id_0>+ab"
 */
export function examplesToString(examples: readonly Example[], layout: ExampleLayout = {}): string {
  const { labelPosition, indexed, separator } = readLayout(check.known(layout, LAYOUT_NAMES));
  if (indexed && examples.length > MAX_INDEXED_EXAMPLES) {
    throw new RegexError(
      "limit-exceeded",
      phrase`${examples.length} examples are more than the ${MAX_INDEXED_EXAMPLES} that can be indexed. Use a separator.`,
    );
  }
  const pieces = examples.map(([text, label], index) => {
    if (typeof text !== "string" || !isLabel(label)) refuse(index, text, phrase`is not a text with the label + or -`);
    if (EXTRA_ID.test(text)) refuse(index, text, phrase`spells an extra id, which a model would read as a token`);
    return labelPosition === "prefix" ? label + text : text + label;
  });
  if (indexed) return pieces.map((piece, index) => `<extra_id_${index}>${piece}`).join("");

  const joined = pieces.join(separator);
  // Splitting again also catches a text that only completes a longer separator.
  const moved = pieces.length === 0 ? -1 : joined.split(separator).findIndex((piece, at) => piece !== pieces[at]);
  if (moved < 0) return joined;
  const remedy = phrase`Give another ${option("separator")}, or use ${option("indexed", true)}`;
  return refuse(moved, examples[moved][0], phrase`runs into the separator ${quote(separator)}. ${remedy}`);
}

/**
 * Reads examples from a model's text. It throws where one has no label, or with `skipMalformed` passes over it.
 *
 * @example
 * stringToExamples("ab+ b-"); // [["ab", "+"], ["b", "-"]]
 * stringToExamples("ab+ c", { skipMalformed: true }); // [["ab", "+"]]
 */
export function stringToExamples(
  text: string,
  layout: ExampleLayout & { readonly skipMalformed?: boolean } = {},
): Example[] {
  const { labelPosition, indexed, separator } = readLayout(
    check.known(layout, { ...LAYOUT_NAMES, skipMalformed: true }),
  );
  const pieces = text.split(indexed ? EXTRA_ID : separator).filter((piece) => piece !== "");
  return pieces.flatMap((piece, index): Example[] => {
    const [body, label] = labelPosition === "prefix" ? [piece.slice(1), piece[0]] : [piece.slice(0, -1), piece.at(-1)];
    if (isLabel(label)) return [[body, label]];
    return layout.skipMalformed ? [] : refuse(index, piece, phrase`has no + or - as its ${labelPosition}`);
  });
}
