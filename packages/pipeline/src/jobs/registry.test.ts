import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "@x/testing";
import { expect, onTestFinished, test } from "vitest";
import { checkPattern, convertChat, hyphenate, JOBS, synthesizeTasks } from "../index.js";

const NAMED = JOBS.map((job) => [job.declaration.name, job]);

function scratch() {
  const { path, remove } = scratchFolder();
  onTestFinished(remove);
  return (name) => join(path, name);
}

test.each(NAMED)("the examples of %s use its own flags", (name, { declaration }) => {
  const declared = Object.entries({ ...declaration.options, ...declaration.printOptions });
  const flags = declared.map(([key, { flag = key }]) => `--${hyphenate(flag)}`);
  for (const example of declaration.examples) {
    expect(example).toMatch(`tokenprep ${name} `);
    expect(flags).toEqual(expect.arrayContaining(example.match(/(?<= )--[\w-]+/g) ?? []));
  }
});

test.each(NAMED)("%s writes over no path that it reads", async (_, job) => {
  const file = scratch()("mine.txt");
  writeFileSync(file, "mine");
  const options = Object.entries(job.declaration.options);
  const withPath = (path) => options.filter(([, option]) => option.path === path).map(([name]) => name);
  const needed = options.filter(([, { need }]) => need === "required");
  const given = Object.fromEntries(needed.map(([name, { choices = [name] }]) => [name, choices[0]]));
  for (const read of withPath("read")) {
    for (const written of withPath("written")) {
      await expect(job({ ...given, [read]: file, [written]: file })).rejects.toThrow("is the same file as the input");
    }
  }
  expect(readFileSync(file, "utf8")).toBe("mine");
});

test("convert names each row's file where it joins splits", async () => {
  const at = scratch();
  mkdirSync(at("data"));
  for (const split of ["train", "test"])
    writeFileSync(at(`data/${split}.jsonl`), '{"instruction": "a", "output": "b"}');
  async function filesOf(options) {
    const files = [];
    await convertChat({ ...options, inputs: [at("data")], to: "openai", output: ({ file }) => files.push(file) });
    return files.sort();
  }
  expect(await filesOf({})).toEqual([at("data/test.jsonl"), at("data/train.jsonl")]);
  expect(await filesOf({ split: "train" })).toEqual([undefined]);
});

test("a script can check a pattern, and answer the synthesizer's questions", async () => {
  expect(await checkPattern({ pattern: "a+", reject: ["aa"] })).toMatchObject({ wrongExample: ["aa", "-"] });
  const asked = [];
  const onQuestion = async (question) => (asked.push(question) === 1 ? false : undefined);
  const { candidates } = await synthesizeTasks({ match: ["12", "345"], interactive: true, onQuestion });
  const refused = JSON.parse(/".*"/.exec(asked[0])[0]);
  expect(new RegExp(`^(?:${candidates[0].pattern})$`).test(refused)).toBe(false);
});
