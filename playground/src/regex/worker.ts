import type { Phrase } from "@x/contracts";
import {
  type Candidate,
  type Dialect,
  type Example,
  explainPattern,
  type Interview,
  type Label,
  printPattern,
  startInterview,
} from "@x/regex-synth";
import { phraseOf } from "../wording.js";

export interface Search {
  readonly examples: readonly Example[];
  /** The answers to the questions so far, in their order. */
  readonly answers: readonly Label[];
}

export interface ShownPattern extends Candidate {
  /** The pattern in plain English. */
  readonly reading: string;
}

export type Shown = { readonly patterns: readonly ShownPattern[] } | { readonly problem: Phrase };

export interface Found {
  /** For every engine at once, so that choosing one needs no search. With none, patterns are spelt as the library does. */
  readonly spelt: Readonly<Record<Dialect | "", Shown>>;
  readonly question?: string;
}

const PATTERNS_SHOWN = 5;

/** The interviews on the latest examples, by their answers. */
const interviews = new Map<string, Interview>();
let latest = "";

function interviewAfter({ examples, answers }: Search): Interview {
  if (JSON.stringify(examples) !== latest) interviews.clear();
  latest = JSON.stringify(examples);
  let interview = interviews.get(answers.join());
  if (!interview) {
    const earlier = answers.length > 0 ? interviewAfter({ examples, answers: answers.slice(0, -1) }) : undefined;
    interview =
      earlier?.answer([earlier.question ?? "", answers[answers.length - 1]]) ??
      startInterview(examples, { top: PATTERNS_SHOWN });
    interviews.set(answers.join(), interview);
  }
  return interview;
}

function inEachSpelling(show: (dialect?: Dialect) => Shown): Found["spelt"] {
  return { "": show(), javascript: show("javascript"), python: show("python"), re2: show("re2") };
}

function search(request: Search): Found {
  try {
    const { candidates, question } = interviewAfter(request);
    const read = candidates.map((candidate) => ({
      ...candidate,
      reading: candidate.isList ? "only a list of your examples" : explainPattern(candidate.pattern).reading,
    }));
    const spelt = inEachSpelling((dialect) => {
      if (!dialect) return { patterns: read };
      try {
        return {
          patterns: read.map((each) => ({ ...each, pattern: printPattern(each.pattern, { dialect, anchored: true }) })),
        };
      } catch (error) {
        return { problem: phraseOf(error) };
      }
    });
    return { spelt, question };
  } catch (error) {
    return { spelt: inEachSpelling(() => ({ problem: phraseOf(error) })) };
  }
}

addEventListener("message", ({ data }: MessageEvent<Search>) => postMessage(search(data)));
