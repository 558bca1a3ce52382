// Runs one job for Python. Rows come and go as files, so the job has its usual threads and readers.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type JsonValue, option, phrase, spell } from "@x/contracts";
import { JOBS } from "../jobs/registry.js";
import { pathsOfOptions, valuesOf } from "../options/option.js";
import { SCRATCH_TABLE } from "../outputs/paths.js";
import { optionError } from "../pipeline-error.js";
import type { Report } from "../run/report.js";
import { keywordTable, optionsOf, spellKeyword } from "./keywords.js";
import { describeProblem } from "./messages.js";

export interface JobRequest {
  readonly job: string;
  readonly options: JsonValue;
  /** Where the rows go, if the options name no output. */
  readonly scratch: string;
  /** Whether `inputs` is a scratch file with the program's own rows. */
  readonly givesRows: boolean;
}

const PROGRESS_MS = 200;

export async function runJob(request: JobRequest, signal: AbortSignal, send: (event: object) => void): Promise<object> {
  const job = JOBS.find(({ declaration }) => declaration.name === request.job);
  if (!job) throw new Error(`there is no job named ${request.job}`);
  const { options: table, print, display, closingLines, fails } = job.declaration;
  const values = optionsOf(keywordTable(job.declaration), request.options);
  const options: Record<string, unknown> = valuesOf(table, values);
  const { reads, writes } = pathsOfOptions(table, options);
  if ([...reads, ...Object.values(writes)].includes("-"))
    throw optionError('"-" is for the command. Give a path or the rows, and leave the output out to get a table.');
  if (options.trainer && options.output === undefined)
    throw optionError(phrase`trainer needs ${option("output")}, the folder to write`);
  const rowsFile = join(request.scratch, SCRATCH_TABLE);
  // A job whose inputs are optional writes rows only when it has some.
  if ("output" in table && (!("inputs" in table) || options.inputs)) options.output ??= rowsFile;
  if (request.givesRows && "imageRoot" in table) options.imageRoot ??= ".";

  let told = performance.now();
  const result = await job({
    ...options,
    signal,
    spellOption: spellKeyword,
    onProgress(progress: object): void {
      if (performance.now() - told < PROGRESS_MS) return;
      told = performance.now();
      send({ progress });
    },
  });
  const whole = typeof result === "object" && !Array.isArray(result) ? result : { result };
  const isReport = "rowsOut" in Object(whole);
  const { rows, rowsOut, counts, rejected, dropped, notices, ...details } = whole as Report;
  return {
    ...(isReport && {
      rows,
      rowsOut,
      counts,
      rejected: rejected.map(describeProblem),
      dropped: dropped.map(describeProblem),
    }),
    notices: notices?.map(describeProblem),
    details: isReport ? details : { ...whole, notices: undefined },
    table: existsSync(rowsFile) ? rowsFile : undefined,
    lines: isReport ? closingLines?.(result, options).map((line) => spell(line, spellKeyword)) : undefined,
    text: await print?.(result, { ...values, color: false }),
    html: await display?.(result),
    failed: fails?.(result),
  };
}
