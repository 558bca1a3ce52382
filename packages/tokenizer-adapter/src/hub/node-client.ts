// Sends requests from Node, through the proxy that the variables name. Node's own `fetch` ignores those, and the library
// that would teach it has two megabytes.
import { type Agent, request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";
import { pipeline } from "node:stream";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import { TokenizerError } from "../tokenizer-error.js";
import type { HubSettings } from "./hub-settings.js";
import type { Answer, Client, Send } from "./requests.js";

const MOST_REDIRECTS = 10;
/** The hub says these in its redirect, and the storage host does not repeat them. */
const HUB_HEADERS = ["x-repo-commit", "x-linked-etag"];

export function createHubClient(settings: HubSettings, kind: "model" | "dataset", isPatient: boolean): Client {
  const { revision, token, timeoutMs, proxies, signal } = settings;
  function remedy(reason: string): string {
    if (/timeout/i.test(reason)) {
      return `Check the connection, or raise HF_HUB_DOWNLOAD_TIMEOUT from ${timeoutMs / 1000} seconds`;
    }
    return `Check the ${proxies.httpProxy || proxies.httpsProxy ? "proxy" : "connection"}, or give a path on this disk`;
  }
  const hub = { kind, revision, token, giveToken: "set HF_TOKEN" };
  return { send: createSend(settings), signal, isPatient, remedy, hub };
}

/** As much of `fetch` as a download needs. */
export function createSend(settings: HubSettings): Send {
  return async (address, { method, headers: { authorization, ...headers }, signal }) => {
    const { origin } = new URL(address);
    const carried: Record<string, string> = {};
    let url = new URL(address);
    for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
      // The storage host must not see the token.
      const all = {
        ...headers,
        "user-agent": "tokenprep",
        ...(url.origin === origin && authorization && { authorization }),
      };
      const answer = await sendOnce(url, { method, headers: all, signal }, settings);
      const header = (name: string): string | null => carried[name] ?? answer.headers.get(name);
      const { status, body } = answer;
      const location = status >= 300 && status < 400 && header("location");
      if (!location) {
        const isStorageFault = url.origin !== origin && carried["x-repo-commit"] && status >= 400 && status !== 416;
        // That says nothing about the file or the token, and a new link may work.
        return { status: isStorageFault && status < 429 ? 502 : status, headers: { get: header }, body };
      }
      await body?.cancel();
      for (const name of HUB_HEADERS) if (header(name)) carried[name] = header(name) as string;
      if (method === "HEAD" && carried["x-repo-commit"]) {
        return { status: 200, headers: { get: (name) => carried[name] ?? null }, body: null };
      }
      url = new URL(location, url);
    }
    throw new Error("too many redirects");
  };
}

async function sendOnce(url: URL, init: Parameters<Send>[1], { proxies, timeoutMs }: HubSettings): Promise<Answer> {
  const stop = new AbortController();
  const signal = AbortSignal.any([stop.signal, init.signal ?? []].flat());
  const agent = await proxyAgentFor(url, proxies, signal);

  /** The clock runs only while we wait for the server, and not while the disk is slow. */
  function inTime<Result>(work: Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        reject(new Error("timeout"));
        stop.abort();
      }, timeoutMs);
      work.then(resolve, reject).finally(() => clearTimeout(timer));
    });
  }

  const response = await inTime(
    new Promise<IncomingMessage>((resolve, reject) => {
      const request = url.protocol === "https:" ? httpsRequest : httpRequest;
      request(url, { ...init, agent, signal }, resolve)
        .on("error", reject)
        .end();
    }),
  );
  // A storage bucket may keep a file packed, and send it so unasked.
  const packing = /gzip|deflate|br/.exec(response.headers["content-encoding"] ?? "")?.[0];
  const unpacked = packing && pipeline(response, packing === "br" ? createBrotliDecompress() : createUnzip(), () => {});
  const chunks = (unpacked || response)[Symbol.asyncIterator]();
  // An answer that has all arrived leaves its connection free for the next request.
  const cancel = async (): Promise<void> =>
    void (response.complete && !unpacked ? response.resume() : response.destroy());
  return {
    status: response.statusCode ?? 0,
    headers: { get: (name) => response.headers[name]?.toString() ?? null },
    body: { getReader: () => ({ read: () => inTime(chunks.next()), cancel }), cancel },
  };
}

async function proxyAgentFor(
  url: URL,
  proxies: HubSettings["proxies"],
  signal: AbortSignal,
): Promise<Agent | undefined> {
  const isSecure = url.protocol === "https:";
  const proxy = (isSecure && proxies.httpsProxy) || proxies.httpProxy;
  const hosts = [url.hostname, `${url.hostname}:${url.port || (isSecure ? 443 : 80)}`];
  const isExempt = (entry: string): boolean =>
    entry === "*" || hosts.some((host) => `.${host}`.endsWith(`.${entry.replace(/^\*?\./, "")}`));
  if (
    !proxy ||
    proxies.noProxy
      .toLowerCase()
      .split(/[,\s]+/)
      .some(isExempt)
  )
    return undefined;
  if (!/^https?:\/\//i.test(proxy) || !URL.canParse(proxy)) {
    throw new TokenizerError("invalid-option", "HTTPS_PROXY, HTTP_PROXY and ALL_PROXY must be http or https URLs.");
  }
  return isSecure
    ? new (await import("https-proxy-agent")).HttpsProxyAgent(proxy, { signal })
    : new (await import("http-proxy-agent")).HttpProxyAgent(proxy, { signal });
}
