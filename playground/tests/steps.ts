// What a user does on the page, and what they see.
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { SCREENS, type Screen, shownTexts, useBrowser } from "@x/testing/browser";
import type { ElementHandle, Page } from "puppeteer-core";

/** Each browser and each size once. What depends on both is tested on all of `SCREENS`. */
export const TWO_SCREENS: readonly Screen[] = [SCREENS[0], SCREENS[3]];

/** Starts a browser for a suite. The function that it returns opens the playground. */
export function usePlayground(screen: Screen, address: () => string): () => Promise<Page> {
  const newPage = useBrowser(screen);
  return async () => {
    const page = await newPage();
    await page.goto(address());
    await settle(page);
    return page;
  };
}

export const textOf = async (page: Page, selector: string): Promise<string> =>
  (await shownTexts(page, selector)).join("\n");

export const trained = async (page: Page): Promise<string> =>
  (await textOf(page, ".samples .tokens .trained")).replaceAll("·", " ");

/** A row as a user would paste it. */
export const row = (answer: string, question = "Hi"): string =>
  JSON.stringify({ instruction: question, output: answer });

export const filesOf = (folder: string): string[] => readdirSync(folder).map((name) => join(folder, name));

/** Whether the top of an element is on the screen, with nothing over it. */
export function isInSight(page: Page, selector: string): Promise<boolean> {
  return page.$eval(selector, (element) => {
    const [{ x, y, height }] = element.getClientRects();
    return element.contains(document.elementFromPoint(x + 2, y + Math.min(8, height / 2)));
  });
}

export async function change(page: Page, selector: string, text: string): Promise<void> {
  await fill(page, selector, text);
  await settle(page);
}

export async function press(page: Page, selector: string): Promise<void> {
  await page.click(selector);
  await settle(page);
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

/** Picks files, and waits until the page is done with them. */
export async function choose(page: Page, selector: string, ...paths: string[]): Promise<void> {
  const picker = (await page.$(selector)) as ElementHandle<HTMLInputElement>;
  await picker.uploadFile(...paths);
  await page.waitForFunction(({ value }) => value === "", { polling: 50 }, picker);
  await settle(page);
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
  await settle(page);
}

/** No script can put a folder into a drag, so the entry that a browser would give for one is made here. */
export async function dropFolder(page: Page, selector: string, folder: string): Promise<void> {
  const files = filesOf(folder).map((path) => ({ name: basename(path), bytes: [...readFileSync(path)] }));
  await page.$eval(
    selector,
    async (zone, name, given) => {
      const entries = given.map(({ name, bytes }) => ({
        name,
        isFile: true,
        file: (take: (file: File) => void): void => take(new File([new Uint8Array(bytes)], name)),
      }));
      const reader = { readEntries: (take: (some: object[]) => void): void => take(entries.splice(0, 2)) };
      const entry = { name, isDirectory: true, createReader: (): object => reader };
      const dataTransfer = { types: ["Files"], items: [{ webkitGetAsEntry: (): object => entry }] };
      zone.dispatchEvent(Object.assign(new Event("drop", { bubbles: true }), { dataTransfer }));
      await new Promise((resolve) => setTimeout(resolve));
    },
    basename(folder),
    files,
  );
  await settle(page);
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
