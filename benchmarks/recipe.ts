// `prepare` beside `chat` on the same rows, and how it grows with its input.
import { appendFileSync, rmSync, writeFileSync } from "node:fs";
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

/** Repeated rows would all be left out as copies, so each row is a new draw of sentences. One in 50 is a near copy. */
function writeRows(megabytes: number): void {
  writeFileSync(at("rows.jsonl"), "");
  for (let [round, bytes] = [0, 0]; bytes < megabytes * 1e6; round++) {
    const drawn = shuffle([...sentences], round);
    let lines = "";
    for (let row = 0; drawn.length > 12; row++) {
      const [question, ...answer] = drawn.splice(-(3 + (row % 10)));
      for (const ending of row % 50 === 0 ? ["", " Indeed."] : [""]) {
        const turns = { user: question, assistant: answer.join(" ") + ending };
        lines += `${JSON.stringify({ messages: Object.entries(turns).map(([role, content]) => ({ role, content })) })}\n`;
      }
    }
    appendFileSync(at("rows.jsonl"), lines);
    bytes += Buffer.byteLength(lines);
  }
}

function prepare(dedupe: string, flags: readonly string[]): Usage {
  const settings = { "max-length": 2048, overflow: "drop", pack: true, shuffle: true, dedupe };
  writeFileSync(at("recipe.json"), JSON.stringify({ tokenizer, datasets: ["rows.jsonl"], output: "out", ...settings }));
  for (const name of ["out", "out.parts"]) rmSync(at(name), { recursive: true, force: true });
  return runCommand(["prepare", at("recipe.json"), ...flags]);
}

function chat(flags: readonly string[]): Usage {
  const settings = ["--max-length", "2048", "--overflow", "drop", "-o", at("chat.parquet")];
  return runCommand(["chat", at("rows.jsonl"), "--tokenizer", tokenizer, ...settings, ...flags]);
}

writeRows(100);
printTable(
  ["1", "2"].map((workers) => {
    // The two take turns, so that a slow spell of the machine falls on both.
    const flags = ["--workers", workers];
    const rounds = Array.from({ length: ROUNDS }, () => [chat(flags).seconds, prepare("exact", flags).seconds]);
    const [ofChat, ofPrepare] = [0, 1].map((side) => median(rounds.map((round) => round[side])));
    return {
      Workers: workers,
      chat: ofChat.toFixed(1),
      prepare: ofPrepare.toFixed(1),
      Ratio: times(ofPrepare / ofChat),
    };
  }),
);
printTable(
  (readFlags().full ? [100, 1000] : [100]).map((megabytes) => {
    writeRows(megabytes);
    const { seconds, peakMegabytes } = prepare("near", []);
    return { Input: `${megabytes} MB`, Seconds: seconds.toFixed(1), "Peak memory": `${Math.round(peakMegabytes)} MB` };
  }),
);
scratch.remove();
