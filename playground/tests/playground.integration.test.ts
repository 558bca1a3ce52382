import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  EXAMPLE_TOKENIZER,
  PICTURE_ROW,
  REPOSITORY,
  realTokenizerFolder,
  scratchFolder,
  writePictureModel,
} from "@x/testing";
import { hasLightText, overflows, SCREENS, shownTexts, useBrowser } from "@x/testing/browser";
import { afterAll, describe, expect, test } from "vitest";
import { describeCommand } from "../src/tokens/command.js";
import { ALL_CONTROLS } from "../src/tokens/controls.js";
import { choose, copy, drop, fill, settle, startHub, useSite } from "./site.js";

const address = useSite();
const folder = scratchFolder();
afterAll(folder.remove);
const inFolder = (name) => join(folder.path, name);
const filesOf = (path) => readdirSync(path).map((name) => join(path, name));
function write(name, content) {
  writeFileSync(inFolder(name), content);
  return inFolder(name);
}
cpSync(join(REPOSITORY, "examples"), inFolder("examples"), { recursive: true });

/** Runs the page's commands in a shell. */
function shell(script) {
  const tokenprep = `tokenprep() { "${process.execPath}" "${REPOSITORY}/packages/cli/dist/main.js" "$@"; }`;
  return spawnSync("sh", ["-c", `${tokenprep}\n${script}`], { cwd: folder.path, encoding: "utf8" });
}

const row = (answer, question = "Hi") => JSON.stringify({ instruction: question, output: answer });
const textOf = async (page, selector) => (await shownTexts(page, selector)).join("\n");
const trained = async (page) => (await textOf(page, "#row-view .tokens .trained")).replaceAll("·", " ");
async function change(page, selector, text) {
  await fill(page, selector, text);
  await settle(page);
}
async function press(page, selector) {
  await page.click(selector);
  await settle(page);
}

test("every control is a flag of the commands that it is given to", () => {
  const settings = Object.fromEntries(ALL_CONTROLS.map(({ name }) => [name, "x"]));
  const facts = { model: { kind: "hub", name: "a/b" }, fileName: "a.json", hasRefusals: true, settings };
  const lines = [true, false].flatMap((isTokenized) => describeCommand({ ...facts, isTokenized }).command.split("\n"));
  const unknown = lines.flatMap((line) => {
    const help = shell(`tokenprep ${/tokenprep (\w+)/.exec(line)[1]} --help`).stdout;
    return line.match(/--[\w-]+/g).filter((flag) => !help.includes(`${flag} `));
  });
  expect(unknown).toEqual([]);
});

describe.each(SCREENS)("$name", (screen) => {
  const newPage = useBrowser(screen);
  async function open() {
    const page = await newPage();
    await page.goto(address());
    await settle(page);
    return page;
  }

  describe("the model", () => {
    test("a large tokenizer is loaded in a worker, behind a sign of work", async () => {
      const page = await open();
      await page.evaluate(() => {
        // The page's own thread can now read no file.
        for (const name of ["text", "arrayBuffer", "stream", "slice"]) Blob.prototype[name] = undefined;
        const status = document.getElementById("model-status");
        new MutationObserver(() => {
          if (status.querySelector("progress")) status.dataset.sign = status.textContent;
        }).observe(status, { childList: true });
      });
      await choose(page, "#model-files", ...filesOf(realTokenizerFolder("qwen3")));
      await settle(page);
      expect(await page.$eval("#model-status", ({ dataset }) => dataset.sign)).toContain("Loading");
      expect(await textOf(page, "#model-status")).toMatch(/In use.*151,669 tokens/);
      expect(await trained(page)).toContain("Air scatters");
    });

    test("a model's weights are passed over", async () => {
      const page = await open();
      mkdirSync(inFolder("model"), { recursive: true });
      cpSync(EXAMPLE_TOKENIZER, inFolder("model"), { recursive: true });
      truncateSync(write("model/model.safetensors", ""), 5e9);
      await choose(page, "#model-files", ...filesOf(inFolder("model")));
      await settle(page);
      expect(await textOf(page, "#model-status")).toMatch(/In use.*your 4 files/);
      expect(await trained(page)).toContain("Air scatters");
    });

    test("a broken tokenizer's error stays, and no result stands in for it", async () => {
      const page = await open();
      expect(await textOf(page, "#model-status")).toContain("In use: the example tokenizer");
      await choose(page, "#model-files", write("tokenizer.json", '{"model": '));
      await settle(page);
      await page.type("#rows-text", " ");
      await settle(page);
      expect(await textOf(page, "#model-status")).toMatch(/No model is in use: tokenizer\.json.*JSON/s);
      expect(await page.$(".tokens, .verdict, #command code")).toBeNull();
    });

    test("a model comes by its hub name, the page answers meanwhile, and the hub sees no rows", async () => {
      const [page, hub] = [await open(), await startHub()];
      await fill(page, "#option-endpoint", hub.address);
      await page.type("#hub-name", "acme/tiny");
      await page.click("#hub-form button");
      await fill(page, "#rows-text", row("A secret."));
      expect(await textOf(page, "#model-status")).toContain("Loading acme/tiny");
      expect(await page.$(".tokens")).toBeNull();
      hub.release();
      await settle(page);
      expect(await textOf(page, "#model-status")).toContain("In use: acme/tiny");
      expect(await trained(page)).toBe("A secret.<|im_end|>");
      expect(await copy(page, "#command")).toContain("--tokenizer acme/tiny");
      expect(hub.requests.filter((request) => !/^GET (\/api\/models)?\/acme\/tiny\/[\w./]+$/.test(request))).toEqual(
        [],
      );
    });
  });

  describe("the rows", () => {
    test("after leaving and coming back, the result belongs to the text shown", async () => {
      const page = await open();
      await change(page, "#rows-text", row("Edited."));
      await page.goto("about:blank");
      // The page may leave before it has answered. The next line shows whether it went back.
      await page.evaluate(() => history.back()).catch(() => {});
      await expect.poll(() => trained(page).catch(String), { timeout: 30_000 }).toBe("Edited.<|im_end|>");
      expect(await page.$eval("#rows-text", ({ value }) => value)).toBe(row("Edited."));
    });

    test("a hint is a button that sets the page's own control", async () => {
      const page = await open();
      await change(page, "#rows-text", row("A long answer. ".repeat(20)));
      await change(page, "#option-maxLength", "30");
      expect(await textOf(page, "main .note")).not.toMatch(/--|maxLength/);
      await press(page, "#row-view .hint::-p-text(Overflow)");
      expect(await shownTexts(page, "#option-overflow")).toHaveLength(1);
      await page.select("#option-overflow", "cut");
      await settle(page);
      expect(await textOf(page, "#row-view h3")).toContain("30 tokens");
    });

    test("a refusal's hint leads to a result", async () => {
      const page = await open();
      await change(
        page,
        "#rows-text",
        JSON.stringify({
          dialog: [
            { role: "user", content: "Hi" },
            { role: "assistant", content: "Yes." },
          ],
          draft: [
            { role: "user", content: "Hi" },
            { role: "assistant", content: "No." },
          ],
        }),
      );
      expect(await textOf(page, "#row-view .error")).not.toContain("--");
      await press(page, "#row-view .hint::-p-text(dialog=messages)");
      expect(await trained(page)).toBe("Yes.<|im_end|>");
      expect(await copy(page, "#command")).toContain("--column dialog=messages");
    });

    test("a picture inside a row is expanded, and a path is refused by name", async () => {
      const page = await open();
      writePictureModel(inFolder("seeing"));
      await drop(page, "header", ...filesOf(inFolder("seeing")));
      const rows = [PICTURE_ROW, { ...PICTURE_ROW, image: "cat.png" }];
      await change(page, "#rows-text", JSON.stringify(rows));
      expect(await textOf(page, "#row-view")).toContain("<|image_pad|>×12");
      expect(await textOf(page, "#audit-card")).toMatch(/2 rows read, 1 refused\..*"cat\.png" is not in the row/s);
    });

    test("a dropped dataset can be paged through, and its command gives the same audit", async () => {
      const page = await open();
      const lines = [row("Zero."), "{broken", row("<b>Two</b>."), row("Zero.")];
      await drop(page, "header", write("it's mine.jsonl", lines.join("\n")));
      await settle(page);
      expect([await trained(page), await textOf(page, ".verdict")]).toEqual([
        "Zero.<|im_end|>",
        "4 rows read, 1 refused. No error in 3 rows. Warning: duplicates.",
      ]);
      await press(page, "#next-row");
      expect(await textOf(page, "#row-view .error")).toContain("it's mine.jsonl:2");
      await press(page, "#next-row");
      expect(await trained(page)).toBe("<b>Two</b>.<|im_end|>");

      const totals = await page.$eval(
        "#report iframe",
        ({ srcdoc }) => /\d+ rows, \d+ tokens, \S+ trained/.exec(srcdoc)[0],
      );
      const { stdout } = shell(await copy(page, "#command"));
      for (const fact of [totals, "warning: duplicates"]) expect(stdout).toContain(fact);
      await drop(page, "header", inFolder("tokenized.parquet"));
      await settle(page);
      expect(await textOf(page, "#audit-card")).toMatch(/No error in 3 rows.*duplicates/s);
      expect(await copy(page, "#command")).toBe("tokenprep audit tokenized.parquet --tokenizer examples/tokenizer");
    });

    test("a row is split by default, at a cost that is shown, and the hint turns that off", async () => {
      const page = await open();
      await page.$$eval("summary", (all) => all.map((summary) => summary.click()));
      const turns = "{% for m in messages %}<|im_start|>{{ m.role }}:{{ '!' if loop.last and m.role == 'assistant' }}";
      const prompt = "{% if add_generation_prompt %}<|im_start|>assistant:!{% endif %}";
      await change(page, "#option-template", `${turns}{{ m.content }}<|im_end|>{% endfor %}${prompt}`);
      const messages = ["user", "assistant", "user", "assistant"].map((role, at) => ({ role, content: `T${at}` }));
      await drop(page, "header", write("two.jsonl", JSON.stringify({ messages })));
      await settle(page);
      expect(await textOf(page, "#audit-card")).toMatch(/No error.*1 row split into 2 samples, which takes \d+ more/s);
      await press(page, "#audit-view .hint::-p-text(One sample a row)");
      expect(await textOf(page, "#audit-card")).toMatch(/1 of 1 row has an error.*prompt-not-served/s);
      expect(await copy(page, "#command")).toContain("--no-split-turns");
    });

    test("a finding leads to its row, and everything fits the screen in its colours", async () => {
      const page = await open();
      await press(page, "#example-rows");
      expect(await textOf(page, "#audit-view .error")).toMatch(/stop-untrained.*2 rows: 1\s*4.*answer-partly-masked/s);
      await press(page, "#audit-view .row-link::-p-text(4)");
      expect(await textOf(page, "#row-view h3")).toContain("Row 4");
      expect(await trained(page)).not.toContain("<|im_end|>");
      expect(await textOf(page, "#row-view .tokens .flagged")).toBe("<|im_end|>");
      await page.$$eval("summary", (all) => all.map((summary) => summary.click()));
      await page.waitForFunction(() => document.querySelector("iframe").clientHeight > 500, { polling: 50 });
      expect([await overflows(page), await hasLightText(page)]).toEqual([false, screen.isDark]);
    });
  });

  describe("the regex tab", () => {
    async function openRegexTab() {
      const page = await open();
      await page.click("[aria-controls=regex-tab]");
      return page;
    }

    test("a pattern with two spaces is shown and copied exactly, and is called a full match", async () => {
      const page = await openRegexTab();
      await fill(page, "#rejects", "");
      await change(page, "#matches", "a  b");
      const pattern = await copy(page, "#patterns li");
      expect(pattern).toContain("  ");
      expect((await shownTexts(page, "#patterns li code"))[0]).toBe(pattern);
      expect(shell(await copy(page, "#regex-command")).stdout.split("\n")[0]).toContain(pattern);
      expect(await textOf(page, "#patterns-card")).toContain("the whole text");
      expect(await overflows(page)).toBe(false);
    });

    test("a pattern is read out, and spelt for an engine as the command spells it", async () => {
      const page = await openRegexTab();
      await page.select("#dialect", "python");
      await settle(page);
      const pattern = await copy(page, "#patterns li");
      expect(pattern).toMatch(/^\\A.*\\Z$/);
      expect(shell(await copy(page, "#regex-command")).stdout.split("\n")[0]).toContain(pattern);
      expect(await textOf(page, "#patterns li > p")).toContain(', then "-", then ');
    });

    test("old patterns are marked during a search, and an error takes their place", async () => {
      const page = await openRegexTab();
      const during = await page.$eval("#rejects", (field) => {
        field.value = "2024-05";
        field.dispatchEvent(new Event("input", { bubbles: true }));
        return [document.getElementById("patterns").ariaBusy, document.getElementById("regex-status").textContent];
      });
      expect(during).toEqual(["true", "Searching…"]);
      await settle(page);
      expect(await textOf(page, "#patterns .error")).toContain("2024-05");
      expect(await page.$("#patterns li")).toBeNull();
    });

    test("questions are answered by keyboard until they end, and the buttons stay put", async () => {
      const page = await openRegexTab();
      await fill(page, "#rejects", "Answer: E");
      await change(page, "#matches", "Answer: A\nAnswer: C\nAnswer: D");
      await page.focus("#answer-no");
      const placeOf = () => page.$eval("#answer-no", (button) => JSON.stringify(button.getBoundingClientRect()));
      const place = await placeOf();
      expect(await page.$("#question-text code .space")).not.toBeNull();
      for (let count = 0; count < 20 && (await page.$("#question-text code")); count++) {
        const text = await page.$eval("#question-text code", ({ textContent }) => textContent);
        const id = /^Answer: [A-D]$/.test(text) ? "answer-yes" : "answer-no";
        await page.focus(`#${id}`);
        await page.keyboard.press("Enter");
        await settle(page);
        expect([await page.evaluate(() => document.activeElement.id), await placeOf()]).toEqual([id, place]);
      }
      expect(await textOf(page, "#question-text")).toBe("No more questions.");
      expect(await copy(page, "#patterns li")).toBe("Answer: [A-D]");
      const [share] = await shownTexts(page, "#patterns li > span");
      const [first] = shell(await copy(page, "#regex-command")).stdout.split("\n");
      expect(first).toContain("Answer: [A-D]");
      expect(Math.abs(Number.parseFloat(first) - Number.parseFloat(share))).toBeLessThan(0.6);
      await press(page, "#answer-undo");
      expect(await textOf(page, "#question-text")).toContain("match?");
    });

    test("Copy never gives a stale pattern", async () => {
      const page = await openRegexTab();
      const [spelt, isInert] = await page.evaluate(() => {
        const type = (id, value) =>
          Object.assign(document.getElementById(id), { value }).dispatchEvent(new Event("input", { bubbles: true }));
        type("dialect", "python");
        const { textContent } = document.querySelector("#patterns li code");
        type("matches", "abc");
        return [textContent, document.getElementById("patterns").inert];
      });
      expect([spelt.slice(0, 2), isInert]).toEqual(["\\A", true]);
    });
  });
});
