// How the time of encoding grows with a text's length, and its memory with the text seen.
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import { cpuSeconds, median, printTable, times } from "./harness.js";
import { CORPORA, MODELS } from "./tokenizer-cases.js";

const ROUNDS = 3;

const prose: string = CORPORA.English.join(" ");
const LONG_TEXTS: Record<string, string> = {
  "one word": prose.replace(/[^a-z]/g, ""),
  spaces: " ".repeat(1e6),
  marks: "\u0301\u0323".repeat(5e5),
  prose,
};
const growth: Record<string, string>[] = [];
for (const [name, { folder }] of Object.entries(MODELS)) {
  const tokenizer = await loadTokenizer(folder);
  const cells = Object.entries(LONG_TEXTS).map(([kind, text]) => {
    // The same text whole and in tenths, so that both find the caches equally warm.
    const tenths = Array.from({ length: 10 }, (_, at) => text.slice(at * 1e5, (at + 1) * 1e5).toWellFormed());
    const whole = tenths.join("");
    const seconds = (inputs: string[]): number => cpuSeconds(() => inputs.map((one) => tokenizer.encode(one).ids));
    seconds([whole, ...tenths]);
    return [kind, times(median(Array.from({ length: ROUNDS }, () => (10 * seconds([whole])) / seconds(tenths))))];
  });
  growth.push({ "The cost of ten times the text": name, ...Object.fromEntries(cells) });
}
printTable(growth);

const qwen3 = await loadTokenizer(MODELS.Qwen3.folder);
const texts: string[] = Object.values(CORPORA).flat();
const sizes: number[] = [];
for (let bytes = 0, round = 0; bytes < 1e9; round++) {
  // A suffix makes many words new in each round, so the cache keeps filling up.
  const vary = (text: string): string => text.replace(/e\b/g, `e${round.toString(26)}`);
  for (const text of texts.map(vary)) {
    qwen3.encode(text, { offsets: true });
    bytes += Buffer.byteLength(text);
  }
  sizes[Math.floor(bytes / 1e8)] = process.memoryUsage.rss();
}
console.log(`Memory in MB after each 100 MB of text: ${sizes.map((size) => Math.round(size / 1e6)).join(", ")}`);
