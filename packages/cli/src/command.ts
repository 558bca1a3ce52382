import type { Command } from "commander";

/** One command: its flags and its text. The work is a function of `@x/pipeline`, whose options the flags become. */
export interface CliCommand<Flags> {
  /** The words that follow `tokenprep`, such as `qa features`. */
  readonly name: string;
  /** One line, for the list of commands. */
  readonly summary: string;
  /** Shown under the summary in the command's own help. */
  readonly details?: string;
  /** Whole command lines. */
  readonly examples: readonly [string, ...string[]];
  /** Declares the arguments and flags. */
  addFlags(command: Command): void;
  /** Set `process.exitCode` to fail without a message. */
  run(args: string[], flags: Flags): Promise<void>;
}

/** A command with flags of any shape. */
export type AnyCommand = CliCommand<object>;

/** The flags of a command: its job's options, less the inputs, which are its arguments. */
export type FlagsOf<Options> = Omit<Options, "inputs" | "output"> & { readonly output?: string };
