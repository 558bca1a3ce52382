// The libraries' own speed, without start-up or files.
import { type Conversation, createChatEncoder, readConversation } from "@x/chat-formats";
import { createCodeTokenizer } from "@x/codegeex-tokenizer";
import { createAuditor } from "@x/label-debug";
import { createFeaturizer } from "@x/qa-features";
import { realTokenizerFolder } from "@x/testing";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import { conversations, questions, sourceCode, splitUnseen } from "./data.js";
import { askPython, cpuSeconds, eachRun, medianOf, readFlags, times } from "./harness.js";

const qwen3 = await loadTokenizer(realTokenizerFolder("qwen3"));
const encoder = createChatEncoder(qwen3);
const chats: Conversation[] = conversations().map((row) => readConversation(row));
const rows: object[] = chats.flatMap((chat) =>
  encoder.encode(chat).samples.map(({ ids, labels }) => ({ input_ids: ids, labels })),
);

const turns = chats.filter(({ messages }) => messages.length === 2).flatMap(({ messages }) => messages);
const [short, long] = [20, 200].map((length) => {
  const cut = Array.from({ length: 2000 / length }, (_, at) => ({
    messages: turns.slice(at * length, (at + 1) * length),
  }));
  return (
    medianOf(() =>
      cpuSeconds(() => Array.from({ length: 10 }, () => cut.map((chat) => encoder.encode(chat).samples.length))),
    ) / cut.length
  );
});
console.log(`Labels: 200 turns cost ${times(long / short)} what 20 do`);

const auditor = createAuditor(qwen3, { turnMarkers: encoder.describeTemplate().turnMarkers });
const auditSeconds: number = cpuSeconds(() => {
  for (let round = 0; round < 100; round++) for (const row of rows) auditor.add(row);
});
console.log(`Audit: ${(auditor.report().tokens / 1e6 / auditSeconds).toFixed(1)} million tokens a second`);

const bertFolder: string = readFlags().dataFile("tokenizers/bert-base-uncased");
for (const name of ["squad2-dev-half", "covid-qa"]) {
  const examples = questions(name);
  const tokenizers = await Promise.all(eachRun(() => loadTokenizer(bertFolder)));
  const ours = medianOf((run) => {
    const featurizer = createFeaturizer(tokenizers[run], { reader: "intensive", mode: "train" });
    return cpuSeconds(() => examples.map((example) => featurizer.fromExample(example).features.length));
  });
  const python = medianOf(() => askPython("qa", { folder: bertFolder, rows: examples }));
  console.log(`QA features of ${name}: ${times(python / ours)} Python's tokenizer call`);
}

const folder: string = realTokenizerFolder("gpt2");
const [warmUp, texts] = splitUnseen(sourceCode());
const gpt2s = await Promise.all(eachRun(() => loadTokenizer(folder)));
const codeSeconds: number = medianOf((run) => {
  const { encodeCode } = createCodeTokenizer(gpt2s[run]);
  warmUp.map(encodeCode);
  return cpuSeconds(() => texts.map(encodeCode));
});
const pythonCode: number = medianOf(() => askPython("code", { folder, warm_up: warmUp, texts }));
const gpt2 = await loadTokenizer(folder);
const codeTokenizer = createCodeTokenizer(gpt2);
const [plain, saved] = [gpt2, codeTokenizer].map((tokenizer) =>
  sourceCode().reduce((sum, text) => sum + tokenizer.encode(text).ids.length, 0),
);
console.log(
  `CodeGeeX: ${times(pythonCode / codeSeconds)} Python, with ${(100 * (1 - saved / plain)).toFixed(1)}% fewer tokens than GPT-2`,
);
