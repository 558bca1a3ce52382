import FAULTY_ROWS from "../../../examples/faulty-labels.jsonl?raw";
import LOG from "../../../examples/logs/session.jsonl?raw";
import THINKING_ROW from "../../../examples/thinking.jsonl?raw";
import type { ModelOrigin } from "./model-source.js";

export interface Example {
  readonly id: string;
  readonly title: string;
  /** Its name is its path in the repository. */
  readonly file: File;
  /** The model that it needs. Default: the user's. */
  readonly model?: ModelOrigin;
}

export const EXAMPLES: readonly Example[] = [
  {
    id: "thinking",
    title: "A thinking model",
    file: new File([THINKING_ROW], "examples/thinking.jsonl"),
    model: { kind: "example", thinks: true },
  },
  {
    id: "faulty",
    title: "A faulty file",
    file: new File([FAULTY_ROWS], "examples/faulty-labels.jsonl"),
    model: { kind: "example" },
  },
  { id: "log", title: "An agent's log", file: new File([LOG], "examples/logs/session.jsonl") },
];

/** What the text fields start with, by their ids. */
export const FIRST_TEXTS: Readonly<Record<string, string>> = {
  "rows-text": `{"messages": [
  {"role": "system", "content": "You answer in one sentence."},
  {"role": "user", "content": "Why is the sky blue?"},
  {"role": "assistant", "content": "Air scatters blue light more than red light."}
]}`,
  "reply-text": `I will look it up.<tool_call>{"name": "tide", "arguments": {"port": "Brest"}}</tool_call><|im_end|>`,
  "prompt-text": `{"messages": [{"role": "user", "content": "When is high tide in Brest?"}],
 "tools": [{"name": "tide", "description": "The next high tide.", "parameters":
   {"type": "object", "properties": {"port": {"type": "string"}}}}]}`,
};
