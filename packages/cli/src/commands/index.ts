import type { AnyCommand } from "../frame/index.js";
import { decode } from "./decode.js";
import { encode } from "./encode.js";

/** Every command, in the order of `--help`. */
export const COMMANDS: readonly AnyCommand[] = [
  // Chat datasets

  // Checking labels

  // Plain text
  encode,
  decode,

  // Question answering

  // Source code

  // Regular expressions
];
