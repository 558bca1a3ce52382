import { expect, test } from "vitest";
import { readExample, readExamples, readGold } from "../index.js";

const span = (start_token, end_token) => ({ start_token, end_token });
const page = (...annotations) => ({
  example_id: -9161234567890123457n,
  question_text: "who met",
  document_text: "<H1> 🌊 </H1> <P> Ann and Bob met . </P>",
  annotations,
});
const NONE = { long_answer: span(-1, -1), short_answers: [], yes_no_answer: "NONE" };

test("Natural Questions keeps its id's digits, and its short answers are one span", () => {
  const row = page(NONE, { ...NONE, long_answer: span(3, 10), short_answers: [span(4, 5), span(6, 7)] });
  const answers = [{ text: "Ann and Bob", answer_start: 17 }];
  const id = "-9161234567890123457";
  expect(readExample(row)).toEqual({ id, question: "who met", context: row.document_text, answers });
  expect(readGold(row)).toEqual({ id, answers });
});

test("a long answer stands in for a short one, and a page with neither has no answer", () => {
  expect(readExample(page({ ...NONE, long_answer: span(3, 10) })).answers).toEqual([
    { text: "<P> Ann and Bob met . </P>", answer_start: 13 },
  ]);
  expect(readExample(page(NONE)).answers).toEqual([]);
  expect(() => readExample(page({ ...NONE, short_answers: [span(4, 11)] }))).toThrow(/token 4 to 11/);
});

test("an id that JSON.parse has rounded is refused", () => {
  expect(() => readExample({ ...page(NONE), example_id: 2 ** 62 })).toThrow(/2\^53/);
});

test("MRQA is read as its files and the hub have it", () => {
  const question = { qid: "q1", question: "Who?", answers: ["bob", "Robert"] };
  const context = "🌊 Bob met Bob";
  const answers = [{ text: "Bob", answer_start: 10 }, { text: "bob" }, { text: "Robert" }];
  const expected = { id: "q1", question: "Who?", context, answers };
  const qas = [
    {
      ...question,
      detected_answers: [
        {
          text: "bob",
          char_spans: [
            [10, 12],
            [2, 4],
          ],
        },
      ],
    },
  ];
  expect(readExamples([{ header: { dataset: "Tides", split: "dev" } }, { id: "", context, qas }])).toEqual([expected]);
  const detected_answers = { text: ["bob"], char_spans: [{ start: [10, 2], end: [12, 4] }] };
  expect(readExample({ ...question, context, detected_answers })).toEqual(expected);
});

test("an MRQA span that misses its text does not become the answer", () => {
  const detected_answers = [{ text: "Bob", char_spans: [[4, 6]] }];
  const { answers } = readExample({ question: "Who?", context: "Ann met Bob", detected_answers });
  expect(answers).toEqual([{ text: "Bob", answer_start: 4 }]);
});

test("a paragraph with no context is named as the cause", () => {
  const paragraphs = [{ text: "Ann", qas: [{ id: 1, question: "Who?", answers: [] }] }];
  expect(() => readExamples({ data: [{ paragraphs }] })).toThrow(/paragraph has no "context"/);
});
