// What the jobs make of a row's other columns, and of its pictures.
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readRows } from "@x/dataset-io";
import { EXAMPLE_TOKENIZER, gif, scratchFolder } from "@x/testing";
import { afterAll, describe, expect, test } from "vitest";
import { convertChat, measureChat, prepareChat, prepareRecipe } from "../index.js";

const scratch = scratchFolder();
afterAll(scratch.remove);
const at = (name) => join(scratch.path, name);
let files = 0;

function dataset(...rows) {
  const file = at(`data/${files++}.jsonl`);
  writeFileSync(file, rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
  return [file];
}

async function run(job, options) {
  const rows = [];
  const report = await job({ ...options, output: (row) => rows.push(row) });
  return { rows, report };
}

async function table(options, name = `out/${files++}.parquet`) {
  await prepareChat({ ...options, output: at(name) });
  return readAll(at(name));
}

async function readAll(file) {
  const rows = [];
  for await (const { value } of readRows(file)) rows.push(value);
  return rows;
}

/** A GIF's header is all that is read of it. */
for (const folder of ["data/pictures", "elsewhere", "out"]) mkdirSync(at(folder), { recursive: true });
writeFileSync(at("data/pictures/a.gif"), gif(56, 84));
writeFileSync(at("data/pictures/other.gif"), gif(57, 84));
writeFileSync(at("data/pictures/text.gif"), "no picture");
writeFileSync(at("elsewhere/b.gif"), gif(56, 56));
symlinkSync(at("elsewhere/b.gif"), at("data/link.gif"));
symlinkSync(at("elsewhere"), at("data/linked"));
cpSync(EXAMPLE_TOKENIZER, at("model"), { recursive: true });
writeFileSync(at("model/preprocessor_config.json"), '{"image_processor_type": "Qwen2VLImageProcessor"}');
writeFileSync(
  at("model/chat_template.jinja"),
  `{% for m in messages %}<|im_start|>{{ m.role }}\n{% if m.content is string %}{{ m.content }}{% else %}{% for p in m.content %}{{ "<|image_pad|>" if p.type == "image" else p.text }}{% endfor %}{% endif %}<|im_end|>\n{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}`,
);
const words = JSON.parse(readFileSync(at("model/tokenizer.json"), "utf8"));
const PATCH = Math.max(...Object.values(words.model.vocab), ...words.added_tokens.map(({ id }) => id)) + 1;
words.added_tokens.push({ ...words.added_tokens[0], id: PATCH, content: "<|image_pad|>" });
writeFileSync(at("model/tokenizer.json"), JSON.stringify(words));

const tokenizer = at("model");
const TEXT = { question: "Why?", answer: "Because." };
const showing = (...images) => ({ question: `${"<image>".repeat(images.length)}What?`, answer: "A cat.", images });
const patches = (ids) => Array.from(ids).filter((id) => id === PATCH).length;

describe("other columns", () => {
  const inputs = dataset({ ...TEXT, id: "007", row: 1.5 }, { ...TEXT, id: "008", row: 2.5 });

  test("are counted, or kept in rows and in packs", async () => {
    const { report } = await run(prepareChat, { inputs, tokenizer, ignore: ["row"] });
    expect(report.notices.map(({ subject, rows }) => [subject, rows])).toEqual([["id", 2]]);
    const keeping = { inputs, tokenizer, keep: ["id", "row"], strict: true };
    expect((await table(keeping))[1]).toMatchObject({ row: 1, id: "008", original_row: 2.5 });
    expect(await table({ ...keeping, pack: true, maxLength: 100 })).toMatchObject([{ id: ["007", "008"] }]);
  });

  test("are named when convert passes them on", async () => {
    const { rows, report } = await run(convertChat, { inputs, to: "openai", keep: ["id"] });
    expect([Object.keys(rows[0]), report.notices.map(({ subject }) => subject)]).toEqual([
      ["messages", "id", "row"],
      ["row"],
    ]);
  });

  test("cannot be mapped if no row has them", async () => {
    const column = { cot: "reasoning" };
    await expect(prepareChat({ inputs, tokenizer, column })).rejects.toMatchObject({ code: "invalid-option" });
    const some = await prepareChat({ inputs: dataset(TEXT, { ...TEXT, cot: "Hm." }), tokenizer, column });
    expect(some.rows.written).toBe(2);
  });
});

describe("pictures", () => {
  test("are expanded, masked, and named from the output's folder", async () => {
    const bytes = gif(112, 56).toString("base64");
    const [text, pictured] = await table({ inputs: dataset(TEXT, showing("pictures/a.gif", bytes)), tokenizer });
    expect([patches(pictured.input_ids), patches(pictured.labels)]).toEqual([6 + 8, 0]);
    expect(pictured.images).toMatchObject([{ path: "../data/pictures/a.gif" }, { bytes }]);
    expect(text.images ?? []).toEqual([]);
  });

  test("give a table of text no column, until it is asked for", async () => {
    for (const packing of [{}, { pack: true, maxLength: 50, packWindow: 10 }]) {
      expect((await table({ inputs: dataset(TEXT), tokenizer, ...packing }))[0]).not.toHaveProperty("images");
    }
    const inputs = dataset(...Array(600).fill(TEXT), showing("pictures/a.gif"));
    await expect(table({ inputs, tokenizer })).rejects.toMatchObject({ option: "keep" });
    for (const packing of [{}, { pack: true, maxLength: 50, packWindow: 10 }]) {
      const rows = await table({ inputs, tokenizer, keep: ["images"], ...packing });
      expect(rows.flatMap(({ images }) => images)).toHaveLength(1);
    }
  });

  test.each([
    ["pictures/absent.gif", /absent\.gif" is not a file/],
    ["pictures", /is not a file/],
    ["pictures/text.gif", /text\.gif/],
    ["https://pictures.invalid/a.gif", /never fetched/],
    ["../elsewhere/b.gif", /outside the dataset's folder/],
    [at("elsewhere/b.gif"), /outside the dataset's folder/],
    ["linked/b.gif", /outside the dataset's folder/],
    ["link.gif", /outside the dataset's folder/],
  ])("%s is a bad row", async (path, cause) => {
    const inputs = dataset(showing(path));
    await expect(prepareChat({ inputs, tokenizer })).rejects.toThrow(cause);
    if (!path.startsWith("https"))
      await expect(convertChat({ inputs, to: "openai", embedImages: true })).rejects.toThrow(cause);
  });

  test("have the same paths from workers", async () => {
    const inputs = dataset(...Array(1100).fill(showing("pictures/a.gif")));
    const rows = await table({ inputs, tokenizer, workers: 2 });
    expect(new Set(rows.map(({ images }) => images[0].path))).toEqual(new Set(["../data/pictures/a.gif"]));
  });

  test("may lie in the folder of imageRoot", async () => {
    const inputs = dataset(showing("b.gif", "../elsewhere/b.gif", "link.gif", "pictures/a.gif"));
    const { report } = await run(prepareChat, { inputs, tokenizer, imageRoot: at("elsewhere") });
    expect(report.counts.pictures).toBe(4);
  });

  test("are refused by a model that takes none", async () => {
    const inputs = dataset(showing("pictures/a.gif"));
    await expect(prepareChat({ inputs, tokenizer: EXAMPLE_TOKENIZER })).rejects.toThrow(/takes none/);
  });

  test("go with pairs and packs, and count in stats", async () => {
    const { question: prompt, images } = showing("pictures/a.gif");
    const [pair] = await table({ inputs: dataset({ prompt, images, chosen: "A cat.", rejected: "No." }), tokenizer });
    expect([patches(pair.prompt_ids), pair.images.length]).toEqual([6, 1]);
    const inputs = dataset(showing("pictures/a.gif"), TEXT, showing("pictures/other.gif"));
    const [pack] = await table({ inputs, tokenizer, pack: true, maxLength: 200 });
    expect([patches(pack.input_ids), pack.images.length]).toEqual([12, 2]);
    const { statistics } = await measureChat({ inputs, tokenizer, maxLength: [8, 200] });
    expect([statistics.tokens, statistics.limits[0].droppedRows]).toEqual([pack.input_ids.length, 3]);
  });

  test("tell a recipe's rows apart, after rows of text", async () => {
    const [path] = dataset(TEXT, showing("pictures/a.gif"), showing("pictures/other.gif"), showing("pictures/a.gif"));
    await prepareRecipe({
      recipe: { tokenizer, datasets: [{ name: "mixed", path }], dedupe: "exact", output: at("mix") },
    });
    const rows = await readAll(at("mix/train.parquet"));
    expect(rows.map(({ images }) => images?.[0].path)).toEqual([
      undefined,
      "../data/pictures/a.gif",
      "../data/pictures/other.gif",
    ]);
  });

  test("that have changed are measured again by a recipe", async () => {
    const [path] = dataset(showing("pictures/changing.gif"));
    const recipe = { tokenizer, datasets: [{ name: "one", path }], output: at("again") };
    for (const [picture, count] of [
      [gif(56, 56), 4],
      [Buffer.concat([gif(56, 112), Buffer.of(0)]), 8],
    ]) {
      writeFileSync(at("data/pictures/changing.gif"), picture);
      await prepareRecipe({ recipe });
      expect(patches((await readAll(at("again/train.parquet")))[0].input_ids)).toBe(count);
    }
  });

  test("are embedded by convert when asked", async () => {
    const { rows } = await run(convertChat, {
      inputs: dataset(showing("pictures/a.gif")),
      to: "anthropic",
      embedImages: true,
      strict: true,
    });
    expect(rows[0].messages[0].content[0].source).toEqual({
      type: "base64",
      media_type: "image/gif",
      data: gif(56, 84).toString("base64"),
    });
  });
});
