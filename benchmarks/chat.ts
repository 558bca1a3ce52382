// `chat` on rows that never repeat, beside `apply_chat_template` and Thinking Machines' `tml-renderers`.
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createChatEncoder, readConversation } from "@x/chat-formats";
import { shuffle } from "@x/curate";
import { realTokenizerFolder, scratchFolder } from "@x/testing";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import { contexts, conversations, readJson, readLines, sourceCode } from "./data.js";
import { askPython, cpuSeconds, median, printTable, readFlags, runCommand, times } from "./harness.js";

const MEGABYTES = 100;
const ROUNDS = 3;
/** Python takes every so many rows. It is a prime, so that each kind of row has its share. */
const PYTHON_STEP = 23;

interface Turn {
  readonly role: string;
  readonly content?: string | null;
  readonly reasoning_content?: string;
}

interface Row {
  readonly messages: readonly Turn[];
}

const sentences: string[] = [
  ...readJson<Row[]>("chat/kto.json").flatMap(({ messages }) => messages.map(({ content }) => content ?? "")),
  ...contexts("xquad/xquad.en", "xquad/xquad.de"),
].flatMap((text) => text.trim().split(/(?<=[.?!]) +/));
const pieces: string[] = [...sentences, ...sourceCode().map((code) => `\`\`\`\n${code.trim()}\n\`\`\``)];
const traces: Row[] = (conversations() as Row[]).filter(({ messages }) => messages.some(({ role }) => role === "tool"));

let deck: string[] = [];
let deals = 0;

function prose(count: number): string {
  if (deck.length < count) deck = shuffle([...pieces], deals++);
  return deck.splice(-count).join(" ");
}

function exchanges(count: number, answer: () => Turn): Row {
  return { messages: Array.from({ length: count }, () => [{ role: "user", content: prose(2) }, answer()]).flat() };
}

/** One row in five is a real run of tools, with new prose. */
function plainRow(at: number): Row {
  if (at % 5 > 0) return exchanges(1 + (at % 3), () => ({ role: "assistant", content: prose(3 + (at % 7)) }));
  const trace = traces[(at / 5) % traces.length];
  const retold = (turn: Turn): Turn => (turn.role === "tool" || !turn.content ? turn : { ...turn, content: prose(2) });
  return { ...trace, messages: trace.messages.map(retold) };
}

function reasoningRow(at: number): Row {
  return exchanges(1 + (at % 5), () => ({ role: "assistant", reasoning_content: prose(7), content: prose(3) }));
}

function linesOf(makeRow: (at: number) => Row): string[] {
  const lines: string[] = [];
  for (let bytes = 0; bytes < MEGABYTES * 1e6; bytes += Buffer.byteLength(lines[lines.length - 1]))
    lines.push(`${JSON.stringify(makeRow(lines.length))}\n`);
  return lines;
}

const CASES = [
  { name: "Qwen3", vocabulary: "qwen3", makeRow: plainRow, peer: "Qwen3" },
  {
    name: "Qwen3.5, with reasoning",
    vocabulary: "qwen3",
    makeRow: reasoningRow,
    peer: "Qwen35",
    template: "trl__qwen3_5_think",
  },
  { name: "Llama 3.1", vocabulary: "llama3_1", makeRow: plainRow, template: "trl__llama3_1" },
] as const;

const { peers, full } = readFlags();
const templates = readLines<{ name: string; template: string }>("templates.jsonl");
const scratch = scratchFolder();
const inScratch = (name: string): string => join(scratch.path, name);
const table = [];
for (const chosen of CASES) {
  const lines = linesOf(chosen.makeRow);
  writeFileSync(inScratch("rows.jsonl"), lines.join(""));
  const rows: Row[] = lines.map((line) => JSON.parse(line));
  const folder = realTokenizerFolder(chosen.vocabulary);
  const template = templates.find(({ name }) => "template" in chosen && name === chosen.template)?.template;
  const args = ["chat", inScratch("rows.jsonl"), "--tokenizer", folder, "--workers", "1"];
  if (template) {
    writeFileSync(inScratch("template.jinja"), template);
    args.push("--template", inScratch("template.jinja"));
  }

  const rounds = Array.from({ length: ROUNDS }, () => runCommand([...args, "-o", inScratch("out.parquet")]).cpuSeconds);
  const command = median(rounds);
  const encoder = createChatEncoder(await loadTokenizer(folder), { template });
  const library = cpuSeconds(() => {
    for (const row of rows) encoder.encode(readConversation(row));
  });
  const some = rows.filter((_, at) => at % PYTHON_STEP === 0);
  const share = rows.length / some.length;
  const python =
    share * askPython("chat", { folder, rows: some, template, each_turn: chosen.makeRow === reasoningRow });
  const native = peers && "peer" in chosen ? askPython("tml", { renderer: chosen.peer, rows }, peers) : undefined;
  const beside = (seconds: number): string =>
    `${seconds.toFixed(1)} s (${times(seconds / command)}, ${times(seconds / library)})`;
  table.push({
    Template: chosen.name,
    "The command": `${command.toFixed(1)} s`,
    "The library": `${library.toFixed(1)} s`,
    "`apply_chat_template`": beside(python),
    "`tml-renderers`": native ? beside(native) : "",
  });
}
printTable(table);

if (full) {
  writeFileSync(inScratch("rows.jsonl"), "");
  for (let part = 0; part < 1000 / MEGABYTES; part++)
    appendFileSync(inScratch("rows.jsonl"), linesOf(plainRow).join(""));
  const args = [
    "chat",
    inScratch("rows.jsonl"),
    "--tokenizer",
    realTokenizerFolder("qwen3"),
    "-o",
    inScratch("out.parquet"),
  ];
  printTable(
    ["1", "2"].map((Workers) => {
      const { seconds, peakMegabytes } = runCommand([...args, "--workers", Workers]);
      return { Workers, Seconds: seconds.toFixed(1), "Peak memory": `${Math.round(peakMegabytes)} MB` };
    }),
  );
}
scratch.remove();
