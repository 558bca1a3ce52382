// The options that say where rows come from and where they go.

import type { Writable } from "node:stream";
import { isRecord } from "@x/contracts";
import type { Row, Shard } from "@x/dataset-io";
import * as v from "valibot";
import { optionError } from "../pipeline-error.js";
import { choice, count, type Kind, kind, TEXT, TEXTS, textOr } from "./kinds.js";
import { type Given, headed, optional, required, withDefault } from "./option.js";

/** Files, folders, `hf://datasets/OWNER/NAME` and `-` for standard input; or the rows themselves. */
export type Inputs = string | readonly string[] | Iterable<object> | AsyncIterable<object>;

/** A file, whose extension gives its format; `-` or a stream, for JSON Lines; or a function that gets each row in turn. */
export type Output = string | Writable | ((row: Row) => unknown);

const MAX_WORKERS = 1024;

const INPUTS: Kind<Inputs> = kind(
  v.custom<Inputs>((value) => Symbol.iterator in Object(value) || Symbol.asyncIterator in Object(value)),
  "a list of files, or an iterable of rows",
  { stored: TEXTS.stored, form: "list" },
);

export const OUTPUT: Kind<Output> = textOr(
  (value) => typeof value === "function" || (isRecord(value) && "write" in value),
  "a file, a stream or a function",
);

const SHARD_FIELDS = v.object({ index: count(0).schema, count: count(1).schema });

const SHARD: Kind<Shard> = kind(
  v.pipe(
    SHARD_FIELDS,
    v.check(({ index, count }) => index < count),
  ),
  "{ index, count }, with an index from 0 to count - 1",
  {
    stored: SHARD_FIELDS,
    placeholder: "i/n",
    parse(text): Shard {
      const [, index, count] = (/^\s*(\d{1,9})\s*\/\s*(\d{1,9})\s*$/.exec(text) ?? []).map(Number);
      if (index < count) return { index, count };
      throw optionError("Give I/N with I from 0 to N - 1, such as 0/8.");
    },
  },
);

const HEADING = "Files and rows";

/** The options of every job that reads rows. */
export const INPUT_OPTIONS = headed(HEADING, {
  inputs: required(
    INPUTS,
    "JSON Lines, JSON, CSV, TSV, Parquet or Arrow files, folders, hf://datasets/OWNER/NAME, or - for standard input",
    { path: "read", isArgument: true },
  ),
  onError: withDefault(choice("stop", "skip"), "stop", "what a bad row does to the run"),
  rejects: optional(TEXT, "keep the rows that are skipped or dropped, each with its reason", { path: "written" }),
  split: optional(TEXT, "the splits of a folder or hub dataset to read, such as test, or all", {
    placeholder: "names",
  }),
  config: optional(TEXT, "the config of a hub dataset", { placeholder: "name" }),
  encoding: optional(TEXT, "the encoding of text files, such as windows-1252", { otherwise: "utf-8" }),
  workers: optional(count(1, MAX_WORKERS), "the most threads to use", { otherwise: "all cores on a large input" }),
  shard: optional(SHARD, "read only shard i of n, counted from 0"),
  summary: optional(TEXT, "also write the closing summary as JSON", { path: "written" }),
});

/** The option of every job that writes rows. A script that gives no output only gets the report. */
export const OUTPUT_OPTIONS = headed(HEADING, {
  output: optional(
    OUTPUT,
    "a .jsonl, .jsonl.gz, .json, .parquet, .arrow or Megatron .bin file, FOLDER/ for load_from_disk, or - for standard output",
    { path: "written", letter: "o" },
  ),
});

/** The options of every job that reads rows and writes rows. */
export const ROW_OPTIONS = { ...INPUT_OPTIONS, ...OUTPUT_OPTIONS };

export type InputOptions = Given<typeof INPUT_OPTIONS> & { readonly signal?: AbortSignal };
export type OutputOptions = Given<typeof OUTPUT_OPTIONS>;
export type RowOptions = InputOptions & OutputOptions;

/** The option `inputs`, for a job that reads something other than dataset files. */
export function inputsThatAre(help: string): typeof INPUT_OPTIONS.inputs {
  return { ...INPUT_OPTIONS.inputs, help };
}
