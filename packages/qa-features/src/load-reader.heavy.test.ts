import { loadTokenizer } from "@x/tokenizer-adapter/node";
import { expect, onTestFinished, test } from "vitest";
import { loadReader } from "./transformers.js";

// The folder that benchmarks/export_qa_model.py writes, or the hub name of a model in ONNX form.
const MODEL = process.env.TOKENPREP_QA_MODEL ?? "Xenova/distilbert-base-cased-distilled-squad";

test("a real model finds an answer far past its first window", async () => {
  const reader = await loadReader(await loadTokenizer(MODEL), MODEL);
  onTestFinished(reader.dispose);
  const context = `${"The weather stayed mild all week. ".repeat(300)}The bridge was designed by Marta Lindqvist in 1987.`;
  const { answer, span } = await reader.answer({ question: "Who designed the bridge?", context });
  expect([answer, context.slice(span.utf16Start, span.utf16End)]).toEqual(["Marta Lindqvist", "Marta Lindqvist"]);
});

test("a real model is confident, and a signal stops it between windows", async () => {
  const reader = await loadReader(await loadTokenizer(MODEL), MODEL);
  onTestFinished(reader.dispose);
  const example = { question: "Who did Ann meet?", context: "Ann met Bob in Paris." };
  // What the question-answering pipeline of Python's transformers gives with align_to_words=False.
  expect((await reader.answer(example)).confidence).toBeCloseTo(0.99, 2);
  const long = { ...example, context: example.context.repeat(5000) };
  await expect(reader.answer(long, { signal: AbortSignal.timeout(50) })).rejects.toMatchObject({
    name: "TimeoutError",
  });
});
