import type { Interface } from "node:readline";
import { type RunOptions, terminalSafe } from "@x/pipeline";
import { printNote } from "./terminal.js";

/** Puts a job's yes-or-no questions to the user. Standard input is left alone until the first. */
export function createQuestions(): { ask: NonNullable<RunOptions["onQuestion"]>; close(): void } {
  let input: Interface | undefined;
  let lines: AsyncIterator<string> | undefined;
  return {
    async ask(question, progress): Promise<boolean | undefined> {
      input ??= (await import("node:readline")).createInterface({ input: process.stdin });
      lines ??= input[Symbol.asyncIterator]();
      printNote(progress);
      for (;;) {
        process.stderr.write(`${terminalSafe(question)} [y]es, [n]o, or Enter to finish: `);
        const { value: line = "" } = await lines.next();
        const answer = line.trim().toLowerCase();
        if (/^(y|yes|n|no)$/.test(answer)) return answer.startsWith("y");
        if (answer === "" || answer === "q") return undefined;
      }
    },
    close: () => input?.close(),
  };
}
