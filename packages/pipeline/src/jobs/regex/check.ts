import { option, phrase } from "@x/contracts";
import type { comparePatterns, Example } from "@x/regex-synth";
import { TEXT } from "../../options/kinds.js";
import { optional } from "../../options/option.js";
import { dataError, optionError } from "../../pipeline-error.js";
import { defineJob } from "../../run/define-job.js";
import { terminalSafe } from "../../text.js";
import {
  describeExplanation,
  EXAMPLE_OPTIONS,
  examplesOf,
  openSpeller,
  PATTERN,
  SPELLING_OPTIONS,
  type SpeltPattern,
} from "./patterns.js";

/** What `checkPattern` found. Its `pattern` is spelt for the `dialect`, if one is given. */
export interface PatternCheck extends SpeltPattern {
  /** The first example that the pattern gets wrong. */
  readonly wrongExample?: Example;
  /** How it compares with `sameAs`. */
  readonly comparison?: ReturnType<typeof comparePatterns>;
}

/**
 * Checks a pattern against examples, or against another pattern, as `tokenprep regex check` does.
 *
 * @example
 * const { wrongExample } = await checkPattern({ pattern: "[0-9]{4}", match: ["2024"], reject: ["24"] });
 */
export const checkPattern = defineJob({
  name: "regex check",
  help: "Check a pattern against examples, or against another pattern",
  details:
    "The syntax is that of Python's regex module, whatever the dialect. The exit status is 1 unless every check holds.",
  examples: ["tokenprep regex check '[0-9]{4}' --match 2024 --reject 24", "tokenprep regex check 'a+' --same-as 'aa*'"],
  options: {
    pattern: PATTERN,
    sameAs: optional(TEXT, "a pattern that must match the same texts", { placeholder: "pattern" }),
    ...EXAMPLE_OPTIONS,
    ...SPELLING_OPTIONS,
  },
  purpose: "other",

  async run(options): Promise<PatternCheck> {
    const { comparePatterns, consistent } = await import("@x/regex-synth");
    const { pattern, sameAs, dialect, explain } = options;
    const [examples, spell] = [examplesOf(options), await openSpeller(options)];
    if (examples.length === 0 && sameAs === undefined && !dialect && !explain) {
      throw optionError(
        phrase`give ${option("match")}, ${option("reject")}, ${option("sameAs")}, ${option("explain")} or ${option("dialect")}`,
      );
    }
    const found = consistent(pattern, examples);
    if (found.outcome === "undecided") throw dataError(phrase`undecided: ${found.reason}`);
    return {
      ...spell(pattern),
      wrongExample: found.outcome === "inconsistent" ? examples[found.example] : undefined,
      comparison: sameAs === undefined ? undefined : comparePatterns(pattern, sameAs),
    };
  },

  print(checked, options): string {
    const { pattern, wrongExample, comparison } = checked;
    const lines = [...(options.dialect ? [pattern] : []), ...describeExplanation(checked)];
    if (wrongExample) {
      const [text, label] = wrongExample;
      lines.push(`inconsistent: it ${label === "+" ? "does not match" : "matches"} ${JSON.stringify(text)}`);
    } else if (examplesOf(options).length > 0) lines.push("consistent");
    if (comparison?.equivalent) lines.push("equivalent");
    else if (comparison)
      lines.push(`different: only the ${comparison.matchedBy} matches ${JSON.stringify(comparison.text)}`);
    return lines.map(terminalSafe).join("\n");
  },
  fails: ({ wrongExample, comparison }) => wrongExample !== undefined || comparison?.equivalent === false,
});
