// `chunkText` beside LangChain's splitters, which count with the same tokenizer: speed, and where the chunks end.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { RecursiveCharacterTextSplitter } from "@langchain/textsplitters";
import { REPOSITORY, realTokenizerFolder } from "@x/testing";
import { chunkText, countTokens } from "@x/tokenizer-adapter";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import { median, printTable } from "./harness.js";

const MAX_TOKENS = 256;
const ROUNDS = 5;
const tokenizer = await loadTokenizer(realTokenizerFolder("qwen3"));
const count = (text: string): number => countTokens(tokenizer, text);

/** Other people's files: those of the installed packages, in the order of their paths. */
function installedFiles(fits: RegExp, most: number): string[] {
  const store = join(REPOSITORY, "node_modules/.pnpm");
  const paths = readdirSync(store, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && fits.test(entry.name))
    .map((entry) => join(entry.parentPath, entry.name))
    .sort();
  const step = Math.ceil(paths.length / most);
  const texts = paths.filter((_, at) => at % step === 0).map((path) => readFileSync(path, "utf8"));
  return [...new Set(texts)].filter(({ length }) => length < 200_000);
}

type Splitter = (text: string) => Promise<string[]>;

function splitters(format: "markdown" | "code"): Record<string, Splitter> {
  const sizes = { chunkSize: MAX_TOKENS, chunkOverlap: 0, lengthFunction: count };
  const theirs = RecursiveCharacterTextSplitter.fromLanguage(format === "code" ? "js" : format, sizes);
  return {
    Ours: async (text) => chunkText(tokenizer, text, { maxTokens: MAX_TOKENS, format }).map((chunk) => chunk.text),
    LangChain: (text) => theirs.splitText(text),
  };
}

function countFaults(text: string, chunks: readonly string[], format: string): Record<string, number> {
  const over = { "Over the limit": chunks.filter((chunk) => count(chunk) > MAX_TOKENS).length };
  if (format === "markdown") {
    const fences = (text.match(/^```[^`\n]*\n.*?^```$/gms) ?? []).filter((fence) => count(`${fence}\n`) <= MAX_TOKENS);
    return {
      ...over,
      "End in a heading": chunks.slice(0, -1).filter((chunk) => /(?:^|\n)##+ [^\n]*$/.test(chunk.trimEnd())).length,
      "Fences that fit and are cut": fences.filter((fence) => !chunks.some((chunk) => chunk.includes(fence))).length,
    };
  }
  // LangChain trims its chunks, so a line is looked for without its indentation.
  const lines = text.split("\n").filter((line) => count(`${line}\n`) <= MAX_TOKENS);
  const kept = new Set(chunks.flatMap((chunk) => chunk.split("\n").map((line) => line.trim())));
  return {
    ...over,
    "Lines that fit and are cut": lines.filter((line) => line.trim() && !kept.has(line.trim())).length,
  };
}

for (const [format, texts] of [
  ["markdown", installedFiles(/^readme\.md$/i, 400)],
  ["code", installedFiles(/\.js$/, 400)],
] as const) {
  const megabytes = Buffer.byteLength(texts.join("")) / 1e6;
  const rows: Record<string, string | number>[] = [];
  for (const [library, split] of Object.entries(splitters(format))) {
    const seconds: number[] = [];
    const results: string[][] = [];
    for (let round = 0; round < ROUNDS; round++) {
      const before = process.cpuUsage();
      for (const [at, text] of texts.entries()) results[at] = await split(text);
      const { user, system } = process.cpuUsage(before);
      seconds.push((user + system) / 1e6);
    }
    const faults: Record<string, number> = {};
    for (const [at, text] of texts.entries()) {
      for (const [name, found] of Object.entries(countFaults(text, results[at], format))) {
        faults[name] = (faults[name] ?? 0) + found;
      }
    }
    const title = `${texts.length} files of ${format}, ${megabytes.toFixed(1)} MB`;
    rows.push({
      [title]: library,
      "MB/s": (megabytes / median(seconds)).toFixed(1),
      Chunks: results.flat().length,
      ...faults,
    });
  }
  printTable(rows);
}
