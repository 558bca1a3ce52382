// The process behind the Python package. Each line of its input is a request, which gets a line with a `result` or an
// `error`. It ends when its input does, which is how Python stops it, and how it learns that Python has died.
import { Console } from "node:console";
import { createInterface } from "node:readline";
import { type JsonValue, parseExactJson } from "@x/contracts";
import type { EncoderRequest, EncoderServer } from "./encoder.js";
import type { JobRequest } from "./job.js";
import { describeError, toLine } from "./messages.js";

type Request = JobRequest | { readonly open: JsonValue } | EncoderRequest;

const controller = new AbortController();
let encoder: EncoderServer | undefined;

function send(message: object): void {
  process.stdout.write(toLine(message));
}

/** A job removes its unfinished files as soon as it gets the signal. */
function stop(): void {
  controller.abort();
  process.exit();
}

async function answer(request: Request): Promise<object> {
  if ("job" in request) return { result: await (await import("./job.js")).runJob(request, controller.signal, send) };
  if ("open" in request) {
    encoder = await (await import("./encoder.js")).openEncoder(request.open);
    return { result: null };
  }
  if (!encoder) throw new Error("no encoder is open");
  return encoder(request);
}

async function serve(line: string): Promise<void> {
  try {
    send(await answer(parseExactJson(line) as object as Request));
  } catch (error) {
    send({ error: describeError(error) });
  }
}

// A user's module of formats may print, and standard output is for the answers.
globalThis.console = new Console(process.stderr);
process.stdout.on("error", stop);
process.on("SIGTERM", stop);
createInterface({ input: process.stdin }).on("line", serve).on("close", stop);
