import { chromium, type Page } from "playwright-core";
import { onTestFinished } from "vitest";

/** A page of headless Chromium, which closes when the test ends. */
export async function openPage(): Promise<Page> {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM_PATH ?? "/usr/bin/chromium" });
  onTestFinished(() => browser.close());
  return browser.newPage();
}
