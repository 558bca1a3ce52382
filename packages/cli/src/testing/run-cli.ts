import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

/** The built command line. `npm test` builds it first. */
export const MAIN: string = fileURLToPath(new URL("../../dist/main.js", import.meta.url));

/** How a run ended. */
export interface CliResult {
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
  /** Standard output, read as JSON Lines. */
  readonly rows: Record<string, unknown>[];
}

/** Options of `runCli`. */
export interface CliOptions {
  /** Standard input: text, bytes, or rows to send as JSON Lines. */
  readonly input?: string | Uint8Array | readonly object[];
  readonly cwd?: string;
  readonly env?: Readonly<Record<string, string>>;
}

/** Runs `tokenprep` to its end. */
export function runCli(args: readonly string[], { input = "", cwd, env }: CliOptions = {}): CliResult {
  const { status, stdout, stderr } = spawnSync(process.execPath, [MAIN, ...args], {
    input: asContent(input),
    cwd,
    env: { ...process.env, ...env },
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  return {
    status,
    stdout,
    stderr,
    get rows(): Record<string, unknown>[] {
      return parseLines(stdout);
    },
  };
}

/** A folder that holds these files until the test ends. */
export function folderWith(files: Readonly<Record<string, NonNullable<CliOptions["input"]>>> = {}): string {
  const folder = mkdtempSync(join(tmpdir(), "tokenprep-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), asContent(content));
  }
  return folder;
}

export function parseLines(text: string): Record<string, unknown>[] {
  return text.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
}

function asContent(content: NonNullable<CliOptions["input"]>): string | Uint8Array {
  if (typeof content === "string" || content instanceof Uint8Array) return content;
  return content.map((row) => `${JSON.stringify(row)}\n`).join("");
}
