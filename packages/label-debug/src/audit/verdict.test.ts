import { expect, test } from "vitest";
import { createAuditor, reportToHtml, reportToText, viewsToText } from "../index.js";
import { audit, rowOf, tokenizer, turnMarkers } from "../testing/rows.js";

const clean = rowOf("U:a$\nA:{b$}");
const faulty = rowOf("U:{a}$\nA:{b}$");
const eosOnly = { assistantHeaders: ["<|im_end|>"], promptHeaders: [], stopTokens: ["<|im_end|>"] };

test.each([
  ["good", "No error in 1 row.", [clean], {}],
  ["good", "No error in 1 row.", [faulty], { ignore: ["prompt-trained", "stop-untrained"] }],
  ["warning", "No error in 2 rows. Warning: duplicates.", [clean, clean], {}],
  ["error", "1 of 2 rows has an error.", [clean, faulty], {}],
  ["error", "1,499 of 1,500 rows have an error.", [clean, ...Array(1499).fill(faulty)], {}],
  [
    "unchecked",
    "6 checks could not run, since there is no chat template. The other checks found no error.",
    [faulty],
    { turnMarkers: undefined },
  ],
  [
    "unchecked",
    "The check prompt-trained could not run, since the template does not mark who speaks. The other checks found no error.",
    [rowOf("Be brief.$ {b$c$d$}")],
    { turnMarkers: eosOnly },
  ],
])("the verdict comes first: %s, %s", (level, text, rows, options) => {
  const report = audit(rows, options);
  expect(report.verdict).toEqual({ level, text });
  expect(reportToText(report).split("\n")[0]).toBe(text);
  expect(reportToHtml(report)).toContain(`<h1 class="${level}"><small>Label audit</small> ${text}</h1>`);
});

test("a copy names the row that it repeats, with its file if that is another", () => {
  const auditor = createAuditor(tokenizer, { turnMarkers });
  auditor.add(rowOf("U:c$\nA:{d$}"), { row: 0, file: "a" });
  for (const place of [
    { row: 7, file: "a" },
    { row: 9, file: "a" },
    { row: 2, file: "b" },
  ])
    auditor.add(clean, place);
  expect(reportToText(auditor.report())).toContain("2 rows: a 9 (repeats row 7), b 2 (repeats a row 7)");
});

test("columns of unequal length are named", () => {
  const [{ details }] = audit([{ input_ids: [5, 6, 7], labels: [5, 6, 7], attention_mask: [1] }]).findings;
  expect(details).toEqual(["attention_mask has 1 values for 3 ids"]);
});

test("an auditor's view marks every fault of a row, and counts nothing", () => {
  const auditor = createAuditor(tokenizer, { turnMarkers });
  const view = auditor.view(rowOf("U:a$\nA:{b}$\nU:{c}$\nA:{d}$"));
  expect(view.faults).toEqual(["stop-untrained", "prompt-trained"]);
  expect(viewsToText([view], { legend: false }).match(/▶.*?◀/g)).toEqual(["▶«<|im_end|>»◀", "▶⟦c⟧◀", "▶«<|im_end|>»◀"]);
  expect(auditor.view(clean).faults).toBeUndefined();
  expect(auditor.report().rows).toBe(0);
});

test("a misspelt option is refused", () => {
  expect(() => createAuditor(tokenizer, { max_length: 5 })).toThrow(/Write maxLength/);
});

test("the samples of one row count as one", () => {
  const auditor = createAuditor(tokenizer, { turnMarkers });
  for (const marked of ["U:a$\nA:{b}$", "U:{c}$\nA:{d}$"]) auditor.add(rowOf(marked), { row: 5 });
  auditor.add(clean, { row: 6 });
  const { verdict, findings } = auditor.report();
  expect([verdict.text, findings.map(({ rows }) => rows)]).toEqual(["1 of 2 rows has an error.", [[5], [5]]]);
});

test("adding a row gives its own faults", () => {
  const auditor = createAuditor(tokenizer, { turnMarkers });
  const [first, second, third] = [clean, faulty, clean].map((row) => auditor.add(row));
  expect([first, third]).toEqual([{ checks: [] }, { checks: ["duplicates"], repeats: { row: 0 } }]);
  expect(second.checks).toContain("prompt-trained");
});
