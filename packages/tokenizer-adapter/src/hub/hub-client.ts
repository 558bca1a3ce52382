// Asks the hub from Node, through the proxy that the variables name. Node's own `fetch` ignores those.
import { EnvHttpProxyAgent, fetch } from "undici";
import { TokenizerError } from "../tokenizer-error.js";
import type { HubSettings } from "./hub-settings.js";
import { type Answer, BusyServer, type HubRequest, hubRefusal, isWebPage, withRetries } from "./requests.js";

/** The hub's answer about one file or listing. */
export interface HubReply<Content> {
  /** Absent where the hub has no such entry. */
  readonly content?: Content;
  readonly commit?: string;
  /** The hub itself says that the entry does not exist, so that this can be remembered. A mirror may only lack it. */
  readonly isKnownAbsent: boolean;
}

/** Reads a body. If the connection breaks meanwhile, it is called again with a new answer. */
type ReadAnswer<Content> = (answer: Answer, etag: string | undefined) => Promise<Content>;

export interface HubClient {
  /** `path` is under the hub's address. */
  get<Content>(path: string, read: ReadAnswer<Content>, headers?: Record<string, string>): Promise<HubReply<Content>>;
  head(path: string): Promise<HubReply<true>>;
  close(): Promise<void>;
}

const MOST_REDIRECTS = 10;

export function createHubClient(settings: HubSettings, kind: HubRequest["kind"], isPatient: boolean): HubClient {
  const { endpoint, revision, token, timeoutMs, proxies, signal } = settings;
  const { origin } = new URL(endpoint);
  const dispatcher = createDispatcher(settings);

  async function askOnce<Content>(
    method: string,
    address: string,
    read: ReadAnswer<Content>,
    more = {},
  ): Promise<HubReply<Content>> {
    let url = new URL(address);
    let commit: string | undefined;
    let etag: string | undefined;
    for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
      // Redirects are followed here: the hub's own reply has the commit, and the storage host must not see the token.
      const isHub = url.origin === origin;
      const headers = {
        ...more,
        "user-agent": "tokenprep",
        ...(isHub && token && { authorization: `Bearer ${token}` }),
      };
      const response = await fetch(url, { method, headers, dispatcher, signal, redirect: "manual" });
      const { status } = response;
      const header = (name: string): string | undefined => response.headers.get(name) ?? undefined;
      commit ??= header("x-repo-commit");
      etag ??= header("x-linked-etag");
      const location = status >= 300 && status < 400 && header("location");
      if ((response.ok && !isWebPage(response)) || (location && method === "HEAD" && commit)) {
        const content = await read(response, (etag ?? header("etag"))?.replace(/^W\/|"/g, ""));
        return { content, commit, isKnownAbsent: false };
      }
      await response.body?.cancel();
      if (response.ok) throw new Error("it answered with a web page");
      const reason = header("x-error-code");
      if (status === 416 || (status === 404 && isHub && (reason ?? "EntryNotFound") === "EntryNotFound")) {
        return { commit, isKnownAbsent: reason !== undefined };
      }
      const request = { url: address, kind, revision, hasToken: token !== undefined, giveToken: "set HF_TOKEN" };
      if (!location) throw (isHub && hubRefusal(response, request)) || new BusyServer(response);
      url = new URL(location, url);
    }
    throw new Error("too many redirects");
  }

  function remedy(reason: string): string {
    if (/timeout/i.test(reason))
      return `Check the connection, or raise HF_HUB_DOWNLOAD_TIMEOUT from ${timeoutMs / 1000} seconds`;
    return `Check the ${proxies.httpProxy || proxies.httpsProxy ? "proxy" : "connection"}, or give a path on this disk`;
  }

  function ask<Content>(
    method: string,
    path: string,
    read: ReadAnswer<Content>,
    headers?: object,
  ): Promise<HubReply<Content>> {
    const address = `${endpoint}/${path}`;
    return withRetries(address, { signal, isPatient, remedy }, () => askOnce(method, address, read, headers));
  }

  return {
    get: (path, read, headers) => ask("GET", path, read, headers),
    head: (path) => ask("HEAD", path, async () => true as const),
    close: () => dispatcher.destroy(),
  };
}

/** Runs `work` with a `fetch` for any server. */
export async function withProxiedFetch<Result>(
  settings: HubSettings,
  work: (send: typeof globalThis.fetch) => Promise<Result>,
): Promise<Result> {
  const dispatcher = createDispatcher(settings);
  const send = (url: string, init?: object): unknown => fetch(url, { ...init, dispatcher });
  return work(send as typeof globalThis.fetch).finally(() => dispatcher.destroy());
}

function createDispatcher({ proxies, timeoutMs }: HubSettings): EnvHttpProxyAgent {
  const timeouts = { connectTimeout: timeoutMs, headersTimeout: timeoutMs, bodyTimeout: timeoutMs };
  try {
    return new EnvHttpProxyAgent({ ...proxies, ...timeouts, proxyTunnel: false });
  } catch {
    throw new TokenizerError("invalid-option", "HTTPS_PROXY, HTTP_PROXY and ALL_PROXY must be http or https URLs.");
  }
}
