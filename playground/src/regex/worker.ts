import type { Phrase } from "@x/contracts";
import { type Candidate, type Example, nextQuestion, synthesize } from "@x/regex-synth";
import { phraseOf } from "../wording.js";

export interface Search {
  readonly examples: readonly Example[];
}

export type Found =
  { readonly candidates: readonly Candidate[]; readonly question?: string } | { readonly problem: Phrase };

const PATTERNS_SHOWN = 5;

function search({ examples }: Search): Found {
  try {
    const candidates = synthesize(examples, { top: PATTERNS_SHOWN });
    return { candidates, question: nextQuestion(candidates) };
  } catch (error) {
    return { problem: phraseOf(error) };
  }
}

addEventListener("message", ({ data }: MessageEvent<Search>) => postMessage(search(data)));
