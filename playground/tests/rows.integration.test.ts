// Rows on the page: their files, their audit, the rule of the turns, and agents' logs.
import { utimesSync } from "node:fs";
import { PICTURE_ROW, writePictureModel } from "@x/testing";
import { hasLightText, overflows, SCREENS, shownTexts } from "@x/testing/browser";
import { describe, expect, test } from "vitest";
import { useSite } from "./site.js";
import {
  change,
  choose,
  copy,
  drop,
  filesOf,
  fill,
  isInSight,
  press,
  row,
  TWO_SCREENS,
  textOf,
  trained,
  usePlayground,
} from "./steps.js";
import { useTerminal } from "./terminal.js";

const address = useSite();
const { pathOf, write, shell, expectAgreement } = useTerminal();
const linesOf = (count, make) => Array.from({ length: count }, (_, at) => make(at)).join("\n");

/** A question and its answer in the example's ids. With `isFaulty`, the stop token is masked. */
function tokenized(length, isFaulty) {
  const word = 300;
  const [prompt, answer] = [
    [1, 290, 201, ...Array(length).fill(word), 2, 201, 1, 282, 201],
    [word, 2],
  ];
  const labels = [...prompt.map(() => -100), word, isFaulty ? -100 : 2];
  return JSON.stringify({ input_ids: [...prompt, ...answer], labels });
}

describe.each(SCREENS)("$name", (screen) => {
  const open = usePlayground(screen, address);

  test("a finding leads to its row, and everything fits the screen in its colours", async () => {
    const page = await open();
    await press(page, "#example-faulty");
    expect(await textOf(page, "#audit-view .error")).toMatch(/stop-untrained.*2 rows: 1\s*4.*answer-partly-masked/s);
    expect(await textOf(page, "#row-view h3")).toContain("Row 1");
    await press(page, "#audit-view .row-link::-p-text(4)");
    expect(await textOf(page, "#row-view h3")).toContain("Row 4");
    expect(await trained(page)).not.toContain("<|im_end|>");
    expect(await textOf(page, "#row-view .tokens .flagged")).toBe("<|im_end|>");
    await page.$$eval("summary", (all) => all.map((summary) => summary.click()));
    await page.waitForFunction(() => document.querySelector("iframe").clientHeight > 500, { polling: 50 });
    expect([await overflows(page), await hasLightText(page)]).toEqual([false, screen.isDark]);
  });

  if (!TWO_SCREENS.includes(screen)) return;

  test("after leaving and coming back, the result belongs to the text shown", async () => {
    const page = await open();
    await change(page, "#rows-text", row("Edited."));
    await page.goto("about:blank");
    // The page may leave before it has answered. The next line shows whether it went back.
    await page.evaluate(() => history.back()).catch(() => {});
    await expect.poll(() => trained(page).catch(String), { timeout: 30_000 }).toBe("Edited.<|im_end|>");
    expect(await page.$eval("#rows-text", ({ value }) => value)).toBe(row("Edited."));
  });

  test("a picture inside a row is expanded, and a path is refused by name", async () => {
    const page = await open();
    writePictureModel(pathOf("seeing"));
    await drop(page, "header", ...filesOf(pathOf("seeing")));
    await change(page, "#rows-text", JSON.stringify([PICTURE_ROW, { ...PICTURE_ROW, image: "cat.png" }]));
    expect(await textOf(page, "#row-view")).toContain("<|image_pad|>×12");
    expect(await textOf(page, "#audit-card")).toMatch(/2 rows read, 1 refused\..*"cat\.png" is not in the row/s);
  });

  test("a file with a bad first line and rows of other kinds gives what its command gives", async () => {
    const page = await open();
    const pair = JSON.stringify({ prompt: "Hi", chosen: "Hello.", rejected: "No." });
    const lines = ["{broken", tokenized(3), row("<b>Two</b>."), pair, row("<b>Two</b>.")];
    await drop(page, "header", write("it's mine.jsonl", lines.join("\n")));
    expect(await textOf(page, ".verdict")).toBe("5 rows read, 2 refused. No error in 3 rows. Warning: duplicates.");
    expect(await textOf(page, "#audit-view")).toContain("4 repeats 2");
    expect(await textOf(page, "#row-view .error")).toContain("it's mine.jsonl:1: invalid JSON");
    await change(page, "#row-number", "2");
    expect(await trained(page)).toBe("<b>Two</b>.<|im_end|>");
    await expectAgreement(page, 2);

    const short = JSON.stringify({ input_ids: [1, 2, 3], labels: [1, 2] });
    await drop(page, "header", write("ids.jsonl", ["{broken", row("One."), tokenized(3), short].join("\n")));
    expect(await textOf(page, ".verdict")).toBe("4 rows read, 2 refused. 1 of 2 rows has an error.");
    expect(await textOf(page, "#row-view .error")).toContain("labels has 2 values for 3 ids");
    await expectAgreement(page);
  });

  test("a Parquet file that the command wrote is audited as it is", async () => {
    const page = await open();
    shell("tokenprep chat examples/chat.jsonl --tokenizer examples/tokenizer -o train.parquet");
    await choose(page, "#rows-file", pathOf("train.parquet"));
    expect(await copy(page, "#command")).toBe("tokenprep audit train.parquet --tokenizer examples/tokenizer");
    await expectAgreement(page);
  });

  test("with long rows, the verdict comes first, and a press opens on the fault", async () => {
    const page = await open();
    await fill(page, "#option-audit-maxLength", "20000");
    await choose(
      page,
      "#rows-file",
      write(
        "long.jsonl",
        linesOf(3, (at) => tokenized(12_000 + at, at === 2)),
      ),
    );
    expect([await textOf(page, ".verdict"), await isInSight(page, ".verdict")]).toEqual([
      "1 of 3 rows has an error.",
      true,
    ]);
    await press(page, "#previous-row");
    expect(await textOf(page, "#stretch")).toContain("Tokens 1 to 5,000 of 12,011");
    await press(page, "#stretch button::-p-text(Later)");
    expect(await textOf(page, "#stretch")).toContain("Tokens 5,001 to 10,000");
    await press(page, "#audit-view .row-link");
    expect(await textOf(page, "#stretch")).toContain("Tokens 10,001 to 12,012");
    expect([await isInSight(page, "#pager h2"), await isInSight(page, ".samples .tokens .flagged")]).toEqual([
      true,
      true,
    ]);
  });

  test("every row of a finding can be pressed, beyond those that the report lists", async () => {
    const page = await open();
    await choose(
      page,
      "#rows-file",
      write(
        "many.jsonl",
        linesOf(1100, (at) => tokenized(1 + (at % 11), true)),
      ),
    );
    expect(await textOf(page, ".verdict")).toBe("1,100 of 1,100 rows have an error.");
    for (let times = 0; times < 3; times++) await page.click("#audit-view .error .more");
    await press(page, "#audit-view .error .row-link:last-child");
    expect(await textOf(page, "#row-view h3")).toContain("Row 1099");
  });

  test("the row stays while a setting is typed", async () => {
    const page = await open();
    await change(
      page,
      "#rows-text",
      linesOf(60, (at) => row(`Answer ${at}.`)),
    );
    await change(page, "#row-number", "57");
    const typed = { var: ["a", "a=1"], limit: ["1", "100"], maxLength: ["0", "99"] };
    for (const [id, texts] of Object.entries(typed))
      for (const text of texts) await change(page, `#option-${id}`, text);
    expect(await trained(page)).toBe("Answer 57.<|im_end|>");
  });

  test.each([
    ["CSV", "instruction;output\nHi;Hello."],
    [
      "a bare list of turns",
      JSON.stringify(
        [
          { role: "user", content: "Hi" },
          { role: "assistant", content: "Hello." },
        ],
        null,
        2,
      ),
    ],
  ])("%s can be pasted", async (_, text) => {
    const page = await open();
    await change(page, "#rows-text", text);
    expect(await trained(page)).toBe("Hello.<|im_end|>");
    await expectAgreement(page, 0);
  });

  test.each([["Short."], ["An answer that is longer than it was."]])(
    "a file that is edited to %s must be chosen again",
    async (answer) => {
      const page = await open();
      await choose(page, "#rows-file", write("edited.jsonl", row("The first answer.")));
      utimesSync(write("edited.jsonl", row(answer)), 1e9, 1e9);
      await change(page, "#option-maxLength", "99");
      expect(await textOf(page, "#row-view")).toContain("Choose it again");
      await choose(page, "#rows-file", pathOf("edited.jsonl"));
      expect(await trained(page)).toBe(`${answer}<|im_end|>`);
    },
  );

  test("a thinking model's row becomes three samples, each marked where the whole render differs", async () => {
    const page = await open();
    await press(page, "#example-thinking");
    expect(await textOf(page, ".lead")).toMatch(/^One row became 3 samples\..* 2 of the 3 answers/);
    const marks = await page.$$eval(".samples h3 + small + .tokens", (samples) =>
      samples.map((sample) => Array.from(sample.querySelectorAll(".marked"), (mark) => mark.textContent).join("")),
    );
    expect(marks).toEqual([
      expect.stringMatching(/^<think>Five sevens.*<\/think>/),
      expect.stringMatching(/^<think>Three sevens/),
      "",
    ]);
    expect(await textOf(page, "#audit-card")).toMatch(/No error in 3 rows.*1 row split into 3 samples/s);
    expect(await overflows(page)).toBe(false);
    await expectAgreement(page, 0);

    await press(page, "#audit-view .hint::-p-text(Split turns: off)");
    expect(await textOf(page, "#audit-card")).toMatch(/No error in 1 row.*2 turns not trained as served/s);
    expect(await copy(page, "#command")).toContain("--no-split-turns");
    await expectAgreement(page, 0);
  });

  test("a log shows its contexts, with no credential", async () => {
    const page = await open();
    await drop(page, "header", pathOf("examples/logs/session.jsonl"));
    expect(await textOf(page, "#audit-view")).toMatch(
      /agent's log \(claude-code\), with 2 contexts.*replaced by stand-ins/s,
    );
    expect(await textOf(page, "#row-view")).toContain("postgres://tides:");
    expect(await page.content()).not.toContain("k3Xv9Qw2");
    await press(page, "#next-row");
    expect([(await shownTexts(page, "#row-view h3"))[0], await trained(page)]).toEqual([
      expect.stringContaining("Context 1"),
      "About half past six in the evening.<|im_end|>",
    ]);
    await press(page, "#example-log");
    await expectAgreement(page, 2);
  });
});
