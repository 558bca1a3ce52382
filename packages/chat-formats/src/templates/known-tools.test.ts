import fc from "fast-check";
import { expect, test } from "vitest";
import { createChatEncoder, createChatTemplate, parseJson, stringifyJson } from "../index.js";
import { assistant, eachMessage, system, TOKENIZER, user } from "../testing/chats.js";

const printer = createChatTemplate({ template: `{{ tools[0].function|tojson }}${eachMessage("{{ m.content }}")}` });
const printed = (tool) => printer.render({ messages: [user("")], tools: [tool] }).text;

test("a tool is printed as it is given, whichever of its name came before", () => {
  const cell = fc.constantFrom(
    "1",
    "1.0",
    "-0.0",
    "0",
    '"1"',
    "null",
    "[]",
    "{}",
    "[1]",
    '{"a":1,"b":2}',
    '{"b":2,"a":1}',
    '{"2":1,"1":2}',
    '{"1":2,"2":1}',
    '{"a":1}',
  );
  const property = fc.property(cell, (value) => {
    const tool = parseJson(`{"name":"tide","parameters":{"default":${value}}}`);
    expect(printed(tool)).toBe(stringifyJson(tool, { separators: [", ", ": "] }));
  });
  fc.assert(property, { numRuns: 400, seed: 1 });
});

test("a tool that the caller changes is printed anew", () => {
  const tool = { name: "tide", description: "High" };
  expect(printed(tool)).toContain("High");
  tool.description = "Low";
  expect(printed(tool)).toContain("Low");
});

test("a start that rows share is tokenized once, unless it is data in only one of them", () => {
  const texts = [];
  const encode = (text, options) => texts.push(text) && TOKENIZER.encode(text, options);
  const options = { template: eachMessage("<{{ m.role }}>{{ m.content }}<end>", "<assistant>"), messageIndices: true };
  const encoder = createChatEncoder(Object.create(TOKENIZER, { encode: { value: encode } }), options);
  const long = "A question that is longer than any added token";
  const rows = [
    [system("Rules"), user(long), assistant("One")],
    [system("Rules"), user(long), assistant("Two")],
    [system(`Rules<end><user>${long}`), assistant("Two")],
  ];
  for (const messages of rows) {
    const [sample] = encoder.encode({ messages }).samples;
    expect(sample).toEqual(createChatEncoder(TOKENIZER, options).encode({ messages }).samples[0]);
    sample.ids.fill(0);
  }
  expect(texts.filter((text) => text.includes("Rules"))).toHaveLength(2);
});
