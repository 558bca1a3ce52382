// The one way to download, in Node and in a browser: what an answer means, when to ask again, and how to go on after a
// broken connection. The two differ only in how they send a request, and where they keep a file.
import { isProblem, type Phrase, phrase } from "@x/contracts";
import { checkFileSize, joinBytes } from "../pretrained/tokenizer-files.js";
import { TokenizerError, type TokenizerErrorCode } from "../tokenizer-error.js";

/** As much of a `Response` as a download needs. */
export interface Answer {
  readonly status: number;
  readonly headers: { get(name: string): string | null };
  readonly body: {
    getReader(): { read(): Promise<{ value?: Uint8Array }>; cancel(): Promise<void> };
    cancel(): Promise<void>;
  } | null;
}

export type Send = (
  url: string,
  init: { method: string; headers: Record<string, string>; signal?: AbortSignal },
) => Promise<Answer>;

/** How a server is asked. */
export interface Client {
  readonly send: Send;
  readonly signal?: AbortSignal;
  /** Whether to wait for a rate limit. A caller that has a cached copy need not. */
  readonly isPatient: boolean;
  /** What to do about a failure for this reason. */
  remedy(reason: string): string;
  /** Given where the server is a Hugging Face hub, which explains its refusals and may get a token. */
  readonly hub?: HubAccess;
}

interface HubAccess {
  readonly kind: "model" | "dataset";
  readonly revision: string;
  readonly token?: string;
  /** How this caller takes a token, such as "set HF_TOKEN". */
  readonly giveToken: string | Phrase;
}

export type ByteRange = readonly [start: number, end: number];

/** What a server says of one file or listing. */
export interface Reply {
  readonly status: number;
  readonly commit?: string;
  readonly etag?: string;
  readonly headers: Answer["headers"];
  /** Absent where the server has no such file. Read it to its end, or call `cancel`. */
  readonly chunks?: AsyncIterable<Uint8Array>;
  /** The hub itself says that there is no such file, so that this can be remembered. A mirror may only lack it. */
  readonly isKnownAbsent: boolean;
  cancel(): Promise<void>;
}

/** How often in a row a download may break with no new byte, as in `huggingface_hub`. */
const MOST_FRUITLESS_BREAKS = 5;

/** Asks for a file, or for a range of its bytes. */
export async function request(url: string, client: Client, range?: ByteRange, method = "GET"): Promise<Reply> {
  const [start, end] = range ?? [0, Number.POSITIVE_INFINITY];
  const send = (from: number): Promise<Answer> => {
    const headers = {
      ...(client.hub?.token && { authorization: `Bearer ${client.hub.token}` }),
      ...((range || from > 0) && { range: `bytes=${from}-${range ? end - 1 : ""}` }),
    };
    return client.send(url, { method, headers, signal: client.signal });
  };
  const first = await withRetries(url, client, async () => checked(await send(start), url, client));

  async function* chunks(): AsyncGenerator<Uint8Array> {
    let next = start;
    for (let answer: Answer | undefined = first, breaks = 0; ; answer = undefined) {
      let reader: ReturnType<NonNullable<Answer["body"]>["getReader"]> | undefined;
      try {
        answer ??= await checked(await send(next), url, client);
        reader = answer.body?.getReader();
        if (answer.status === 416) return;
        if (!hasFile(answer) || versionOf(answer) !== versionOf(first)) {
          throw unreachable(url, client, new Error("the file changed during the download"));
        }
        // A server may answer a range with the whole file.
        for (let at = answer.status === 206 ? next : 0; next < end; ) {
          const { value } = (await reader?.read()) ?? {};
          if (!value) break;
          const fresh = value.subarray(next - at, end - at);
          at += value.length;
          next += fresh.length;
          if (fresh.length === 0) continue;
          breaks = 0;
          yield fresh;
        }
        return;
      } catch (cause) {
        client.signal?.throwIfAborted();
        if (isProblem(cause)) throw cause;
        if (++breaks > MOST_FRUITLESS_BREAKS) throw unreachable(url, client, cause as Error);
        await sleep(FAILURE_WAITS_MS[0] * breaks, client.signal);
      } finally {
        await reader?.cancel().catch(() => undefined);
      }
    }
  }

  const { status, headers } = first;
  const cancel = async (): Promise<void> => first.body?.cancel().catch(() => undefined);
  if (!hasFile(first) || method === "HEAD") await cancel();
  return {
    status,
    headers,
    commit: headers.get("x-repo-commit") ?? undefined,
    etag: etagOf(first),
    chunks: hasFile(first) || status === 416 ? chunks() : undefined,
    isKnownAbsent: headers.get("x-error-code") === "EntryNotFound",
    cancel,
  };
}

/** A web page is a log-in form, or an app's answer to any unknown path. Taken for a file, it would break every later load. */
function hasFile({ status, headers }: Answer): boolean {
  return status >= 200 && status < 300 && !headers.get("content-type")?.startsWith("text/html");
}

function etagOf({ headers }: Answer): string | undefined {
  return (headers.get("x-linked-etag") ?? headers.get("etag"))?.replace(/^W\/|"/g, "");
}

function versionOf(answer: Answer): string | null {
  return answer.headers.get("x-repo-commit") ?? etagOf(answer) ?? answer.headers.get("last-modified");
}

/** Lets through the file, or word that there is none. */
async function checked(answer: Answer, url: string, { hub }: Client): Promise<Answer> {
  if (hasFile(answer)) return answer;
  const { status } = answer;
  await answer.body?.cancel();
  const refusal = hub && hubRefusal(answer, url, hub);
  if (refusal) throw refusal;
  // An app's server answers a missing file with a page, and a storage bucket with 403.
  if (status === 404 || status === 416 || (!hub && (status < 300 || status === 403))) return answer;
  if (status < 300) throw new Error("it answered with a web page");
  if (hub || status === 429 || status >= 500) throw new BusyServer(answer);
  throw new TokenizerError("hub-access-denied", phrase`The server refuses the file (HTTP ${status}).`, { status, url });
}

/** An answer that is neither the file nor a refusal, such as 429 or 503. Asking again may help. */
class BusyServer extends Error {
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

const FAILURE_WAITS_MS: readonly number[] = [200, 800];
const RATE_LIMIT_WAITS_MS: readonly number[] = [1000, 2000, 4000, 8000, 8000];
/** The hub's limits are reset every five minutes. */
const LONGEST_WAIT_MS = 310_000;

/** Asks until `attempt` gives a result or an error of ours, or it has failed too often. */
async function withRetries(url: string, client: Client, attempt: () => Promise<Answer>): Promise<Answer> {
  const { signal, isPatient } = client;
  for (let failures = 0; ; failures++) {
    signal?.throwIfAborted();
    try {
      return await attempt();
    } catch (cause) {
      signal?.throwIfAborted();
      if (isProblem(cause)) throw cause;
      const { status, waitMs } = cause as Partial<BusyServer>;
      const usualWait = status === 429 ? RATE_LIMIT_WAITS_MS[failures] : FAILURE_WAITS_MS[failures];
      const wait = Math.max(waitMs ?? usualWait, FAILURE_WAITS_MS[0]);
      const isTooLong = wait > (isPatient ? LONGEST_WAIT_MS : FAILURE_WAITS_MS[1]);
      if (usualWait === undefined || isTooLong || /timeout/i.test(describe(cause as Error))) {
        throw unreachable(url, client, cause as Error);
      }
      await sleep(wait, signal);
    }
  }
}

function unreachable(url: string, { remedy }: Client, cause: Error): TokenizerError {
  const { status, waitMs } = cause as Partial<BusyServer>;
  const { origin } = new URL(url);
  const message =
    status === 429
      ? phrase`${origin} limits how often it may be asked (HTTP 429). Try again ${waitMs ? `in ${Math.ceil(waitMs / 1000)} seconds` : "later"}, or with an access token.`
      : phrase`${origin} is unreachable (${describe(cause)}). ${remedy(describe(cause))}.`;
  return new TokenizerError("hub-unreachable", message, { cause, status, url });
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

/** The error for an answer of the hub that asking again would not change. */
function hubRefusal({ status, headers }: Answer, url: string, hub: HubAccess): TokenizerError | undefined {
  const { kind, revision } = hub;
  const hasToken = hub.token !== undefined;
  const refuse = (code: TokenizerErrorCode, message: Phrase): TokenizerError =>
    new TokenizerError(code, message, { status, url });
  const notFound = kind === "model" ? "tokenizer-not-found" : "dataset-not-found";
  const reason = headers.get("x-error-code");
  const logIn = hasToken ? "check that your token can read it" : hub.giveToken;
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

/** The whole of a file that is held in memory, or nothing where the server has none. */
export async function readBody({ chunks }: Reply, onBytes?: (loaded: number) => void): Promise<Uint8Array | undefined> {
  if (!chunks) return undefined;
  const parts: Uint8Array[] = [];
  let loaded = 0;
  for await (const chunk of chunks) {
    parts.push(chunk);
    loaded += chunk.length;
    checkFileSize(loaded);
    onBytes?.(loaded);
  }
  return joinBytes(parts);
}
