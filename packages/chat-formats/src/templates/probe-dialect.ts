// A template's dialect is found by trying each shape of message, and keeping the first that it prints properly.
import type { Message } from "../conversation.js";
import type { ProbedDialect, ThinkBlockFate } from "./dialect.js";
import { ANSWER, ARGUMENT, CALL, callTurn, QUESTION, RESULT, THINKING, THINKING_CALL, THOUGHT } from "./probes.js";
import { type BoundTemplate, Renderer } from "./renderer.js";

type Change = Partial<ProbedDialect>;
/** The text of a probe under the dialect so far and one change; empty if the template refuses it. */
type Render = (change: Change, messages: readonly Message[], addGenerationPrompt?: boolean) => string;

const REASONING_FIELDS = ["reasoning_content", "thinking", "reasoning", "thought", "tool_plan"];
const REASONING_PARTS = ["thinking", "reasoning"];
const LONG_ID = "call_0123456789abcdef";

export function probeDialect(template: BoundTemplate): ProbedDialect {
  let dialect: ProbedDialect = {
    content: "text",
    toolArguments: "object",
    callContent: "",
    callIds: "any",
    thinkBlock: { answer: "kept", call: "kept", answerAfterResult: "kept" },
  };
  const render: Render = (change, messages, addGenerationPrompt) =>
    new Renderer(template, { ...dialect, ...change }).probe(messages, addGenerationPrompt)?.text ?? "";
  for (const probe of [probeContent, probeCalls, probeCallIds, probeBlockTags, probeReasoning])
    dialect = { ...dialect, ...probe(render, template.source) };
  return dialect;
}

function probeContent(render: Render): Change | undefined {
  return ([{ content: "text" }, { content: "parts" }] as const).find((change) => {
    const text = render(change, [QUESTION, ANSWER]);
    return text.includes(QUESTION.content) && text.includes(ANSWER.content);
  });
}

function traceWith(call: Message): Message[] {
  return [QUESTION, call, RESULT, ANSWER];
}

function probeCalls(render: Render): Change | undefined {
  const working = (["", null] as const)
    .flatMap((callContent) => (["object", "string"] as const).map((toolArguments) => ({ toolArguments, callContent })))
    .map((change) => ({ change, text: render(change, traceWith(CALL)) }))
    .filter(({ text }) => text.includes(ARGUMENT));
  // A template that wants a string prints an object as Python's repr, and one that wants an object escapes a string.
  const isMangled = (text: string): boolean =>
    text.includes(`{'place': '${ARGUMENT}'}`) || text.includes(`\\"${ARGUMENT}\\"`);
  return (working.find(({ text }) => !isMangled(text)) ?? working.at(0))?.change;
}

function probeCallIds(render: Render): Change | undefined {
  // A template may print no id, and still find a result's call by it, which shows only once there are two calls.
  const traces = [traceWith(CALL), [QUESTION, CALL, RESULT, CALL, RESULT, ANSWER]];
  if (traces.every((trace) => render({ callIds: "unused" }, trace) === render({}, trace))) return { callIds: "unused" };
  return render({}, traceWith(callTurn(LONG_ID))) === "" ? { callIds: "nine-characters" } : undefined;
}

/** A prompt that ends in a tag which the template closes elsewhere, such as `<thought>`, has opened a block. */
function probeBlockTags(render: Render, source: string): Change | undefined {
  const [, name, space] = /<([\w:]*(?:think|thought|reason)[\w:]*)>(\s*)$/i.exec(render({}, [QUESTION], true)) ?? [];
  if (name === undefined || name === "think" || !source.includes(`</${name}>`)) return undefined;
  return { blockTags: [`<${name}>${space}`, `${space}</${name}>${space}${space}`] };
}

function probeReasoning(render: Render, source: string): Change {
  const reasoningField = REASONING_FIELDS.find((field) =>
    [THINKING, THINKING_CALL].some((turn) => render({ reasoningField: field }, [QUESTION, turn]).includes(THOUGHT)),
  );
  if (reasoningField) {
    const takes = (turn: Message): boolean => render({ reasoningField }, [QUESTION, turn]) !== "";
    const joinsCallText = takes(THINKING_CALL) && !takes({ ...THINKING_CALL, content: ANSWER.content });
    return { reasoningField, joinsCallText };
  }
  const reasoningPart = REASONING_PARTS.find((part) => {
    const text = render({ reasoningPart: part }, [QUESTION, THINKING]);
    // A template that takes no parts prints their list as Python would.
    return text.includes(THOUGHT) && text.includes(ANSWER.content) && !/\{["']type["']/.test(text);
  });
  if (reasoningPart) return { reasoningPart };
  // Some templates print the field only under a variable. A block in the content would then be a second one.
  if (source.includes(REASONING_FIELDS[0])) return { reasoningField: REASONING_FIELDS[0] };

  function fateAfter(prompt: readonly Message[], turn: Message): ThinkBlockFate {
    const without = render({}, [...prompt, turn]);
    const text = render({}, [...prompt, { ...turn, reasoning: THOUGHT }]);
    if (text.split(ARGUMENT).length < without.split(ARGUMENT).length) return "clashes";
    if (!text.includes(THOUGHT)) return "stripped";
    const opening = text.slice(text.lastIndexOf(prompt[prompt.length - 1].content), text.indexOf(THOUGHT));
    return /<\/?think>\s*<think>/.test(opening) ? "clashes" : "kept";
  }
  const answerAfterResult = fateAfter([QUESTION, CALL, RESULT], ANSWER);
  const answer = fateAfter([QUESTION], ANSWER);
  const takesResults = render({}, traceWith(CALL)) !== "";
  return {
    thinkBlock: {
      answer,
      call: fateAfter([QUESTION], CALL),
      answerAfterResult: takesResults ? answerAfterResult : answer,
    },
  };
}
