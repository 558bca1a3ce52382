// `prepare` beside `chat` on the same rows, on one worker and on two; its slow cases; and how it grows with its input.
import { appendFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { shuffle } from "@x/curate";
import { realTokenizerFolder, scratchFolder } from "@x/testing";
import { contexts } from "./data.js";
import { median, printTable, readFlags, runCommand, times, type Usage } from "./harness.js";

const ROUNDS = 3;
const scratch = scratchFolder();
const at = (name: string): string => join(scratch.path, name);
const tokenizer: string = realTokenizerFolder("qwen3");
const sentences: string[] = contexts("squad2-dev-half", "covid-qa").flatMap((text) => text.split(/(?<=\.) /));

function lineOf(user: string, assistant: string): string {
  const messages = Object.entries({ user, assistant }).map(([role, content]) => ({ role, content }));
  return `${JSON.stringify({ messages })}\n`;
}

/** Repeated rows would all be left out as copies, so each row is a new draw of sentences. One in 50 is a near copy. */
function writeRows(megabytes: number): void {
  writeFileSync(at("rows.jsonl"), "");
  for (let [round, bytes] = [0, 0]; bytes < megabytes * 1e6; round++) {
    const drawn = shuffle([...sentences], round);
    let lines = "";
    for (let row = 0; drawn.length > 12; row++) {
      const [question, ...answer] = drawn.splice(-(3 + (row % 10)));
      for (const ending of row % 50 === 0 ? ["", " Indeed."] : [""]) {
        lines += lineOf(question, answer.join(" ") + ending);
      }
    }
    appendFileSync(at("rows.jsonl"), lines);
    bytes += Buffer.byteLength(lines);
  }
}

/** Five words and four, such as a classifier's data has. */
function writeTinyRows(count: number): void {
  const words = sentences.flatMap((sentence) => sentence.split(" "));
  writeFileSync(at("tiny.jsonl"), "");
  for (let [round, written] = [0, 0]; written < count; round++) {
    const drawn = shuffle([...words], round);
    let lines = "";
    for (; drawn.length >= 9 && written < count; written++) {
      lines += lineOf(drawn.splice(-5).join(" "), drawn.splice(-4).join(" "));
    }
    appendFileSync(at("tiny.jsonl"), lines);
  }
}

/** Each has three of the rows that `writeRows` wrote last. */
function writeSmallFiles(count: number): void {
  const lines = readFileSync(at("rows.jsonl"), "utf8").split("\n");
  mkdirSync(at("small"));
  for (let file = 0; file < count; file++) {
    writeFileSync(at(`small/${file}.jsonl`), lines.slice(3 * file, 3 * file + 3).join("\n"));
  }
}

function prepare(dedupe: string, flags: readonly string[], input = "rows.jsonl"): Usage {
  const settings = { "max-length": 2048, overflow: "drop", pack: true, shuffle: true, dedupe };
  writeFileSync(at("recipe.json"), JSON.stringify({ tokenizer, datasets: [input], output: "out", ...settings }));
  for (const name of ["out", "out.parts"]) rmSync(at(name), { recursive: true, force: true });
  return runCommand(["prepare", at("recipe.json"), ...flags]);
}

function chat(flags: readonly string[]): Usage {
  const settings = ["--max-length", "2048", "--overflow", "drop", "-o", at("chat.parquet")];
  return runCommand(["chat", at("rows.jsonl"), "--tokenizer", tokenizer, ...settings, ...flags]);
}

writeRows(100);
// The four take turns, so that a slow spell of the machine falls on all.
const rounds: number[][] = Array.from({ length: ROUNDS }, () =>
  ["1", "2"]
    .flatMap((workers) => [chat(["--workers", workers]), prepare("exact", ["--workers", workers])])
    .map(({ seconds }) => seconds),
);
printTable(
  ["chat", "prepare"].map((Command, side) => {
    const [one, two] = [side, side + 2].map((column) => median(rounds.map((round) => round[column])));
    return {
      Command,
      "One worker": `${one.toFixed(1)} s`,
      "Two workers": `${two.toFixed(1)} s`,
      Gain: times(one / two),
    };
  }),
);

function describe(Input: string, { seconds, cpuSeconds, peakMegabytes }: Usage): Record<string, string> {
  return {
    Input,
    Seconds: seconds.toFixed(1),
    "CPU seconds": cpuSeconds.toFixed(1),
    "Peak memory": `${Math.round(peakMegabytes)} MB`,
  };
}

writeTinyRows(1_000_000);
writeSmallFiles(10_000);
const ONE_WORKER = ["--workers", "1"];
const cases: Record<string, string>[] = [
  describe("100 MB, with `near`", prepare("near", ONE_WORKER)),
  describe("A million rows of nine words", prepare("exact", ONE_WORKER, "tiny.jsonl")),
  describe("10,000 files of three rows", prepare("exact", ONE_WORKER, "small")),
];
if (readFlags().full) {
  writeRows(1000);
  cases.push(describe("1000 MB, with `near`", prepare("near", ONE_WORKER)));
}
printTable(cases);
scratch.remove();
