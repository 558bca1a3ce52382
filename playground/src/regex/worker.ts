import type { Phrase } from "@x/contracts";
import {
  type Candidate,
  type Example,
  explainPattern,
  nextQuestion,
  type PrintOptions,
  printPattern,
  synthesize,
} from "@x/regex-synth";
import { phraseOf } from "../wording.js";

export interface Search {
  readonly examples: readonly Example[];
  /** Without it, patterns are spelt as the library gives them. */
  readonly spelling?: PrintOptions;
}

export interface ShownPattern extends Candidate {
  /** The pattern in plain English. */
  readonly reading: string;
}

export type Found =
  { readonly patterns: readonly ShownPattern[]; readonly question?: string } | { readonly problem: Phrase };

const PATTERNS_SHOWN = 5;

function search({ examples, spelling }: Search): Found {
  try {
    const candidates = synthesize(examples, { top: PATTERNS_SHOWN });
    const patterns = candidates.map(({ pattern, ...candidate }) => ({
      ...candidate,
      pattern: spelling ? printPattern(pattern, spelling) : pattern,
      reading: candidate.isList ? "only a list of your examples" : explainPattern(pattern).reading,
    }));
    return { patterns, question: nextQuestion(candidates) };
  } catch (error) {
    return { problem: phraseOf(error) };
  }
}

addEventListener("message", ({ data }: MessageEvent<Search>) => postMessage(search(data)));
