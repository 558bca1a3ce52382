import { basename } from "node:path";
import type { Command } from "commander";
import {
  addReadFlags,
  type CliCommand,
  consumeRows,
  formatCount,
  formatShare,
  type Row,
  type RowFlags,
  terminalSafe,
} from "../../frame/index.js";
import { addCodeFlags, type CodeFlags, loadCodeTokenizer } from "./code-flags.js";
import { addSourceInputFlags, codeOf, type SourceInputFlags, sourceInput } from "./find-sources.js";

interface StatsFlags extends RowFlags, CodeFlags, SourceInputFlags {
  readonly json?: boolean;
}

interface Totals {
  readonly language: string;
  rows: number;
  tokens: number;
  gpt2_tokens: number;
}

const EXTENSIONS: Readonly<Record<string, string>> = {
  C: "c h",
  "C#": "cs",
  "C++": "cc cpp cxx hpp",
  Go: "go",
  Java: "java",
  JavaScript: "js jsx mjs cjs",
  Kotlin: "kt",
  Markdown: "md",
  PHP: "php",
  Python: "py pyi",
  Ruby: "rb",
  Rust: "rs",
  Shell: "sh bash",
  TypeScript: "ts tsx mts cts",
};

/** A row's own `language`, or else the one of its path's extension. */
function languageOf(row: Row, file: string): string {
  const stated = row.language ?? row.lang;
  if (typeof stated === "string" && stated) return stated;
  const extension = /.\.([^.]+)$/.exec(basename(typeof row.path === "string" ? row.path : file))?.[1].toLowerCase();
  const known = Object.keys(EXTENSIONS).find((language) => EXTENSIONS[language].split(" ").includes(extension ?? ""));
  return known ?? (extension ? `.${extension}` : "other");
}

/** `tokenprep code stats`. */
export const codeStats: CliCommand<StatsFlags> = {
  name: "code stats",
  summary: "Count tokens by language, and the saving over plain GPT-2",
  examples: ["tokenprep code stats src/"],

  addFlags(command: Command): void {
    command
      .argument("<inputs...>", "source files and folders, or dataset files")
      .option("--json", "print one JSON object");
    addCodeFlags(command);
    addSourceInputFlags(command);
    addReadFlags(command);
  },

  async run(inputs: string[], flags: StatsFlags): Promise<void> {
    const { tokenizer, gpt2 } = await loadCodeTokenizer(flags);
    const empty = (language: string): Totals => ({ language, rows: 0, tokens: 0, gpt2_tokens: 0 });
    const byLanguage = new Map<string, Totals>();
    const total = empty("total");
    await consumeRows(inputs, flags, {
      input: sourceInput(flags),
      take(row, { place }): void {
        const code = codeOf(row, flags);
        const [tokens, gpt2Tokens] = [tokenizer.encodeCode(code), gpt2.encode(code, { specialTokensAsText: true }).ids];
        const language = languageOf(row, place.file);
        const own = byLanguage.get(language) ?? empty(language);
        byLanguage.set(language, own);
        for (const totals of [own, total]) {
          totals.rows++;
          totals.tokens += tokens.length;
          totals.gpt2_tokens += gpt2Tokens.length;
        }
      },
    });
    const languages = [...byLanguage.values()].sort((first, second) => second.tokens - first.tokens);
    const table = [...languages, total].map(({ language, rows, tokens, gpt2_tokens: plain }) => [
      terminalSafe(language),
      ...[rows, tokens, plain].map((count) => formatCount(count)),
      formatShare(plain - tokens, plain),
    ]);
    const lines = [["language", "rows", "tokens", "GPT-2", "saving"], ...table].map(
      ([name, ...cells]) => name.padEnd(14) + cells.map((cell) => cell.padStart(13)).join(""),
    );
    process.stdout.write(`${flags.json ? JSON.stringify({ languages, total }) : lines.join("\n")}\n`);
  },
};
