// The process behind the Python package. Each line of its input is a request, which gets a line with a `result` or an
// `error`. The first one runs a job, or opens an encoder. The process ends when its input does, which is how Python stops
// it, and how it learns that Python has died.
import { Console } from "node:console";
import { type JsonValue, parseExactJson } from "@x/contracts";
import { tuneV8 } from "../tune-v8.js";
import type { EncoderRequest } from "./encoder.js";
import type { JobRequest } from "./job.js";
import { describeError } from "./messages.js";
import { readLines, send } from "./pipes.js";

async function serveJob(request: JobRequest): Promise<void> {
  const controller = new AbortController();
  function stop(): void {
    // A job removes its unfinished files as soon as it gets the signal.
    controller.abort();
    // `process.exit` would wait for any read that is under way, which on a named pipe may never end.
    process.kill(process.pid, "SIGKILL");
  }
  process.on("SIGTERM", stop);
  process.stdin.on("end", stop).resume();
  const { runJob } = await import("./job.js");
  tuneV8();
  send({ result: await runJob(request, controller.signal, send) });
}

/** It blocks between requests, since the event loop would cost more than many an answer does. */
async function serveEncoder(keywords: JsonValue, lines: Iterable<string>): Promise<void> {
  const answer = await (await import("./encoder.js")).openEncoder(keywords);
  send({ result: null });
  for (const line of lines) {
    try {
      send(answer(parseExactJson(line) as object as EncoderRequest));
    } catch (error) {
      send({ error: describeError(error) });
    }
  }
  process.exit();
}

// A user's module of formats may print, and standard output is for the answers.
globalThis.console = new Console(process.stderr);
const lines: Generator<string, void> = readLines();
try {
  const request = parseExactJson(lines.next().value ?? process.exit()) as object as JobRequest | { open: JsonValue };
  await ("job" in request ? serveJob(request) : serveEncoder(request.open, lines));
} catch (error) {
  send({ error: describeError(error) });
}
