// The same ONNX model under our reader, and under the pipeline of @huggingface/transformers.
import { pipeline } from "@huggingface/transformers";
import { scorePredictions } from "@x/qa-features";
import { loadReader } from "@x/qa-features/transformers";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import { questions } from "./data.js";
import { printTable, readFlags } from "./harness.js";

const { model = "Xenova/distilbert-base-cased-distilled-squad" } = readFlags();
const reader = await loadReader(await loadTokenizer(model), model, { threshold: Infinity });
const theirs = await pipeline("question-answering", model, { dtype: "fp32" });
const SETS = {
  "XQuAD English": questions("xquad/xquad.en"),
  "COVID-QA, every tenth": questions("covid-qa").filter((_, at) => at % 10 === 0),
};

const rows: Record<string, string | number>[] = [];
for (const [name, examples] of Object.entries(SETS)) {
  const answers: Record<string, string>[] = [{}, {}];
  for (const example of examples) {
    answers[0][String(example.id)] = (await reader.answer(example)).answer;
    answers[1][String(example.id)] = [await theirs(example.question, example.context)].flat()[0]?.answer ?? "";
  }
  const [ours, other] = answers
    .map((given) => scorePredictions(examples, given))
    .map(({ exact, f1 }) => `${exact.toFixed(1)} / ${f1.toFixed(1)}`);
  rows.push({ Questions: name, Count: examples.length, "Ours, EM / F1": ours, "Its pipeline, EM / F1": other });
}
printTable(rows);
