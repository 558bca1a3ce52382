import { describe, expect, test } from "vitest";
import { reportToText } from "../index.js";
import { audit, found, rowOf, tokenizer, turnMarkers } from "../testing/rows.js";

const model = tokenizer.withTokens(["<|end|>", "<|call|>", "</s>"].map((text) => ({ text, special: true })));
const check = (marked, markers) =>
  found([rowOf(marked, model)], { turnMarkers: { ...turnMarkers, ...markers } }, model).join();
const HEADER = turnMarkers.assistantHeaders[0];

describe("where every prompt opens a thought, or closes an empty one", () => {
  const markers = { promptEndings: [`${HEADER}<think>\n`, `${HEADER}<think>\n\n</think>\n\n`] };

  test.each([
    ["after the open thought", "U:a$\nA:<think>\n{Hm.</think>b$}"],
    ["after the empty thought", "U:a$\nA:<think>\n\n</think>\n\n{b$}"],
    ["with the prompt's last tokens", "U:a$\nA:{<think>\n}{}{Hm.</think>b$}"],
    ["after masked reasoning", "U:a$\nA:<think>\n{}Hm.</think>{b$}"],
    ["after a history that is printed otherwise", "U:a$\nA:b$\nU:c$\nA:<think>\n{Hm.</think>d$}"],
  ])("an answer is served %s", (_, marked) => expect(check(marked, markers)).toBe(""));

  test.each([
    ["as history", "U:a$\nA:{b$}\nU:c$\nA:<think>\n{Hm.</think>d$}"],
    ["after other white space", "U:a$\nA:<think> {Hm.</think>b$}"],
    ["after masked white space", "U:a$\nA:<think>\n{} {Hm.</think>b$}"],
    ["when it is empty", "U:a$\nA:{$}"],
  ])("an answer is not served %s", (_, marked) => expect(check(marked, markers)).toBe("prompt-not-served 0"));

  test("each side of a pair is checked, and the report says what was expected", () => {
    const ids = (marked) => rowOf(marked).input_ids;
    const pair = { prompt_ids: ids("U:a$\nA:"), chosen_ids: ids("b$"), rejected_ids: ids("c$") };
    const text = reportToText(audit([pair], { turnMarkers: { ...turnMarkers, ...markers } }));
    expect(text).toContain("▶«<|im_start|>»assistant↵◀⟦b");
    expect(text).toContain("Expected: <|im_start|>assistant↵<think>↵  or  <|im_start|>assistant↵<think>↵↵</think>↵↵");
  });
});

test("a prompt's last space is a token of its own, which an answer must not swallow", () => {
  const markers = { assistantHeaders: ["Bot:"], promptHeaders: ["User:"], promptEndings: ["Bot: "] };
  expect(check("User: a\nBot: {the end$}", markers)).toBe("");
  expect(check("User: a\nBot:{ the end$}", markers)).toBe("prompt-not-served 0");
});

test("where the prompt has no header, the reply must have it", () => {
  const markers = { promptEndings: ["<|im_end|>\n"] };
  expect(check("U:a$\n{A:b$}", markers)).toBe("");
  expect(check("U:a$\nA:{b$}", markers)).toBe("prompt-not-served 0");
  expect(check("U:a{$\nA:b$}", markers)).toContain("prompt-trained 0");
});

describe("where earlier turns end in another token than the last", () => {
  const markers = { stopTokens: ["<|end|>", "<|im_end|>", "<|call|>"], lastStopTokens: ["<|im_end|>", "<|call|>"] };

  test.each([
    ["masked history", "U:a<|end|>A:b<|end|>U:c<|end|>A:{d$}", ""],
    ["reasoning that is a part of its own", "U:a<|end|>A:{Hm.<|end|>A:b<|call|>}", ""],
    ["a trained earlier answer", "U:a<|end|>A:{b<|end|>}U:c<|end|>A:{d$}", "stop-not-served 0"],
    ["a last answer", "U:a<|end|>A:{Hm.<|end|>A:b<|end|>}", "stop-not-served 0"],
  ])("%s", (_, marked, expected) => expect(check(marked, markers)).toBe(expected));

  test("EOS in the stop token's place is named as that, and not as a cut", () => {
    expect(check("U:a<|end|>A:{b$}", { stopTokens: ["<|end|>"] })).toBe("stop-not-served 0");
  });
});

test("a prompt may be shorter than a header that another setting of the template has", () => {
  const markers = { assistantHeaders: [HEADER, `${HEADER}<think>`], promptEndings: [HEADER] };
  expect(check("U:a$\nA:<think>Hm.</think>{b$}", markers)).toBe("");
});

test("an answer that follows another may have to write its own header", () => {
  expect(check("U:a$\nA:b$\n{A:c$}", { promptEndings: [HEADER] })).toBe("");
  const plain = { assistantHeaders: ["Bot:"], promptHeaders: ["User:"], promptEndings: ["Bot:"], stopTokens: [] };
  expect(check("User: a\nBot: b\n{Bot: c}", plain)).toBe("");
});

test("a prompt's own words after its header are no masked part of the answer", () => {
  const markers = { promptEndings: [`${HEADER}My answer:`] };
  expect(check("U:a$\nA:My answer:{ It is four.$}", markers)).toBe("");
  expect(check("U:a$\nA:My answer: It is{ four.$}", markers)).toBe("answer-partly-masked 0");
});
