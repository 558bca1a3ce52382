import { scratchFolder } from "@x/testing";
import { SCREENS, shownTexts, useBrowser } from "@x/testing/browser";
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

const newPage = useBrowser(SCREENS[0]);

test("the example conversation shows its mask, and the example texts a pattern", async () => {
  const page = await newPage();
  await page.goto(server.resolvedUrls.local[0]);
  expect(await shownTexts(page, ".tokens .trained")).toEqual([expect.stringContaining("Air scatters")]);
  await page.click("[aria-controls=regex]");
  await page.waitForSelector("#patterns code");
});
