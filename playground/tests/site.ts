// The built playground on a local server, a hub of our own for it to ask, and the steps that the tests take on it.
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, join } from "node:path";
import { EXAMPLE_TOKENIZER, scratchFolder } from "@x/testing";
import type { ElementHandle, Page } from "puppeteer-core";
import { build, type InlineConfig, preview } from "vite";
import { afterAll, beforeAll, onTestFinished } from "vitest";

/** Builds the static files and serves them from a subfolder. The function that it returns gives the address. */
export function useSite(): () => string {
  const folder = scratchFolder();
  const settings: InlineConfig = {
    root: join(import.meta.dirname, ".."),
    logLevel: "error",
    build: { outDir: folder.path, emptyOutDir: true },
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
  const server = createServer(async ({ method, url = "" }, response) => {
    requests.push(`${method} ${url}`);
    const path = join(EXAMPLE_TOKENIZER, basename(url));
    const exists = url.startsWith("/acme/tiny/resolve/main/") && existsSync(path);
    if (exists && basename(url) === "tokenizer.json") await released;
    response.writeHead(exists ? 200 : 404, { "access-control-allow-origin": "*" });
    response.end(exists ? readFileSync(path) : "");
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { address: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests, release };
}

/** Waits until no work is under way and no result is stale. */
export async function settle(page: Page): Promise<void> {
  await page.waitForFunction(() => !document.querySelector("progress, [aria-busy=true]"), { polling: 50 });
}

/** Replaces a field's text, as pasting does. */
export async function fill(page: Page, selector: string, text: string): Promise<void> {
  await page.$eval(
    selector,
    (field, value) => Object.assign(field, { value }).dispatchEvent(new Event("input", { bubbles: true })),
    text,
  );
}

/** Picks files, and waits until the page has begun on them. */
export async function choose(page: Page, selector: string, ...paths: string[]): Promise<void> {
  const picker = (await page.$(selector)) as ElementHandle<HTMLInputElement>;
  await picker.uploadFile(...paths);
  await page.waitForFunction(({ value }) => value === "", { polling: 50 }, picker);
}

export async function drop(page: Page, selector: string, ...paths: string[]): Promise<void> {
  const files = paths.map((path) => ({ name: basename(path), bytes: [...readFileSync(path)] }));
  await page.$eval(
    selector,
    (zone, given) => {
      const dataTransfer = new DataTransfer();
      for (const { name, bytes } of given) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
      zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    },
    files,
  );
}

/** Presses a Copy button, and gives what it hands to the clipboard. */
export async function copy(page: Page, selector: string): Promise<string | undefined> {
  await page.evaluate(() => {
    navigator.clipboard.writeText = async (text: string): Promise<void> => {
      document.body.dataset.copied = text;
    };
  });
  await page.click(`${selector} .copyable button`);
  return page.$eval("body", ({ dataset }) => dataset.copied);
}
