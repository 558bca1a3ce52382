import { EXAMPLE_TOKENIZER } from "@x/testing";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import { expect, test } from "vitest";
import { prepareChat } from "../index.js";
import { previewChat } from "../web.js";

const tokenizer = await loadTokenizer(EXAMPLE_TOKENIZER);
const ASK = { role: "user", content: "Time?" };
const answer = (content, more = {}) => ({ role: "assistant", content, ...more });

const UNFIT = [
  { prompt: "Time?", completion: "No", finish_reason: "length" },
  { prompt: "Time?", completion: "Noon.", weight: 0 },
  { instruction: "Time?", output: " " },
  { instruction: "Time?", response: null },
  { instruction: "Time?", output: "<think>Look.</think>" },
  { instruction: "Time?", output: "<think>Lo" },
  { messages: [ASK, answer("Noon.", { weight: 0 })] },
  { prompt: "Time?", chosen: [answer("")], rejected: [answer("No.")] },
];
const FIT = [
  { messages: [ASK, answer("", { weight: 0 }), ASK, answer("Noon.")] },
  { prompt: "Time?", chosen: [answer("Noon.")], rejected: [answer("")] },
  { prompt: "Time?", completion: "", label: false },
];

test("unfit rows are dropped and counted, and stop no run", async () => {
  const report = await prepareChat({ inputs: [...UNFIT, ...FIT], tokenizer });
  expect(report.rows).toEqual({ read: 11, written: 3, rejected: 0, dropped: 8 });
  expect(report.dropped[0]).toMatchObject({ code: "unfit-row", rows: 4, place: { row: 2 } });
});

test("a page drops them too", async () => {
  const { dropped } = await previewChat(tokenizer, new File([JSON.stringify(UNFIT[0])], "unfit.jsonl")).run();
  expect(dropped).toMatchObject([{ code: "unfit-row" }]);
});
