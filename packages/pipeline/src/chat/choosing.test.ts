import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readRows } from "@x/dataset-io";
import { EXAMPLE_TOKENIZER, scratchFolder } from "@x/testing";
import { afterAll, describe, expect, test } from "vitest";
import { convertChat, measureChat, prepareChat, preparePrompts, prepareRecipe, showRows } from "../index.js";

const folder = scratchFolder();
afterAll(folder.remove);
const at = (name) => join(folder.path, name);
function write(name, content) {
  writeFileSync(at(name), typeof content === "string" ? content : content.map((row) => JSON.stringify(row)).join("\n"));
  return at(name);
}
async function rowsIn(path) {
  const rows = [];
  for await (const { value } of readRows([path])) rows.push(value);
  return rows;
}
async function run(job, options) {
  const rows = [];
  return { report: await job({ ...options, output: (row) => rows.push(row) }), out: rows };
}
const model = { tokenizer: EXAMPLE_TOKENIZER };
const chat = (options) => run(prepareChat, { ...model, ...options });
const codes = ({ notices }) => notices.map(({ code }) => code);

const REWARDS = [0, 1, 1, 0.5, 0, 0];
const RUNS = REWARDS.map((reward, n) => ({ question: `Task ${n >> 1}?`, answer: `Try ${n}.`, task: n >> 1, reward }));
const runs = write("runs.jsonl", RUNS);

describe("where and limit", () => {
  test("choose the same rows from JSON and CSV, and their columns count as read", async () => {
    const csv = write("runs.csv", [Object.keys(RUNS[0]), ...RUNS.map(Object.values)].join("\n"));
    for (const inputs of [runs, csv]) {
      const { out, report } = await chat({ inputs, where: "reward >= 0.5 and task != 2", strict: true });
      expect([out.map(({ row }) => row), report.rows.dropped, codes(report)]).toEqual([[1, 2, 3], 3, []]);
    }
  });

  test("the limit counts rows that pass, over all files and shards, and the rest is not read", async () => {
    const job = {
      inputs: [runs, write("more.jsonl", `${readFileSync(runs)}\n{ broken`)],
      where: "reward > 0",
      limit: 4,
    };
    const places = async (more) => (await chat({ ...job, ...more })).out.map(({ file, row }) => `${file} ${row}`);
    const whole = await places();
    expect(whole).toEqual([`${runs} 1`, `${runs} 2`, `${runs} 3`, `${at("more.jsonl")} 1`]);
    const shards = await Promise.all([0, 1, 2].map((index) => places({ shard: { index, count: 3 } })));
    expect(shards.flat().sort()).toEqual(whole.toSorted());
    expect((await chat({ inputs: RUNS, limit: 2 })).out).toHaveLength(2);
  });

  test("show counts the rows that pass", async () => {
    const { views } = await showRows({ ...model, inputs: runs, where: "task > 0", count: 2 });
    expect(views.map(({ title }) => title)).toEqual(["row 2", "row 3"]);
  });

  test("a column that no row has is an error, and a reward that is not used is explained", async () => {
    await expect(chat({ inputs: runs, where: "not failed" })).rejects.toThrow(/"failed", which no row has/);
    const { report } = await chat({ inputs: runs });
    expect(report.notices.find(({ code }) => code === "unused-reward").message).toMatch(/failed is trained.*where/);
  });

  test("a recipe's limit spans a dataset's files, and follows a change to an earlier one", async () => {
    const recipe = { ...model, where: "reward > 0", limit: 4, output: at("limited") };
    async function rowsWith(first) {
      await prepareRecipe({ recipe: { ...recipe, datasets: [{ path: [write("first.jsonl", first), runs] }] } });
      return (await rowsIn(at("limited/train.parquet"))).map(({ row }) => Number(row));
    }
    expect(await rowsWith(RUNS)).toEqual([1, 2, 3, 1]);
    expect(await rowsWith(RUNS.slice(0, 2))).toEqual([1, 1, 2, 3]);
  });
});

describe("best and budget", () => {
  async function prepared(dataset, name) {
    const report = await prepareRecipe({ recipe: { ...model, datasets: [dataset], output: at(name) } });
    return { ...report, taken: (await rowsIn(at(`${name}/train.parquet`))).map(({ row }) => Number(row)) };
  }

  test("the first best row of each group stays, and both columns count as read", async () => {
    const more = [
      { ...RUNS[0], reward: null },
      { ...RUNS[2], reward: "1.5" },
      { ...RUNS[0], task: null },
    ];
    const path = write("tries.jsonl", [...RUNS, ...more]);
    const { taken, manifest } = await prepared({ path, group: "task", best: "Reward", strict: true }, "best");
    expect([taken, manifest.datasets[0].left_out["not-best"].rows]).toEqual([[1, 4, 7, 8], 5]);
    await expect(prepared({ path, best: "reward" }, "best")).rejects.toThrow(/group/);
    await expect(prepared({ path, group: "task", best: "score" }, "best")).rejects.toThrow(/"score", in which no row/);
    await expect(prepared({ path, group: "task", best: "answer" }, "best")).rejects.toThrow(/needs a number/);
  });

  test("all the contexts of the best run stay", async () => {
    const trajectory = (name, more) => ({
      schema_version: "ATIF-v1.7",
      agent: { name: "a", version: "1" },
      steps: ["user", "agent"].map((source, n) => ({ step_id: n + 1, source, message: `${name} ${n}` })),
      ...more,
    });
    const tries = [0, 1, 1].map((reward, n) => ({
      task: "a",
      reward,
      ...trajectory(`Main ${n}`, { subagent_trajectories: [trajectory(`Side ${n}`)] }),
    }));
    const { taken } = await prepared({ path: write("atif.jsonl", tries), group: "task", best: "reward" }, "best-run");
    expect(taken).toEqual([2, 3]);
  });

  test("a budget is filled with whole rows, and to change it tokenizes nothing", async () => {
    const whole = await prepared({ path: runs }, "budget");
    const budget = Math.ceil(whole.counts.tokens * 0.55);
    const { taken, counts, parts, dropped } = await prepared({ path: runs, budget }, "budget");
    expect([taken.length, parts.made, dropped[0].code]).toEqual([3, 0, "budget"]);
    expect(counts.tokens).toBeLessThanOrEqual(budget);
    await expect(prepared({ path: runs, budget: 2 }, "budget")).rejects.toThrow(/less than one row/);
  });
});

const TOOL = { name: "tide", parameters: { type: "object" } };
const ASK = { role: "user", content: "Tide?" };
const DONE = { role: "assistant", content: "At six." };
const step = (content, more) => [
  { role: "assistant", content: "", tool_calls: [{ name: "tide", arguments: {} }] },
  { role: "tool", content, ...more },
];

test.each([
  JSON.stringify([TOOL]),
  JSON.stringify(TOOL),
  JSON.stringify({ result: { tools: [TOOL] } }),
  `\ufeff${JSON.stringify({ type: "function", function: TOOL })}\n`,
])("tools come from a file: %s", async (text) => {
  const options = {
    inputs: [{ messages: [ASK, DONE] }],
    to: "trl",
    system: "Be brief.",
    tools: write("tools.json", text),
  };
  const [{ messages, tools }] = (await run(convertChat, options)).out;
  expect([messages[0].content, tools]).toEqual(["Be brief.", [{ type: "function", function: TOOL }]]);
});

test("a row with only failed calls is dropped, and stops nothing", async () => {
  const inputs = [[], [DONE]].map((end) => ({ messages: [ASK, ...step("No", { is_error: true }), ...end] }));
  const { out, report } = await chat({ inputs, maskFailedCalls: true });
  expect([out.map(({ row }) => row), report.dropped[0].code]).toEqual([[1], "only-failed-calls"]);
});

test("prompts and stats see the windows that chat trains", async () => {
  const history = [ASK, ...Array.from({ length: 20 }, (_, n) => step(`${n} sea `.repeat(40))).flat()];
  const options = { ...model, maxLength: 400, overflow: "window", maxToolTokens: 30 };
  const inputs = [{ messages: [...history, DONE] }];
  const { out, report } = await chat({ ...options, inputs });
  const [{ prompt_ids: prompt }] = (await run(preparePrompts, { ...options, inputs: [{ messages: history }] })).out;
  expect(out.length).toBeGreaterThan(1);
  expect([...out.at(-1).input_ids.subarray(0, prompt.length)]).toEqual([...prompt]);
  const { statistics } = await measureChat({ ...options, inputs });
  expect(statistics.limits[0]).toMatchObject({ tokens: report.counts.tokens, trainedTokens: statistics.trainedTokens });
});

describe("pairs of runs", () => {
  const pairs = write("pairs.jsonl", [
    { prompt: [ASK], chosen: [DONE], rejected: [{ ...DONE, content: "No." }] },
    { prompt: [ASK], chosen: [...step("06:10"), DONE], rejected: [{ ...DONE, content: "No." }] },
  ]);

  test("are refused unless the trainer takes masks", async () => {
    await expect(chat({ inputs: pairs })).rejects.toThrow(/pairMasks.*trainer/);
  });

  test("get masks for TRL, labels for LLaMA-Factory, and pass a recipe's audit", async () => {
    const { manifest } = await prepareRecipe({
      recipe: { ...model, datasets: [pairs], trainer: "trl", output: at("trl") },
    });
    expect(manifest.audit.findings).toEqual([]);
    const [, pair] = await rowsIn(at("trl/train.parquet"));
    expect([...pair.chosen_mask].join("")).toMatch(/^1+0+1+$/);
    expect(readFileSync(at("trl/train.py"), "utf8")).toContain("would train the tools' results");

    const { counts } = await prepareChat({ ...model, inputs: pairs, trainer: "llama-factory", output: at("factory") });
    const [, labelled] = await rowsIn(at("factory/dataset/train"));
    const isTrained = [...labelled.chosen_labels].slice(pair.prompt_ids.length).map((label) => Number(label !== -100));
    expect(isTrained).toEqual([...pair.chosen_mask]);
    expect(counts.trained_tokens).toBe(manifest.datasets[0].train.trained_tokens);
  });
});
