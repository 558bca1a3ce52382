import { execFileSync } from "node:child_process";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { PYTHON, REPOSITORY } from "@x/testing";

const RUNS = 5;

/** The flags that every benchmark takes. */
export interface BenchmarkFlags {
  /** The path of a file in the `--data` folder. */
  readonly dataFile: (name: string) => string;
  /** `--file`, which may be repeated: further files to time. */
  readonly files: readonly string[];
  /** `--full`: also run the measurements that take many minutes. */
  readonly full: boolean;
  /** `--model`: the ONNX model whose answers are scored. */
  readonly model: string | undefined;
  /** `--peers`: a Python that has the peers: `tokenizers` 1 and `gigatoken`, or `teich`. */
  readonly peers: string | undefined;
  /** `--logs`: a folder of system logs to extract fields from. */
  readonly logs: string | undefined;
}

export function readFlags(): BenchmarkFlags {
  const text = { type: "string" } as const;
  const { values } = parseArgs({
    options: {
      data: text,
      file: { type: "string", multiple: true },
      model: text,
      peers: text,
      logs: text,
      full: { type: "boolean", default: false },
    },
  });
  function dataFile(name: string): string {
    if (values.data === undefined) throw new Error("Pass --data DIR; docs/benchmarks.md says what it holds.");
    return resolve(process.env.INIT_CWD ?? ".", values.data, name);
  }
  const files = (values.file ?? []).map((path) => resolve(process.env.INIT_CWD ?? ".", path));
  return { dataFile, files, full: values.full, model: values.model, peers: values.peers, logs: values.logs };
}

/** The CPU time that `work` takes, on all threads, so that compiling and garbage collection count too. */
export function cpuSeconds(work: () => unknown): number {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6;
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export function geometricMean(values: readonly number[]): number {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

/** Runs a task of reference.py on one thread, and returns the CPU seconds that it reports. */
export function askPython<Result = number>(task: string, input: object, python: string = PYTHON): Result {
  const env = {
    ...process.env,
    TOKENIZERS_PARALLELISM: "false",
    RAYON_NUM_THREADS: "1",
    TRANSFORMERS_VERBOSITY: "error",
  };
  const args = ["-X", "utf8", resolve(REPOSITORY, "benchmarks/reference.py"), task];
  return JSON.parse(
    execFileSync(python, args, { input: JSON.stringify(input), env, encoding: "utf8", maxBuffer: 2 ** 30 }),
  );
}

/** Prints rows as a Markdown table, with the first row's keys as its header. */
export function printTable(rows: readonly Readonly<Record<string, string | number>>[]): void {
  const header = Object.keys(rows[0]);
  const lines = [header, header.map(() => "---"), ...rows.map((row) => header.map((key) => row[key] ?? ""))];
  console.log(`${lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n")}\n`);
}

/** `12.3x`. */
export function times(ratio: number): string {
  return `${ratio.toFixed(1)}x`;
}

/** The result of each of `RUNS` runs. */
export function eachRun<Result>(work: (run: number) => Result): Result[] {
  return Array.from({ length: RUNS }, (_, run) => work(run));
}

/** The median of `RUNS` runs. */
export function medianOf(measure: (run: number) => number): number {
  return median(eachRun(measure));
}

/** What one run of a command took. */
export interface Usage {
  readonly seconds: number;
  readonly cpuSeconds: number;
  readonly peakMegabytes: number;
}

const REPORT_USAGE = `data:text/javascript,import { isMainThread } from "node:worker_threads";
  if (isMainThread) process.on("exit", () => console.log(JSON.stringify(process.resourceUsage())))`;

/** Runs `tokenprep` in a new process. */
export function runCommand(args: readonly string[]): Usage {
  return runNode([resolve(REPOSITORY, "packages/cli/dist/main.js"), ...args]);
}

export function runNode(args: readonly string[]): Usage {
  const started = performance.now();
  const printed = execFileSync(process.execPath, ["--import", REPORT_USAGE, ...args], {
    encoding: "utf8",
    stdio: "pipe",
  });
  const usage: NodeJS.ResourceUsage = JSON.parse(printed.slice(printed.lastIndexOf("{")));
  return {
    seconds: (performance.now() - started) / 1000,
    cpuSeconds: (usage.userCPUTime + usage.systemCPUTime) / 1e6,
    peakMegabytes: usage.maxRSS / 1000,
  };
}
