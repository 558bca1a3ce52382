import { option, phrase } from "@x/contracts";
import { count, TEXTS } from "../../options/kinds.js";
import { optional, withDefault } from "../../options/option.js";
import { OUTPUT_OPTIONS } from "../../options/rows.js";
import { defineJob } from "../../run/define-job.js";
import type { Mapping } from "../../run/mapping.js";
import type { Report } from "../../run/report.js";
import { runRows } from "../../run/run-rows.js";
import { EXAMPLE_OPTIONS, examplesOf, PATTERN } from "./patterns.js";

/** Writes the examples that best convey a pattern, as `tokenprep regex examples` does. */
export const writeRegexExamples = defineJob({
  name: "regex examples",
  help: "Give the examples that best convey a pattern",
  details: phrase`${option("match")} and ${option("reject")} are examples that were given already.`,
  examples: ["tokenprep regex examples '[A-Z]{2,3}-[0-9]+' --count 6"],
  options: {
    pattern: PATTERN,
    count: withDefault(count(1, 100), 6, "the most examples to give", { letter: "n" }),
    seed: withDefault(count(0), 0, "another seed gives other examples"),
    rival: optional(TEXTS, "a pattern that must be ruled out too", { placeholder: "pattern" }),
    ...EXAMPLE_OPTIONS,
    ...OUTPUT_OPTIONS,
  },
  purpose: "other",

  async run(options, run): Promise<Report> {
    const { teach } = await import("@x/regex-synth");
    const { pattern, count, seed, rival, output } = options;
    const examples = teach(pattern, { count, seed, given: examplesOf(options), rivals: rival });
    const mapping: Mapping = {
      mapRow: (row) => row,
      output: { types: { text: "string", label: "string" }, addsPlace: false },
    };
    return runRows(mapping, { inputs: examples.map(([text, label]) => ({ text, label })), output }, run);
  },
});
