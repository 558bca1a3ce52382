import { readFileSync } from "node:fs";
import { phrase } from "@x/contracts";
import { dataError } from "../pipeline-error.js";

/** A small UTF-8 file that an option names. */
export function readTextFile(path: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const reason = code === "ENOENT" ? "no such file" : error instanceof TypeError ? "it is not UTF-8 text" : message;
    throw dataError(phrase`cannot read ${path}: ${reason}`);
  }
}
