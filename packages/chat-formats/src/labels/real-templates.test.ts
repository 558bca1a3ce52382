import { EXAMPLE_TOKENIZER, REAL_TEMPLATES, realTemplate } from "@x/testing";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import { expect, test } from "vitest";
import { createChatEncoder } from "../index.js";
import { assistant, markedText, result, user } from "../testing/chats.js";

const base = await loadTokenizer(EXAMPLE_TOKENIZER);
const calls = (ports, more) =>
  assistant("", { toolCalls: ports.map((port) => ({ name: "tide", arguments: { port } })), ...more });
const parameters = { type: "object", properties: { port: { type: "string" } }, required: ["port"] };
const tools = [{ name: "tide", description: "High tide", parameters }];

const [ASK, DONE] = [user("Tide?"), assistant("At six.")];
const CASES = {
  "two exchanges": [
    { messages: [{ role: "system", content: "Be brief." }, ASK, DONE, user("Sure?"), assistant("Yes.")] },
  ],
  reasoning: [{ messages: [ASK, { ...DONE, reasoning: "Recall." }] }],
  "a call": [{ messages: [ASK, calls(["Brest"]), result("06:10"), DONE], tools }],
  "parallel calls": [{ messages: [ASK, calls(["Brest", "Cork"]), result("06:10"), result("09:45"), DONE], tools }],
  "a call with masked reasoning": [
    { messages: [ASK, calls(["Brest"], { reasoning: "Ask." })], tools },
    { reasoning: "mask" },
  ],
};

/** From the first question on, since what comes before is the template's own prose. */
function outcome(tokenizer, template, conversation, options) {
  try {
    const { samples, notices } = createChatEncoder(tokenizer, { template, ...options }).encode(conversation);
    const texts = samples.map((sample) => {
      const text = markedText(tokenizer, sample);
      const question = text.indexOf(ASK.content);
      expect(text.indexOf("⟦")).toBeGreaterThan(question);
      return text.slice(question).replaceAll("\n", "↵");
    });
    return [...texts, ...notices.map(({ message }) => `warning: ${message.split(". ")[0]}`)];
  } catch (error) {
    if (error.name !== "ChatError") throw error;
    return [`refused: ${error.message}`];
  }
}

test.each(Object.keys(REAL_TEMPLATES))("the labels under the template of %s", async (family) => {
  const { template, controlTokens, roles } = await realTemplate(family);
  const tokenizer = base.withTokens(controlTokens).withSpecialTokens(roles);
  const lines = Object.entries(CASES).flatMap(([name, [conversation, options]]) => [
    `# ${name}`,
    ...outcome(tokenizer, template, conversation, options),
  ]);
  await expect(`${lines.join("\n")}\n`).toMatchFileSnapshot(`fixtures/${family.toLowerCase().replace(" ", "-")}.txt`);
});

test("a turn with a stop token in its middle is refused, but may be context or spell one", async () => {
  const { template, controlTokens, roles } = await realTemplate("DeepSeek-V3");
  const tokenizer = base.withTokens(controlTokens).withSpecialTokens(roles);
  const first = [ASK, calls(["Brest", "Cork"]), result("06:10"), result("09:45")];
  const later = (more) => [...first, calls(["Oban", "Hull"], more), result("07:00"), result("08:00"), DONE];
  const said = (messages, options) => outcome(tokenizer, template, { messages, tools }, options)[0];
  expect(said(later())).toMatch(/^refused: .* in the middle of turn 5/);
  expect(said(later(), { splitTurns: false })).toMatch(/^refused: .* in the middle of turn 5/);
  expect(said([ASK, calls(["Brest", "Cork", "Oban"])])).toMatch(/^refused: .* in the middle of turn 2/);
  expect(said(later({ weight: 0 }))).toContain(`⟦At six.${roles.eos}⟧`);
  expect(said([ASK, assistant(`Write ${roles.eos} last.`)])).toContain(`⟦Write ${roles.eos} last.${roles.eos}⟧`);
});
