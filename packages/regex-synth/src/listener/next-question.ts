// A good question looks like the user's own texts, and has an answer that is hard to guess. So the texts to choose from
// are the fewest edits away from an example that tell the best pattern from a rival.
import { alphabetOf } from "../automata/alphabet.js";
import type { Automaton, State } from "../automata/automaton.js";
import { automatonOf } from "../automata/compare-patterns.js";
import type { Example } from "../example.js";
import { codePointsOf } from "../shapes/atom.js";
import { type Candidate, tryAutomaton } from "./languages.js";
import { pickVaried } from "./pick-varied.js";
import { sortExamples } from "./sort-examples.js";

const RIVALS_COMPARED = 12;
const TEXTS_PER_RIVAL = 3;
const MAX_DRAFTS = 20_000;
/** A question is worth its trouble if the answer has this chance to refute the best pattern. */
const WORTH_ASKING = 0.03;
const MAX_MODELS = 4;
const MAX_MODEL_LENGTH = 300;

/** A pattern, and the belief in it. */
export interface Rival {
  readonly automaton: Automaton;
  readonly score: number;
}

/** A text that is being made by editing a model, from left to right. */
interface Draft {
  readonly states: readonly [State, State];
  readonly model: number;
  readonly at: number;
  readonly text: string;
}

/** The characters to edit with: one for each kind that the patterns tell apart, and one of the user's where there is. */
function charactersFor({ sets }: Automaton, other: Automaton, models: readonly (readonly number[])[]): number[] {
  const all = [...sets, ...other.sets];
  const shown = [...new Set(models.flat())].filter((code) => code !== 0x30);
  const isPlain = shown.every((code) => code < 0x7f);
  return alphabetOf(all)
    .map((code) => shown.find((own) => all.every((set) => set.has(own) === set.has(code))) ?? code)
    .filter((code) => shown.includes(code) || (code >= 0x20 && (code < 0x7f || !isPlain)));
}

/** The texts that just one of two automata accepts, nearest to a model first, each with its count of edits. */
function* nearDifferences(
  first: Automaton,
  second: Automaton,
  models: readonly (readonly number[])[],
): Generator<[text: string, edits: number]> {
  const characters = charactersFor(first, second, models);
  const seen = new Set<string>();
  let drafts: Draft[] = models.map((_, model) => ({ states: [first.start, second.start], model, at: 0, text: "" }));
  const write = ({ states, model, at, text }: Draft, code: number, skipped: number): Draft => ({
    states: [first.move(states[0], code), second.move(states[1], code)],
    model,
    at: at + skipped,
    text: text + String.fromCodePoint(code),
  });
  for (let edits = 0; drafts.length > 0 && seen.size < MAX_DRAFTS; edits++) {
    const reached: Draft[] = [];
    for (const draft of drafts) {
      const { states, model, at, text } = draft;
      const isDead = states[0].threads.length + states[1].threads.length === 0;
      if (isDead || seen.size === seen.add(`${states[0].id} ${states[1].id} ${model} ${at}`).size) continue;
      reached.push(draft);
      if (at < models[model].length) drafts.push(write(draft, models[model][at], 1));
      else if (first.accepts(states[0]) !== second.accepts(states[1])) yield [text, edits];
    }
    drafts = reached.reverse().flatMap((draft) => {
      const added = characters.map((code) => write(draft, code, 0));
      if (draft.at === models[draft.model].length) return added;
      return [...added.map((each) => ({ ...each, at: each.at + 1 })), { ...draft, at: draft.at + 1 }, ...added];
    });
  }
}

/** The question for some rivals, best first; none if no answer is likely to change the best. */
export function questionFor(rivals: readonly Rival[], positives: readonly string[]): string | undefined {
  const short = positives.filter(({ length }) => length <= MAX_MODEL_LENGTH);
  const models = short.length > 0 ? pickVaried(short, MAX_MODELS).map(codePointsOf) : [[]];
  const texts = new Map<string, number>();
  for (const { automaton } of rivals.slice(1, RIVALS_COMPARED + 1)) {
    tryAutomaton(() => {
      let count = 0;
      for (const [text, edits] of nearDifferences(rivals[0].automaton, automaton, models)) {
        texts.set(text, edits);
        if (++count === TEXTS_PER_RIVAL) break;
      }
    });
  }
  // The scores are flattened, since the patterns that were not found are more like the unlikely ones.
  const weights = rivals.map(({ score }) => score ** 0.8);
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  let [question, most]: [string | undefined, number] = [undefined, -Infinity];
  for (const [text, edits] of texts) {
    const verdicts = rivals.map(({ automaton }) => tryAutomaton(() => automaton.matches(text)));
    const against = weights.reduce((sum, weight, at) => sum + (verdicts[at] === verdicts[0] ? 0 : weight / total), 0);
    const worth = Math.min(against, 1 - against) * 0.99 ** edits;
    if (against >= WORTH_ASKING && worth > most) [question, most] = [text, worth];
  }
  return question;
}

/**
 * The text whose label best tells some candidates apart, or nothing if the first has nearly all the belief. Given the
 * examples, it looks like them. For a whole round of questions on `synthesize`'s patterns, use `startInterview`.
 */
export function nextQuestion(candidates: readonly Candidate[], examples: readonly Example[] = []): string | undefined {
  const rivals = candidates.flatMap(({ pattern, score }) => {
    const automaton = tryAutomaton(() => automatonOf(pattern));
    return automaton ? [{ automaton, score }] : [];
  });
  return questionFor(rivals, sortExamples(examples).positives);
}
