// How a run stops at a signal, and still removes its unfinished files.
import { setImmediate } from "node:timers/promises";
import { runInNewContext } from "node:vm";
import { clearStatus } from "./text/terminal.js";

/** A signal that fires however the process ends. A job then removes its unfinished files at once. */
export function endOfProcess(): AbortSignal {
  const controller = new AbortController();
  function stop(): void {
    controller.abort();
    clearStatus();
  }
  process.on("exit", stop);
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.once(signal, () => {
      stop();
      // Dying of the signal itself tells a shell to stop its loop too.
      process.kill(process.pid, signal);
    });
  }
  return controller.signal;
}

/**
 * A listener hears no signal until the code in hand returns, but `vm` can break into that code at Ctrl-C. What was broken
 * into may be half done, so the process must end.
 */
export async function runUntilInterrupted<Result>(step: () => Result): Promise<Result> {
  // `vm` sets the listeners aside, which would lose a signal that is waiting. Two turns are sure to deliver it.
  await setImmediate();
  await setImmediate();
  try {
    return runInNewContext("step()", { step }, { breakOnSigint: true, displayErrors: false });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_INTERRUPTED") process.emit("SIGINT", "SIGINT");
    throw error;
  }
}
