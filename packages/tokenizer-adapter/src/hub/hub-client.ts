import { setTimeout as sleep } from "node:timers/promises";
import { EnvHttpProxyAgent, fetch, type Response } from "undici";
import { TokenizerError } from "../tokenizer-error.js";
import type { HubSettings } from "./hub-settings.js";

/** The hub's answer about one file or listing. */
export interface HubReply {
  /** Absent where the hub has no such entry. */
  readonly content?: Uint8Array;
  readonly commit?: string;
  readonly etag?: string;
  /** The hub itself says that the entry does not exist, so that this can be remembered. A mirror may only lack it. */
  readonly isKnownAbsent: boolean;
}

export interface HubClient {
  ask(method: "GET" | "HEAD", path: string): Promise<HubReply>;
  close(): Promise<void>;
}

const RETRY_DELAYS_MS: readonly number[] = [200, 800];
const MOST_REDIRECTS = 10;
/** The largest real tokenizer files are some tens of megabytes. */
const LARGEST_FILE_BYTES = 2 ** 29;

export function createHubClient(settings: HubSettings): HubClient {
  const { endpoint, token, timeoutMs, proxies } = settings;
  const { origin } = new URL(endpoint);
  const dispatcher = createDispatcher(settings);

  async function askOnce(method: string, path: string): Promise<HubReply> {
    let url = new URL(`${endpoint}/${path}`);
    let commit: string | undefined;
    let etag: string | undefined;
    for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
      // Redirects are followed here: the hub's own reply has the commit, and the storage host must not see the token.
      const isHub = url.origin === origin;
      const headers = { "user-agent": "tokenprep", ...(isHub && token && { authorization: `Bearer ${token}` }) };
      const response = await fetch(url, { method, headers, dispatcher, redirect: "manual" });
      const header = (name: string): string | undefined => response.headers.get(name) ?? undefined;
      commit ??= header("x-repo-commit");
      etag ??= header("x-linked-etag");
      if (response.status === 200) {
        etag = (etag ?? header("etag"))?.replace(/^W\/|"/g, "");
        return { content: await readContent(response), commit, etag, isKnownAbsent: false };
      }
      await response.body?.cancel();
      const location = response.status >= 300 && response.status < 400 && header("location");
      const reason = header("x-error-code");
      if (response.status === 404 && isHub && (reason ?? "EntryNotFound") === "EntryNotFound") {
        return { commit, isKnownAbsent: reason !== undefined };
      }
      if (!location)
        throw (isHub && refusal(response.status, reason, settings)) || new Error(`HTTP ${response.status}`);
      if (method === "HEAD" && commit) return { content: new Uint8Array(), commit, isKnownAbsent: false };
      url = new URL(location, url);
    }
    throw new Error("too many redirects");
  }

  async function ask(method: string, path: string): Promise<HubReply> {
    for (let attempt = 0; ; attempt++) {
      try {
        return await askOnce(method, path);
      } catch (error) {
        if (error instanceof TokenizerError) throw error;
        const reason = describe(error as Error);
        const timedOut = /timeout/i.test(reason);
        if (timedOut || attempt === RETRY_DELAYS_MS.length) {
          const remedy = timedOut
            ? `Check the connection, or raise HF_HUB_DOWNLOAD_TIMEOUT from ${timeoutMs / 1000} seconds`
            : `Check the ${proxies.httpProxy || proxies.httpsProxy ? "proxy" : "connection"}, or give a folder`;
          const message = `The hub at ${origin} is unreachable (${reason}). ${remedy}.`;
          throw new TokenizerError("hub-unreachable", message, { cause: error });
        }
        await sleep(RETRY_DELAYS_MS[attempt]);
      }
    }
  }

  return { ask, close: () => dispatcher.destroy() };
}

/** Node's own `fetch` ignores the proxy variables. */
function createDispatcher({ proxies, timeoutMs }: HubSettings): EnvHttpProxyAgent {
  const timeouts = { connectTimeout: timeoutMs, headersTimeout: timeoutMs, bodyTimeout: timeoutMs };
  try {
    return new EnvHttpProxyAgent({ ...proxies, ...timeouts, proxyTunnel: false });
  } catch {
    throw new TokenizerError("invalid-option", "HTTPS_PROXY, HTTP_PROXY and ALL_PROXY must be http or https URLs.");
  }
}

async function readContent({ body, headers }: Response): Promise<Uint8Array> {
  // A log-in page that was cached as a tokenizer's file would break every later load.
  if (headers.get("content-type")?.startsWith("text/html")) throw new Error("it answered with a web page");
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > LARGEST_FILE_BYTES) throw new TokenizerError("limit-exceeded", "One of its files is over 512 MiB.");
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function describe(error: Error): string {
  if (error.cause instanceof Error) return describe(error.cause);
  return error.message || String((error as NodeJS.ErrnoException).code);
}

/** The error for an answer that asking again would not change. */
function refusal(status: number, reason: string | undefined, settings: HubSettings): TokenizerError | undefined {
  const { endpoint, revision, token } = settings;
  const logIn = token ? "check that your token can read it" : "set HF_TOKEN";
  if (reason === "GatedRepo") {
    const message = `The model is gated. Accept its terms on its page at ${endpoint}, and ${logIn}.`;
    return new TokenizerError("hub-access-denied", message);
  }
  if (reason === "RevisionNotFound") {
    return new TokenizerError("tokenizer-not-found", `The model has no branch, tag or commit named ${revision}.`);
  }
  // The hub does not tell strangers whether a model is private or missing: both are 401.
  if (reason === "RepoNotFound" || (status === 401 && !token)) {
    const message = `There is no such folder, and no such model on the hub. If the model is private, ${logIn}.`;
    return new TokenizerError("tokenizer-not-found", message);
  }
  if (status !== 401 && status !== 403) return undefined;
  const message = `There is no such folder, and the hub denies access (HTTP ${status}). Check the name, and ${logIn}.`;
  return new TokenizerError("hub-access-denied", message);
}
