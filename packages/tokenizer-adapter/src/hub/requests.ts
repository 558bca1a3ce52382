// What every download shares, in Node and in a browser: what an answer means, when to ask again, and how a body is read.
import { isProblem, type Phrase, phrase } from "@x/contracts";
import { checkFileSize, joinBytes } from "../pretrained/tokenizer-files.js";
import { TokenizerError, type TokenizerErrorCode } from "../tokenizer-error.js";

/** As much of a `Response` as the runtimes' own and undici's have in common. */
export interface Answer {
  readonly status: number;
  readonly headers: { get(name: string): string | null };
  readonly body: {
    getReader(): { read(): Promise<{ value?: Uint8Array }>; cancel(): Promise<void> };
    cancel(): Promise<void>;
  } | null;
}

/** An answer that is neither the file nor a refusal, such as 429 or 503. Asking again may help. */
export class BusyServer extends Error {
  readonly status: number;
  /** How long the server asks us to wait, if it says. */
  readonly waitMs: number | undefined;

  constructor({ status, headers }: Answer) {
    super(`HTTP ${status}`);
    this.status = status;
    // `RateLimit: "api";r=0;t=55` has the seconds until the limit is reset. `Retry-After` has seconds or a date.
    const stated =
      /;\s*r=0\s*;\s*t=(\d+)/.exec(headers.get("ratelimit") ?? "")?.[1] ?? headers.get("retry-after") ?? "";
    const waitMs = /^[\d.]+$/.test(stated) ? 1000 * Number(stated) : Date.parse(stated) - Date.now();
    this.waitMs = Number.isNaN(waitMs) ? undefined : Math.max(0, waitMs);
  }
}

export interface RetryOptions {
  readonly signal?: AbortSignal;
  /** Whether to wait for a rate limit. A caller that has a cached copy need not. */
  readonly isPatient: boolean;
  /** What to do about a failure for this reason. */
  remedy(reason: string): string;
}

const FAILURE_WAITS_MS: readonly number[] = [200, 800];
const RATE_LIMIT_WAITS_MS: readonly number[] = [1000, 2000, 4000, 8000, 8000];
/** The hub's limits are reset every five minutes. */
const LONGEST_WAIT_MS = 310_000;

/** Asks until `attempt` gives a result or an error of ours, or it has failed too often. */
export async function withRetries<Result>(
  url: string,
  options: RetryOptions,
  attempt: () => Promise<Result>,
): Promise<Result> {
  const { signal, isPatient, remedy } = options;
  for (let failures = 0; ; failures++) {
    signal?.throwIfAborted();
    try {
      return await attempt();
    } catch (cause) {
      signal?.throwIfAborted();
      // An error with a `syscall` of its own comes from the disk that a download is written to.
      if (isProblem(cause) || (cause as { syscall?: unknown })?.syscall !== undefined) throw cause;
      const { status, waitMs } = cause as Partial<BusyServer>;
      const reason = describe(cause as Error);
      const usualWait = status === 429 ? RATE_LIMIT_WAITS_MS[failures] : FAILURE_WAITS_MS[failures];
      const wait = Math.max(waitMs ?? usualWait, FAILURE_WAITS_MS[0]);
      if (
        usualWait !== undefined &&
        wait <= (isPatient ? LONGEST_WAIT_MS : FAILURE_WAITS_MS[1]) &&
        !/timeout/i.test(reason)
      ) {
        await sleep(wait, signal);
        continue;
      }
      const { origin } = new URL(url);
      const message =
        status === 429
          ? phrase`${origin} limits how often it may be asked (HTTP 429). Try again ${waitMs ? `in ${Math.ceil(waitMs / 1000)} seconds` : "later"}, or with an access token.`
          : phrase`${origin} is unreachable (${reason}). ${remedy(reason)}.`;
      throw new TokenizerError("hub-unreachable", message, { cause, status, url });
    }
  }
}

function describe(error: Error & { code?: unknown }): string {
  return error.cause instanceof Error ? describe(error.cause) : error.message || String(error.code);
}

function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(wake, ms);
    signal?.addEventListener("abort", wake);
    function wake(): void {
      clearTimeout(timer);
      signal?.removeEventListener("abort", wake);
      resolve();
    }
  });
}

/** What was asked of the hub, in the words of a message. */
export interface HubRequest {
  readonly url: string;
  readonly kind: "model" | "dataset";
  readonly revision: string;
  readonly hasToken: boolean;
  /** How this caller takes a token, such as "set HF_TOKEN". */
  readonly giveToken: string | Phrase;
}

/** The error for an answer of the hub that asking again would not change. */
export function hubRefusal({ status, headers }: Answer, request: HubRequest): TokenizerError | undefined {
  const { url, kind, revision, hasToken } = request;
  const refuse = (code: TokenizerErrorCode, message: Phrase): TokenizerError =>
    new TokenizerError(code, message, { status, url });
  const notFound = kind === "model" ? "tokenizer-not-found" : "dataset-not-found";
  const reason = headers.get("x-error-code");
  const logIn = hasToken ? "check that your token can read it" : request.giveToken;
  if (reason === "GatedRepo") {
    return refuse(
      "hub-access-denied",
      phrase`The ${kind} is gated. Accept its terms on its page at ${new URL(url).origin}, and ${logIn}.`,
    );
  }
  if (reason === "RevisionNotFound") {
    return refuse(notFound, phrase`The ${kind} has no branch, tag or commit named ${revision}.`);
  }
  // The hub does not tell strangers whether a repository is private or missing: both are 401.
  if (reason === "RepoNotFound" || (status === 401 && !hasToken)) {
    return refuse(
      notFound,
      phrase`There is no such ${kind} on the hub. Check the name or the path. If it is private, ${logIn}.`,
    );
  }
  if (status !== 401 && status !== 403) return undefined;
  return refuse(
    "hub-access-denied",
    phrase`The hub denies access (HTTP ${status}). Check the name or the path, and ${logIn}.`,
  );
}

/** As in Python, whoever could download a gated or private model once may go on using it. */
export function mayUseCopy(error: unknown): error is TokenizerError {
  return isProblem(error, "hub-unreachable", "hub-access-denied") || (error as TokenizerError).status === 401;
}

/** A log-in page, or an app's answer to any unknown path. Taken for a file, it would break every later load. */
export function isWebPage({ headers }: Answer): boolean {
  return headers.get("content-type")?.startsWith("text/html") ?? false;
}

export async function* chunksOf({ body }: Answer): AsyncGenerator<Uint8Array> {
  const reader = body?.getReader();
  try {
    for (let part = await reader?.read(); part?.value; part = await reader?.read()) yield part.value;
  } finally {
    await reader?.cancel().catch(() => undefined);
  }
}

/** The body of a tokenizer's file, or its bytes `start` to `end`. A server may answer a range with the whole file. */
export async function readBody(
  answer: Answer,
  range?: readonly [start: number, end: number],
  onBytes?: (loaded: number) => void,
): Promise<Uint8Array> {
  const [start, end] = range && answer.status !== 206 ? range : [0, Number.POSITIVE_INFINITY];
  const chunks: Uint8Array[] = [];
  let loaded = 0;
  for await (const chunk of chunksOf(answer)) {
    chunks.push(chunk);
    loaded += chunk.length;
    checkFileSize(loaded);
    onBytes?.(Math.max(0, Math.min(loaded, end) - start));
    if (loaded >= end) break;
  }
  return joinBytes(chunks).subarray(start, end);
}
