// The model, the settings, replies and the Regex tab. `rows.integration.test.ts` has the rest.
import { cpSync, readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { JOBS } from "@x/pipeline";
import { EXAMPLE_TOKENIZER, REPOSITORY, realTokenizerFolder } from "@x/testing";
import { overflows, shownTexts } from "@x/testing/browser";
import { describe, expect, test } from "vitest";
import { ggufFile, TINY_LLAMA } from "../../packages/tokenizer-adapter/src/testing/vocabulary-files.js";
import { controlsOf } from "../src/tokens/controls.js";
import { REAL_HUB, startHub, startRelay, useSite } from "./site.js";
import {
  change,
  choose,
  copy,
  drop,
  dropFolder,
  filesOf,
  fill,
  press,
  row,
  settle,
  TWO_SCREENS,
  textOf,
  trained,
  usePlayground,
} from "./steps.js";
import { useTerminal } from "./terminal.js";

const address = useSite();
const { pathOf, write, shell, runCommand, expectAgreement } = useTerminal();

function copyOfExample(name) {
  cpSync(EXAMPLE_TOKENIZER, pathOf(name), { recursive: true });
  return pathOf(name);
}

const HUB_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct";
const whyNoHub = await fetch(`${REAL_HUB}/${HUB_MODEL}/resolve/main/config.json`, {
  signal: AbortSignal.timeout(15_000),
}).then(
  ({ ok, status }) => (ok ? undefined : `${REAL_HUB} answers ${status} for ${HUB_MODEL}`),
  (error) => `${REAL_HUB} cannot be reached: ${error.cause?.code ?? error.message}`,
);

test.each(["chat", "audit", "parse"])("each option of %s has a control, unless it is about files", (job) => {
  const { options } = JOBS.find(({ declaration }) => declaration.name === job).declaration;
  const offered = [...controlsOf("loading"), ...controlsOf(job)].map(({ name }) => name);
  const lacking = Object.entries(options).filter(
    ([name, { form, path, heading }]) => form && !path && heading !== "Files and rows" && !offered.includes(name),
  );
  expect(lacking.map(([name]) => name)).toEqual(job === "chat" ? ["pack", "packWindow", "trainer"] : []);
});

describe.each(TWO_SCREENS)("$name", (screen) => {
  const open = usePlayground(screen, address);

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
      expect(await page.$eval("#model-status", ({ dataset }) => dataset.sign)).toContain("Loading");
      expect(await textOf(page, "#model-status")).toMatch(/In use.*151,669 tokens/);
      expect(await trained(page)).toContain("Air scatters");
    });

    test("picked files are named by their config, and weights are passed over", async () => {
      const page = await open();
      copyOfExample("model");
      write("model/config.json", '{"_name_or_path": "acme/<b>tides</b>"}');
      truncateSync(write("model/model.safetensors", ""), 5e9);
      await choose(page, "#model-files", ...filesOf(pathOf("model")));
      expect(await textOf(page, "#model-status")).toContain("In use: acme/<b>tides</b>,");
      expect(await trained(page)).toContain("Air scatters");
    });

    test("a dropped folder is named, and a GGUF file in it loads", async () => {
      const page = await open();
      await dropFolder(page, "#model-card", copyOfExample("my model"));
      expect(await textOf(page, "#model-status")).toContain("In use: my model,");
      await expectAgreement(page, 0);

      write("quantized/README.md", "A model.");
      write("quantized/mmproj.gguf", "GGUF");
      write("quantized/tiny-q4.gguf", ggufFile(TINY_LLAMA));
      await dropFolder(page, "header", pathOf("quantized"));
      expect(await textOf(page, "#model-status")).toContain("In use: quantized/tiny-q4.gguf,");
      expect(await copy(page, "#command")).toContain("--tokenizer ./quantized/tiny-q4.gguf");
    });

    test("without a template, the checks that did not run are the headline, here and in a terminal", async () => {
      const page = await open();
      await choose(
        page,
        "#model-files",
        write("tokenizer.json", readFileSync(join(EXAMPLE_TOKENIZER, "tokenizer.json"))),
      );
      await drop(page, "header", write("faulty.jsonl", readFileSync(join(REPOSITORY, "examples/faulty-labels.jsonl"))));
      expect(await textOf(page, ".verdict.unchecked")).toMatch(
        /^\d+ checks could not run, since there is no chat template/,
      );
      expect(await textOf(page, "#command")).toContain("Drop the whole folder");
      await expectAgreement(page);
    });

    test("a broken tokenizer's error stays, and no result stands in for it", async () => {
      const page = await open();
      expect(await textOf(page, "#model-status")).toContain("In use: the example tokenizer");
      await choose(page, "#model-files", write("broken/tokenizer.json", '{"model": '));
      await page.type("#rows-text", " ");
      await settle(page);
      expect(await textOf(page, "#model-status")).toMatch(/No model is in use: tokenizer\.json.*JSON/s);
      expect(await page.$(".tokens, .verdict, #command code")).toBeNull();
    });

    test("the user's model outlasts a dataset in its box, and an example", async () => {
      const page = await open();
      await dropFolder(page, "#model-card", copyOfExample("mine"));
      await drop(page, "#model-card", write("talks.jsonl", row("Dropped.")));
      expect([await textOf(page, "#model-status strong"), await trained(page)]).toEqual(["mine", "Dropped.<|im_end|>"]);
      await drop(page, "#model-card", write("talks.json", `[${row("No model.")}]`));
      expect(await textOf(page, "#model-status")).toMatch(/talks\.json could not be loaded.*In use: mine/s);
      await press(page, "#example-faulty");
      expect(await textOf(page, "#model-status")).toMatch(/In use: the example tokenizer.*Your own model returns/s);
      await press(page, "#close-file");
      expect([await textOf(page, "#model-status strong"), await trained(page)]).toEqual(["mine", "Dropped.<|im_end|>"]);
    });

    test("a reply is parsed with the user's model while an example is open", async () => {
      const page = await open();
      await dropFolder(page, "#model-card", copyOfExample("mine"));
      await press(page, "#example-thinking");
      await press(page, "#to-reply");
      expect(await textOf(page, "#model-status strong")).toBe("mine");
      expect(await textOf(page, "#message dl")).toContain("Call of tide");
      await press(page, "#to-rows");
      expect(await textOf(page, ".lead")).toContain("One row became 3 samples");
    });

    test("no access token, password or pasted log is quoted or kept", async () => {
      const [page, hub] = [await open(), await startHub()];
      await change(page, "#rows-text", readFileSync(pathOf("examples/logs/session.jsonl"), "utf8"));
      await fill(page, "#hub-endpoint", hub.address.replace("//", "//me:swordfish@"));
      await fill(page, "#hub-token", "hf_madeUp");
      await fill(page, "#hub-name", "acme/tiny");
      await press(page, "#hub-form button");
      const secrets = /swordfish|hf_madeUp|k3Xv9Qw2/;
      expect(await textOf(page, "#model-status")).not.toMatch(secrets);
      expect(await textOf(page, "#model-status")).toContain("no user or password");
      await page.reload();
      const kept = await page.evaluate(() => sessionStorage.getItem("tokens"));
      expect(kept).toContain("reply-text");
      expect(kept).not.toMatch(secrets);
    });

    test("a log that is pasted while the model loads is not kept", async () => {
      const [page, hub] = [await open(), await startHub()];
      await fill(page, "#hub-endpoint", hub.address);
      await fill(page, "#hub-name", "acme/tiny");
      await page.click("#hub-form button");
      await fill(page, "#rows-text", readFileSync(pathOf("examples/logs/session.jsonl"), "utf8"));
      await page.reload();
      const kept = await page.evaluate(() => sessionStorage.getItem("tokens"));
      expect(kept).toContain("acme/tiny");
      expect(kept).not.toContain("k3Xv9Qw2");
    });

    test("a model comes by its hub name, the page answers meanwhile, and the hub sees no rows", async () => {
      const [page, hub] = [await open(), await startHub()];
      await fill(page, "#hub-endpoint", hub.address);
      await page.type("#hub-name", "acme/tiny");
      await page.click("#hub-form button");
      await fill(page, "#rows-text", row("A secret."));
      expect(await textOf(page, "#model-status")).toContain("Loading acme/tiny");
      expect(await page.$(".tokens")).toBeNull();
      hub.release();
      await settle(page);
      expect(await textOf(page, "#model-status")).toContain("In use: acme/tiny");
      expect(await trained(page)).toBe("A secret.<|im_end|>");
      expect(hub.requests.filter((request) => !/^GET (\/api\/models)?\/acme\/tiny\/[\w./]+$/.test(request))).toEqual(
        [],
      );

      // A revision that is typed but not loaded is not what the page shows.
      await fill(page, "#option-revision", "v2");
      await change(page, "#rows-text", row("Again."));
      expect(await copy(page, "#command")).toContain("--tokenizer acme/tiny -o");
    });

    test("a model comes from the real hub, and the command gets the same tokens from there", async ({ skip }) => {
      if (whyNoHub) skip(whyNoHub);
      const page = await open();
      await fill(page, "#hub-endpoint", await startRelay());
      await fill(page, "#hub-name", HUB_MODEL);
      await press(page, "#hub-form button");
      expect(await textOf(page, "#model-status")).toContain(`In use: ${HUB_MODEL}, 49,152 tokens`);
      expect(await trained(page)).toBe("Air scatters blue light more than red light.<|im_end|>");
      await expectAgreement(page, 0, (command) => command.replace(/^HF_ENDPOINT=\S+/gm, `HF_ENDPOINT=${REAL_HUB}`));
    });
  });

  describe("the settings", () => {
    test("a few are in view, and each is read as the command reads its flag", async () => {
      const page = await open();
      expect((await shownTexts(page, "#settings-card label")).map((text) => text.split("\n")[0])).toEqual([
        "Train",
        "Reasoning",
        "Max length",
        "Overflow",
      ]);
      const turns = Array.from({ length: 12 }, (_, at) => ({
        role: at % 2 ? "assistant" : "user",
        content: `Step ${at} of the run.`,
      }));
      const rows = [0, 1, 1, 1].map((reward) => JSON.stringify({ messages: turns, reward }));
      await fill(page, "#rows-text", rows.join("\n"));
      const settings = {
        maxLength: "1.5e2",
        overflow: "window",
        where: "reward > 0",
        limit: "2",
        system: " It's -- $HOME\n`two` lines",
        tools: '[{"name": "f"}]',
        "audit-ignore": "duplicates,too-long",
      };
      for (const [id, text] of Object.entries(settings)) await fill(page, `#option-${id}`, text);
      await settle(page);
      await press(page, "#next-row");
      expect(await textOf(page, ".verdict")).toMatch(/^3 rows read, 1 left out\. No error in \d+ rows\.$/);
      expect((await shownTexts(page, ".samples h3")).length).toBeGreaterThan(1);
      await expectAgreement(page, 1);

      await change(page, "#option-maxLength", "1,000");
      expect(await textOf(page, "#audit-view .error")).toContain('is "1,000". Give a whole number');
      expect((await runCommand(page)).stderr).toContain('is "1,000". Give a whole number');
    });

    test.each([{ train: "all" }, { train: "all", "audit-ignore": "duplicates" }, { maxLength: "30", overflow: "cut" }])(
      "what %j asks for is no fault, on the page or in its command",
      async (settings) => {
        const page = await open();
        await fill(page, "#rows-text", row("A long answer. ".repeat(20)));
        for (const [id, text] of Object.entries(settings)) await fill(page, `#option-${id}`, text);
        await settle(page);
        expect(await textOf(page, ".verdict")).toContain("No error");
        await expectAgreement(page, 0);
      },
    );

    test("a setting's file does not take the dataset's name", async () => {
      const page = await open();
      await fill(page, "#option-tools", '[{"name": "f"}]');
      await choose(page, "#rows-file", write("tools.json", `[${row("Hello.")}]`));
      await expectAgreement(page, 0);
    });

    test("a hint is a button that sets the page's own control", async () => {
      const page = await open();
      await change(page, "#rows-text", row("A long answer. ".repeat(20)));
      await change(page, "#option-maxLength", "30");
      expect(await textOf(page, "main .note")).not.toMatch(/--|maxLength/);
      await press(page, "#row-view .hint::-p-text(Overflow: drop)");
      expect(await textOf(page, "#row-view")).toContain("Left out: longer than");
      await change(page, "#option-overflow", "cut");
      expect(await textOf(page, "#row-view h3")).toContain("30 tokens");
    });

    test("a refusal's hint leads to a result", async () => {
      const page = await open();
      const talk = (content) => [
        { role: "user", content: "Hi" },
        { role: "assistant", content },
      ];
      await change(page, "#rows-text", JSON.stringify({ dialog: talk("Yes."), draft: talk("No.") }));
      expect(await textOf(page, "#row-view .error")).not.toContain("--");
      await press(page, "#row-view .hint::-p-text(dialog=messages)");
      expect(await trained(page)).toBe("Yes.<|im_end|>");
      expect(await copy(page, "#command")).toContain("--column dialog=messages");
    });
  });

  test("a raw reply is parsed as the command parses it", async () => {
    const page = await open();
    await press(page, "#to-reply");
    expect(await textOf(page, "#message dl")).toMatch(
      /Content\s+I will look it up\.\s+Call of tide\s+\{"port": "Brest"\}.*tool_calls/s,
    );
    expect(JSON.parse((await runCommand(page)).stdout)).toMatchObject(JSON.parse(await copy(page, "#message")));

    await fill(page, "#option-template", readFileSync(join(REPOSITORY, "examples/thinking.jinja"), "utf8"));
    await fill(page, "#prompt-text", '[{"role": "user", "content": "Hi"}]');
    await change(page, "#reply-text", "<img src=x> Hm.</think>\n<b>Hello");
    expect(await textOf(page, "#message dl")).toMatch(
      /Reasoning\s+<img src=x> Hm\.\s+Content\s+<b>Hello.*length No stop token/s,
    );
    expect(JSON.parse((await runCommand(page)).stdout)).toMatchObject(JSON.parse(await copy(page, "#message")));
    expect(await overflows(page)).toBe(false);

    const isInertWhileStale = await page.$eval("#reply-text", (field) => {
      field.dispatchEvent(new Event("input", { bubbles: true }));
      return document.querySelector("#message .copyable").inert;
    });
    expect(isInertWhileStale).toBe(true);

    await change(page, "#prompt-text", '{"messages": ');
    expect([await textOf(page, "#row-view .error"), await page.$("#message")]).toEqual([
      expect.stringContaining("JSON"),
      null,
    ]);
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
