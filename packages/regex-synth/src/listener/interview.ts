// An answer to our own question is no example that a teacher chose: it shows no edge and no favourite form. So it only
// rules patterns out. The search runs again only when an answer refutes the best pattern, and what it then finds takes
// the belief that was left for patterns not yet thought of.
import { automatonOf } from "../automata/compare-patterns.js";
import type { Example } from "../example.js";
import { startClock } from "./budget.js";
import { type Candidate, rankLanguages, type Spelling, tryAutomaton } from "./languages.js";
import { questionFor } from "./next-question.js";
import { sortExamples } from "./sort-examples.js";
import { findCandidates, readOptions, type SynthesizeOptions } from "./synthesize.js";

/** Whoever has answered this many is better served by giving more examples. */
const MAX_QUESTIONS = 20;
const POOL_SIZE = 60;
/**
 * Each new search spends the doubt that was left, though a refuted best pattern is a sign that the one meant is beyond
 * the search. So each refutation leaves this share of every score that is shown. It was fitted on the tuning tasks.
 */
const TRUST_AFTER_SURPRISE = 0.88;

/** Where a round of questions stands. It never changes, so an earlier one can be kept to take an answer back. */
export interface Interview {
  /** Best first, as from `synthesize`. Each fits the examples and the answers. */
  readonly candidates: readonly Candidate[];
  /** The text to ask about next. Without one, the questions are done. */
  readonly question: string | undefined;
  /** The interview after one more answer, as a rule `[question, "+"]` or `[question, "-"]`. */
  answer(example: Example): Interview;
}

type Contender = Candidate & Pick<Spelling, "automaton">;

function contenderOf(candidate: Candidate): Contender {
  return { ...candidate, automaton: tryAutomaton(() => automatonOf(candidate.pattern)) };
}

function totalOf(candidates: readonly Candidate[]): number {
  return candidates.reduce((sum, { score }) => sum + score, 0);
}

function scaled<Each extends Candidate>(candidates: readonly Each[], factor: number): Each[] {
  return candidates.map((candidate) => ({ ...candidate, score: factor * candidate.score }));
}

function merged(contenders: readonly Contender[]): Contender[] {
  const spellings = contenders.map((each) => ({ ...each, logScore: Math.log(Math.max(each.score, Number.MIN_VALUE)) }));
  return scaled(rankLanguages(spellings), totalOf(contenders)).slice(0, POOL_SIZE).map(contenderOf);
}

/**
 * Finds patterns as `synthesize` does, and then narrows them by questions, which end. An answer that agrees with the
 * best pattern never lowers its score.
 *
 * @example
 * let interview = startInterview([["v1.2", "+"], ["v10.0", "+"]]);
 * while (interview.question !== undefined)
 *   interview = interview.answer([interview.question, confirm(interview.question) ? "+" : "-"]);
 * interview.candidates[0].pattern;
 */
export function startInterview(examples: readonly Example[], options: SynthesizeOptions = {}): Interview {
  const top = readOptions(options);
  const given = sortExamples(examples);
  const search = (surprises: readonly Example[], answers: readonly Example[]): Contender[] => {
    const [read, all] = [surprises, answers].map((more) => sortExamples([...examples, ...more]));
    return findCandidates(read, all, POOL_SIZE, startClock(options)).map(contenderOf);
  };

  function interviewOf(
    pool: readonly Contender[],
    answers: readonly Example[],
    surprises: readonly Example[],
  ): Interview {
    const rivals = pool.flatMap(({ automaton, score }) => (automaton ? [{ automaton, score }] : []));
    let asked: { readonly text: string | undefined } | undefined;
    const shown = scaled(pool.slice(0, top), TRUST_AFTER_SURPRISE ** surprises.length);
    return {
      candidates: shown.map(({ automaton, ...candidate }) => candidate),
      get question(): string | undefined {
        asked ??= { text: answers.length < MAX_QUESTIONS ? questionFor(rivals, given.positives) : undefined };
        return asked.text;
      },
      answer(example: Example): Interview {
        const told = [...answers, example];
        sortExamples([...examples, ...told]);
        const [text, label] = example;
        const left = pool.filter(({ automaton }) => tryAutomaton(() => automaton?.matches(text)) === (label === "+"));
        // The questions are aimed at the patterns that were found, so they rule out few of those that were not.
        const agreeing = totalOf(left) / (totalOf(pool) || 1);
        const doubt = (1 - totalOf(pool)) * ((left[0] === pool[0] ? 0.7 : 0.4) + 0.3 * agreeing);
        const factor = 1 / (totalOf(left) + doubt);
        if (left[0] === pool[0]) return interviewOf(scaled(left, factor), told, surprises);
        const found = scaled(search([...surprises, example], told), doubt);
        return interviewOf(scaled(merged([...left, ...found]), factor), told, [...surprises, example]);
      },
    };
  }

  return interviewOf(search([], []), [], []);
}
