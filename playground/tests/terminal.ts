// A folder in which the page's commands are run, to compare what they give with what the page shows.
import { type SpawnSyncReturns, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { REPOSITORY, scratchFolder } from "@x/testing";
import type { Page } from "puppeteer-core";
import { afterAll, expect } from "vitest";
import { copy, textOf } from "./steps.js";

export interface Terminal {
  pathOf(name: string): string;
  write(name: string, content: string | Uint8Array): string;
  shell(script: string): SpawnSyncReturns<string>;
  /** Saves the files that the page offers, and runs its command. */
  runCommand(page: Page, edit?: (command: string) => string): Promise<SpawnSyncReturns<string>>;
  /** The command has the page's verdict and totals, and writes the tokens that the page shows for a row. */
  expectAgreement(page: Page, row?: number, edit?: (command: string) => string): Promise<void>;
}

export function useTerminal(): Terminal {
  const folder = scratchFolder();
  afterAll(folder.remove);
  const pathOf = (name: string): string => join(folder.path, name);
  cpSync(join(REPOSITORY, "examples"), pathOf("examples"), { recursive: true });

  function write(name: string, content: string | Uint8Array): string {
    mkdirSync(dirname(pathOf(name)), { recursive: true });
    writeFileSync(pathOf(name), content);
    return pathOf(name);
  }

  function shell(script: string): SpawnSyncReturns<string> {
    const tokenprep = `tokenprep() { "${process.execPath}" "${REPOSITORY}/packages/cli/dist/main.js" "$@"; }`;
    const env = { ...process.env, HF_HOME: pathOf("hub-cache") };
    return spawnSync("sh", ["-c", `${tokenprep}\n${script}`], { cwd: folder.path, env, encoding: "utf8" });
  }

  async function runCommand(page: Page, edit: (command: string) => string = String): Promise<SpawnSyncReturns<string>> {
    for (const [name, text] of await savedFiles(page)) write(name, text);
    return shell(edit((await copy(page, "#command")) ?? ""));
  }

  async function expectAgreement(page: Page, row?: number, edit?: (command: string) => string): Promise<void> {
    if (row !== undefined) rmSync(pathOf("tokenized.jsonl"), { force: true });
    const { stdout, stderr } = await runCommand(page, edit);
    const report = await page.$eval("#report iframe", (frame) => (frame as HTMLIFrameElement).srcdoc);
    const totals = /[\d,]+ rows?, [\d,]+ tokens, \S+ trained/.exec(report)?.[0];
    const [, read, refused = "0", dropped = "0", verdict] =
      /^(?:(\d+ rows?) read(?:, (\d+) refused)?(?:, (\d+) left out)?\. )?(.*)/.exec(await textOf(page, ".verdict")) ??
      [];
    for (const fact of [totals, verdict]) expect(stdout.replaceAll("\n", " "), stderr).toContain(fact);
    if (read)
      expect(stderr).toMatch(new RegExp(`${read} in = \\d+ \\w+ \\+ ${refused} rejected \\+ ${dropped} dropped`));
    if (row === undefined) return;

    const lines = readFileSync(pathOf("tokenized.jsonl"), "utf8").trim().split("\n");
    const samples: { row: number; input_ids: number[]; labels: number[] }[] = lines.map((line) => JSON.parse(line));
    const written = samples
      .filter((sample) => sample.row === row)
      .map(({ input_ids: ids, labels }) => ids.map((id, at) => `id ${id}, label ${labels[at]}`).join("; "));
    const shown = await page.$$eval(".samples :is(h3, h3 + small) + .tokens", (blocks) =>
      blocks.map((block) =>
        Array.from(block.querySelectorAll<HTMLElement>("[data-tip]"), ({ dataset }) => dataset.tip).join("; "),
      ),
    );
    expect([shown.length > 0, shown]).toEqual([true, written]);
  }

  return { pathOf, write, shell, runCommand, expectAgreement };
}

/** Presses each Save button beside the command, and gives the names and texts that they hand to the browser. */
function savedFiles(page: Page): Promise<string[][]> {
  return page.$$eval("#command .save", (buttons) => {
    const files: File[] = [];
    URL.createObjectURL = (file): string => String(files.push(file as File));
    HTMLAnchorElement.prototype.click = (): void => undefined;
    for (const button of buttons) (button as HTMLElement).click();
    return Promise.all(files.map(async (file) => [file.name, await file.text()]));
  });
}
