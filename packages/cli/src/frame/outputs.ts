import { openWriter, type RowWriter, type WriteOptions } from "@x/dataset-io";
import { clearStatus } from "./terminal.js";

const writers: RowWriter[] = [];

/** Opens a file, or standard output for none or `-`. However the process ends, an unfinished file is removed. */
export async function openOutput(path: string | undefined, options: WriteOptions = {}): Promise<RowWriter> {
  const writer = await openWriter(isFile(path) ? path : process.stdout, options);
  if (writers.push(writer) === 1) cleanUpAtExit();
  return writer;
}

export function isFile(output: string | undefined): output is string {
  return output !== undefined && output !== "-";
}

function cleanUpAtExit(): void {
  function cleanUp(): void {
    for (const writer of writers) writer.abort();
    clearStatus();
  }
  process.on("exit", cleanUp);
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.once(signal, () => {
      cleanUp();
      // Dying of the signal itself tells a shell to stop its loop too.
      process.kill(process.pid, signal);
    });
  }
}
