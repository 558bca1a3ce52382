// The built playground on a local server, and the hubs that it asks.
import { existsSync, readFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, join } from "node:path";
import { EXAMPLE_TOKENIZER, scratchFolder } from "@x/testing";
import { build, type InlineConfig, preview } from "vite";
import { afterAll, beforeAll, onTestFinished } from "vitest";

/** Builds the static files and serves them from a subfolder. The function that it returns gives the address. */
export function useSite(): () => string {
  const folder = scratchFolder();
  const settings: InlineConfig = {
    root: join(import.meta.dirname, ".."),
    logLevel: "error",
    build: { outDir: folder.path, emptyOutDir: true, reportCompressedSize: false },
  };
  let server: Awaited<ReturnType<typeof preview>> | undefined;
  beforeAll(async () => {
    await build(settings);
    server = await preview({ ...settings, base: "/try/", preview: { host: "127.0.0.1", port: 0 } });
  });
  afterAll(async () => {
    await server?.close();
    folder.remove();
  });
  return () => server?.resolvedUrls?.local[0] ?? "";
}

export interface Hub {
  readonly address: string;
  /** Each request's method and path. */
  readonly requests: readonly string[];
  /** Lets `tokenizer.json` through, which waits until then. */
  release(): void;
}

/** A hub that has the example tokenizer as `acme/tiny`, until the test ends. */
export async function startHub(): Promise<Hub> {
  const requests: string[] = [];
  let release = (): void => undefined;
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  const address = await serve(async ({ method, url = "" }, response) => {
    requests.push(`${method} ${url}`);
    const path = join(EXAMPLE_TOKENIZER, basename(url));
    const exists = url.startsWith("/acme/tiny/resolve/main/") && existsSync(path);
    if (exists && basename(url) === "tokenizer.json") await released;
    response.writeHead(exists ? 200 : 404, { "access-control-allow-origin": "*" });
    response.end(exists ? readFileSync(path) : "");
  });
  return { address, requests, release };
}

export const REAL_HUB = "https://huggingface.co";

/** The tests' browsers look up no name, so this passes their requests on to the real hub. It gives its own address. */
export function startRelay(): Promise<string> {
  return serve(async ({ url }, response) => {
    const answer = await fetch(`${REAL_HUB}${url}`).catch(() => new Response(null, { status: 502 }));
    response.writeHead(answer.status, { "access-control-allow-origin": "*" });
    response.end(Buffer.from(await answer.arrayBuffer()));
  });
}

async function serve(listener: RequestListener): Promise<string> {
  const server = createServer(listener);
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
