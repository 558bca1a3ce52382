// Runs the manual's `sh` blocks. The words after a block's language say how it differs from a plain run:
//
//   status=1           its last command exits with this status
//   skip=python,pip    these programs are not run, since they need a trainer, the network or the like
//   skip=all           nothing in it is run
import { spawnSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { REPOSITORY } from "../index.js";

/** An `sh` block, and the `text` block right after it, which is what it prints. */
export interface ShellExample {
  readonly line: number;
  readonly script: string;
  readonly output: string | undefined;
  readonly status: number;
  readonly skips: readonly string[];
}

/** How a block ended. */
export interface ShellResult {
  readonly status: number | null;
  /** Standard output and standard error together, as a terminal shows them. */
  readonly printed: string;
  /** The words of each command that was skipped. */
  readonly skipped: string[][];
}

const EXAMPLE = /^```sh\b(.*)\n((?:(?!```).*\n)*)```\n(?:\s*```text\n((?:(?!```).*\n)*)```)?/gm;
const TOKENPREP = `"${process.execPath}" "${join(REPOSITORY, "packages/cli/dist/main.js")}"`;

export function readShellExamples(path: string): ShellExample[] {
  const page = readFileSync(path, "utf8");
  return Array.from(page.matchAll(EXAMPLE), ({ index, 1: words, 2: script, 3: output }) => ({
    line: page.slice(0, index).split("\n").length,
    script,
    output,
    status: Number(/\bstatus=(\d+)/.exec(words)?.[1] ?? 0),
    skips: /\bskip=(\S+)/.exec(words)?.[1].split(",") ?? [],
  }));
}

/**
 * Runs a block in a folder. Its `PATH` has only `tokenprep`, `npm start --` and `cat`, so a block that calls any other
 * program fails until it says that it skips it.
 */
export function runShellExample({ script, skips }: ShellExample, folder: string, tools: string): ShellResult {
  const log = join(tools, "skipped.log");
  const programs: Record<string, string> = {
    tokenprep: `exec ${TOKENPREP} "$@"`,
    npm: `[ "$1 $2" = "start --" ] && shift 2 && exec ${TOKENPREP} "$@"`,
    cat: 'exec /bin/cat "$@"',
  };
  for (const name of skips) programs[name] = `{ printf '%s\\0' ${name} "$@"; printf '\\n\\0'; } >> "${log}"`;
  for (const [name, body] of Object.entries(programs)) {
    writeFileSync(join(tools, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  }
  writeFileSync(log, "");

  const { status, stdout } = spawnSync("/bin/sh", ["-ec", `exec 2>&1\n${script}`], {
    cwd: folder,
    env: { PATH: tools, HOME: tools, HF_HUB_OFFLINE: "1" },
    input: "",
    encoding: "utf8",
  });
  const commands = readFileSync(log, "utf8").split("\0\n\0").slice(0, -1);
  for (const name of Object.keys(programs)) rmSync(join(tools, name));
  return { status, printed: stdout, skipped: commands.map((command) => command.split("\0")) };
}

/** What was printed, in the page's form: with its times, and with a line `…` for the lines that it leaves out there. */
export function asShown(printed: string, shown: string): string {
  const pattern = shown
    .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
    .replace(/ in \d+\\\.\d s$/gm, " in [\\d.]+ s")
    .replace(/^…\n/gm, "(?:.*\\n)+");
  return new RegExp(`^${pattern}$`).test(printed) ? shown : printed;
}
