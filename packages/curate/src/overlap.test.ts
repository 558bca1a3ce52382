import fc from "fast-check";
import { expect, test } from "vitest";
import { createOverlapFinder, shingles } from "./index.js";
import { exchange, prose, words } from "./testing.js";

const STORY = `${prose(20)} 12 ${prose(20, 20)}.`;
const PROBLEM = `${STORY} How many goats has she now?`;
const INSTRUCTION = "Think it through with care, and put only the final number on the last line of your reply.";

test.each([
  ["What is 2+2?", "Tell me:  WHAT is 2 + 2"],
  ["Don't e-mail 1,000 people", "dont email 1000 people."],
  ["Is it 50% 3 days on, Q&A says?", "is it 50 3 days on q a says"],
  ["die Straße", "DIE STRASSE"],
  ["İstanbul nerede", "istanbul nerede"],
  ["un café noir", "un cafe\u0301 no\u00adir"],
  ["東京はどこですか？", "質問：東京は どこですか"],
  ["ＡＢＣ", "abc"],
  ["Why?", "Question: Why?\nAnswer:"],
  ["What is the capital of Peru?", `**What is the capital of Peru?** ${INSTRUCTION}`],
  ["Which river runs through the old capital of Peru?", "Which river runs through the old capitla of Peru?"],
  [PROBLEM, `My friend asks ${PROBLEM} ${INSTRUCTION}`],
  [PROBLEM, PROBLEM.replace(words(1, 9)[0], "um")],
  [PROBLEM, PROBLEM.slice(90)],
  [`${PROBLEM}\nA. two\nB. three\nC. four\nD. five`, `${PROBLEM}\n(1) five\n(2) four`],
])("%s is found in %s", (question, text) => expect(createOverlapFinder([question])(text)).toBe(0));

test.each([
  ["Why?", "Tell me why the tide turns."],
  ["Why?", "The tide turns twice a day. Why?"],
  ["What is 2+3?", "What is 2/3?"],
  ["What is 2+3?", "What is 2+3+4?"],
  ["What is (2+3)*4?", "What is 2+3*4?"],
  ["What is 12 % 10?", "What is 12 & 10?"],
  ["What is 12&10?", "What is 12|10?"],
  ["What is x-y?", "What is x*y?"],
  ["name a cat", "rename a cat, name a category"],
  ["What is the capital of Peru?", "What is the capital of Peru's largest region?"],
  ["???", "???"],
  [PROBLEM, PROBLEM.replace("12", "13")],
  [PROBLEM, PROBLEM.replace("goats", "sheep")],
  [PROBLEM, `Sum this up: ${STORY}`],
])("%s is not found in %s", (question, text) => expect(createOverlapFinder([question])(text)).toBeUndefined());

test("a short question counts in a prompt, and a long one in an answer too", () => {
  const find = createOverlapFinder(["What is love?", PROBLEM]);
  expect(find(exchange("Sing.", "What is love?"))).toBeUndefined();
  expect(find(shingles(exchange("Set me a problem.", PROBLEM)))).toBe(1);
});

test.each([1, 2, 30])("an instruction around %i questions is no evidence", (count) => {
  const questionAt = (at) => `${prose(14, 100 * at)}?`;
  const find = createOverlapFinder(Array.from({ length: count }, (_, at) => `${questionAt(at)} ${INSTRUCTION}`));
  expect(find(`${questionAt(0)} ${INSTRUCTION}`)).toBe(0);
  expect(find(`${questionAt(99)} ${INSTRUCTION}`)).toBeUndefined();
  if (count > 1) expect(find(`Solve: ${questionAt(1)} Be brief, and be right.`)).toBe(1);
});

test("a blank in a template must be filled in the same way", () => {
  const filled = (word) => `${prose(30)} ${word} ${prose(30, 30)}. Reply in a word.`;
  const find = createOverlapFinder(words(40, 1000).map(filled));
  expect([1007, 2000].map((at) => find(filled(words(1, at)[0])))).toEqual([7, undefined]);
});

test("a story from a template is no leak under another of the template's endings", () => {
  const story = (at) => `${prose(12)}. ${[at % 5, (at >> 1) % 7, at % 9].map((n) => prose(4, 50 + 4 * n)).join(" ")}.`;
  const ENDINGS = ["At the end Ann has the", "At the end Bob has the"];
  const find = createOverlapFinder(Array.from({ length: 60 }, (_, at) => `${story(at)} ${ENDINGS[at % 2]}`));
  expect(ENDINGS.map((ending) => find(`${story(8)} ${ending}`))).toEqual([8, undefined]);
});

test("among lists of digits, just the same lists are found", () => {
  const list = fc.array(fc.nat(1), { minLength: 1, maxLength: 40 }).map((digits) => `Go on: ${digits.join(" ")}`);
  fc.assert(
    fc.property(fc.array(list, { maxLength: 30 }), (questions) => {
      const find = createOverlapFinder(questions);
      for (const question of questions) {
        expect(questions[find(question)]).toBe(question);
        expect(find(`${question} 7`)).toBeUndefined();
      }
    }),
    { seed: 1 },
  );
});
