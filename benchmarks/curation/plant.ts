// Copies and leaks, planted among real rows. The real rows come first.
import { shuffle, type Turn } from "@x/curate";
import type { RealRow } from "./kinds.js";

export interface Planted {
  readonly rows: readonly (readonly Turn[])[];
  readonly realCount: number;
  readonly questions: readonly string[];
}

type Change = (text: string, seed: number) => string;

/** In a shorter text, one word is too much of the meaning for a change to it to count as a slip. */
const WORDS_FOR_A_SLIP = 30;
const WORDS = new Intl.Segmenter("en", { granularity: "word" });

/** Changes one word in each hundred, or one in all. */
function slip(change: (word: string) => string): Change {
  return (text, seed) => {
    const parts = [...WORDS.segment(text)];
    const words = [...parts.keys()].filter(
      (at) => parts[at].isWordLike && /^[\p{L}\p{M}]{2,}$/u.test(parts[at].segment),
    );
    if (words.length < WORDS_FOR_A_SLIP) return text;
    const chosen = new Set(shuffle(words, seed).slice(0, Math.ceil(words.length / 100)));
    return parts.map(({ segment }, at) => (chosen.has(at) ? change(segment) : segment)).join("");
  };
}

const retype: Change = (text) => text.toUpperCase().replaceAll(" ", "  ").replaceAll("'", "’");
const unpunctuate: Change = (text) => text.replace(/"|[,;.?!](?=\s|$)/g, "");
const misspell = slip((word) => word[1] + word[0] + word.slice(2));
const COPYING: readonly Change[] = [
  retype,
  unpunctuate,
  misspell,
  slip(() => ""),
  slip((word) => `${word} um`),
  (text): string => ([...WORDS.segment(text)].length < 2 * WORDS_FOR_A_SLIP ? text : `${text}\nThank you.`),
];

/** Real rows that are the same but for case, spacing and punctuation at the end are one row. */
function distinct(rows: readonly RealRow[], textOf: (row: RealRow) => string): RealRow[] {
  const keyOf = (row: RealRow): string =>
    textOf(row)
      .toLowerCase()
      .replace(/\s|[.?!]+\s*$/gm, "");
  return [...new Map(rows.map((row) => [keyOf(row), row])).values()];
}

/** One row in four is copied, with a change to its longest turn. A change that leaves it as it was plants nothing. */
export function plantCopies(given: readonly RealRow[]): Planted {
  const real = distinct(given, ({ turns }) => turns.map(({ content }) => content).join("\n")).map(({ turns }) => turns);
  const copies = shuffle([...real], "copies")
    .slice(0, real.length / 4)
    .flatMap((turns, at) => {
      const longest = turns.reduce((one, other) => (other.content.length > one.content.length ? other : one));
      const content = COPYING[at % COPYING.length](longest.content, at);
      return content === longest.content ? [] : [turns.map((turn) => (turn === longest ? { ...turn, content } : turn))];
    });
  return { rows: [...real, ...copies], realCount: real.length, questions: [] };
}

const INSTRUCTION = "\nThink it over step by step, and then give your final answer on a line of its own.";
const LEAKING: readonly Change[] = [
  (text): string => text + INSTRUCTION,
  (text): string => `Question: ${text}\nAnswer:`,
  (text): string => `A friend sent me this, and I am stuck.\n\n"${text}"\n\nCan you help? Keep it brief.`,
  retype,
  unpunctuate,
  (text, seed): string => `Solve this:\n${misspell(text, seed)}`,
];

/** One row in four goes to the evaluation set, and comes back in another wrapping. Both sides share an instruction. */
export function plantLeaks(given: readonly RealRow[]): Planted {
  const all = shuffle(
    distinct(given, ({ question }) => question),
    "leaks",
  );
  const evaluated = all.splice(0, all.length / 4);
  const real = all.map(({ turns }) =>
    turns.map((turn) => (turn.role === "user" ? { ...turn, content: turn.content + INSTRUCTION } : turn)),
  );
  const leaks = evaluated.map(({ turns }, at) => {
    const asking = turns.find(({ role }) => role === "user");
    return turns.map((turn) =>
      turn === asking ? { ...turn, content: LEAKING[at % LEAKING.length](turn.content, at) } : turn,
    );
  });
  const questions = evaluated.map(({ question }) => question + INSTRUCTION);
  return { rows: [...real, ...leaks], realCount: real.length, questions };
}
