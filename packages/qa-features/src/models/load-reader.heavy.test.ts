import { loadTokenizer } from "@x/tokenizer-adapter/node";
import { expect, onTestFinished, test } from "vitest";
import { loadReader } from "../transformers.js";

// The folder that benchmarks/export_qa_model.py writes, or the hub name of a model in ONNX form.
const MODEL = process.env.TOKENPREP_QA_MODEL ?? "Xenova/distilbert-base-cased-distilled-squad";

test("a real model finds an answer far past its first window", async () => {
  const reader = await loadReader(await loadTokenizer(MODEL), MODEL);
  onTestFinished(reader.dispose);
  const context = `${"The weather stayed mild all week. ".repeat(300)}The bridge was designed by Marta Lindqvist in 1987.`;
  const { answer, span } = await reader.answer({ question: "Who designed the bridge?", context });
  expect([answer, context.slice(span.utf16Start, span.utf16End)]).toEqual(["Marta Lindqvist", "Marta Lindqvist"]);
});
