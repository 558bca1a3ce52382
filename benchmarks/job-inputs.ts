// Inputs for every job, of any size. They are seeded draws from real text, so that rows differ as real rows do.
import { closeSync, openSync, writeFileSync, writeSync } from "node:fs";
import { contexts, questions, readJson, readLines, sourceCode } from "./data.js";

let state = 1;

/** From 0 up to 1. */
function random(): number {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return state / 2 ** 32;
}

function draw<Item>(items: readonly Item[]): Item {
  return items[Math.floor(random() * items.length)];
}

const SENTENCES: string[] = [
  ...readJson<{ messages: { content: string }[] }[]>("chat/kto.json").flatMap(({ messages }) =>
    messages.map(({ content }) => content),
  ),
  ...readJson<{ output: string }[]>("chat/alpaca.json").map(({ output }) => output),
  ...contexts("covid-qa", "xquad/xquad.de", "xquad/xquad.vi"),
]
  .flatMap((text) => text.split(/(?<=[.?!])\s+/))
  .filter(({ length }) => length > 20 && length < 400);
const QUESTIONS = questions("squad2-dev-half");
const CODE: string[] = sourceCode();
const STUDY: { target: string; examples: unknown }[] = readLines("regex/study.jsonl");

function prose(sentences: number): string {
  return Array.from({ length: sentences }, () => draw(SENTENCES)).join(" ");
}

function taggedWords(): { tokens: string[]; ner_tags: string[] } {
  const tokens = prose(1).match(/[\p{L}\p{M}\p{N}]+|\S/gu) ?? [];
  return { tokens, ner_tags: tokens.map((word) => (/^\p{Lu}/u.test(word) ? draw(["B-PER", "B-LOC", "B-ORG"]) : "O")) };
}

const asLine = (row: object): string => `${JSON.stringify(row)}\n`;

/** By the name of a file, the text of its row number `at`. */
export const ROW_MAKERS: Readonly<Record<string, (at: number) => string>> = {
  "texts.jsonl": () => asLine({ text: prose(20) }),
  "code.jsonl": () => asLine({ text: [draw(CODE), draw(CODE), draw(CODE)].join("\n") }),
  "chat.jsonl": (at) => {
    const exchange = (): object[] => [
      { role: "user", content: prose(2) },
      { role: "assistant", content: prose(8) },
    ];
    return asLine({ messages: Array.from({ length: 1 + (at % 3) }, exchange).flat() });
  },
  "prompts.jsonl": () => asLine({ question: prose(5), answer: prose(1) }),
  "replies.jsonl": () =>
    asLine({
      messages: [{ role: "user", content: prose(2) }],
      completion: `<think>\n${prose(8)}\n</think>\n\n${prose(4)}<|im_end|>`,
    }),
  "words.jsonl": () => asLine(taggedWords()),
  "words.conll": () => {
    const { tokens, ner_tags: tags } = taggedWords();
    return `${tokens.map((word, at) => `${word} NN I-NP ${tags[at]}\n`).join("")}\n`;
  },
  "spans.jsonl": () => {
    const text = prose(3).replace(/\p{Cs}|[\u{10000}-\u{10ffff}]/gu, "");
    const names = text.matchAll(/(?<= )[A-Z][a-z]+(?= )/g);
    return asLine({ text, spans: Array.from(names, ({ index, 0: name }) => [index, index + name.length, "NAME"]) });
  },
  // The questions of one paragraph stay together, and each round through the set gives the paragraph another ending.
  "questions.jsonl": (at) => {
    const { question, context, answers } = QUESTIONS[at % QUESTIONS.length];
    const ending = SENTENCES[Math.floor(at / QUESTIONS.length)];
    return asLine({ id: String(at), question, context: `${context} ${ending}`, answers });
  },
  "beams.jsonl": () => {
    const { examples, target } = draw(STUDY);
    return asLine({ examples, candidates: [target, ...Array.from({ length: 9 }, () => draw(STUDY).target)] });
  },
};

/** Writes rows until the file has so many of them, or so many characters. */
export function writeInput(path: string, makeRow: (at: number) => string, rows: number, characters: number): void {
  const file = openSync(path, "w");
  for (let at = 0, size = 0; at < rows && size < characters; at++) size += writeSync(file, makeRow(at));
  closeSync(file);
}

/** A `.npy` file of start and end logits, which stand out at one short span in each window, as a trained model's do. */
export function writeLogits(path: string, windows: number, length: number): void {
  const logits = new Float32Array(2 * windows * length).map(() => 2 * (random() + random() + random()) - 9);
  for (let window = 0; window < windows; window++) {
    const start = window * length + 30 + Math.floor(random() * 60);
    logits[start] += 12;
    logits[windows * length + start + 2] += 12;
  }
  const layout = `{'descr': '<f4', 'fortran_order': False, 'shape': (2, ${windows}, ${length}), }`;
  const header = Buffer.from(`\x93NUMPY\x01\x00\x76\x00${layout.padEnd(117)}\n`, "latin1");
  writeFileSync(path, Buffer.concat([header, new Uint8Array(logits.buffer)]));
}
