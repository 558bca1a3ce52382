import { openPage } from "@x/testing/browser";
import { expect, test } from "vitest";
import { createAuditor, reportToHtml } from "../index.js";
import { rowOf, tokenizer, turnMarkers } from "../testing/rows.js";

test("the page shows markup as text, filters by finding, explains a token on hover, and has a dark mode", async () => {
  const auditor = createAuditor(tokenizer, { turnMarkers });
  const markup = '</div><img src=x onerror="document.title=1"><script>document.title=1</script>';
  for (const row of ["U:a$\nA:{b$}", `U:{${markup}}$\nA:{b$}`, "U:a$\nA:{c}$"])
    auditor.add(rowOf(row), { row: 0, file: "<b>.jsonl" });
  const page = await openPage();
  await page.setContent(reportToHtml(auditor.report()));

  expect([await page.title(), await page.locator("img, script").count()]).toEqual(["Label audit", 0]);
  expect(await page.locator("article.prompt-trained").textContent()).toContain(markup);
  expect(await page.locator("article:visible").count()).toBe(3);
  await page.getByLabel("stop-untrained").check();
  expect(await page.locator("article:visible h3").allTextContents()).toEqual([
    expect.stringContaining("<b>.jsonl row 0: stop-untrained"),
  ]);

  const token = page.locator("article:visible .flagged [data-tip]");
  await token.hover();
  expect(await token.evaluate((element) => getComputedStyle(element, "::after").content)).toBe(
    `"id ${tokenizer.tokenToId("<|im_end|>")}, label -100"`,
  );

  const background = () =>
    page
      .locator(".trained")
      .first()
      .evaluate((element) => getComputedStyle(element).backgroundColor);
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  expect(await background()).not.toBe(light);
});
