import { hasLightText, overflows, SCREENS, shownTexts, useBrowser } from "@x/testing/browser";
import { describe, expect, test } from "vitest";
import { reportToHtml } from "../index.js";
import { audit, rowOf, tokenizer } from "../testing/rows.js";

const MARKUP = '</div><img src=x onerror="document.title=1"><script>document.title=1</script>';
const SUBJECT = { inputs: [`<b>/${"a-very-long_name".repeat(12)}.jsonl`], tokenizer: "owner/model" };
const FAULTY = Array.from({ length: 25 }, (_, at) => 7 + 8 * at);

const long = rowOf(`U:${"1 ".repeat(700)}$\nA:It is{ ${"4 ".repeat(700)}$}`);
const rows = Array.from({ length: 300 }, (_, at) =>
  rowOf(FAULTY.includes(at) ? `U:${at}$\nA:{b}$` : `U:${at}$\nA:{b$}`),
);
rows.push(long, rowOf(`U:{${MARKUP}}$\nA:{b$}`));
const html = reportToHtml(audit(rows, { maxLength: 9999 }), SUBJECT);

describe.each(SCREENS)("$name", (screen) => {
  const newPage = useBrowser(screen);
  async function open(content = html) {
    const page = await newPage();
    await page.setContent(content);
    return page;
  }
  const unfold = (page) => page.$$eval("summary", (all) => all.map((summary) => summary.click()));
  const textOf = async (page, selector) => (await shownTexts(page, selector)).join("\n");

  test("the page opens on what is wrong and how to fix it, with the examples folded", async () => {
    const page = await open();
    expect(await textOf(page, "h1")).toMatch(/^Label audit\n\d+ of \d+ rows have an error\.$/);
    const firstFix = await page.$eval(".finding dd", (fix) => fix.getBoundingClientRect().top);
    expect(firstFix).toBeLessThan(800);
    expect(await shownTexts(page, "h3")).toEqual([]);
    expect(await page.$eval("html", (root) => root.scrollHeight)).toBeLessThan(3000);
  });

  test("it names its file and its tokenizer, and says how rows are counted", async () => {
    const text = await textOf(await open(), "body > dl");
    for (const fact of [SUBJECT.inputs[0], "owner/model", "Rows count from 0"]) expect(text).toContain(fact);
  });

  test("all the rows of a fault can be found, and the first thousand of very many", async () => {
    expect(await textOf(await open(), "#stop-untrained")).toContain(FAULTY.join(", "));
    const page = await open(reportToHtml(audit(Array(5000).fill(rows[7]))));
    await unfold(page);
    expect(await textOf(page, "#stop-untrained")).toMatch(/in 5,000 rows.*The first 1,000.*998, 999/s);
  });

  test("a long row has its true counts, and a partly masked one is not called clean", async () => {
    const page = await open();
    await unfold(page);
    const count = (list) => list.length.toLocaleString("en");
    expect(await textOf(page, "#answer-partly-masked h3")).toBe(
      `row 300 ${count(long.input_ids)} tokens, ${count(long.labels.filter((label) => label >= 0))} trained`,
    );
    expect(await textOf(page, "#clean")).not.toContain("row 300");
  });

  test("nothing overflows, the plot's labels do not overlap, and the colours follow the screen", async () => {
    const page = await open();
    await unfold(page);
    const boxes = await page.$$eval(".plot th", (all) => all.map((label) => label.getBoundingClientRect().toJSON()));
    expect(boxes.length).toBeGreaterThan(5);
    expect(boxes.filter((box, at) => at > 0 && box.top < boxes[at - 1].bottom)).toEqual([]);
    expect([await overflows(page), await hasLightText(page)]).toEqual([false, screen.isDark]);
  });

  test("markup in the data is text, and a token tells its id on hover", async () => {
    const page = await open();
    await unfold(page);
    expect([await page.title(), await page.$("img, script, b")]).toEqual(["Label audit", null]);
    expect(await textOf(page, "#prompt-trained")).toContain(MARKUP);
    const token = "#stop-untrained .flagged [data-tip]";
    expect(await page.$eval(token, ({ dataset }) => dataset.tip)).toBe(
      `id ${tokenizer.tokenToId("<|im_end|>")}, label -100`,
    );
    await page.hover(token);
    expect(await page.$eval(token, (span) => getComputedStyle(span, "::after").content)).not.toBe("none");
  });
});
