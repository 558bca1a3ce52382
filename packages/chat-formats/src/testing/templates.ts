// Small templates, each with one of the habits that real ones have.
import { eachMessage } from "./chats.js";

const CALLS =
  "{% for c in m.tool_calls %}<call>{{ c.function.name }}{{ c.function.arguments|tojson }}</call>{% endfor %}";

export const TEMPLATES: Readonly<Record<string, string>> = {
  /** Keeps the last turn's reasoning only. */
  rewrites: eachMessage(
    `<|start|>{{ m.role }}{{ '\n' }}{% if loop.last and m.role == 'assistant' %}<think>{{ m.reasoning_content }}</think>{% endif %}{{ m.content }}${CALLS}<|end|>{{ '\n' }}`,
    "<|start|>assistant{{ '\n' }}",
  ),
  printsBos: `{{ bos_token }}${eachMessage(`<|start|>{{ m.role }}: {{ m.content|trim }}${CALLS}<|end|>`, "<|start|>assistant:")}`,
  promptThinks: eachMessage(
    "<|start|>{{ m.role }} {% if m.role == 'assistant' %}<think>{{ m.reasoning_content }}</think>{% endif %}{{ m.content }}<|end|>",
    "<|start|>assistant <think>",
  ),
  spacedPrompt: eachMessage(
    "{{ m.role|upper }}: {{ m.content }}{{ eos_token if m.role == 'assistant' else '  ' }}",
    " ASSISTANT:",
  ),
  headerStops: eachMessage("<|{{ m.role }}|>{{ m.content }}", "<|assistant|>"),
  promptsUnasked: `${eachMessage("<|start|><|{{ m.role }}|>{{ m.content }}<|end|>")}<|start|><|assistant|>`,
  ignoresPrompt: eachMessage("<|start|>{{ m.role }} {{ m.content }}<|end|>"),
  noStop: eachMessage("{{ '\n\n' }}### {{ m.role }}: {{ m.content }}", "{{ '\n\n' }}### assistant:"),
  wantsStrings: eachMessage(
    "<|{{ m.role }}|>{{ m.content }}{% for c in m.tool_calls %}{% if c.id|length != 9 %}{{ raise_exception('id') }}{% endif %}{{ c.id + c.function.name + c.function.arguments }}{% endfor %}{{ m.tool_call_id }}<|end|>",
    "<|assistant|>",
  ),
};
