// What the manual's shell examples take a reader to have: a clone's `examples`, models from the hub, and data of their own.
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { zipSync } from "fflate";
import { dump } from "npyjs";
import { EXAMPLE_TOKENIZER, gif, REPOSITORY, realTokenizerFolder, writePictureModel } from "../index.js";

const lines = (...rows: object[]): string => rows.map((row) => `${JSON.stringify(row)}\n`).join("");
const user = (content: string): object => ({ role: "user", content });
const assistant = (content: string): object => ({ role: "assistant", content });

const TURNS = [user("When is high tide?"), assistant("At six.")];
const BERT_WORDS = "[PAD] [UNK] [CLS] [SEP] [MASK] who did ann meet met bob in paris rome fell ? .".split(" ");
const QUESTION = { id: "q1", question: "Who did Ann meet?", answers: [{ text: "Bob", answer_start: 8 }] };
const SQUAD = JSON.stringify({ data: [{ paragraphs: [{ context: "Ann met Bob in Paris.", qas: [QUESTION] }] }] });
/** The question has 5 tokens, so "Bob" is token 9 of its one window. */
const SCORES = Float32Array.from({ length: 384 }, (_, at) => (at === 9 ? 9 : 0));
const LOGITS = new Uint8Array(dump(SCORES, [1, SCORES.length]));
const GO_TASK = { task_id: "Go/0", prompt: "func one() int {" };

const FILES: Readonly<Record<string, string | Uint8Array>> = {
  "google-bert/bert-base-uncased/vocab.txt": BERT_WORDS.join("\n"),
  "google-bert/bert-base-cased/vocab.txt": BERT_WORDS.join("\n"),

  "train.json": JSON.stringify([{ messages: TURNS }]),
  "calls.csv": `dialog\n"${JSON.stringify([
    { who: "user", content: "Hi" },
    { who: "agent", content: "Hello." },
  ]).replaceAll('"', '""')}"\n`,
  "alpaca.csv": "instruction,output\nSay hello.,Hello.\n",
  "more/part-1.jsonl": lines({ messages: TURNS }),
  "runs.jsonl": lines({ messages: TURNS, reward: 1 }, { messages: TURNS, reward: 0 }),
  "pairs.jsonl": lines({ prompt: "Say hello.", chosen: "Hello.", rejected: "No." }),
  "math.jsonl": lines({ problem: "2+2?", answer: "4" }),
  "sampled.jsonl": lines({ messages: TURNS.slice(0, 1), completion: "<think>\nSix.\n</think>\n\nAt six.<|im_end|>" }),
  "photos/train.jsonl": lines({
    images: ["cats/1.jpg"],
    messages: [user("<image>What is this?"), assistant("A cat.")],
  }),
  "photos/cats/1.jpg": gif(112, 84),
  "model.yaml": "learning_rate: 1.0e-5\n",

  "web.jsonl": lines({ text: "The tide turns twice a day." }),
  "src/one.js": "export const one = () => 1;\n",
  "problems.jsonl": lines({ language: "js", prompt: "const one = () =>", solution: " 1;" }),
  "humaneval_go.jsonl.gz": gzipSync(lines(GO_TASK)),
  "generated.jsonl": lines({ ...GO_TASK, output_ids: [1441, 352, 1782, 50256] }),

  "train.conll": "Rome B-LOC\nfell O\n",
  "dev.conll": "Paris B-LOC\nfell O\n",
  "train-v2.0.json": SQUAD,
  "dev-v2.0.json": SQUAD,
  "logits.npz": zipSync({ "arr_0.npy": LOGITS, "arr_1.npy": LOGITS }),
  "beams.jsonl": lines({ context: "aa+ a-", candidates: ["(", "a{2}"], target: "a{2}" }),
};

/** A folder with a model's name stands in for the hub, since a path is tried first. */
export function addReaderFiles(folder: string): void {
  const place = (name: string): string => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    return join(folder, name);
  };
  for (const [name, content] of Object.entries(FILES)) writeFileSync(place(name), content);
  cpSync(join(REPOSITORY, "examples"), place("examples"), { recursive: true });
  cpSync(EXAMPLE_TOKENIZER, place("base"), { recursive: true, filter: (path) => !path.endsWith(".jinja") });
  for (const name of ["Qwen/Qwen3-8B", "Qwen/Qwen2.5-Coder-7B"]) symlinkSync(realTokenizerFolder("qwen3"), place(name));
  symlinkSync(realTokenizerFolder("gpt2"), place("openai-community/gpt2"));
  writePictureModel(place("Qwen/Qwen2.5-VL-3B-Instruct"));
}
