// The chat templates of real models, as `@huggingface/ollama-utils` collects them from their GGUF files.
const COLLECTION = new URL("node_modules/@huggingface/ollama-utils/src/chat-template-automap.ts", import.meta.url);

/** One model of each family: its name in the collection, and its BOS and EOS. */
export const REAL_TEMPLATES = {
  "Command R": ["command-r:35b", "<BOS_TOKEN>", "<|END_OF_TURN_TOKEN|>"],
  "Command R7B": ["command-r7b:7b", "<BOS_TOKEN>", "<|END_OF_TURN_TOKEN|>"],
  "DeepSeek-V3": ["deepseek-v3:671b", "<｜begin▁of▁sentence｜>", "<｜end▁of▁sentence｜>"],
  "DeepSeek-V3.1": ["deepseek-v3.1:latest", "<｜begin▁of▁sentence｜>", "<｜end▁of▁sentence｜>"],
  "EXAONE 3.5": ["exaone3.5:7.8b", "[BOS]", "[|endofturn|]"],
  "Gemma 3": ["gemma3:270m", "<bos>", "<eos>"],
  "GLM-4": ["glm4:9b", "<sop>", "<|endoftext|>"],
  "Granite 4": ["granite4:latest", "<|end_of_text|>", "<|end_of_text|>"],
  "Llama 2": ["llama2:7b", "<s>", "</s>"],
  "Llama 3.1": ["llama3.1:8b", "<|begin_of_text|>", "<|eot_id|>"],
  "Llama 4": ["llama4:latest", "<|begin_of_text|>", "<|eot|>"],
  "Mistral Small": ["mistral-small:24b", "<s>", "</s>"],
  "OLMo 2": ["olmo2:7b", "<|endoftext|>", "<|endoftext|>"],
  "Phi-3": ["phi3:3.8b", "<s>", "<|endoftext|>"],
  "Phi-4": ["phi4:14b", "<|endoftext|>", "<|im_end|>"],
  Qwen3: ["qwen3:0.6b", "<|endoftext|>", "<|im_end|>"],
  "Qwen3-Coder": ["qwen3-coder:30b", "<|endoftext|>", "<|im_end|>"],
} as const;

/** A template, with the tokens that let a small tokenizer stand in for its model's. */
export interface RealTemplate {
  readonly template: string;
  readonly controlTokens: readonly { readonly text: string; readonly special: true }[];
  readonly roles: { readonly bos: string; readonly eos: string };
}

const CONTROL_TOKEN = /<\|\w+\|>|<｜[^｜]+｜>|\[\/?[A-Z_]{4,}\]|\[\|\w+\|\]|<\w+_of_\w+>|<\/?(?:think|tool_call)>/g;
/** Templates put these together from a role's name. */
const ROLE_TOKENS = ["<|system|>", "<|user|>", "<|assistant|>"];

export async function realTemplate(family: keyof typeof REAL_TEMPLATES): Promise<RealTemplate> {
  const [name, bos, eos] = REAL_TEMPLATES[family];
  const entries: { model: string; gguf: string }[] = (await import(COLLECTION.href)).OLLAMA_CHAT_TEMPLATE_MAPPING;
  const template = entries.find(({ model }) => model === `library/${name}`)?.gguf;
  if (template === undefined) throw new Error(`the collection has no template of ${name}`);
  const texts = new Set([...(template.match(CONTROL_TOKEN) ?? []), ...ROLE_TOKENS]);
  return { template, controlTokens: Array.from(texts, (text) => ({ text, special: true })), roles: { bos, eos } };
}
