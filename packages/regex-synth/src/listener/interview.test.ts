import { expect, test } from "vitest";
import { comparePatterns, startInterview } from "../index.js";

const examplesOf = (matches, rejects = []) => [
  ...matches.map((text) => [text, "+"]),
  ...rejects.map((text) => [text, "-"]),
];

/** Answers truthfully to the end, and checks on the way that agreeing with the best pattern never harms it. */
function answerAll(target, examples) {
  const labelOf = (pattern, text) => (new RegExp(`^(?:${pattern})$`, "u").test(text) ? "+" : "-");
  const asked = [];
  let interview = startInterview(examples);
  while (interview.question !== undefined) {
    const [text, [best]] = [interview.question, interview.candidates];
    asked.push(text);
    interview = interview.answer([text, labelOf(target, text)]);
    for (const { pattern } of interview.candidates)
      expect(asked.map((each) => labelOf(pattern, each))).toEqual(asked.map((each) => labelOf(target, each)));
    if (labelOf(best.pattern, text) !== labelOf(target, text)) continue;
    expect(interview.candidates[0].pattern).toBe(best.pattern);
    expect(interview.candidates[0].score).toBeGreaterThanOrEqual(best.score);
  }
  return { asked, pattern: interview.candidates[0].pattern };
}

test.each([
  ["checkpoint-[0-9]+", ["checkpoint-500", "checkpoint-12000", "checkpoint-1500"], []],
  ["v[0-9]+(?:\\.[0-9]+){2}", ["v1.2.3", "v10.0.1", "v0.12.45"], ["1.2.3"]],
  ["Answer: [A-D]", ["Answer: A", "Answer: C", "Answer: D"], ["Answer: E"]],
  ["[A-Z]{2}[0-9]{2,4}", ["AB12", "XY345"], []],
])("a few questions end on %s, spelt so", (target, matches, rejects) => {
  const { asked, pattern } = answerAll(target, examplesOf(matches, rejects));
  expect(pattern).toBe(target);
  expect(asked.length).toBeLessThanOrEqual(8);
});

test("questions look like the examples", () => {
  const { asked } = answerAll("Answer: [A-D]", examplesOf(["Answer: A", "Answer: C", "Answer: D"], ["Answer: E"]));
  expect(asked).toContain("Answer: B");
  expect(asked.filter((text) => !/^Ans/.test(text))).toEqual([]);
});

test("true answers about a log's time keep every day of the month", () => {
  const months = "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec";
  const target = `(?:${months}) (?: [1-9]|[12][0-9]|3[01]) (?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]`;
  const examples = examplesOf(["Jan  5 10:22:01", "Feb 14 09:01:59", "Mar  1 23:00:00", "Dec 25 00:15:30"]);
  expect(comparePatterns(answerAll(target, examples).pattern, target)).toEqual({ equivalent: true });
});

test("the questions end, and in doubt, if every answer is a surprise", () => {
  let [interview, count] = [startInterview(examplesOf(["a1", "b22"])), 0];
  for (; interview.question !== undefined; count++) {
    const matches = new RegExp(`^(?:${interview.candidates[0].pattern})$`, "u").test(interview.question);
    interview = interview.answer([interview.question, matches ? "-" : "+"]);
  }
  expect(count).toBeLessThanOrEqual(20);
  expect(interview.candidates[0].score).toBeLessThan(0.5);
});

test("an answer that contradicts an example is refused", () => {
  expect(() => startInterview(examplesOf(["a1"])).answer(["a1", "-"])).toThrow(/contradict/);
});
