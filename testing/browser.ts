// Each browser test runs in Chromium and in Firefox, on a wide light screen and on a narrow dark one.
import puppeteer, { type Browser, type LaunchOptions, type Page } from "puppeteer-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";

export interface Screen {
  readonly name: string;
  readonly browser: "chrome" | "firefox";
  readonly width: number;
  readonly isDark: boolean;
}

export const SCREENS: readonly Screen[] = [
  { name: "Chromium, wide and light", browser: "chrome", width: 1280, isDark: false },
  { name: "Chromium, a phone in the dark", browser: "chrome", width: 360, isDark: true },
  { name: "Firefox, wide and light", browser: "firefox", width: 1280, isDark: false },
  { name: "Firefox, a phone in the dark", browser: "firefox", width: 360, isDark: true },
];

/** Neither browser can look up a name, so only the tests' own servers on 127.0.0.1 are in reach. */
function launchOptions({ browser, isDark }: Screen): LaunchOptions {
  if (browser === "firefox") {
    return {
      executablePath: process.env.FIREFOX_PATH ?? "/usr/bin/firefox-esr",
      extraPrefsFirefox: {
        "network.dns.disabled": true,
        "layout.css.prefers-color-scheme.content-override": isDark ? 0 : 1,
      },
    };
  }
  return {
    executablePath: process.env.CHROMIUM_PATH ?? "/usr/bin/chromium",
    args: [
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      "--disable-component-update",
      "--disable-gpu",
      `--blink-settings=preferredColorScheme=${isDark ? 0 : 1}`,
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    ],
  };
}

export function launchBrowser(screen: Screen): Promise<Browser> {
  const defaultViewport = { width: screen.width, height: 800 };
  return puppeteer.launch({ browser: screen.browser, defaultViewport, ...launchOptions(screen) });
}

/** Starts a browser for a suite. The function that it returns opens a page, which must raise no error. */
export function useBrowser(screen: Screen): () => Promise<Page> {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchBrowser(screen);
  });
  afterAll(() => browser?.close());
  return async () => {
    const page = await browser.newPage();
    const errors: unknown[] = [];
    page.on("pageerror", (error) => errors.push(error));
    onTestFinished(async () => {
      await page.close();
      expect(errors).toEqual([]);
    });
    return page;
  };
}

/** The text of each match, as a reader sees it: without what is hidden, and with collapsed spaces collapsed. */
export function shownTexts(page: Page, selector: string): Promise<string[]> {
  return page.$$eval(selector, (elements) =>
    // biome-ignore lint/performance/useDomNodeTextContent: the text as it is laid out is what is tested.
    elements.filter((element) => element.checkVisibility()).map((element) => (element as HTMLElement).innerText),
  );
}

/** Whether the page must be scrolled sideways. */
export function overflows(page: Page): Promise<boolean> {
  return page.$eval("html", (root) => root.scrollWidth > root.clientWidth);
}

/** Whether text is drawn light, as it is on a dark page. */
export async function hasLightText(page: Page): Promise<boolean> {
  const color = await page.$eval("body", (body) => getComputedStyle(body).color);
  return Number(/\d+/.exec(color)?.[0]) > 128;
}
