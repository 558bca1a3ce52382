// Parsing replies, and a rollout of 128 turns, beside PrimeIntellect's `renderers`.
import { type ChatEncoder, createChatEncoder, type Message } from "@x/chat-formats";
import { realTokenizerFolder } from "@x/testing";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import { contexts, readLines } from "./data.js";
import { askPython, cpuSeconds, median, printTable, readFlags, times } from "./harness.js";

const TURNS = 128;
const WARM_UPS = 6;
const RUNS = 5;
const TEXT = { type: "string" };
const TOOLS = ["search", "open", "note", "ask"].map((name) => ({
  name,
  description: `The tool to ${name} with.`,
  parameters: { type: "object", properties: { query: TEXT, limit: { type: "integer" } }, required: ["query"] },
}));

/** The peer's class, our tokenizer, and the template in `templates.jsonl` if it is not the tokenizer's own. */
const FAMILIES = [
  { name: "Qwen3", peer: "Qwen3Renderer", vocabulary: "qwen3", thinks: true },
  { name: "Qwen3.5", peer: "Qwen35Renderer", vocabulary: "qwen3", thinks: true, template: "trl__qwen3_5_think" },
  { name: "Qwen3.6", peer: "Qwen36Renderer", vocabulary: "qwen3", thinks: true, template: "trl__qwen3_6" },
  {
    name: "Nemotron 3",
    peer: "Nemotron3Renderer",
    vocabulary: "qwen3",
    thinks: true,
    template: "trl__nemotron_3_nano",
  },
  { name: "Llama 3.2", peer: "Llama3Renderer", vocabulary: "llama3_1", thinks: false, template: "trl__llama3_2" },
] as const;

interface Episode {
  readonly messages: readonly Message[];
  readonly steps: readonly { readonly ids: readonly number[]; readonly results: readonly Message[] }[];
}

interface PeerResult {
  readonly parsing: readonly number[];
  readonly rollout: readonly number[];
  readonly prompts: readonly (readonly number[])[];
}

const words = contexts("squad2-dev-half", "covid-qa").join(" ").split(/\s+/);
const templates = readLines<{ name: string; template: string }>("templates.jsonl");
let count = 0;

function textOf(length: number): string {
  const start = (++count * 7919) % (words.length - length);
  return words.slice(start, start + length).join(" ");
}

/** Each reply is what the model would be trained to write: 60 words of reasoning and a call. A result has 150 words. */
function makeEpisode(writer: ChatEncoder, thinks: boolean): Episode {
  const messages: Message[] = [{ role: "user", content: textOf(80) }];
  const steps = Array.from({ length: TURNS }, (_, turn): Episode["steps"][number] => {
    const toolCalls = [{ name: TOOLS[turn % TOOLS.length].name, arguments: { query: textOf(12), limit: turn } }];
    const reply: Message = { role: "assistant", content: "", reasoning: thinks ? textOf(60) : undefined, toolCalls };
    const [{ labels }] = writer.encode({ messages: [...messages, reply], tools: TOOLS }).samples;
    return { ids: [...labels].filter((id) => id >= 0), results: [{ role: "tool", content: textOf(150) }] };
  });
  return { messages, steps };
}

const { peers } = readFlags();
const milliseconds = (seconds: number): string => `${(1000 * seconds).toFixed(1)} ms`;
const warm = (values: readonly number[]): number => median(values.slice(WARM_UPS));
const rows = [];
for (const family of FAMILIES) {
  const folder = realTokenizerFolder(family.vocabulary);
  const template = templates.find(({ name }) => "template" in family && name === family.template)?.template;
  const options = { template, variables: { date_string: "26 Jul 2024" } };
  const open = async (): Promise<ChatEncoder> => createChatEncoder(await loadTokenizer(folder), options);
  const [writer, encoder] = [await open(), await open()];
  const episodes = Array.from({ length: WARM_UPS + RUNS }, () => makeEpisode(writer, family.thinks));

  const parsing = episodes.map(({ messages, steps }) =>
    cpuSeconds(() => steps.map(({ ids }) => encoder.parseReply({ messages, tools: TOOLS }, ids))),
  );
  const prompts: Int32Array[] = [];
  const stepTimes: number[][] = Array.from({ length: TURNS }, () => []);
  const rollout = episodes.map(({ messages, steps }, run) =>
    cpuSeconds(() => {
      const started = encoder.startRollout({ messages, tools: TOOLS });
      for (const [turn, { ids, results }] of steps.entries()) {
        const before = performance.now();
        started.addReply(ids);
        started.addMessages(results);
        prompts[run] = started.promptIds();
        stepTimes[turn].push(performance.now() - before);
      }
    }),
  );

  const tools = TOOLS.map((tool) => ({ type: "function", function: tool }));
  const peer = peers
    ? askPython<PeerResult>("rollouts", { folder, family: family.peer, tools, episodes }, peers)
    : undefined;
  const beside = (ours: readonly number[], theirs: readonly number[] | undefined): string =>
    milliseconds(warm(ours)) + (theirs ? ` (${times(warm(theirs) / warm(ours))})` : "");
  rows.push({
    Family: family.name,
    "Parsing 128 replies": beside(parsing, peer?.parsing),
    "The rollout": beside(rollout, peer?.rollout),
    "Steps 2 and 128": [1, TURNS - 1].map((turn) => `${Math.round(1000 * warm(stepTimes[turn]))} µs`).join(", "),
    "Same ids": peer
      ? `${peer.prompts.filter((ids, run) => ids.join() === prompts[run].join()).length} of ${episodes.length}`
      : "",
  });
}
printTable(rows);
