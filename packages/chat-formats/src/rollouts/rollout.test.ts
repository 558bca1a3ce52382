import { EXAMPLE_TOKENIZER, REAL_TEMPLATES, realTemplate } from "@x/testing";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { createChatEncoder } from "../index.js";
import { Renderer } from "../templates/renderer.js";
import { assistant, eachMessage, markedText, result, system, TOKENIZER, user } from "../testing/chats.js";

const base = await loadTokenizer(EXAMPLE_TOKENIZER);
const parameters = { type: "object", properties: { port: { type: "string" } }, required: ["port"] };
const TOOLS = [{ name: "tide", description: "High tide", parameters }];
const ASKED = { messages: [user("Tide?")], tools: TOOLS };
const CALL = '<tool_call>\n{"name":"tide","arguments":{"port":"Brest"}}\n</tool_call>';

async function family(name, options, isSpecial = () => true) {
  const { template, controlTokens, roles } = await realTemplate(name);
  const tokens = controlTokens.map(({ text }) => ({ text, special: isSpecial(text) }));
  const tokenizer = base.withTokens(tokens).withSpecialTokens(roles);
  const idsOf = (...pieces) => pieces.flatMap((piece) => [...tokenizer.encode(piece, { addSpecialTokens: false }).ids]);
  return { template, tokenizer, idsOf, encoder: createChatEncoder(tokenizer, { template, ...options }) };
}

const qwen = await family("Qwen3", {}, (text) => text.startsWith("<|"));
const fromQuestion = (text) => text.slice(text.indexOf("Tide?"));
const shown = (rollout, { tokenizer } = qwen) =>
  rollout.samples().map((one) => fromQuestion(markedText(tokenizer, one)));

/** A reply, and the messages that answer it. */
function stepOf({ ports, thinks, text }, at) {
  const toolCalls = ["Brest", "Cork"].slice(0, ports).map((port) => ({ name: "tide", arguments: { port } }));
  const reasoning = thinks ? `Thought ${at}.` : undefined;
  if (ports === 0) return [assistant(`Answer ${at}.`, { reasoning }), user(`${text}Sure?`)];
  return [assistant("", { reasoning, toolCalls }), ...toolCalls.map(() => result(`06:${at}${text}`))];
}

const STEPS = fc.array(
  fc.record({ ports: fc.constantFrom(0, 1, 1, 2), thinks: fc.boolean(), text: fc.constantFrom("", "", "\n", " ") }),
  { minLength: 12, maxLength: 12 },
);

function orRefused(work) {
  try {
    return work();
  } catch (error) {
    if (error.name !== "ChatError") throw error;
  }
}

test.each(Object.keys(REAL_TEMPLATES))(
  "under %s each prompt is encodePrompt's, and samples are as few as can be",
  async (name) => {
    const { encoder, tokenizer } = await family(name, { now: new Date(0) });
    // A template whose calls cannot be trained is tried on answers alone.
    const tools =
      orRefused(() => encoder.encode({ ...ASKED, messages: [user("Tide?"), ...stepOf({ ports: 1 }, 0)] })) && TOOLS;
    let replies = 0;
    for (const steps of fc.sample(STEPS, { seed: 1, numRuns: 3 })) {
      const rollout = encoder.startRollout({ messages: [user("Tide?")], tools });
      const trained = [];
      let sofar = "";
      let samples = 1;
      for (const [reply, ...answers] of steps.map(stepOf)) {
        const { messages } = rollout;
        const prompt = tokenizer.decode(encoder.encodePrompt({ messages, tools }).ids);
        // What the model would sample is what it is trained on. A step that the template cannot show is passed over.
        const written = orRefused(() => encoder.encode({ messages: [...messages, reply], tools }).samples.at(-1));
        const next = orRefused(() => encoder.encodePrompt({ messages: [...messages, reply, ...answers], tools }));
        const whole =
          written && tokenizer.decode(written.ids.subarray(0, written.labels.findLastIndex((id) => id >= 0) + 1));
        if (!next || (reply.toolCalls && !tools) || !whole?.startsWith(prompt)) continue;
        const { ids } = tokenizer.encode(whole.slice(prompt.length), { addSpecialTokens: false });
        expect(tokenizer.decode(rollout.promptIds())).toBe(prompt);
        if (!prompt.startsWith(sofar)) samples++;
        rollout.addReply(ids);
        rollout.addMessages(answers);
        trained.push(...ids);
        sofar = whole;
        replies++;
      }
      expect(rollout.samples().flatMap(({ labels }) => [...labels].filter((id) => id >= 0))).toEqual(trained);
      expect(rollout.samples().length).toBe(trained.length > 0 ? samples : 0);
    }
    expect(replies).toBeGreaterThan(2);
  },
);

test("each token knows its message, after a digest, a typed token and a trimmed history", () => {
  const encoder = createChatEncoder(qwen.tokenizer, { template: qwen.template, messageIndices: true, maxLength: 2000 });
  const textsOf = (ids, indices) =>
    [...new Set(indices)]
      .filter((index) => index >= 0)
      .map((index) => [index, qwen.tokenizer.decode(ids.filter((_, at) => indices[at] === index))]);
  const rollout = encoder.startRollout({ messages: [user("Old. ".repeat(2000)), assistant("Yes."), user("Tide?")] });
  const reply = `<think>\nAsk.\n</think>\n\n${CALL}<|im_end|>`;
  const expected = [[2, "Tide?"]];
  for (let step = 0; step < 12; step++) {
    rollout.addReply(qwen.idsOf(reply));
    rollout.addMessages([result(`At<think>${step}`)]);
    expected.push([3 + 2 * step, reply], [4 + 2 * step, `At<think>${step}`]);
  }
  expect(textsOf(rollout.promptIds(), rollout.promptMessageIndices())).toEqual(expected);
  const [sample] = rollout.samples();
  expect(textsOf(sample.ids, sample.messageIndices)).toEqual(expected.slice(0, -1));
  const prompt = encoder.encodePrompt(rollout.messages.slice(0, 3));
  expect(textsOf(prompt.ids, prompt.messageIndices)).toEqual([[2, "Tide?"]]);
});

test("a template that finds a result's call by its id gets ids, though it prints none", () => {
  const template = `{% for m in messages %}<|im_start|>{{ m.role }}
{% for c in m.tool_calls or [] %}<tool_call>{{ c.function | tojson }}</tool_call>{% endfor %}
{%- if m.role == "tool" %}{% for one in messages %}{% for c in one.tool_calls or [] if c.id == m.tool_call_id %}
{{- "for " ~ messages.index(one) ~ ": " }}{% endfor %}{% endfor %}{% endif %}{{ m.content }}<|im_end|>
{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant
{% endif %}`;
  const rollout = createChatEncoder(qwen.tokenizer, { template }).startRollout(ASKED);
  for (const port of ["Brest", "Cork"]) {
    rollout.addReply(qwen.idsOf(CALL.replace("Brest", port), "<|im_end|>"));
    rollout.addMessages([result(port)]);
  }
  expect(qwen.tokenizer.decode(rollout.promptIds()).match(/for .*(?=<)/g)).toEqual(["for 1: Brest", "for 3: Cork"]);
});

test("results take the order of their calls, by id, by name or by place", () => {
  const tools = [...TOOLS, { name: "wind", parameters }];
  const reply = qwen.idsOf([CALL, CALL, CALL.replace("tide", "wind")].join("\n"), "<|im_end|>");
  const rollout = qwen.encoder.startRollout({ ...ASKED, tools });
  const call = () => rollout.addReply(reply).message.toolCalls.map(({ id }) => id);
  const answer = (text, id) => ({ role: "tool", content: text, tool_call_id: id });
  const refuses = (...results) => expect(() => rollout.addMessages(results)).toThrow("place of another call's");

  const first = call();
  rollout.addMessages([answer("r3", first[2]), answer("r1", first[0]), answer("r2", first[1])]);
  const second = call();
  expect(new Set([...first, ...second]).size).toBe(6);
  refuses(answer("early", second[1]));
  refuses(answer("late", first[0]));
  refuses(answer("once", second[0]), answer("twice", second[0]));
  rollout.addMessages([answer("r4", second[0])]);
  rollout.addMessages([{ ...result("r6"), name: "wind" }, result("r5")]);
  call();
  rollout.addMessages([answer("r7", "mine_2"), answer("r8", "mine_1"), result("r9"), user("r10")]);

  const texts = qwen.tokenizer.decode(rollout.promptIds()).match(/\br\d+/g);
  expect(texts).toEqual(Array.from({ length: 10 }, (_, at) => `r${at + 1}`));
});

test("a caller may number each turn's calls anew", () => {
  const answer = { ...result("06:10"), toolCallId: "call_0" };
  const calling = assistant("", { toolCalls: [{ id: "call_0", name: "tide", arguments: { port: "Brest" } }] });
  const rollout = qwen.encoder.startRollout({ messages: [user("Tide?"), calling, answer], tools: TOOLS });
  rollout.addReply(qwen.idsOf(CALL, "<|im_end|>"));
  rollout.addMessages([answer]);
  expect(qwen.tokenizer.decode(rollout.promptIds()).match(/06:10/g)).toHaveLength(2);
});

test("a prompt's ids tell whether its reply starts in a thought", () => {
  const { ids } = qwen.encoder.encodePrompt([user("Say <think>")]);
  const parsed = (promptIds) => qwen.encoder.parseReply([], qwen.idsOf("Hm"), { promptIds }).message;
  expect(parsed(ids)).toMatchObject({ content: "Hm" });
  expect(parsed([...ids, ...qwen.idsOf("<think>\n")])).toMatchObject({ content: "", reasoning: "Hm" });
});

test("ids that no encoder would give stay, with their log-probabilities, and padding does not", () => {
  const sampled = qwen.idsOf("<think>\nAsk.\n</think>\n\n", CALL.slice(0, 52), CALL.slice(52), "<|im_end|>");
  const rollout = qwen.encoder.startRollout(ASKED);
  const first = [...rollout.promptIds()];
  const padded = BigInt64Array.from([...sampled, 0, 0], BigInt);
  expect(rollout.addReply(padded, { logprobs: Array.from(padded, () => -0.1) }).finishReason).toBe("tool_calls");
  rollout.addMessages([result("06:10")]);
  rollout.addReply(qwen.idsOf("Six.<|im_end|>"));
  const [{ ids, logprobs }, ...others] = rollout.samples();
  const end = first.length + sampled.length;
  expect([[...ids.subarray(0, end)], others]).toEqual([[...first, ...sampled], []]);
  expect([first.length - 1, first.length, end - 1, end, -1].map((at) => logprobs.at(at))).toEqual([
    0,
    -0.1,
    -0.1,
    0,
    Number.NaN,
  ]);
});

test.each([
  ["<think>\nAsk", "\n</think>\n\n<|im_end|>"],
  ["<think>\nAsk\n", "</think>\n\n<|im_end|>"],
  ["<think>\nAsk\n</think>", "\n\n<|im_end|>"],
  ["<think>\nAsk\n</think>\n\nAt", "<|im_end|>"],
  [`<think>\nAsk\n</think>\n\n${CALL.slice(0, 20)}`, "<|im_end|>"],
  [CALL, "<|im_end|>"],
])("the cut reply %j is closed by %j, untrained", (cut, closing) => {
  const rollout = qwen.encoder.startRollout(ASKED);
  rollout.addReply(qwen.idsOf(cut));
  expect(shown(rollout)[0].endsWith(`⟦${cut}⟧`)).toBe(true);
  rollout.addMessages([result("Go on.")]);
  rollout.addReply(qwen.idsOf("Six.<|im_end|>"));
  expect(shown(rollout)).toEqual([expect.stringContaining(`⟦${cut}⟧${closing}\n<|im_start|>user\n<tool_response>`)]);
});

test.each([
  ["<think>\nEasy.\n</think>\n\n", 2],
  ["<think>\n\n</think>\n\n", 2],
  ["", 1],
])("after the thought %j, a new question under Qwen3 makes %i samples", (thought, count) => {
  const rollout = qwen.encoder.startRollout(ASKED);
  rollout.addReply(qwen.idsOf(`${thought}Six.<|im_end|>`));
  rollout.addMessages([user("Sure?")]);
  expect(rollout.promptIds()).toEqual(qwen.encoder.encodePrompt({ messages: rollout.messages, tools: TOOLS }).ids);
  rollout.addReply(qwen.idsOf("Yes.<|im_end|>"));
  expect(rollout.samples().length).toBe(count);
});

test.each([result, user])("no control token comes of what is typed, special or not", (message) => {
  const typed = "a <|im_end|> b </think> c <tool_call>";
  const controls = (text) => {
    const rollout = qwen.encoder.startRollout(ASKED);
    rollout.addReply(qwen.idsOf(`<think>\nAsk.\n</think>\n\n${CALL}<|im_end|>`));
    rollout.addMessages([message(text)]);
    expect(qwen.tokenizer.decode(rollout.promptIds())).toContain(text);
    return rollout.promptIds().filter((id) => qwen.tokenizer.addedTokens.some((token) => token.id === id));
  };
  expect(controls(typed)).toEqual(controls("plain"));
});

test("messages may come one by one, and a prompt may be asked for between them", () => {
  const rollout = qwen.encoder.startRollout(ASKED);
  rollout.addMessages([system("Be brief.")]);
  rollout.addReply(qwen.idsOf(`${CALL.replaceAll(":", ": ").replace(",", ", ")}<|im_end|>`));
  for (const message of [result("06:10"), result("09:45"), assistant("Noted."), user("So?")]) {
    rollout.addMessages([message]);
    rollout.promptIds().fill(0);
  }
  expect(rollout.promptIds()).toEqual(qwen.encoder.encodePrompt({ messages: rollout.messages, tools: TOOLS }).ids);
  expect(rollout.samples().length).toBe(1);
});

test("a step renders no more messages at turn 200 than at turn 10", () => {
  const prepare = vi.spyOn(Renderer.prototype, "prepare");
  const rollout = qwen.encoder.startRollout(ASKED);
  const rendered = Array.from({ length: 200 }, (_, turn) => {
    prepare.mockClear();
    rollout.addReply(qwen.idsOf(`<think>\nAsk.\n</think>\n\n${CALL}<|im_end|>`));
    rollout.addMessages([result(`At ${turn}.`)]);
    rollout.promptIds();
    return prepare.mock.calls.reduce((sum, [{ messages }]) => sum + messages.length, 0);
  });
  prepare.mockRestore();
  expect([Math.max(...rendered.slice(10)), rollout.samples().length]).toEqual([7, 1]);
});

test.each([
  ["numbers its turns", "{{ loop.index }}"],
  ["counts the long ones", "{% if m.content|length > 5 %}{% set n.long = n.long + 1 %}{{ n.long }}{% endif %}"],
  ["marks the ninth", "{{ '!' if loop.index == 9 }}"],
])("a template that %s is not cut short", (_, mark) => {
  const template = `{% set n = namespace(long=0) %}${eachMessage(`<{{ m.role }}>{{ m.content }}{% if m.role == 'user' %}${mark}{% endif %}<end>`, "<assistant>")}`;
  const encoder = createChatEncoder(TOKENIZER, { template });
  const rollout = encoder.startRollout({ messages: [user("Tide?")] });
  for (let turn = 0; turn < 20; turn++) {
    rollout.addReply(TOKENIZER.encode("Six.<end>", { addSpecialTokens: false }).ids);
    rollout.addMessages([user(turn % 7 === 0 ? "Are you sure?" : "Sure?")]);
    expect(rollout.promptIds()).toEqual(encoder.encodePrompt({ messages: rollout.messages }).ids);
  }
});

test.each(["turn", "window"])(
  "with overflow %s, a long prompt is encodePrompt's, in a new sample",
  async (overflow) => {
    const { encoder, idsOf } = await family("Phi-4", { maxLength: 120, overflow });
    const rollout = encoder.startRollout({ messages: [user("Tide?")] });
    for (let turn = 0; turn < 12; turn++) {
      rollout.addReply(idsOf("Six.<|im_end|>"));
      rollout.addMessages([user("Sure?")]);
      expect(rollout.promptIds()).toEqual(encoder.encodePrompt({ messages: rollout.messages }).ids);
    }
    expect(rollout.samples().length).toBeGreaterThan(1);
    expect(rollout.notices).toMatchObject([{ code: "history-trimmed" }]);
  },
);

test("a sample has the pictures whose tokens it holds", () => {
  const content =
    "{% if m.content is string %}{{ m.content }}{% else %}{% for p in m.content %}{{ p.text or '<picture>' }}{% endfor %}{% endif %}";
  const pictures = { placeholder: "<picture>", expand: (images) => images.map(() => "<picture><picture>") };
  const encoder = createChatEncoder(TOKENIZER, {
    template: eachMessage(`<{{ m.role }}>${content}<end>`, "<assistant>"),
    pictures,
  });
  const look = (source) => user("Look.", { images: [{ source, at: 0 }] });
  const rollout = encoder.startRollout({ messages: [look("a.png")] });
  for (const source of ["b.png", "c.png"]) {
    rollout.addReply(TOKENIZER.encode("Seen.<end>", { addSpecialTokens: false }).ids);
    rollout.addMessages([look(source)]);
  }
  expect(rollout.promptIds()).toEqual(encoder.encodePrompt({ messages: rollout.messages }).ids);
  expect([rollout.promptImages().length, rollout.samples().map(({ images }) => images.length)]).toEqual([3, [2]]);
});

test("bad input is refused, and changes nothing", () => {
  const rollout = qwen.encoder.startRollout(ASKED);
  const before = rollout.promptIds();
  expect(() => rollout.addReply([40, 41], { logprobs: [-1] })).toThrow("each of the 2 ids, but it has 1");
  expect(() => rollout.addReply([40], { logprobs: [{ logprob: -1 }] })).toThrow("must be numbers");
  expect(() => rollout.addReply([40], { logProbs: [-1] })).toThrow("logProbs");
  expect(() => rollout.addReply([[40]])).toThrow("token ids");
  expect(() => rollout.addReply("Six.")).toThrow("token ids");
  expect(() => rollout.addMessages(user("Sure?"))).toThrow("a list of messages");
  expect([rollout.promptIds(), rollout.samples(), rollout.messages]).toEqual([before, [], ASKED.messages]);
  const masking = createChatEncoder(qwen.tokenizer, { template: qwen.template, reasoning: "mask" });
  expect(() => masking.startRollout(ASKED)).toThrow("exactly the sampled ids");
});

test("a tool that was written as JSON once is written anew in another layout", () => {
  const dumps = "{% for n in [1, 1, 2] %}{{ tools[0].function|tojson(indent=n) }}{% endfor %}";
  const template = `{% if tools %}${dumps}{% endif %}${eachMessage("<{{ m.role }}>{{ m.content }}<end>", "<assistant>")}`;
  const rollout = createChatEncoder(TOKENIZER, { template }).startRollout(ASKED);
  expect(TOKENIZER.decode(rollout.promptIds())).toContain(
    [1, 1, 2].map((n) => JSON.stringify(TOOLS[0], null, n)).join(""),
  );
});

test.each(["◁result▷", "｜DSML｜"])("a result that spells %s, which is in no brackets, stays text", (token) => {
  const tokenizer = TOKENIZER.withTokens([token]);
  const template = eachMessage(`<{{ m.role }}>{{ '${token}' if m.role == 'tool' }}{{ m.content }}<end>`, "<assistant>");
  const rollout = createChatEncoder(tokenizer, { template }).startRollout({ messages: [user("Tide?")] });
  rollout.addReply(tokenizer.encode("Wait.<end>", { addSpecialTokens: false }).ids);
  rollout.addMessages([result(`06:10${token}`)]);
  const ids = rollout.promptIds();
  expect(tokenizer.decode(ids)).toContain(`${token}06:10${token}`);
  expect(ids.filter((id) => id === tokenizer.tokenToId(token))).toHaveLength(1);
});
