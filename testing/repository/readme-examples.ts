import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { EXAMPLE_TOKENIZER, REPOSITORY, realTokenizerFolder } from "../index.js";

/** A `js` block, and the `text` block right after it, which is what it prints. */
export interface ReadmeExample {
  readonly line: number;
  readonly code: string;
  readonly output: string | undefined;
}

const EXAMPLE = /^```js\n((?:(?!```).*\n)*)```\n(?:\s*```text\n((?:(?!```).*\n)*)```)?/gm;

export function readExamples(path: string): ReadmeExample[] {
  const page = readFileSync(path, "utf8");
  return Array.from(page.matchAll(EXAMPLE), ({ index, 1: code, 2: output }) => ({
    line: page.slice(0, index).split("\n").length,
    code,
    output,
  }));
}

/** Puts the files that examples may read into a folder. */
export function addExampleFiles(folder: string): void {
  cpSync(EXAMPLE_TOKENIZER, join(folder, "tokenizer"), { recursive: true });
  cpSync(join(REPOSITORY, "examples/chat.jsonl"), join(folder, "chat.jsonl"));
  cpSync(realTokenizerFolder("gpt2"), join(folder, "gpt2"), { recursive: true, dereference: true });
}

/** The same program with `require` for its named imports, in a function so that it may still await. */
export function asCommonJs(code: string): string {
  return `(async () => {\n${code.replace(/^import (\{[^}]*\}) from (".*");/gm, "const $1 = require($2);")}})();\n`;
}
