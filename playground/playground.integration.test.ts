import { readdirSync } from "node:fs";
import { join } from "node:path";
import { realTokenizerFolder, scratchFolder } from "@x/testing";
import { openPage } from "@x/testing/browser";
import { build, preview } from "vite";
import { afterAll, beforeAll, expect, test } from "vitest";

const folder = scratchFolder();
const settings = { root: import.meta.dirname, logLevel: "error", build: { outDir: folder.path, emptyOutDir: true } };
let server = null;
beforeAll(async () => {
  await build(settings);
  server = await preview({ ...settings, preview: { host: "127.0.0.1", port: 0 } });
});
afterAll(async () => {
  await server?.close();
  folder.remove();
});

async function openPlayground() {
  const page = await openPage();
  await page.goto(server.resolvedUrls.local[0]);
  return page;
}

test("a pasted conversation shows its mask, with the example tokenizer or one's own", async () => {
  const page = await openPlayground();
  const trained = () => page.locator(".tokens .trained").textContent();
  await page.fill("#conversation", JSON.stringify({ instruction: "Hi", output: "<img src=x>" }));
  expect([await trained(), await page.locator("img").count()]).toEqual(["<img src=x><|im_end|>", 0]);

  const qwen3 = realTokenizerFolder("qwen3");
  await page.setInputFiles(
    "#files",
    readdirSync(qwen3).map((name) => join(qwen3, name)),
  );
  await expect.poll(trained, { timeout: 30_000 }).toContain("<think>");

  await page.fill("#conversation", "{");
  expect(await page.textContent("#chat-notes")).toContain("invalid JSON");
});

test("examples become a regex as one types, in a worker", async () => {
  const page = await openPlayground();
  await page.getByRole("tab", { name: "Regex" }).click();
  await page.fill("#matches", "AB-123\nXY-907\nQT-450");
  await page.fill("#rejects", "AB-12\nA-123");
  await expect
    .poll(() => page.locator("#patterns code").first().textContent(), { timeout: 30_000 })
    .toBe("[A-Z]{2}-[0-9]{3}");
  expect(page.workers()).toHaveLength(1);
});
