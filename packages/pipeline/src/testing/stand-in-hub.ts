// A local server that answers as the hub's API does, well enough for us and for Python's `datasets`.
import { createHash } from "node:crypto";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { scratchFolder } from "@x/testing";
import { onTestFinished, vi } from "vitest";

/** The text of each file of a dataset, by its path. */
type Files = Readonly<Record<string, string>>;

export interface StandInHub {
  readonly commit: string;
  /** The path of each request. */
  readonly asked: string[];
  /** A scratch folder, which is also the cache. */
  readonly home: string;
  /** Any other than 200 is the answer to every request. */
  status: number;
}

/** Small, so that every listing has several pages. */
const PAGE_ENTRIES = 2;

export function sha1(content: string): string {
  return createHash("sha1").update(content).digest("hex");
}

/** Files that each hold one row, whose text is the file's own name. */
export function selfNamed(names: readonly string[]): Files {
  return Object.fromEntries(
    names.map((name) => [name, `${JSON.stringify({ text: name, instruction: name, output: "Yes" })}\n`]),
  );
}

function entriesOf(files: Files): { type: string; path: string; size: number; oid: string }[] {
  const foldersOf = (path: string): string[] => Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index));
  const paths = new Set(Object.keys(files).flatMap((path) => [...foldersOf(path), path]));
  return Array.from(paths, (path) => ({
    type: path in files ? "file" : "directory",
    path,
    size: files[path]?.length ?? 0,
    oid: sha1(files[path] ?? ""),
  })).sort((first, second) => (first.path < second.path ? -1 : 1));
}

/** Serves `org/NAME` for each name, and points the environment at it, until the test ends. */
export async function serveHub(datasets: Readonly<Record<string, Files>>): Promise<StandInHub> {
  const home = scratchFolder();
  const hub: StandInHub = { commit: "a".repeat(40), asked: [], home: home.path, status: 200 };
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? "", "http://hub");
    const [, name = "", action = "revision", spelt = ""] =
      /datasets\/org\/([^/]+)(?:\/([^/]+)\/[^/]+\/?(.*))?/.exec(pathname) ?? [];
    const [files, path] = [datasets[name], decodeURIComponent(spelt)];
    const refuse = (status: number, code: string): unknown =>
      response.writeHead(status, { "x-error-code": code, "x-repo-commit": hub.commit }).end();
    hub.asked.push(pathname);
    if (hub.status !== 200) return refuse(hub.status, "");
    if (!files) return refuse(401, "RepoNotFound");
    const entries = entriesOf(files);
    if (action === "revision") {
      const siblings = Object.keys(files).map((rfilename) => ({ rfilename }));
      return response.end(JSON.stringify({ id: `org/${name}`, sha: hub.commit, siblings }));
    }
    if (action === "paths-info") {
      const wanted = new URLSearchParams(await text(request)).getAll("paths");
      return response.end(JSON.stringify(entries.filter((entry) => wanted.includes(entry.path))));
    }
    if (action === "tree") {
      const prefix = path && `${path}/`;
      const isDeep = /^true$/i.test(searchParams.get("recursive") ?? "");
      const listed = entries.filter(
        (entry) => entry.path.startsWith(prefix) && (isDeep || !entry.path.includes("/", prefix.length)),
      );
      if (listed.length === 0) return refuse(404, "EntryNotFound");
      const end = Number(searchParams.get("cursor")) + PAGE_ENTRIES;
      if (end < listed.length)
        response.setHeader("link", `<${url}${pathname}?recursive=${isDeep}&cursor=${end}>; rel="next"`);
      return response.end(JSON.stringify(listed.slice(end - PAGE_ENTRIES, end)));
    }
    if (!(path in files)) return refuse(404, "EntryNotFound");
    const headers = {
      etag: `"${sha1(files[path])}"`,
      "x-repo-commit": hub.commit,
      "content-length": Buffer.byteLength(files[path]),
    };
    return response.writeHead(200, headers).end(files[path]);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const url: string = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const env = {
    HF_ENDPOINT: url,
    HF_HOME: home.path,
    HF_HUB_CACHE: home.path,
    HF_HUB_DISABLE_IMPLICIT_TOKEN: "1",
    HF_HUB_OFFLINE: "",
    no_proxy: "*",
  };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    server.close().closeAllConnections();
    home.remove();
  });
  return hub;
}
