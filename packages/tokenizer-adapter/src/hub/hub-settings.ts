import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { TokenizerError } from "../tokenizer-error.js";
import { checkRevision, checkToken, PUBLIC_HUB } from "./hub-names.js";

/** How files are fetched from the hub. */
export interface HubOptions {
  /** A branch, a tag or a full commit hash. Default: `main`. */
  readonly revision?: string;
  /** An access token, for gated and private models. Default: `HF_TOKEN`, else the one that `hf auth login` saved. */
  readonly token?: string;
  /** Default: Python's cache, as `HF_HUB_CACHE` or `HF_HOME` places it. */
  readonly cacheFolder?: string;
  /** Use only the cache. Default: `HF_HUB_OFFLINE`. */
  readonly offline?: boolean;
  /** Stops a download. */
  readonly signal?: AbortSignal;
  /** The variables to read in place of `process.env`. */
  readonly env?: Readonly<Record<string, string | undefined>>;
}

export interface HubSettings {
  /** With no slash at the end. */
  readonly endpoint: string;
  readonly revision: string;
  readonly token: string | undefined;
  readonly cacheFolder: string;
  readonly offline: boolean;
  readonly signal: AbortSignal | undefined;
  /** How long the hub may stay silent. */
  readonly timeoutMs: number;
  readonly proxies: { readonly httpProxy: string; readonly httpsProxy: string; readonly noProxy: string };
}

const DEFAULT_TIMEOUT_SECONDS = 10;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** The options, with the variables of Python's `huggingface_hub` as their defaults. */
export async function readHubSettings(options: HubOptions): Promise<HubSettings> {
  const { env = process.env, revision = "main" } = options;
  const first = (...names: string[]): string | undefined => names.map((name) => env[name]?.trim()).find(Boolean);
  const path = (...names: string[]): string | undefined => first(...names)?.replace(/^~(?=$|[/\\])/, homedir);
  const isOn = (...names: string[]): boolean => /^(?:1|on|yes|true)$/i.test(first(...names) ?? "");
  const proxy = (name: string): string => {
    const url = first(name, name.toUpperCase(), "all_proxy", "ALL_PROXY") ?? "";
    return url === "" || url.includes("://") ? url : `http://${url}`;
  };

  const home = path("HF_HOME") ?? join(path("XDG_CACHE_HOME") ?? join(homedir(), ".cache"), "huggingface");
  let token = options.token;
  if (!isOn("HF_HUB_DISABLE_IMPLICIT_TOKEN")) {
    token ??= first("HF_TOKEN", "HUGGING_FACE_HUB_TOKEN");
    token ??= await readFile(path("HF_TOKEN_PATH") ?? join(home, "token"), "utf8").catch(() => undefined);
  }
  const seconds = Number(first("HF_HUB_DOWNLOAD_TIMEOUT"));
  return {
    endpoint: checkEndpoint(first("HF_ENDPOINT") ?? PUBLIC_HUB),
    revision: checkRevision(revision),
    token: checkToken(token?.trim() || undefined),
    cacheFolder: options.cacheFolder ?? path("HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE") ?? join(home, "hub"),
    offline: options.offline ?? isOn("HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"),
    signal: options.signal,
    timeoutMs: Math.min(Math.ceil(1000 * (seconds > 0 ? seconds : DEFAULT_TIMEOUT_SECONDS)), LONGEST_TIMER_MS),
    proxies: {
      httpProxy: proxy("http_proxy"),
      httpsProxy: proxy("https_proxy"),
      noProxy: first("no_proxy", "NO_PROXY") ?? "",
    },
  };
}

function checkEndpoint(endpoint: string): string {
  if (/^https?:\/\/[^@]+$/i.test(endpoint) && URL.canParse(endpoint)) return endpoint.replace(/\/+$/, "");
  throw new TokenizerError("invalid-option", "HF_ENDPOINT must be an http or https URL, with no user or password.");
}
