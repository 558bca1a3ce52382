import type { Command } from "commander";
import type { RowJob } from "./job.js";

/**
 * One command. Every command's file is loaded at start-up, so it imports libraries with `await import` inside
 * `createJob` or `run`.
 */
export interface CliCommand<Flags> {
  /** The words that follow `tokenprep`, such as `qa features`. */
  readonly name: string;
  /** One line, for the list of commands. */
  readonly summary: string;
  /** Shown under the summary in the command's own help. */
  readonly details?: string;
  /** Whole command lines. */
  readonly examples: readonly [string, ...string[]];
  /** Declares the arguments and flags. Their values go to worker threads, so they must be plain data. */
  addFlags(command: Command): void;
  /** Runs on the main thread first, then once in each worker. */
  createJob?(flags: Flags): Promise<RowJob>;
  /** Default: `runRows` over the arguments. Set `process.exitCode` to fail without a message. */
  run?(args: string[], flags: Flags): Promise<void>;
}

/** A command with flags of any shape. */
export type AnyCommand = CliCommand<object>;
