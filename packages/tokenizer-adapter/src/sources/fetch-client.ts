// Downloads with `fetch` alone, and keeps what it gets in the Cache API where the runtime has one. A file at a commit
// never changes, so its copy is used unasked. Any other is asked for again, and its copy is for when that fails.
import { isProblem, notice, option, phrase } from "@x/contracts";
import { type ByteRange, readBody, request } from "../hub/requests.js";
import type { TokenizerNotice } from "../tokenizer-error.js";

/** How far a file's download has come. */
export interface FetchProgress {
  readonly file: string;
  /** In bytes. */
  readonly loaded: number;
  /** Absent where it is not known beforehand, as for a GGUF file's header. */
  readonly total?: number;
}

/** How files are requested. */
export interface RequestOptions {
  /** Default: the runtime's. Give your own to add headers or a proxy. */
  readonly fetch?: (url: string, init: RequestInit) => Promise<Response>;
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: FetchProgress) => void;
  /** Where downloads are kept. Default: the cache named `tokenprep`, in a runtime that has `caches`. */
  readonly cache?: Pick<Cache, "match" | "put"> | false;
}

export interface FileRequest {
  readonly url: string;
  /** Its name in progress reports. */
  readonly file: string;
  readonly range?: ByteRange;
  /** The URL names a commit. */
  readonly isPinned?: boolean;
}

export interface FetchedFile {
  /** Absent where the server has no such file. */
  readonly content?: Uint8Array;
  readonly status: number;
  readonly commit?: string;
}

/** `hub` is given where the server is a Hugging Face hub, which explains its refusals and may get a token. */
export async function createFetchClient(
  options: RequestOptions,
  hub: { readonly revision: string; readonly token?: string } | undefined,
  notices: TokenizerNotice[],
): Promise<(request: FileRequest) => Promise<FetchedFile>> {
  const { signal, onProgress, fetch: send = fetch } = options;
  const cache = options.cache ?? (await openCache());

  async function download({ url, file, range }: FileRequest, isPatient: boolean): Promise<FetchedFile> {
    const access = hub && { ...hub, kind: "model" as const, giveToken: phrase`give ${option("token")}` };
    const remedy = (): string => "Check the connection, and that the server allows this origin";
    // A browser's `fetch` throws if it is called as another object's method.
    const reply = await request(
      url,
      { send: (...given) => send(...given), signal, isPatient, remedy, hub: access },
      range,
    );
    // The length of a compressed body is not that of the file, and a page may not see that it is compressed.
    const length = range || reply.headers.get("content-encoding") ? 0 : Number(reply.headers.get("content-length"));
    const content = await readBody(reply, (loaded) => {
      signal?.throwIfAborted();
      onProgress?.({ file, loaded: (range?.[0] ?? 0) + loaded, total: loaded <= length ? length : undefined });
    });
    return { content, status: reply.status, commit: reply.commit };
  }

  return async (wanted) => {
    const { url, range, isPinned } = wanted;
    const key = range ? `${url}${url.includes("?") ? "&" : "?"}bytes=${range.join("-")}` : url;
    const copy = cache && (await cache.match(key).catch(() => undefined));
    if (copy && isPinned) return readCopy(copy);
    try {
      const fetched = await download(wanted, !copy);
      // A full cache only costs a download next time.
      if (cache) await cache.put(key, writeCopy(fetched)).catch(() => undefined);
      return fetched;
    } catch (error) {
      if (!copy || !isProblem(error, "hub-unreachable")) throw error;
      const message = "The server is unreachable, so the tokenizer comes from the cache, and may be out of date.";
      if (!notices.some(({ code }) => code === "cached-copy")) notices.push(notice("cached-copy", message));
      return readCopy(copy);
    }
  };
}

/** A page that is sandboxed, or not served securely, has no cache. */
async function openCache(): Promise<Cache | undefined> {
  try {
    return await caches.open("tokenprep");
  } catch {
    return undefined;
  }
}

/** A cache takes no partial response, so a copy is always a 200, or a 404 for a file that is absent. */
function writeCopy({ content, commit = "" }: FetchedFile): Response {
  const headers = { "x-repo-commit": commit, "cache-control": "max-age=31536000" };
  return new Response(content as BodyInit | undefined, { status: content ? 200 : 404, headers });
}

async function readCopy(copy: Response): Promise<FetchedFile> {
  const content = copy.ok ? new Uint8Array(await copy.arrayBuffer()) : undefined;
  return { content, status: copy.status, commit: copy.headers.get("x-repo-commit") || undefined };
}
