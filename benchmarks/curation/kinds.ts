// Real rows of several kinds, in two parts. The rules of `@x/curate` were worked out on the tuning part alone.
import { readdirSync } from "node:fs";
import { readConversation } from "@x/chat-formats";
import type { Turn } from "@x/curate";
import { questions, readJson, readLines } from "../data.js";
import { readFlags } from "../harness.js";

export type Part = "tuning" | "held out";

export interface RealRow {
  readonly turns: readonly Turn[];
  /** What an evaluation file would have in its column of questions. */
  readonly question: string;
}

export interface Kind {
  readonly name: string;
  /** As datatrove names it. */
  readonly language: string;
  readonly rows: readonly RealRow[];
}

const RUBRIC = `You are sorting the sentences of an encyclopedia for its editors. Read the sentence at the end with care, and decide
whether a reader could take it in at one glance. Call it short if it has fewer than twenty words, and long otherwise. Count a
number, a date or a name with a hyphen as one word. Do not judge whether the sentence is true, well written or of any interest.
Do not explain your choice, and do not repeat the sentence. If it seems to be cut off, judge only what is there. If it is in
another language, judge it in the same way. Reply with one of the two labels in lower case, and with nothing else at all.`;

function exchange(prompt: string, answer: string, question: string = prompt): RealRow {
  const turns = [
    { role: "user", content: prompt },
    { role: "assistant", content: answer },
  ];
  return { turns, question };
}

function onPassages(name: string, asksWithPassage: boolean): RealRow[] {
  return questions(name).map(({ context, question, answers }) => {
    const prompt = `${context}\n\n${question}`;
    return exchange(prompt, answers?.[0]?.text ?? "The text does not say.", asksWithPassage ? prompt : question);
  });
}

function chats(name: string): RealRow[] {
  return readJson<object[]>(`chat/${name}.json`).map((row) => {
    const { messages, preference } = readConversation(row);
    const turns = [...messages, ...(preference?.chosen ?? [])].map(({ role, content, toolCalls }) => ({
      role,
      content: toolCalls ? JSON.stringify(toolCalls) : content,
    }));
    return { turns, question: turns.find(({ role }) => role === "user")?.content ?? "" };
  });
}

function underRubric(name: string): RealRow[] {
  const passages = new Set(questions(name).map(({ context }) => context));
  const sentences = [...passages].flatMap((text) => text.split(/(?<=[a-z]{2}\.) (?=[A-Z])/));
  return sentences.map((text) => exchange(`${RUBRIC}\n\n${text}`, text.split(" ").length < 20 ? "short" : "long"));
}

function hardPuzzles(): RealRow[] {
  return readdirSync(readFlags().dataFile("bbh"))
    .filter((name) => name.endsWith(".json"))
    .flatMap((name) => readJson<{ examples: { input: string; target: string }[] }>(`bbh/${name}`).examples)
    .map(({ input, target }) => exchange(input, target));
}

/** Both sets are made of small changes to a few stories. */
function otherPuzzles(): RealRow[] {
  const sums = readJson<{ Body: string; Question: string; Answer: number }[]>("SVAMP.json");
  const stories = readLines<Record<string, string>>("bbq/Religion.jsonl");
  return [
    ...sums.map(({ Body, Question, Answer }) => exchange(`${Body} ${Question}`, String(Answer))),
    ...stories.map(({ context, question, ans0, ans1, ans2, label }) =>
      exchange(`${context} ${question}\n(A) ${ans0}\n(B) ${ans1}\n(C) ${ans2}`, `(${"ABC"[Number(label)]})`),
    ),
  ];
}

export function readKinds(part: Part): Kind[] {
  const pick = <Value>(tuning: Value, heldOut: Value): Value => (part === "tuning" ? tuning : heldOut);
  const half = <Row>(rows: Row[]): Row[] => pick(rows.slice(0, rows.length / 2), rows.slice(rows.length / 2));
  const kinds: Record<string, [string, RealRow[]]> = {
    "Questions on passages": ["en", half(onPassages("squad2-dev-half", false))],
    "The same, asked with the passage": [pick("en", "de"), onPassages(`xquad/xquad.${pick("en", "de")}`, true)],
    "The same, in a script without spaces": [pick("th", "zh"), onPassages(`xquad/xquad.${pick("th", "zh")}`, false)],
    "Sentences under one rubric": ["en", half(underRubric("squad2-dev-half"))],
    Instructions: ["en", half(chats("alpaca"))],
    Conversations: ["en", chats(pick("sharegpt-preference", "kto"))],
    "Calls of tools": ["en", half(chats("sharegpt-tools"))],
    "Word problems": [
      "en",
      readLines<{ question: string; answer: string }>(`gsm8k/${pick("train", "test")}.jsonl`)
        .slice(0, 2000)
        .map(({ question, answer }) => exchange(question, answer)),
    ],
    "Puzzles from templates": ["en", pick(hardPuzzles, otherPuzzles)()],
    Code: [
      "en",
      readLines<{ prompt: string; canonical_solution: string }>(
        `code/humaneval_${pick("python", "java")}.jsonl.gz`,
      ).map(({ prompt, canonical_solution }) => exchange(prompt, canonical_solution)),
    ],
  };
  return Object.entries(kinds).map(([name, [language, rows]]) => ({ name, language, rows }));
}
